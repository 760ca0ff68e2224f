/*
 * Tests a thread's patch of the square for edges. Its pixels share most of their work.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "smaa/square.glsl"

/* A block has its top edges in its low half and its left edges in its high half, row by row. */
const uint TOP = 1u, LEFT = 0x10000u;

/* For each pixel of the patch: its top and left edges, of either sign, and the strongest near. */
vec3 contrast[PATCH_PIXELS];

/* The differences across the edge before a pixel's own, its own, and the one after. */
vec3 differences(vec4 v)
{
    return abs(v.yzw - v.xyz);
}

bool is_marked(int channel, vec4 v)
{
    vec3 d = differences(v);

    if (channel == SPEED)
        return max(v.y, v.z) > p_max_motion;
    if (in_predication.present)
        return d.y > p_predication_threshold;
    /* 1 / depth changes evenly across a plane, however steep: only what exceeds that is a step. */
    return d.y - min(d.x, d.z) > p_depth_threshold * max(v.y, v.z);
}

/* The edges of the guide, or those that move too fast. */
uint mark_edges(int channel)
{
    uint bits = 0u;

    share(channel);
    [[unroll]] for (int n = 0; n < k_patch_pixels; n++)
    {
        bits |= is_marked(channel, neighbours(n, DOWN)) ? TOP << n : 0u;
        bits |= is_marked(channel, neighbours(n, RIGHT)) ? LEFT << n : 0u;
    }
    return bits;
}

/* The strongest edge along v, in two parts. Pixels 0 and 1, and 2 and 3, share the first. */
vec2 strongest(vec4 v, int place)
{
    vec3 d = differences(v);

    /* SMAA's colour edges measure the pixel two back against this one. */
    if (k_source == EDGES_COLOR)
        d.x = abs(v.z - v.x);
    return place % 2 == 0 ? vec2(max(d.y, d.z), d.x) : vec2(max(d.x, d.y), d.z);
}

/* Raises the contrasts to those of the shared channel. */
void measure(bool first)
{
    /* The lowest threshold counts as an edge nearby, which spares it a test of its own. */
    float least = (HAS_GUIDE ? p_thresholds.y : p_thresholds.x) * p_contrast;

    [[unroll]] for (int n = 0; n < k_patch_pixels; n++)
    {
        vec4 column = neighbours(n, DOWN), row = neighbours(n, RIGHT);
        vec2 upright = strongest(column, n / PATCH_W), level = strongest(row, n % PATCH_W);
        float rival = max(max(max(upright.x, least), upright.y), max(level.x, level.y));
        vec3 found = vec3(column.z - column.y, row.z - row.y, rival);

        contrast[n] = first ? found : max(abs(contrast[n]), abs(found));
    }
}

/* Edges above their threshold, which is the second one where guided, that no stronger one hides. */
uint judge(uint guided)
{
    /* Stored luma often ties exactly. The edge then stands, however the GPU has rounded. */
    float factor = p_contrast * (in_color.yuv || in_color.grey ? 1.0001 : 1.0);
    uvec2 weak = uvec2(0u);

    [[unroll]] for (int n = PATCH_PIXELS - 1; n >= 0; n--)
    {
        bvec2 lowered = notEqual(guided & uvec2(TOP, LEFT) << n, uvec2(0u));
        vec2 threshold = mix(p_thresholds.xx, p_thresholds.yy, lowered);
        vec2 rival = HAS_GUIDE ? max(contrast[n].zz, threshold * p_contrast) : contrast[n].zz;
        vec2 excess = abs(contrast[n].xy) * factor - rival;

        weak = weak << 1 | floatBitsToUint(excess) >> 31; /* one instruction, unlike a comparison */
    }
    return (weak.x * TOP + weak.y * LEFT) ^ ((1u << PATCH_PIXELS) - 1u) * (TOP | LEFT);
}

uint find_color_edges(uint guided)
{
    share(0);
    if (k_source == EDGES_COLOR) {
        measure(true);
        share(1);
        measure(false);
        share(2);
    }
    /* Most pictures with an alpha channel are opaque. */
    if (HAS_ALPHA && TRANSLUCENT != 0u) {
        measure(k_source != EDGES_COLOR);
        share(ALPHA);
        measure(false);
        return judge(guided);
    }
    measure(k_source != EDGES_COLOR);
    return judge(guided);
}
