/*
 * The passes that the core runs for every filter.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_SHADERS_CORE_PARAMS_H
#define FFPOST_SHADERS_CORE_PARAMS_H

#define COPY_ROWS 4 /* pixels a thread */

#define CORE_COPY_GROUP 8, 32
#define CORE_COPY_PARAMS(X)     \
    X(CONSTANT, bool, k_resize) \
    X(INPUT, Image, in_color)   \
    X(OUTPUT, Image, out_image)

#define CORE_CROP_GROUP 8, 32
#define CORE_CROP_PARAMS(X)      \
    X(VALUE, ivec2, p_corner)    \
    X(NEAREST, sampler2D, whole) \
    X(WRITE, image2D, part)

#define SUBSAMPLE_ROWS 2 /* samples a thread */

#define CORE_SUBSAMPLE_GROUP 8, 32
#define CORE_SUBSAMPLE_PARAMS(X)       \
    X(CONSTANT, int, k_shift_x)        \
    X(CONSTANT, int, k_shift_y)        \
    X(CONSTANT, float, k_site_x)       \
    X(CONSTANT, float, k_site_y)       \
    X(VALUE, ivec2, p_full_size)       \
    X(NEAREST, sampler2D, full_chroma) \
    X(INPUT, Image, in_kept)           \
    X(INPUT, Image, in_kept_chroma)    \
    X(OUTPUT, Image, out_image)

#define DEPTH_AS_IS    0 /* planar, scaled to metres */
#define DEPTH_RADIAL   1
#define DEPTH_INVERTED 2 /* affine in 1 / planar: device and inverse depth */

#define CORE_CONVERT_GROUP 8, 32
#define CORE_CONVERT_PARAMS(X)          \
    X(CONSTANT, int, k_depth_type)      \
    X(CONSTANT, bool, k_store_depth)    \
    X(CONSTANT, bool, k_store_motion)   \
    X(CONSTANT, bool, k_reproject)      \
    X(CONSTANT, bool, k_reproject_sky)  \
    X(CONSTANT, bool, k_display_motion) \
    X(VALUE, vec4, p_to_previous_x)     \
    X(VALUE, vec4, p_to_previous_y)     \
    X(VALUE, vec4, p_to_previous_w)     \
    X(VALUE, vec4, p_motion_map)        \
    X(VALUE, vec2, p_depth_map)         \
    X(VALUE, vec2, p_inverse_map)       \
    X(VALUE, vec2, p_tan_half_fov)      \
    X(VALUE, vec2, p_jitter)            \
    X(VALUE, ivec2, p_size)             \
    X(VALUE, float, p_extra_zoom)       \
    X(VALUE, float, p_sky_m)            \
    X(VALUE, float, p_invalid_motion)   \
    X(INPUT, Image, in_depth)           \
    X(INPUT, Image, in_motion)          \
    X(WRITE, image2D, native_depth)     \
    X(WRITE, image2D, native_motion)

#define CORE_REVERSE_MOTION_GROUP 8, 32
#define CORE_REVERSE_MOTION_PARAMS(X)       \
    X(VALUE, vec2, p_jitter_change)         \
    X(VALUE, vec2, p_stored_jitter)         \
    X(VALUE, ivec2, p_size)                 \
    X(VALUE, bool, p_have_previous)         \
    X(NEAREST, sampler2D, forward)          \
    X(NEAREST, sampler2D, previous_forward) \
    X(WRITE, image2D, native_motion)

/* The terms of sky_model.glsl. The last three move near things more, and the sky not at all. */
#define TERM_PAN              0
#define TERM_TILT             1
#define TERM_ROLL             2
#define TERM_PAN_PERSPECTIVE  3
#define TERM_TILT_PERSPECTIVE 4
#define TERM_ZOOM             5
#define TERM_STRETCH          6
#define TERM_SHEAR            7
#define NB_SKY_TERMS          8
#define TERM_TRAVEL_X         8
#define TERM_TRAVEL_Y         9
#define TERM_TRAVEL_Z         10
#define NB_TERMS              11
#define SKY_FIT_THREADS       256

