/*
 * What the check of the conventions and the fit of the sky compare from frame to frame.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/gbuffer.glsl"

/* Perceptual, and smoothed to lessen aliasing and noise. */
float smoothed_brightness(ivec2 pos)
{
    float sum = 0.0;

    for (int i = 0; i < 9; i++) {
        ivec2 offset = ivec2(i % 3, i / 3) - 1;
        float luma = max(load_luma(in_color, pos + offset), 0.0);
        if (in_color.transfer == TRANSFER_LINEAR)
            luma = sqrt(luma);
        sum += luma * float((2 - abs(offset.x)) * (2 - abs(offset.y)));
    }
    return min(sum / 16.0, HALF_MAX);
}

float log_depth(ivec2 pos)
{
    return log2(load_depth(in_depth, pos));
}
