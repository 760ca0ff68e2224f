/*
 * The passes of smaa_vulkan.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_SHADERS_SMAA_PARAMS_H
#define FFPOST_SHADERS_SMAA_PARAMS_H

#define EDGES_LUMA  0
#define EDGES_COLOR 1
#define EDGES_DEPTH 2

/* The pixels in a word of the edge map, and along each side of a tile of the edges pass. */
#define WORD 32

/* The pixels that a thread tests. */
#define PATCH_W          4
#define PATCH_H          2
#define SMAA_EDGES_GROUP WORD / PATCH_W, WORD / PATCH_H
#define SMAA_EDGES_PARAMS(X)                 \
    X(CONSTANT, int, k_patch_pixels)         \
    X(CONSTANT, int, k_squares)              \
    X(CONSTANT, int, k_source)               \
    X(VALUE, ivec4, p_map)                   \
    X(VALUE, vec2, p_thresholds)             \
    X(VALUE, float, p_contrast)              \
    X(VALUE, float, p_exposure)              \
    X(VALUE, float, p_depth_threshold)       \
    X(VALUE, float, p_predication_threshold) \
    X(VALUE, float, p_max_motion)            \
    X(INPUT, Image, in_color)                \
    X(INPUT, Image, in_depth)                \
    X(INPUT, Image, in_predication)          \
    X(INPUT, Image, in_motion)               \
    X(BUFFER, uvec2, edge_map)               \
    X(OUTPUT, Image, out_image)

/* With the edges below and to the right of it, a tile is a word each way. */
#define BLEND_TILE (WORD - 1)
/* Tiles overlap if chroma samples of more than one pixel reach into the next tile. */
#define TILE_STEP(extent) ((BLEND_TILE - (extent) / 2) / (extent) * (extent))
#define LINE_THREADS      128
#define BLEND_THREADS     (LINE_THREADS + 32) /* the rest follow the diagonals */
#define SMAA_BLEND_GROUP  BLEND_THREADS, 1
#define SMAA_BLEND_PARAMS(X)               \
    X(CONSTANT, int, k_reach)              \
    X(CONSTANT, int, k_diagonal_reach)     \
    X(CONSTANT, uint, k_corner_cut)        \
    X(CONSTANT, bool, k_linear)            \
    X(CONSTANT, bool, k_weights_only)      \
    X(VALUE, ivec4, p_map)                 \
    X(INPUT, Image, in_color)              \
    X(READ_BUFFER, uvec2, edge_map)        \
    X(NEAREST, usampler2D, line_table)     \
    X(NEAREST, usampler2D, diagonal_table) \
    X(OUTPUT, Image, out_image)

#define SMAA_RESOLVE_GROUP 8, 16
#define SMAA_RESOLVE_PARAMS(X)         \
    X(CONSTANT, bool, k_linear)        \
    X(CONSTANT, bool, k_temporal)      \
    X(VALUE, int, p_reset)             \
    X(INPUT, Image, in_color)          \
    X(INPUT, Image, in_sample2)        \
    X(INPUT, Image, in_motion)         \
    X(NEAREST, sampler2D, weights)     \
    X(NEAREST, sampler2D, weights2)    \
    X(NEAREST, sampler2D, old_history) \
    X(NEAREST, sampler2D, old_trail)   \
    X(WRITE, image2D, new_history)     \
    X(WRITE, image2D, new_trail)       \
    X(OUTPUT, Image, out_image)

#define SMAA_DEBUG_GROUP 32, 8
#define SMAA_DEBUG_PARAMS(X)        \
    X(CONSTANT, bool, k_weights)    \
    X(VALUE, ivec4, p_map)          \
    X(READ_BUFFER, uvec2, edge_map) \
    X(NEAREST, sampler2D, weights)  \
    X(OUTPUT, Image, out_image)

#endif /* FFPOST_SHADERS_SMAA_PARAMS_H */