#define CORE_SKY_FIT_GROUP SKY_FIT_THREADS, 1
#define CORE_SKY_FIT_PARAMS(X)              \
    X(VALUE, vec2, p_jitter)                \
    X(VALUE, vec2, p_jitter_change)         \
    X(VALUE, ivec2, p_size)                 \
    X(VALUE, bool, p_have_previous)         \
    X(INPUT, Image, in_depth)               \
    X(INPUT, Image, in_motion)              \
    X(LINEAR, sampler2D, surfaces)          \
    X(LINEAR, sampler2D, previous_surfaces) \
    X(BUFFER, float, fitted)

#define CORE_SKY_APPLY_GROUP 32, 8
#define CORE_SKY_APPLY_PARAMS(X)  \
    X(VALUE, vec2, p_jitter)      \
    X(VALUE, ivec2, p_size)       \
    X(INPUT, Image, in_depth)     \
    X(READ_BUFFER, float, fitted) \
    X(READ_WRITE, image2D, native_motion)

/* What check_probe.glsl records of each of its points: this many vec4, in this order. */
#define PROBE_PLACE   0 /* the position in pixels, and its native motion */
#define PROBE_SURFACE 1 /* smoothed brightness; log2 depth, and its least and greatest nearby */
#define PROBE_COLOR   2 /* the stored numbers of each pad */
#define PROBE_DEPTH   3
#define PROBE_MOTION  4
#define PROBE_NEAREST 5 /* the least log2 depth of all that its brightness is made of */
#define PROBE_SIZE    6

#define CORE_CHECK_PROBE_GROUP 8, 8
#define CORE_CHECK_PROBE_PARAMS(X)    \
    X(VALUE, int, p_seed)             \
    X(VALUE, ivec2, p_grid)           \
    X(VALUE, ivec2, p_rows)           \
    X(INPUT, Image, in_color)         \
    X(INPUT, Image, in_depth)         \
    X(INPUT, Image, in_motion)        \
    X(INPUT, Image, in_stored_depth)  \
    X(INPUT, Image, in_stored_motion) \
    X(BUFFER, vec4, probes)

#define CORE_REMEMBER_GROUP 8, 32
#define CORE_REMEMBER_PARAMS(X) \
    X(VALUE, ivec2, p_rows)     \
    X(INPUT, Image, in_color)   \
    X(INPUT, Image, in_depth)   \
    X(WRITE, image2D, surfaces)

/*
 * What check_compare.glsl sums for each warp, over the points where it is not the declared one;
 * and for the first warp, which is the declared one, over all points.
 */
#define SUM_POINTS             0
#define SUM_ERROR              1
#define SUM_STILL_ERROR        2 /* with no motion at all */
#define SUM_GAIN               3 /* the error of the declared warp, less that of this one */
#define SUM_SQUARED_GAIN       4
#define SUM_DEPTH_GAIN         5
#define SUM_SQUARED_DEPTH_GAIN 6
#define SUM_LEAD               7 /* like the gain, but over no motion */
#define SUM_SQUARED_LEAD       8
#define SUM_FARTHER            9 /* 1 where the warp meets something farther, -1 where nearer */
#define SUM_SQUARED_FARTHER    10
#define SUM_VOTE               11 /* the sign of the gain, where nothing nearer is in the way */
#define SUM_SQUARED_VOTE       12
#define NB_SUMS                13
#define COMPARE_THREADS        64

#define CORE_CHECK_COMPARE_GROUP COMPARE_THREADS, 1
#define CORE_CHECK_COMPARE_PARAMS(X) \
    X(VALUE, vec2, p_jitter_change)  \
    X(VALUE, vec2, p_size)           \
    X(VALUE, int, p_nb_probes)       \
    X(LINEAR, sampler2D, surfaces)   \
    X(READ_BUFFER, vec4, probes)     \
    X(READ_BUFFER, vec4, warps)      \
    X(BUFFER, float, sums)

#endif /* FFPOST_SHADERS_CORE_PARAMS_H */
