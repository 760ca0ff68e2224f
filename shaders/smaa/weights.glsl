/*
 * The weights of a tile's pixels in shared memory, and the list of the pixels that
 * have any. A place is y * WORD + x in the tile.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "smaa/edge_map.glsl"

/* A byte for each side. What lands around the tile goes to spare rows and a spare column. */
shared uint pixel_weights[WORD + WORD * WORD];
#define WEIGHTS(place) pixel_weights[WORD + (place)]

/* With more pixels than this, half of a tile, going through all of them loses little. */
const int MAX_LISTED = 460;
shared int listed_pixels[MAX_LISTED + 2];
shared int nb_weighted;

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

void clear_weights(int column)
{
    [[unroll]] for (int y = 0; y < WORD; y++)
    {
        WEIGHTS(y * WORD + column) = 0u;
    }
}

/* Any value will do for the row above the tile. One that is not 0 keeps it off the list. */
void fill_spare_row(int column, uint value)
{
    WEIGHTS(column - WORD) = value | 1u;
}

/* In 255ths: up, down, left, right. */
vec4 weights_at(int place)
{
    return vec4(uvec4(WEIGHTS(place)) >> uvec4(0, 8, 16, 24) & 0xffu);
}

/* Hands an edge's weights to the pixel that owns it and to the one across, and lists new ones. */
void share_weights(int place, int axis, uvec2 weights)
{
    int across = place - (axis == ROWS ? WORD : 1);
    uvec2 old = uvec2(atomicOr(WEIGHTS(place), weights.x << 16 * axis),
                      atomicOr(WEIGHTS(across), weights.y << 16 * axis + 8));
    bvec2 first = bvec2(old.x == 0u && weights.x != 0u, old.y == 0u && weights.y != 0u);

    if (!k_weights_only && any(first)) {
        int slot = min(atomicAdd(nb_weighted, all(first) ? 2 : 1), MAX_LISTED);

        listed_pixels[slot] = first.x ? place : across;
        if (all(first))
            listed_pixels[slot + 1] = across;
    }
}
