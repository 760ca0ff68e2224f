/*
 * Copies a frame into its slot of the window, whose first sample is at p_origin.
 *
 *   atlas_color    working colour
 *   atlas_surface  motion in output pixels, log2 of depth, and the level of the 3x3 samples around
 *   atlas_masks    reactive and composition
 *   atlas_marks    none, until ahead_mark.glsl has seen the frame
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/gbuffer.glsl"
#include "fsr2/ahead_common.glsl"
#include "fsr2/repair.glsl"

/* Nearly a box, which has the least noise; the taper halves its ripple as the jitter moves it. */
const vec3 BLUR = vec3(0.3125, 0.375, 0.3125);

const ivec2 TILE = ivec2(gl_WorkGroupSize.x, gl_WorkGroupSize.y *KEEP_ROWS);
const int PITCH = TILE.x + 2, NB_LEVELS = PITCH * (TILE.y + 2);

shared float levels[NB_LEVELS];

bool in_slot(ivec2 pos)
{
    return all(lessThan(pos, in_color_size + SLOT_BORDER));
}

void keep_color(int index, ivec2 corner)
{
    ivec2 offset = ivec2(index % PITCH, index / PITCH) - 1, pos = corner + offset;
    /* Mirrored: a sample repeated at the edge would make the level there flicker far more. */
    ivec2 mirrored = in_color_size - 1 - abs(in_color_size - 1 - abs(pos));
    vec4 color =
        to_working(repaired_color(load_texels(in_color, mirrored), mirrored), meter[METER_GAIN]);

    levels[index] = level(color);
    if (all(lessThan(uvec2(offset), uvec2(TILE))) && in_slot(pos))
        imageStore(atlas_color, p_origin + pos, round_to_half(color));
}

void keep_surface(ivec2 offset, ivec2 pos)
{
    vec3 rows;
    [[unroll]] for (int y = 0; y < 3; y++)
    {
        int first = (offset.y + y) * PITCH + offset.x;
        rows[y] = dot(BLUR, vec3(levels[first], levels[first + 1], levels[first + 2]));
    }
    vec4 surface = vec4(load_motion(in_motion, pos) * p_ratio, log2(load_depth(in_depth, pos)),
                        dot(BLUR, rows));

    if (!in_slot(pos))
        return;
    imageStore(atlas_surface, p_origin + pos, round_to_half(surface));
    if ((pos + SLOT_BORDER) % MARK_CELL == ivec2(0))
        imageStore(atlas_marks, (p_origin + pos) / MARK_CELL, vec4(0.0, STEP_ZERO, 0.0, 0.0));
    if (k_masks)
        imageStore(atlas_masks, p_origin + pos,
                   texelFetch(masks, clamp(pos, ivec2(0), in_color_size - 1), 0));
}

void main()
{
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * TILE - SLOT_BORDER;

    for (int i = int(gl_LocalInvocationIndex); i < NB_LEVELS; i += TILE.x * TILE.y / KEEP_ROWS)
        keep_color(i, corner);
    barrier();

    [[unroll]] for (int i = 0; i < KEEP_ROWS; i++)
    {
        ivec2 offset = ivec2(gl_LocalInvocationID.xy) + ivec2(0, i * int(gl_WorkGroupSize.y));
        keep_surface(offset, corner + offset);
    }
}
