/*
 * The passes of look-ahead, for params.h.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_SHADERS_FSR2_AHEAD_PARAMS_H
#define FFPOST_SHADERS_FSR2_AHEAD_PARAMS_H

/* The window has AHEAD_SLOTS frames, as far as the limits on its past allow; more add little. The
 * default's future is for the first frames of a shot, and its past for the last. */
#define AHEAD_SLOTS      28
#define AHEAD_MIN_PAST   9
#define AHEAD_MAX_PAST   11
#define AHEAD_DEFAULT    (AHEAD_SLOTS - 1 - AHEAD_MIN_PAST)
#define AHEAD_MAX_FUTURE 32
#define AHEAD_MAX_SLOTS  (AHEAD_MIN_PAST + 1 + AHEAD_MAX_FUTURE)

/* The window is an atlas with a slot for each frame, and a border around each. */
#define SLOT_BORDER 1

/* A frame is marked in cells of this many samples a side. Slots are whole cells, so a place has the
 * same uv in the atlas of marks as in the others. */
#define MARK_CELL  2
#define MARK_DELAY 6 /* it is marked once this many more have come, at most */

/* A step of light, in stops of working colour, is stored with this added. */
#define STEP_ZERO (128.0 / 255.0)

/* The floats that describe the frame in a slot. */
#define FRAME_SIZE      0 /* width and height */
#define FRAME_JITTER    2 /* x and y */
#define FRAME_GAIN      4 /* its METER_GAIN */
#define FRAME_AGE       5 /* the frames of its shot before it */
#define FRAME_SURPRISED 6 /* the usual share of probes that the frame before fails to predict */
#define FRAME_STOPS     7 /* log2 of the factor from its working colour to that of the newest */
#define FRAME_FADE      8 /* the step of a fade from the frame before, in stops */
#define FRAME_FLOATS    9

#define KEEP_ROWS 2 /* samples a thread */

#define FSR2_AHEAD_KEEP_GROUP 32, 8
#define FSR2_AHEAD_KEEP_PARAMS(X)    \
    X(CONSTANT, bool, k_masks)       \
    X(VALUE, ivec2, p_origin)        \
    X(VALUE, vec2, p_ratio)          \
    X(INPUT, Image, in_color)        \
    X(INPUT, Image, in_depth)        \
    X(INPUT, Image, in_motion)       \
    X(READ_BUFFER, float, meter)     \
    X(NEAREST, sampler2D, masks)     \
    X(WRITE, image2D, atlas_color)   \
    X(WRITE, image2D, atlas_surface) \
    X(WRITE, image2D, atlas_masks)   \
    X(WRITE, image2D, atlas_marks)

#define FSR2_AHEAD_MOVE_GROUP 32, 8
#define FSR2_AHEAD_MOVE_PARAMS(X)    \
    X(VALUE, ivec2, p_old_slot_size) \
    X(VALUE, ivec2, p_slot_size)     \
    X(VALUE, int, p_old_columns)     \
    X(VALUE, int, p_columns)         \
    X(NEAREST, sampler2D, old_atlas) \
    X(WRITE, image2D, atlas)

#define FSR2_AHEAD_LINK_GROUP 32, 32
#define FSR2_AHEAD_LINK_PARAMS(X)        \
    X(VALUE, vec2, p_origin)             \
    X(VALUE, vec2, p_prev_origin)        \
    X(VALUE, vec2, p_size)               \
    X(VALUE, vec2, p_jitter)             \
    X(VALUE, vec2, p_output_size)        \
    X(VALUE, int, p_slot)                \
    X(VALUE, int, p_prev_slot)           \
    X(VALUE, int, p_nb_kept)             \
    X(VALUE, bool, p_reset)              \
    X(READ_BUFFER, float, meter)         \
    X(LINEAR, sampler2D, atlas_color)    \
    X(NEAREST, sampler2D, atlas_surface) \
    X(BUFFER, float, frames)

/* For the passes that follow blocks through the window. */
#define FSR2_AHEAD_WINDOW_PARAMS(X)     \
    X(CONSTANT, bool, k_masks)          \
    X(VALUE, vec2, p_size)              \
    X(VALUE, vec2, p_texel)             \
    X(VALUE, ivec2, p_slot_size)        \
    X(VALUE, int, p_columns)            \
    X(VALUE, int, p_nb_slots)           \
    X(VALUE, int, p_oldest_slot)        \
    X(VALUE, int, p_nb_frames)          \
    X(VALUE, int, p_now)                \
    X(READ_BUFFER, float, frames)       \
    X(LINEAR, sampler2D, atlas_surface) \
    X(LINEAR, sampler2D, atlas_masks)

#define FSR2_AHEAD_MARK_GROUP 16, 16
#define FSR2_AHEAD_MARK_PARAMS(X)     \
    FSR2_AHEAD_WINDOW_PARAMS(X)       \
    X(LINEAR, sampler2D, atlas_color) \
    X(WRITE, image2D, marks)

/* For those that take its samples. */
#define FSR2_AHEAD_SAMPLES_PARAMS(X)   \
    FSR2_AHEAD_WINDOW_PARAMS(X)        \
    X(NEAREST, sampler2D, atlas_color) \
    X(LINEAR, sampler2D, atlas_marks)

#define FSR2_AHEAD_GATHER_GROUP 8, 16
#define FSR2_AHEAD_GATHER_PARAMS(X) \
    FSR2_AHEAD_SAMPLES_PARAMS(X)    \
    X(CONSTANT, bool, k_alpha)      \
    X(READ_WRITE, image2D, means)   \
    X(READ_WRITE, image2D, moments) \
    X(BUFFER, float, meter)

/* What the last passes store. */
#define RESOLVE_PICTURE 0
#define RESOLVE_WORKING 1 /* into a texture, to be sharpened */
#define RESOLVE_SAMPLES 2

#define FSR2_AHEAD_RESOLVE_GROUP 8, 16
#define FSR2_AHEAD_RESOLVE_PARAMS(X) \
    X(CONSTANT, bool, k_alpha)       \
    X(CONSTANT, int, k_store)        \
    X(VALUE, vec2, p_pixel)          \
    X(VALUE, vec2, p_step)           \
    X(NEAREST, sampler2D, means)     \
    X(NEAREST, sampler2D, moments)   \
    X(READ_BUFFER, float, meter)     \
    X(OUTPUT, Image, out_image)

/* The refiner's features, and the outputs of each hidden layer. */
#define REFINE_INPUTS 136
#define REFINE_WIDTH  32

/* Its weights are halves, in stages: a row for each of REFINE_WIDTH inputs, and one of biases. */
#define REFINE_STAGES     14
#define REFINE_STAGE_ROWS (REFINE_WIDTH + 1)

/* A workgroup has a thread for every other pixel, and stores all but a rim of them. With more
 * lines, its rows would not fit in shared memory. */
#define REFINE_COLUMNS 16
#define REFINE_LINES   24
#define REFINE_TILE_W  (2 * REFINE_COLUMNS - 3)
#define REFINE_TILE_H  (REFINE_LINES - 3)

#define FSR2_AHEAD_REFINE_GROUP (REFINE_COLUMNS * REFINE_LINES), 1
#define FSR2_AHEAD_REFINE_PARAMS(X) \
    FSR2_AHEAD_SAMPLES_PARAMS(X)    \
    FSR2_AHEAD_RESOLVE_PARAMS(X)    \
    X(VALUE, int, p_delay)          \
    X(VALUE, ivec2, p_tiles)        \
    X(READ_BUFFER, uvec4, weights)

#endif /* FFPOST_SHADERS_FSR2_AHEAD_PARAMS_H */
