/*
 * Makes the coarser levels of the luma pyramid. finer is the last that flow_keep.glsl has made.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#define NB_LEVELS FLOW_REDUCE_LEVELS

#include "fsr2/flow_levels.glsl"

float luma_of(vec3 finer_texel)
{
    return finer_texel.r;
}

void store_level(int level, ivec2 pos, float value)
{
    if (level == 0) {
        STORE_INSIDE(level_0, pos, value);
    } else if (level == 1) {
        STORE_INSIDE(level_1, pos, value);
    } else if (level == 2) {
        STORE_INSIDE(level_2, pos, value);
    } else {
        STORE_INSIDE(level_3, pos, value);
    }
}

void main()
{
    make_levels();
}
