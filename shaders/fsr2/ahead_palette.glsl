/*
 * The colours that a surface has in the present. No judge sees the samples that go into a draft, so
 * this is what keeps a flash or a change of colour in another frame out of it.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_kernels.glsl"
#include "fsr2/ahead_samples.glsl"

/* A sample is dropped over this range of how far it lies outside, in parts of the extent. */
const vec2 STRAY = vec2(1.0, 3.0);
const float LEAST_EXTENT = 0.03; /* of the level, for flat colour */
const float TINT_SHARE = 0.5;

/* The present may miss most of a thin thing in front, but it shows the rear surface well. */
const float REAR_STRICTNESS = 4.0;

/* Colour and alpha in the first column, and tint in the second. */
struct Palette {
    mat2x4 least, most;
    float strictness;
};

mat2x4 with_tint(vec4 color)
{
    return mat2x4(vec4(color.rgb, color.a * WORKING_WHITE), (color.rb - color.g).xyxy);
}

void widen(inout Palette palette, vec4 color)
{
    mat2x4 parts = with_tint(color);

    palette.least = mat2x4(min(palette.least[0], parts[0]), min(palette.least[1], parts[1]));
    palette.most = mat2x4(max(palette.most[0], parts[0]), max(palette.most[1], parts[1]));
}

/* From 3x3 samples and 4x4 means; for the rear surface, only from those that show nothing else. */
Palette find_palette(vec2 uv, Track track, bool is_rear)
{
    const mat2x4 FAR = mat2x4(vec4(HALF_MAX), vec4(HALF_MAX));
    Palette palette = Palette(FAR, -FAR, is_rear ? REAR_STRICTNESS : 1.0);
    bool is_mixed = false;

    for (int i = 0; i < 9; i++) {
        ivec2 offset = ivec2(i % 3, i / 3) - 1;
        float depth = surface_at(window[p_now], roundEven(track.at) + vec2(offset)).z;

        if (is_rear && abs(depth - track.depth) >= LOST_DEPTH)
            is_mixed = true;
        else
            widen(palette, color_beside(window[p_now], track.at, offset.x, offset.y));
    }
    for (int i = 0; i < 16 && !is_mixed; i++)
        widen(palette, mean_at(uv, i % 4 - 1, i / 4 - 1));
    return palette;
}

float plausibility(vec4 color, Palette palette)
{
    mat2x4 parts = with_tint(color);
    float least_extent = LEAST_EXTENT * luma(abs(palette.most[0].rgb)) + DARK;
    vec2 outside;

    [[unroll]] for (int i = 0; i < 2; i++) outside[i] =
        -min4(min(parts[i] - palette.least[i], palette.most[i] - parts[i])) /
        (least_extent - min4(palette.least[i] - palette.most[i]));
    return passes(STRAY, palette.strictness * max(outside.x, TINT_SHARE * outside.y));
}
