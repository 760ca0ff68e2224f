/*
 * The passes of optical flow, and of the blending of pictures along it.
 *
 * Flow is found between upscaled pictures, on a grid of half their size. Unless a name says
 * otherwise, a pixel is one of that grid, or of the pyramid's level at hand. p_step is the input
 * pixels in one of them.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_SHADERS_FSR2_FLOW_PARAMS_H
#define FFPOST_SHADERS_FSR2_FLOW_PARAMS_H

#define FLOW_CELL 4 /* pixels on each side that share a vector in the search */

/* A frame's notes are its meter, and then the net's verdict on its footage. */
#define FLOW_NOTES_FOOTAGE METER_SIZE
#define FLOW_NOTES_SIZE    (METER_SIZE + FOOTAGE_SIZE)

/* Look-ahead blends a frame with those before it, nearest first, and then with those after it. */
#define FLOW_REACH             3 /* frames, on each side */
#define FLOW_NEIGHBOURS        (2 * FLOW_REACH)
#define FLOW_NEIGHBOUR_TIME(i) ((i) < FLOW_REACH ? -1 - (i) : (i) + 1 - FLOW_REACH)

#define FLOW_SLOTS 8 /* frame n keeps its METER_GAIN in gains[n % FLOW_SLOTS] */

/* Two passes make the pyramid's levels, in tiles. At 4K the last level is 30 pixels wide. */
#define FLOW_KEEP_LEVELS              3
#define FLOW_REDUCE_LEVELS            4
#define FLOW_MAX_LEVELS               (FLOW_KEEP_LEVELS + FLOW_REDUCE_LEVELS)
#define FLOW_REDUCE_TILE              32 /* pixels on each side, in the finest level of a pass */
#define FLOW_REDUCE_MARGIN(nb_levels) ((1 << (nb_levels)) / 2 - 1)

#define FSR2_FLOW_KEEP_GROUP 8, (FLOW_REDUCE_TILE + (1 << FLOW_KEEP_LEVELS))
#define FSR2_FLOW_KEEP_PARAMS(X)   \
    X(VALUE, int, p_slot)          \
    X(VALUE, vec2, p_step)         \
    X(VALUE, vec2, p_jitter)       \
    X(INPUT, Image, in_depth)      \
    X(LINEAR, sampler2D, finer)    \
    X(READ_BUFFER, float, meter)   \
    X(READ_BUFFER, float, footage) \
    X(BUFFER, float, notes)        \
    X(BUFFER, float, gains)        \
    X(WRITE, image2D, level_0)     \
    X(WRITE, image2D, level_1)     \
    X(WRITE, image2D, level_2)     \
    X(WRITE, image2D, log_depth)

#define FSR2_FLOW_REDUCE_GROUP 8, (FLOW_REDUCE_TILE + (1 << FLOW_REDUCE_LEVELS))
#define FSR2_FLOW_REDUCE_PARAMS(X) \
    X(LINEAR, sampler2D, finer)    \
    X(WRITE, image2D, level_0)     \
    X(WRITE, image2D, level_1)     \
    X(WRITE, image2D, level_2)     \
    X(WRITE, image2D, level_3)

#define FSR2_FLOW_SEARCH_GROUP 8, 8
#define FSR2_FLOW_SEARCH_PARAMS(X) \
    X(VALUE, bool, p_coarsest)     \
    X(VALUE, bool, p_fine)         \
    X(VALUE, bool, p_wide)         \
    X(LINEAR, sampler2D, here)     \
    X(LINEAR, sampler2D, there)    \
    X(LINEAR, sampler2D, coarser)  \
    X(WRITE, image2D, cells)

#define FSR2_FLOW_DENSE_GROUP 8, 16
#define FSR2_FLOW_DENSE_PARAMS(X)      \
    X(CONSTANT, bool, k_depth)         \
    X(VALUE, bool, p_reset)            \
    X(LINEAR, sampler2D, here)         \
    X(LINEAR, sampler2D, there)        \
    X(NEAREST, sampler2D, here_depth)  \
    X(NEAREST, sampler2D, there_depth) \
    X(LINEAR, sampler2D, cells)        \
    X(WRITE, image2D, flow)

/* A neighbour's picture, and the flow between it and the frame that is one nearer. */
#define FLOW_NEIGHBOUR_PARAMS(X, i)   \
    X(LINEAR, sampler2D, picture_##i) \
    X(NEAREST, sampler2D, flow_##i)

/* What flow_quad.glsl takes. With k_working, out_image gets working colour. */
#define FLOW_QUAD_PARAMS(X)           \
    X(CONSTANT, bool, k_working)      \
    X(VALUE, int, p_slot)             \
    X(NEAREST, sampler2D, picture)    \
    X(READ_BUFFER, float, notes)      \
    X(READ_BUFFER, float, gains)      \
    X(READ_WRITE, image2D, stillness) \
    X(OUTPUT, Image, out_image)       \
    FLOW_NEIGHBOUR_PARAMS(X, 0)

#define FSR2_FLOW_BLEND_GROUP 8, 16
#define FSR2_FLOW_BLEND_PARAMS(X) \
    FLOW_QUAD_PARAMS(X)           \
    X(NEAREST, sampler2D, prev)   \
    X(WRITE, image2D, next)

#define FSR2_FLOW_GATHER_GROUP 8, 16
#define FSR2_FLOW_GATHER_PARAMS(X) \
    FLOW_QUAD_PARAMS(X)            \
    FLOW_NEIGHBOUR_PARAMS(X, 1)    \
    FLOW_NEIGHBOUR_PARAMS(X, 2)    \
    FLOW_NEIGHBOUR_PARAMS(X, 3)    \
    FLOW_NEIGHBOUR_PARAMS(X, 4)    \
    FLOW_NEIGHBOUR_PARAMS(X, 5)    \
    X(VALUE, int, p_nb_future)     \
    X(VALUE, vec2, p_step)         \
    X(READ_WRITE, image2D, kept)

#define FSR2_FLOW_VIEW_GROUP 16, 16
#define FSR2_FLOW_VIEW_PARAMS(X)    \
    X(CONSTANT, bool, k_confidence) \
    X(VALUE, vec2, p_step)          \
    X(NEAREST, sampler2D, flow)     \
    X(OUTPUT, Image, out_image)

#endif /* FFPOST_SHADERS_FSR2_FLOW_PARAMS_H */
