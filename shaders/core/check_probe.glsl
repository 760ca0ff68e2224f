/*
 * Records a frame at one point in each cell of a grid, as params.h lists.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "core/surface.glsl"
#include "core/params.h"

void main()
{
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(cell, p_grid)))
        return;

    int index = cell.y * p_grid.x + cell.x;
    vec2 scatter = scattered_point(index + p_seed);
    vec2 top = vec2(0, p_rows.x);
    vec2 place =
        top + (vec2(cell) + scatter) * vec2(in_color_size.x - 1, p_rows.y - 1) / vec2(p_grid);
    ivec2 pos = ivec2(round(place));
    vec4 surface = vec4(0.0, 0.0, vec2(log_depth(pos)));
    float nearest = surface.z;

    /*
     * Interpolation lowers noise most at half a pixel. Points that lie anywhere between the
     * pixels give every warp the same share of that.
     */
    for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(place) + ivec2(i & 1, i >> 1);
        vec2 weight = 1.0 - abs(vec2(corner) - place);
        surface.xy += weight.x * weight.y * vec2(smoothed_brightness(corner), log_depth(corner));
    }
    for (int i = 0; i < 9; i++) {
        float z = log_depth(pos + ivec2(i % 3, i / 3) - 1);
        surface.zw = vec2(min(surface.z, z), max(surface.w, z));
    }
    for (int i = 0; i < 16; i++)
        nearest = min(nearest, log_depth(ivec2(place) + ivec2(i % 4, i / 4) - 1));
    probes[PROBE_SIZE * index + PROBE_PLACE] = vec4(place - top, load_motion(in_motion, pos));
    probes[PROBE_SIZE * index + PROBE_SURFACE] = surface;
    probes[PROBE_SIZE * index + PROBE_COLOR] = load_encoded(in_color, pos);
    probes[PROBE_SIZE * index + PROBE_DEPTH] = load_encoded(in_stored_depth, pos);
    probes[PROBE_SIZE * index + PROBE_MOTION] = load_encoded(in_stored_motion, pos);
    probes[PROBE_SIZE * index + PROBE_NEAREST] = vec4(nearest);
}
