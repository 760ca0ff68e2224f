/*
 * The edges around a word of pixels, for tests that take all of those pixels at once.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "smaa/edge_map.glsl"

/* How far a test may look, in pixels: just enough to tell a diagonal from a line. */
const int NEAR = 3;

/* Two windows on each row near a word of pixels, from NEAR pixels before it on. */
struct Surroundings {
    uvec2 first[2 * NEAR + 1], second[2 * NEAR + 1];
};

Surroundings load_surroundings(ivec2 pos)
{
    Surroundings s;

    [[unroll]] for (int i = 0; i <= 2 * NEAR; i++)
    {
        s.first[i] = map_window(ROWS, pos - NEAR + ivec2(0, i), 0);
        s.second[i] = map_window(ROWS, pos - NEAR + ivec2(0, i), 1);
    }
    return s;
}

/* For each pixel of the word, the top and the left edge of the pixel at an offset. */
uvec2 edges_near(Surroundings s, ivec2 offset)
{
    ivec2 p = offset + NEAR;
    return p.x == 0 ? s.first[p.y] : s.first[p.y] >> p.x | s.second[p.y] << WORD - p.x;
}
