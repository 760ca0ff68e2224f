/*
 * What a texel of flow holds.
 *
 *   xy  pixels to the same surface in the frame before; exactly 0 where that is at rest
 *   z   doubt: 0 for a perfect match, about 1 for one that is of little use
 *   w   the standard deviation of the luma around the pixel, with white at 1
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/working.glsl"

const float LUMA_NOISE = 4e-6; /* the square of half an 8-bit code */
const float MAX_DOUBT = 64.0;  /* that frame does not show this surface */

const vec2 DIAGONALS[4] = { vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(1.0, 1.0) };

/* Automatic exposure creeps, which must not pass for a change in the picture. */
float steady_white(float white)
{
    return exp2(round(log2(white)));
}

#define EACH_CORNER(i) [[unroll]] for (int i = 0; i < 4; i++)
#define EACH_TAP(i)    [[unroll]] for (int i = 0; i < TAPS; i++)

#define STORE_INSIDE(image, pos, value)       \
    if (all(lessThan(pos, imageSize(image)))) \
    imageStore(image, pos, vec4(value))
