/*
 * Makes NB_LEVELS levels of the luma pyramid from a finer picture, one tile a workgroup.
 *
 * Each pixel is the mean of 4x4 at twice the size. So wide a filter leaves no detail that would
 * alias, or that bilinear sampling would shift.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/flow_common.glsl"

/* The pass defines these. pos may lie beyond the level. */
float luma_of(vec3 finer_texel);
void store_level(int level, ivec2 pos, float value);

/* Each level's tile has the margin that the next one needs. A row of threads has a row of it. */
const int PITCH = int(gl_WorkGroupSize.y), COLUMNS = int(gl_WorkGroupSize.x);
const int STEPS = PITCH / COLUMNS;

shared float tile[PITCH * PITCH];

/* The mean of a square in the tile. */
float mean_from(ivec2 corner, int side)
{
    float sum = 0.0;

    [[unroll]] for (int i = 0; i < side * side; i++) sum +=
        tile[(corner.y + i / side) * PITCH + corner.x + i % side];
    return sum / float(side * side);
}

void make_levels()
{
    ivec2 thread = ivec2(gl_LocalInvocationID.xy), group = ivec2(gl_WorkGroupID.xy);
    ivec2 origin = group * FLOW_REDUCE_TILE - FLOW_REDUCE_MARGIN(NB_LEVELS);
    vec2 stride = 2.0 / vec2(textureSize(finer, 0));
    float values[STEPS];

    /* The tile starts with the means of 2x2 finer pixels, around the corners of its own. */
    [[unroll]] for (int i = 0; i < STEPS; i++)
    {
        vec2 corner = vec2(origin + thread + ivec2(i * COLUMNS, 0));
        values[i] = luma_of(textureLod(finer, corner * stride, 0.0).rgb);
    }

    [[unroll]] for (int level = 0; level < NB_LEVELS; level++)
    {
        int core = FLOW_REDUCE_TILE >> level, margin = FLOW_REDUCE_MARGIN(NB_LEVELS - level);

        barrier();
        [[unroll]] for (int i = 0; i < STEPS; i++) tile[thread.y * PITCH + thread.x + i * COLUMNS] =
            values[i];
        barrier();

        [[unroll]] for (int i = 0; i < STEPS; i++)
        {
            ivec2 at = thread + ivec2(i * COLUMNS, 0);

            if (i * COLUMNS >= core + 2 * margin || max(at.x, at.y) >= core + 2 * margin)
                continue;
            values[i] = level == 0 ? mean_from(at, 2) : mean_from(2 * at, 4);
            if (all(lessThan(uvec2(at - margin), uvec2(core))))
                store_level(level, group * core + at - margin, values[i]);
        }
    }
}
