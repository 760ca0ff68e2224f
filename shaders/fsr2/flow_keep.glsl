/*
 * Keeps what later frames need of this one: the finest levels of its luma pyramid, in which white
 * is about 1; the log2 of its depth; and its notes. finer is its picture, in working colour.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#define NB_LEVELS FLOW_KEEP_LEVELS

#include "common/gbuffer.glsl"
#include "fsr2/flow_levels.glsl"

const float MAX_LUMA = 64.0; /* times white: a brighter highlight is no easier to follow */

float luma_of(vec3 finer_texel)
{
    return clamp(luma(finer_texel) / steady_white(meter[METER_WHITE]), -MAX_LUMA, MAX_LUMA);
}

void store_level(int level, ivec2 pos, float value)
{
    if (level == 0) {
        ivec2 source = ivec2((vec2(pos) + 0.5) * p_step + p_jitter);

        STORE_INSIDE(level_0, pos, value);
        if (in_depth.present)
            STORE_INSIDE(log_depth, pos, log2(load_depth(in_depth, source)));
    } else if (level == 1) {
        STORE_INSIDE(level_1, pos, value);
    } else {
        STORE_INSIDE(level_2, pos, value);
    }
}

void main()
{
    uint i = gl_LocalInvocationIndex;

    make_levels();
    if (gl_WorkGroupID.xy == uvec2(0) && i < FLOW_NOTES_SIZE) {
        notes[i] = i < FLOW_NOTES_FOOTAGE ? meter[i] : footage[i - FLOW_NOTES_FOOTAGE];
        if (i == METER_GAIN)
            gains[p_slot] = meter[i];
    }
}
