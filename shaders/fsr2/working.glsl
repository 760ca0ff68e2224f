/*
 * Working colour: the signed square root of premultiplied linear light, times METER_GAIN.
 *
 * Differences in it are about as visible in the dark as in the light, a filter rings far less
 * around a highlight, and a half holds 18 decades of it. Alpha takes the root too, though not
 * the gain, so that any filter keeps the ratio of colour to alpha.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/load.glsl"
#include "fsr2/params.h"

/* The gain puts white near this, which leaves 12 decades of linear light above it. */
const float WORKING_WHITE = 1.0 / 16.0;

/* Keeps a quotient finite, and is far below any colour that matters. */
const float TINY = 1e-37;

vec4 signed_root(vec4 v)
{
    return v * inversesqrt(abs(v) + TINY);
}

vec4 signed_square(vec4 v)
{
    return v * abs(v);
}

vec4 to_working(vec4 linear, float gain)
{
    vec4 root = signed_root(linear);
    return clamp(vec4(root.rgb * gain, root.a), -HALF_MAX, HALF_MAX);
}

/* The linear light of the square of working colour. */
vec4 without_gain(vec4 square, float gain)
{
    /* Opaque stays exactly opaque, whatever the rounding of a filter's weights. */
    const float ALPHA_SLACK = 1.00001;
    return vec4(square.rgb * (1.0 / (gain * gain)), clamp(square.a * ALPHA_SLACK, 0.0, 1.0));
}

float luma(vec3 c)
{
    return 0.5 * c.g + 0.25 * (c.r + c.b);
}

/* One number that shows any edge of working colour, or of its alpha. */
float brightness(vec4 c, bool has_alpha)
{
    float sum = c.r + c.b + 2.0 * c.g;
    return has_alpha ? sum + 2.0 * WORKING_WHITE * c.a : sum;
}

uvec2 pack_half4(vec4 v)
{
    return uvec2(packHalf2x16(v.xy), packHalf2x16(v.zw));
}

vec4 unpack_half4(uvec2 v)
{
    return vec4(unpackHalf2x16(v.x), unpackHalf2x16(v.y));
}
