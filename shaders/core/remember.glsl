/*
 * Keeps a frame's smoothed brightness and log2 depth in surfaces, for check_compare.glsl and
 * sky_fit.glsl. p_rows has the first row to keep, and their number.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "core/surface.glsl"

void main()
{
    ivec2 pos = ivec2(gl_GlobalInvocationID.xy);
    ivec2 from = pos + ivec2(0, p_rows.x);

    if (pos.x < in_color_size.x && pos.y < p_rows.y)
        imageStore(surfaces, pos, vec4(smoothed_brightness(from), log_depth(from), 0.0, 0.0));
}
