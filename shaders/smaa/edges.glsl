/*
 * Finds the edges of in_color or in_depth and writes them to the edge map. It also
 * copies the picture to out_image, if there is one, so that the blend pass need
 * only touch the few pixels that change.
 *
 * A workgroup loads a square of WORD pixels and its border into shared memory.
 * Each thread then tests a patch of it, whose pixels share most of their work.
 * With k_squares above 1, the next square is loaded meanwhile.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/gbuffer.glsl"
#include "common/store.glsl"
#include "smaa/color.glsl"
#include "smaa/edge_map.glsl"

/* Large loops count to k_patch_pixels: the driver unrolls them, where shaderc takes seconds. */
const int PATCH_PIXELS = PATCH_W * PATCH_H;
/* The border is two pixels before the square and one after. */
const int BORDER = 3, BORDER_LOADS = 2, NB_LOADS = PATCH_PIXELS + BORDER_LOADS;

/* Channels: colour from 0 on, and these. The guide is the predicate, or else 1 / depth. */
const int ALPHA = 3, GUIDE = 4, SPEED = 5, NB_CHANNELS = 6;
const bool HAS_GUIDE = in_depth.present || in_predication.present;
const bool HAS_ALPHA = k_source != EDGES_DEPTH && in_color.alpha != ALPHA_NONE;

/*
 * A block of 4x4 pixels has its top edges in its low half and its left edges in its high half,
 * row by row. Two patches make one.
 */
const int BLOCK = PATCH_W, BLOCKS = WORD / BLOCK;
const uint TOP = 1u, LEFT = 0x10000u;
const ivec2 RIGHT = ivec2(1, 0), DOWN = ivec2(0, 1);

/* A patch's rows are aligned, so that each takes one load. The borders lie between rows. */
const int STRIDE = WORD + BLOCK;
shared uint tile[(WORD + BORDER) * STRIDE + BLOCK];
#define TILE(p) tile[((p).y + 2) * STRIDE + (p).x + BLOCK]
/* In a corner, since a variable of its own would push the rows out of line. */
#define TRANSLUCENT tile[0]
/* The results take the place of the pixels: each patch's bits of its block, by rows and columns. */
#define BLOCK_BITS(lower, axis, p) \
    tile[BLOCK + (((lower)*2 + (axis)) * BLOCKS + (p).y) * BLOCKS + (p).x]

ivec2 origin; /* of the square */
vec4 texels[NB_LOADS];
float loaded[NB_LOADS][NB_CHANNELS];
/* For each pixel of the patch: its top and left edges, of either sign, and the strongest near. */
vec3 contrast[PATCH_PIXELS];

/*
 * Where a thread's nth load lies: in the border, which needs no corners, and then in the square.
 * Textures are tiled, so the threads take neighbouring pixels, and then those below.
 */
ivec2 load_place(int n)
{
    int i = int(gl_LocalInvocationIndex);
    ivec2 above = ivec2(i >> 1 & WORD - 1, (i & 1) - 2), below = ivec2(i & WORD - 1, WORD);
    ivec2 step = ivec2((n - BORDER_LOADS) / PATCH_H, (n - BORDER_LOADS) % PATCH_H);

    if (n >= BORDER_LOADS)
        return ivec2(gl_LocalInvocationID.xy) + ivec2(gl_WorkGroupSize.xy) * step;
    return on_axis(i >> 6, n == 0 ? above : below);
}

void load_square(ivec2 corner)
{
    [[unroll]] for (int n = 0; n < k_patch_pixels + BORDER_LOADS; n++)
    {
        texels[n] = load_texels(in_color, corner + load_place(n));
    }
}

float[NB_CHANNELS] to_channels(ivec2 pos, vec4 texel)
{
    vec4 c = to_perceptual(in_color, to_encoded(in_color, texel), p_exposure);

    if (k_source == EDGES_LUMA && is_perceptual(in_color))
        c.r = to_luma(in_color, make_finite(in_color, to_components(in_color, texel))) *
              (in_color.alpha == ALPHA_STRAIGHT ? c.a : 1.0);
    else if (k_source == EDGES_LUMA)
        c.r = dot(c.rgb, in_color.luma);

    float guide = in_predication.present ? load_encoded(in_predication, pos).r
                                         : 1.0 / load_depth(in_depth, pos);
    return float[](c.r, c.g, c.b, c.a, guide, length(load_motion(in_motion, pos)));
}

