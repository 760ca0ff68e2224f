/*
 * The pixels of a workgroup's tile, and one pixel around it.
 *
 * A thread loads TILE_ROWS pixels, which touch if TILE_IN_COLUMNS (the pass defines
 * both), and perhaps one of that ring. No load depends on another, so all are
 * under way at once.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/threads.glsl"
#include "sss/pixel.glsl"

const int NB_THREADS = int(gl_WorkGroupSize.x * gl_WorkGroupSize.y);
const ivec2 TILE = ivec2(TILE_W, TILE_H);

/* A thread's pixels: its own, then the one in the ring. */
const int NB_PIXELS = TILE_ROWS + 1;

/*
 * A workgroup takes a tile from each of several bands of the picture. It looks
 * at all of them at once, since most tiles have no skin and cost only that wait.
 */
ivec2 band_origin(int band)
{
    return ivec2(gl_WorkGroupID.x, gl_WorkGroupID.y + band * gl_NumWorkGroups.y) * TILE;
}

ivec2 thread_place()
{
    return place_in_blocks(gl_LocalInvocationIndex, TILE_W);
}

/* One of a thread's pixels, if neighbouring threads take neighbouring pixels. */
ivec2 dense_place(int row)
{
    return thread_place() + ivec2(0, row * gl_WorkGroupSize.y);
}

/* Where one of this thread's pixels lies in the tile: -1 to TILE each way. */
ivec2 tile_place(int pixel)
{
    if (pixel < TILE_ROWS)
        return TILE_IN_COLUMNS ? thread_place() * ivec2(1, TILE_ROWS) + ivec2(0, pixel)
                               : dense_place(pixel);

    /* The top and the bottom, then the sides in turn. */
    int i = int(gl_LocalInvocationIndex), side = i - 2 * TILE.x;
    return side < 0 ? ivec2(gl_LocalInvocationID.x, i < TILE.x ? -1 : TILE.y)
                    : ivec2((side & 1) == 0 ? -1 : TILE.x, min((side >> 1) - 1, TILE.y));
}

/* False for the threads that the ring has no pixel for. */
bool has_pixel(int pixel)
{
    return pixel < TILE_ROWS || gl_LocalInvocationIndex < 2 * (TILE.x + TILE.y + 2);
}

void load_pixels(ivec2 origin, out Pixel pixels[NB_PIXELS])
{
    [[unroll]] for (int i = 0; i < NB_PIXELS; i++)
    {
        if (has_pixel(i))
            pixels[i] = load_pixel(origin + tile_place(i));
    }
}
