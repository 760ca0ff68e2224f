/*
 * The passes of the learned upscaler, and the layout of the weights that tools/train/ writes.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_SHADERS_FSR2_NET_PARAMS_H
#define FFPOST_SHADERS_FSR2_NET_PARAMS_H

/*
 * All lies in one buffer, since each that a pass binds costs a barrier. Weights are halves, in rows
 * of NET_WIDTH: what one input adds to each of as many outputs. Sizes and offsets count such rows.
 */
#define NET_WIDTH 16

/* The classifier comes first: its layers, each with a row of biases at the end. */
#define NET_PATCH_SIDE      5
#define NET_PATCH           (NET_PATCH_SIDE * NET_PATCH_SIDE)
#define NET_PROBE_BANKS     2 /* the first layer has this many times NET_WIDTH outputs */
#define NET_PROBE_FIRST     0
#define NET_PROBE_SECOND    (NET_PROBE_BANKS * (NET_PATCH + 2))
#define NET_JUDGE_FIRST     (NET_PROBE_SECOND + NET_PROBE_BANKS * NET_WIDTH + 1)
#define NET_JUDGE_SECOND    (NET_JUDGE_FIRST + NET_WIDTH + 2)
#define NET_CLASSIFIER_ROWS (NET_JUDGE_SECOND + NET_WIDTH + 1)

/*
 * A network follows it, with some banks of NET_WIDTH hidden features in all. First come NET_FAN_IN
 * rows for each bank, tap by tap, of which the last eight of each neighbour are 0. Then come
 * NET_SETS sets of the other weights, which are mixed to suit the footage.
 */
#define NET_FIRST_ROWS        (8 * 3)
#define NET_FAN_IN            (9 * NET_WIDTH)
#define NET_SETS              5
#define NET_TUNED_ROWS(banks) (NET_FIRST_ROWS + NET_WIDTH * (banks) + NET_WIDTH)
#define NET_FIRST_SET(banks)  (NET_CLASSIFIER_ROWS + NET_FAN_IN * (banks))

/* The passes write the rest: the mixed set, and the floats that each workgroup of probes sums. */
#define NET_TUNED(banks) (NET_FIRST_SET(banks) + NET_SETS * NET_TUNED_ROWS(banks))
#define NET_SUMS(banks)  (NET_TUNED(banks) + NET_TUNED_ROWS(banks))
#define NET_NB_SUMS      (NET_WIDTH + 1)

/* The floats that describe a frame, each from 0 to 1. */
#define FOOTAGE_ALIASED 0 /* 1 with one sample a pixel, 0 if each pixel is the mean of its area */
#define FOOTAGE_LOSSY   1 /* how much of the fine detail is a codec's error */
#define FOOTAGE_SIZE    2

#define NET_PROBES     64 /* of a workgroup */
#define NET_MAX_GROUPS 128

#define FSR2_NET_PROBE_GROUP (NET_PROBE_BANKS * NET_WIDTH / 4), NET_PROBES
#define FSR2_NET_PROBE_PARAMS(X) \
    X(VALUE, int, p_nb_banks)    \
    X(INPUT, Image, in_color)    \
    X(READ_BUFFER, float, meter) \
    X(BUFFER, uint, net)

#define FSR2_NET_TUNE_GROUP 512, 1
#define FSR2_NET_TUNE_PARAMS(X)   \
    X(VALUE, int, p_nb_banks)     \
    X(VALUE, int, p_nb_groups)    \
    X(VALUE, float, p_subsampled) \
    X(BUFFER, uint, net)          \
    X(BUFFER, float, footage)

/* The input pixels whose features fill 32 KiB of shared memory, in slots of eight halves. */
#define NET_TILE_W     34
#define NET_TILE_H     30
#define NET_TILE_SLOTS 2048

/* The widest core whose signal and quarters fit in the same memory. */
#define NET_MAX_RESAMPLED_W 29

#define FSR2_NET_UPSCALE_GROUP 256, 1
#define FSR2_NET_UPSCALE_PARAMS(X) \
    X(VALUE, int, p_blocks)        \
    X(CONSTANT, int, k_banks)      \
    X(CONSTANT, int, k_core_w)     \
    X(CONSTANT, int, k_core_h)     \
    X(CONSTANT, bool, k_unroll)    \
    X(CONSTANT, bool, k_resample)  \
    X(VALUE, vec2, p_jitter)       \
    X(VALUE, vec2, p_step)         \
    X(VALUE, ivec2, p_shift)       \
    X(VALUE, ivec2, p_nb_tiles)    \
    X(VALUE, bool, p_only_at_cuts) \
    X(INPUT, Image, in_color)      \
    X(OUTPUT, Image, out_image)    \
    X(READ_BUFFER, float, meter)   \
    X(READ_BUFFER, uvec4, net)

#endif /* FFPOST_SHADERS_FSR2_NET_PARAMS_H */
