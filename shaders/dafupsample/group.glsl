/*
 * The pixels of a group that upsamples.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "dafupsample/tile.glsl"

const ivec2 STEP = ivec2(STEP_W, STEP_H);
const int NB_STEPS = k_steps_x * k_steps_y;

ivec2 origin; /* of the group's pixels */

/*
 * Rows of groups run from the middle outwards. Thin things gather around the horizon, and a slow
 * group that starts last keeps the whole GPU waiting.
 */
void place_group()
{
    uint n = gl_WorkGroupID.y, middle = (gl_NumWorkGroups.y - 1u) / 2u;
    uint row = n % 2u == 0u ? middle - n / 2u : middle + 1u + n / 2u;

    origin = ivec2(gl_WorkGroupID.x, row) * ivec2(k_steps_x, k_steps_y) * STEP;
    tile_origin = locate(origin, PIXELS, SAMPLES).index;
}

ivec2 pixel_of(uint thread, uint step)
{
    return origin + place_in_blocks(thread, STEP_W) + unfold(step, k_steps_x) * STEP;
}
