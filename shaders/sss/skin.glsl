/*
 * Which pixels scatter, and how far. "Skin" is any surface that does.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/gbuffer.glsl"
#include "sss/geometry.glsl"

float load_mask(ivec2 pos)
{
    return in_mask.present ? clamp(load_encoded(in_mask, pos).r, 0.0, 1.0) : 1.0;
}

/* Burley's d in millimetres; 0 where the pad is negative or not finite. */
vec3 load_distance(ivec2 pos)
{
    if (!in_distance.present)
        return p_distance_scale * p_distance_mm;
    return p_distance_scale * clamp(load_encoded(in_distance, pos).rgb, 0.0, 1e9);
}

/* In pixels, or NO_SURFACE where there is no skin. Outside the picture, that of its edge. */
float load_skin_depth(ivec2 pos)
{
    float metres = load_depth(in_depth, pos);
    bool shown = load_mask(pos) > 0.0, scatters = max3(load_distance(pos)) > 0.0;

    return mix(NO_SURFACE, to_depth_px(metres), metres < BACKGROUND_DEPTH && shown && scatters);
}
