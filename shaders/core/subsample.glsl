/*
 * Reduces full_chroma, Cb and Cr at full size, to the chroma planes in out_image.
 *
 * Each sample is the mean over its own area. Where that area has pixels that
 * were kept from in_kept, the sample of in_kept_chroma stands, moved by what the
 * other pixels changed; so chroma is exact wherever a filter did nothing.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/chroma.glsl"
#include "common/store.glsl"
#include "core/params.h"

const ivec2 EXTENT = ivec2(1 << k_shift_x, 1 << k_shift_y);
const int NB_TAPS = ((1 << k_shift_x) + 1) * ((1 << k_shift_y) + 1);

float tap_weight(int tap)
{
    return chroma_tap_weight(EXTENT, vec2(k_site_x, k_site_y), tap);
}

ivec2 tap_position(ivec2 pos, int tap)
{
    return clamp(pos * EXTENT + chroma_tap(EXTENT, vec2(k_site_x, k_site_y), tap), ivec2(0),
                 p_full_size - 1);
}

bool is_kept(vec2 chroma)
{
    return in_kept.present && chroma.x < 0.9 * KEPT_CHROMA;
}

vec2 change_at(ivec2 pos)
{
    vec2 change = vec2(0.0);

    [[unroll]] for (int tap = 0; tap < NB_TAPS; tap++)
    {
        ivec2 at = tap_position(pos, tap);
        vec2 chroma = texelFetch(full_chroma, at, 0).rg, before = load_components(in_kept, at).yz;

        if (tap_weight(tap) > 0.0 && !is_kept(chroma))
            change += tap_weight(tap) * (chroma - before);
    }
    return change;
}

void main()
{
    vec2 mean[SUBSAMPLE_ROWS], original[SUBSAMPLE_ROWS];
    bool any_kept[SUBSAMPLE_ROWS], all_kept[SUBSAMPLE_ROWS];

    /* All loads are under way before the first store waits for one. */
    [[unroll]] for (int i = 0; i < SUBSAMPLE_ROWS; i++)
    {
        ivec2 pos = pixel_of_thread(i, SUBSAMPLE_ROWS);

        original[i] = load_components(in_kept_chroma, pos).yz;
        mean[i] = vec2(0.0);
        any_kept[i] = false;
        all_kept[i] = true;
        [[unroll]] for (int tap = 0; tap < NB_TAPS; tap++)
        {
            if (tap_weight(tap) <= 0.0)
                continue;
            vec2 chroma = texelFetch(full_chroma, tap_position(pos, tap), 0).rg;
            mean[i] += tap_weight(tap) * chroma;
            any_kept[i] = any_kept[i] || is_kept(chroma);
            all_kept[i] = all_kept[i] && is_kept(chroma);
        }
    }
    [[unroll]] for (int i = 0; i < SUBSAMPLE_ROWS; i++)
    {
        ivec2 pos = pixel_of_thread(i, SUBSAMPLE_ROWS);

        if (any_kept[i])
            mean[i] = all_kept[i] ? original[i] : original[i] + change_at(pos);
        store_components(pos, vec4(0.0, mean[i], 1.0));
    }
}
