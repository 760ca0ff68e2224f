/*
 * What the passes of look-ahead share. tools/train/ computes the same features for training,
 * so a change to any of them calls for new weights.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/working.glsl"

/* Changes are measured against the local level, and in black against this. */
const float DARK = 1e-4 * WORKING_WHITE;

/* Colour with less alpha than this cannot be relit, since it may be the coverage that changed. */
const float OPAQUE = 0.999;

/* One positive number that shows changes of light and of alpha. */
float level(vec4 working)
{
    return luma(abs(working.rgb)) + 0.5 * WORKING_WHITE * abs(1.0 - working.a);
}

float min4(vec4 v)
{
    return min(min(v.x, v.y), min(v.z, v.w));
}

float max4(vec4 v)
{
    return max(max(v.x, v.y), max(v.z, v.w));
}

float spread(vec2 v)
{
    return abs(v.x) + abs(v.y);
}

/* 1 at the first end of a range, and 0 at the second. */
float passes(vec2 range, float value)
{
    return clamp((value - range.y) / (range.x - range.y), 0.0, 1.0);
}

/* 1 if a step of light, in stops of working colour, is too small to be seen. */
float steadiness(float stops)
{
    return passes(vec2(0.02, 0.06), abs(stops));
}

/* 1 if two render sizes blur the picture so nearly alike that their levels can be compared. */
float size_likeness(vec2 a, vec2 b)
{
    return passes(vec2(0.05, 0.2), spread(a / b - 1.0));
}

/* In this form a network can weigh a change against the noise by a mere difference. */
float order(float value, float negligible)
{
    return log2(abs(value) + negligible);
}

/* Lets a filtered value pass the samples around it, as the top of a wave does, by a part of the
 * least of them: so hardly at all beside a highlight. Never below them, where a faint ring shows.
 */
vec4 without_ring(vec4 value, vec4 least, vec4 most)
{
    const float OVERSHOOT = 0.25;

    return clamp(value, least, most + OVERSHOOT * abs(least));
}

/* A step along one axis in render pixels for each output pixel, as the networks take it. */
float step_feature(vec2 stride)
{
    return stride.x + stride.y - 1.0;
}

/* The moments of the samples under a pixel: log2 of their weight, their mean offset in output
 * pixels, and the order() of their relative deviation. These bring them between 0 and 1. */
const float RESOLVED_CONTRAST = 0.02;
const vec4 MOMENT_LOW = vec4(-9.0, -127.0 / 128.0, -127.0 / 128.0, -6.0);
const vec4 MOMENT_RANGE = vec4(16.0, 255.0 / 128.0, 255.0 / 128.0, 8.0);
