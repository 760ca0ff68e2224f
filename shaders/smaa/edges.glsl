/*
 * Finds the edges of in_color or in_depth and writes them to the edge map. It also
 * copies the picture to out_image, if there is one, so that the blend pass need
 * only touch the few pixels that change.
 *
 * A workgroup loads a square, and each thread then tests a patch of it.
 * With k_squares above 1, the next square is loaded meanwhile.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "smaa/contrast.glsl"

/* The results take the place of the pixels: each patch's bits of its block, by rows and columns. */
#define BLOCK_BITS(lower, axis, p) \
    tile[BLOCK + (((lower)*2 + (axis)) * BLOCKS + (p).y) * BLOCKS + (p).x]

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
