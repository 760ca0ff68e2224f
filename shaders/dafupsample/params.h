/*
 * The passes of dafupsample_vulkan.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_SHADERS_DAFUPSAMPLE_PARAMS_H
#define FFPOST_SHADERS_DAFUPSAMPLE_PARAMS_H

/* A group touches its pixels in steps of this size, one pixel to a thread. */
#define STEP_W  32
#define STEP_H  4
#define THREADS (STEP_W * STEP_H)

/*
 * What every pass takes. Without in_lowdepth, the depth of the samples comes from in_depth.
 *
 * k_pixels_, k_samples_  the ratio of the sizes of in_depth and in_low, in lowest terms
 */
#define DAFUPSAMPLE_SAMPLE_PARAMS(X) \
    X(CONSTANT, bool, k_o3de)        \
    X(CONSTANT, int, k_pixels_x)     \
    X(CONSTANT, int, k_pixels_y)     \
    X(CONSTANT, int, k_samples_x)    \
    X(CONSTANT, int, k_samples_y)    \
    X(INPUT, Image, in_low)          \
    X(INPUT, Image, in_lowdepth)     \
    X(INPUT, Image, in_depth)        \
    X(OUTPUT, Image, out_image)

#define DERIVE_ROWS                  2 /* the samples that a thread makes */
#define DAFUPSAMPLE_DERIVE_GROUP     8, 32
#define DAFUPSAMPLE_DERIVE_PARAMS(X) DAFUPSAMPLE_SAMPLE_PARAMS(X)

/*
 * k_tile_         the samples that a group holds
 * k_radius        of the blur, or 0 for none
 * k_apron         the samples that a blurred one needs on each side
 * k_derived       in_lowdepth was made by the derive pass
 * k_show_falloff  the blur's debug view takes the place of the picture
 */
#define BLUR_STEP_W            16 /* its own pass fits more columns with narrower steps */
#define BLUR_STEP_H            (THREADS / BLUR_STEP_W)
#define DAFUPSAMPLE_BLUR_GROUP THREADS, 1
#define DAFUPSAMPLE_BLUR_PARAMS(X)    \
    DAFUPSAMPLE_SAMPLE_PARAMS(X)      \
    X(CONSTANT, int, k_tile_w)        \
    X(CONSTANT, int, k_tile_h)        \
    X(CONSTANT, int, k_radius)        \
    X(CONSTANT, int, k_apron)         \
    X(CONSTANT, bool, k_derived)      \
    X(CONSTANT, bool, k_show_falloff) \
    X(VALUE, float, p_falloff)        \
    X(VALUE, float, p_threshold)      \
    X(VALUE, float, p_strength)

/* k_steps_: a group's pixels, in at most 32 steps in all. The tile has the samples around them. */
#define DAFUPSAMPLE_UPSAMPLE_GROUP THREADS, 1
#define DAFUPSAMPLE_UPSAMPLE_PARAMS(X) \
    DAFUPSAMPLE_BLUR_PARAMS(X)         \
    X(CONSTANT, int, k_steps_x)        \
    X(CONSTANT, int, k_steps_y)        \
    X(CONSTANT, bool, k_show_path)

#endif /* FFPOST_SHADERS_DAFUPSAMPLE_PARAMS_H */
