/*
 * Finds diagonals, and the weights of their edges.
 *
 * A diagonal is a flight of stairs, each a top edge and a riser. In direction 0 it
 * rises to the right and the riser is the pixel's left edge; in direction 1 it
 * rises to the left and the riser is the right edge.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "smaa/areas.glsl"
#include "smaa/surroundings.glsl"

ivec2 stair_up(int direction)
{
    return ivec2(1 - 2 * direction, -1);
}

uint tread(ivec2 pos)
{
    return edges_at(pos).x;
}

uint riser(int direction, ivec2 pos)
{
    return edges_at(pos + ivec2(direction, 0)).y;
}

/* For the top edge of the pixel at pos. Pairs of numbers are downwards and upwards. */
uvec2 diagonal_weights(int direction, ivec2 pos)
{
    ivec2 up = stair_up(direction), forward = ivec2(up.x, 0), stairs = ivec2(0);
    uvec2 going = uvec2(riser(direction, pos), 1u);
    int treads_down = 0; /* the way down may end with a tread that has no riser */

    for (int n = 1; n <= k_diagonal_reach && going != uvec2(0u); n++) {
        going &= uvec2(tread(pos - n * up), tread(pos + n * up));
        treads_down += int(going.x);
        going &= uvec2(riser(direction, pos - n * up), riser(direction, pos + n * up));
        stairs += ivec2(going);
    }

    ivec2 lengths = ivec2(treads_down, min(stairs.y, k_diagonal_reach - 1));
    ivec2 low = pos - lengths.x * up, high = pos + lengths.y * up;
    uvec2 ends = uvec2(2u * tread(low - forward) + riser(direction, low),
                       2u * tread(high + forward) + riser(direction, high + up));
    ends *= uvec2(lessThan(stairs, ivec2(k_diagonal_reach)));
    return look_up(diagonal_table, k_diagonal_reach, direction, lengths, ends);
}

/* Shorter stairs are left to the lines. */
const int MIN_STAIRS = 3;

/*
 * Which top edges of the word lie on a diagonal: the search of diagonal_weights(),
 * as far as MIN_STAIRS, for all of them at once.
 */
uint on_diagonal(int direction, Surroundings s)
{
    ivec2 step = stair_up(direction), to_riser = ivec2(direction, 0);
    uint down[MIN_STAIRS + 1], up[MIN_STAIRS + 1]; /* the length is at least the index */

    down[0] = up[0] = edges_near(s, ivec2(0)).x;
    [[unroll]] for (int n = 1; n <= MIN_STAIRS; n++)
    {
        uint lower = edges_near(s, -n * step).x & edges_near(s, to_riser - (n - 1) * step).y;
        uint higher = edges_near(s, n * step).x & edges_near(s, to_riser + n * step).y;

        down[n] = n > k_diagonal_reach ? 0u : down[n - 1] & lower;
        up[n] = n >= k_diagonal_reach ? 0u : up[n - 1] & higher;
    }

    uint found = 0u;
    [[unroll]] for (int n = 0; n <= MIN_STAIRS; n++)
    {
        found |= down[n] & up[MIN_STAIRS - n];
    }
    return found;
}
