/*
 * How a picture is stored in its textures: one description for C and GLSL.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_SHADERS_LAYOUT_H
#define FFPOST_SHADERS_LAYOUT_H

#define TRANSFER_LINEAR 0
#define TRANSFER_SRGB   1
#define TRANSFER_POWER  2
#define TRANSFER_PQ     3
#define TRANSFER_HLG    4

#define ALPHA_NONE          0
#define ALPHA_STRAIGHT      1
#define ALPHA_PREMULTIPLIED 2

#define SAMPLE_INTEGER 0
#define SAMPLE_HALF    1
#define SAMPLE_FLOAT   2

#define NO_SLOT (-1)

#define BACKGROUND_DEPTH 1e10f /* metres */

/* What a store leaves in the full-size chroma of a kept pixel; real chroma is within +-0.6. */
#define KEPT_CHROMA (-1.0)

/*
 * The fields of FFPostLayout in C and of Image in GLSL, where they are compile-time constants.
 * Components are R, G, B, A or Y, Cb, Cr, A; grey has the first and perhaps the last.
 *
 * present       false for a pad that is not connected, which reads as 0
 * grey, yuv     the colour model; RGB if neither
 * numbers       it holds depth, motion or a mask, whose 0 and 1 must be exact
 * alpha         ALPHA_*
 * transfer      TRANSFER_*, with the exponent of TRANSFER_POWER in gamma
 * gamut         what a store multiplies linear light by, to change its primaries
 * clip_rgb      a store clips to the RGB cube, so that a highlight's luma does not run ahead
 *               of its chroma; YUV that came as YUV keeps its codes outside the cube
 * sample_type   SAMPLE_*
 * slot          4 * plane + channel of each component, or NO_SLOT
 * folded        three samples a pixel in a one-channel texture, a picture row over three rows
 * chroma_shift  log2 of the chroma subsampling
 * chroma_site   where the first chroma sample lies, in pixels from the first luma sample
 * own_chroma    an output whose subsampled chroma the filter writes itself, by store_chroma()
 * luma          the weights of R, G and B in Y
 * scale, offset component = texel * scale + offset
 * max_code      the largest integer sample
 * code_step     the difference between the texels of two neighbouring integer samples
 */
#define LAYOUT_FIELDS(X)   \
    X(bool, present)       \
    X(bool, grey)          \
    X(bool, yuv)           \
    X(bool, numbers)       \
    X(int, alpha)          \
    X(int, transfer)       \
    X(float, gamma)        \
    X(mat4, gamut)         \
    X(bool, clip_rgb)      \
    X(int, sample_type)    \
    X(ivec4, slot)         \
    X(bool, folded)        \
    X(ivec2, chroma_shift) \
    X(vec2, chroma_site)   \
    X(bool, own_chroma)    \
    X(vec3, luma)          \
    X(vec4, scale)         \
    X(vec4, offset)        \
    X(float, max_code)     \
    X(float, code_step)

#endif /* FFPOST_SHADERS_LAYOUT_H */
