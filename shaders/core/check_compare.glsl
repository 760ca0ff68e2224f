/*
 * Measures how well each warp takes the probes to the surfaces of the previous frame.
 *
 * A workgroup takes one warp, a gain and a bias on native motion that gives the
 * whole displacement, and writes the sums that params.h lists.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "core/params.h"

const float SAME_WARP_PX = 0.1;
const float MAX_ERROR = 0.25; /* so that highlights and disocclusions do not decide alone */
const float MIN_VOTE = 5e-4;  /* a smaller gain is rounding */

/* In log2 depth. Less than the first is no silhouette, and may be the camera's own advance. */
const float MIN_DEPTH_ERROR = 0.05;
const float MAX_DEPTH_ERROR = 0.3;
const float OTHER_SURFACE = 0.15;

shared float partial[COMPARE_THREADS][NB_SUMS];

vec2 previous_surface(vec2 pos)
{
    pos = clamp(pos, vec2(0.0), p_size - 1.0);
    return textureLod(surfaces, (pos + 0.5) / vec2(textureSize(surfaces, 0)), 0.0).xy;
}

/* Against the range of log2 depth around a probe. Only depth below 1 can be a device's. */
float farther_before(vec2 range, vec2 pos)
{
    float before = previous_surface(pos).y;

    if (max(range.y, before) > 0.0 || pos != clamp(pos, vec2(0.0), p_size - 1.0))
        return 0.0;
    return float(before > range.y + OTHER_SURFACE) - float(before < range.x - OTHER_SURFACE);
}

/* In brightness, relative so that exposure does not matter; and in depth. */
vec2 errors(vec2 surface, vec2 pos)
{
    vec2 previous = previous_surface(pos);
    vec2 error = abs(previous - surface) / vec2(previous.x + surface.x + 1e-6, 1.0);
    return vec2(min(error.x, MAX_ERROR), clamp(error.y, MIN_DEPTH_ERROR, MAX_DEPTH_ERROR));
}

/* The least log2 depth of all that a brightness of the previous frame is made of. */
float nearest_before(vec2 pos)
{
    vec2 first = floor(clamp(pos, vec2(0.0), p_size - 1.0));
    vec4 depths = vec4(1e30);

    for (int i = 0; i < 4; i++) {
        vec2 corner = first + 2.0 * vec2(i & 1, i >> 1);
        depths = min(depths, textureGather(surfaces, corner / vec2(textureSize(surfaces, 0)), 1));
    }
    return min(min(depths.x, depths.y), min(depths.z, depths.w));
}

/* A point says nothing about its own motion where its brightness is partly a nearer thing's. */
bool is_in_the_open(int probe, float depth, vec2 pos, vec2 other_pos)
{
    float limit = depth - OTHER_SURFACE;

    return probes[PROBE_SIZE * probe + PROBE_NEAREST].x > limit && nearest_before(pos) > limit &&
           nearest_before(other_pos) > limit;
}

void main()
{
    int thread = int(gl_LocalInvocationIndex);
    vec4 warp = warps[gl_WorkGroupID.y];
    float sum[NB_SUMS];

    for (int n = 0; n < NB_SUMS; n++)
        sum[n] = 0.0;
    for (int i = thread; i < p_nb_probes; i += COMPARE_THREADS) {
        vec4 place = probes[PROBE_SIZE * i + PROBE_PLACE];
        vec4 surface = probes[PROBE_SIZE * i + PROBE_SURFACE];
        vec2 declared_pos = place.xy + place.zw + p_jitter_change;
        vec2 pos = place.xy + place.zw * warp.xy + warp.zw;

        if (gl_WorkGroupID.y > 0 &&
            (distance(pos, declared_pos) < SAME_WARP_PX || pos != clamp(pos, vec2(-1.0), p_size)))
            continue;

        vec2 error = errors(surface.xy, pos);
        vec2 gain = errors(surface.xy, declared_pos) - error;
        float lead = errors(surface.xy, place.xy + p_jitter_change).x - error.x;
        bool votes = abs(gain.x) > MIN_VOTE && is_in_the_open(i, surface.y, pos, declared_pos);
        float farther = farther_before(surface.zw, pos);
        sum[SUM_POINTS] += 1.0;
        sum[SUM_ERROR] += error.x;
        sum[SUM_STILL_ERROR] += error.x + lead;
        sum[SUM_GAIN] += gain.x;
        sum[SUM_SQUARED_GAIN] += gain.x * gain.x;
        sum[SUM_DEPTH_GAIN] += gain.y;
        sum[SUM_SQUARED_DEPTH_GAIN] += gain.y * gain.y;
        sum[SUM_LEAD] += lead;
        sum[SUM_SQUARED_LEAD] += lead * lead;
        sum[SUM_FARTHER] += farther;
        sum[SUM_SQUARED_FARTHER] += farther * farther;
        sum[SUM_VOTE] += votes ? sign(gain.x) : 0.0;
        sum[SUM_SQUARED_VOTE] += float(votes);
    }

    partial[thread] = sum;
    barrier();
    if (thread < NB_SUMS) {
        float total = 0.0;
        for (int i = 0; i < COMPARE_THREADS; i++)
            total += partial[i][thread];
        sums[NB_SUMS * gl_WorkGroupID.y + thread] = total;
    }
}
