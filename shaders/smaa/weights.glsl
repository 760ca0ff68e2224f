/*
 * The weights of a tile's pixels in shared memory, and the list of the pixels that
 * have any. A place is y * WORD + x in the tile.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "smaa/edge_map.glsl"
#include "smaa/memory.glsl"

/* A byte for each side. What lands around the tile goes to the last row and column. */
#define WEIGHTS(place)  memory[WEIGHTS_AT + (place)]
#define LISTED_PIXEL(n) memory[PIXELS_AT + (n)]

ivec2 position_of(int place)
{
    return ivec2(place & WORD - 1, place >> 5);
}

int place_of(ivec2 position)
{
    return position.y * WORD + position.x;
}

bool is_inside(int place)
{
    return all(lessThan(uvec2(position_of(place)), uvec2(BLEND_TILE)));
}

/* WORD threads call it. Four words in a row take one store. */
void clear_weights(int thread)
{
    [[unroll]] for (int first = 0; first < BLEND_TILE * WORD; first += 4 * WORD)
    {
        int i = first + 4 * thread;

        if (i < BLEND_TILE * WORD)
            WEIGHTS(i) = WEIGHTS(i + 1) = WEIGHTS(i + 2) = WEIGHTS(i + 3) = 0u;
    }
}

/* Any value will do for the row below the tile. */
void fill_spare_row(int column, uint value)
{
    WEIGHTS(BLEND_TILE * WORD + column) = value;
}

/* In 255ths: up, down, left, right. */
vec4 weights_at(int place)
{
    return vec4(uvec4(WEIGHTS(place)) >> uvec4(0, 8, 16, 24) & 0xffu);
}

/* Hands an edge's weights to the pixel that owns it and to the one across. */
void share_weights(int place, int axis, uvec2 weights)
{
    int across = place - (axis == ROWS ? WORD : 1) & WORD * WORD - 1;

    atomicOr(WEIGHTS(place), weights.x << 16 * axis);
    atomicOr(WEIGHTS(across), weights.y << 16 * axis + 8);
}

/* Each thread looks at a run of a row. Pixels that do not fit the list are counted all the same. */
const int RUN = 8, MAX_LISTED = PIXELS_SIZE - RUN;

void list_pixels(int thread)
{
    int first = thread * RUN;
    uint weighted[RUN], count = 0u;

    if (first >= BLEND_TILE * WORD)
        return;
    [[unroll]] for (int i = 0; i < RUN; i++)
    {
        weighted[i] = min(WEIGHTS(first + i), i < RUN - 1 || is_inside(first + i) ? 1u : 0u);
        count += weighted[i];
    }
    if (count == 0u)
        return;

    uint n = min(atomicAdd(NB_WEIGHTED, count), MAX_LISTED);
    [[unroll]] for (int i = 0; i < RUN; i++)
    {
        if (weighted[i] != 0u)
            LISTED_PIXEL(n) = first + i;
        n += weighted[i];
    }
}