/* A channel at a time, because shared memory limits how many workgroups run at once. */
void share(int channel)
{
    bool opaque = true;

    barrier();
    [[unroll]] for (int n = 0; n < k_patch_pixels + BORDER_LOADS; n++)
    {
        /* Alpha is seldom needed, and loaded again rather than kept in registers. */
        float value = channel == ALPHA ? load_encoded(in_color, origin + load_place(n)).a
                                       : loaded[n][channel];

        TILE(load_place(n)) = floatBitsToUint(value);
        opaque = opaque && loaded[n][ALPHA] == 1.0;
    }
    if (HAS_ALPHA && channel == 0 && !opaque)
        TRANSLUCENT = 1u;
    barrier();
}

/* The shared channel from two pixels before the nth of the patch to one after it. */
vec4 neighbours(int n, ivec2 step)
{
    ivec2 p =
        ivec2(PATCH_W, PATCH_H) * ivec2(gl_LocalInvocationID.xy) + ivec2(n % PATCH_W, n / PATCH_W);
    return uintBitsToFloat(uvec4(TILE(p - 2 * step), TILE(p - step), TILE(p), TILE(p + step)));
}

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

/* Exchanges the bits of a mask with those that lie a distance above them. */
uint swap_bits(uint bits, uint mask, int distance)
{
    uint change = (bits ^ bits >> distance) & mask;
    return bits ^ change ^ change << distance;
}

/* The same block with x and y swapped, which also makes left edges of top edges. */
uint transpose_block(uint bits)
{
    return swap_bits(swap_bits(bits << 16 | bits >> 16, 0x0a0a0a0au, 3), 0x00cc00ccu, 6);
}

/* The entry of the edge map for a row or column of the square. */
uvec2 join_blocks(int axis, int line)
{
    uvec2 halves = uvec2(0u);

    [[unroll]] for (int n = 0; n < BLOCKS; n++)
    {
        ivec2 block = ivec2(n, line >> 2);
        uint bits = BLOCK_BITS(0, axis, block) | BLOCK_BITS(1, axis, block);
        uint row = bits >> (line & BLOCK - 1) * BLOCK & 15u * (TOP | LEFT);

        halves[n / 4] += row << n % 4 * BLOCK;
    }
    return uvec2(halves.x & 0xffffu | halves.y << 16, halves.x >> 16 | halves.y & 0xffff0000u);
}

void find_edges()
{
    uvec2 block = gl_LocalInvocationID.xy >> uvec2(0u, 1u);
    uint lower = gl_LocalInvocationID.y & 1u;
    uint bits = HAS_GUIDE ? mark_edges(GUIDE) : 0u;
    if (k_source != EDGES_DEPTH)
        bits = find_color_edges(bits);
    if (in_motion.present)
        bits &= ~mark_edges(SPEED);

    bits <<= lower * PATCH_PIXELS;
    barrier();
    BLOCK_BITS(lower, ROWS, block) = bits;
    BLOCK_BITS(lower, COLUMNS, block.yx) = transpose_block(bits);
    barrier();
    if (gl_LocalInvocationIndex >= 2 * WORD)
        return;

    int axis = int(gl_LocalInvocationIndex) >> 5, line = int(gl_LocalInvocationIndex) & WORD - 1;
    ivec2 pos = on_axis(axis, origin) + line * DOWN, room = on_axis(axis, in_color_size) - pos;
    uint inside = room.y > 0 ? ~0u >> max(WORD - room.x, 0) : 0u;
    edge_map[map_index(axis, pos)] = join_blocks(axis, line) & inside;
}

/* Turns the loaded texels into channels, and copies them. */
void take_square()
{
    [[unroll]] for (int n = 0; n < k_patch_pixels + BORDER_LOADS; n++)
    {
        loaded[n] = to_channels(origin + load_place(n), texels[n]);
    }
    [[unroll]] for (int n = BORDER_LOADS; n < k_patch_pixels + BORDER_LOADS; n++)
    {
        if (out_image.present)
            keep_texels(in_color, origin + load_place(n), texels[n]);
    }
}

void main()
{
    ivec2 step = int(gl_NumWorkGroups.y) * WORD * DOWN;

    /* The mask tells the compiler that no position in the square needs a clamp from below. */
    origin = ivec2(gl_WorkGroupID.xy & 0xffffu) * WORD;
    load_square(origin);
    if (HAS_ALPHA && gl_LocalInvocationIndex == 0u)
        TRANSLUCENT = 0u;

    for (bool more = true; more; origin += step) {
        more = k_squares > 1 && origin.y + step.y < in_color_size.y;
        take_square();
        if (more)
            load_square(origin + step);
        find_edges();
    }
}
