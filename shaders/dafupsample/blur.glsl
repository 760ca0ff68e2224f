/*
 * Blurs in_low into out_image, of the same size.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "dafupsample/runs.glsl"

void main()
{
    tile_origin = ivec2(gl_WorkGroupID.xy) * ivec2(k_tile_w, k_tile_h);
    ivec2 first = tile_origin + place_in_blocks(gl_LocalInvocationIndex, BLUR_STEP_W);

    start_blur();
    finish_blur(true);
    barrier();
    [[unroll]] for (int i = 0; i < k_tile_w / BLUR_STEP_W; i++)
    {
        ivec2 offset = ivec2(i * BLUR_STEP_W, 0);
        store_value(first + offset, read_tile(tile_index(first) + tile_offset(offset)).value);
    }
}
