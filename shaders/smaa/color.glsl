/*
 * The two spaces that SMAA works in, both premultiplied. Edges are found on
 * perceptual values; blending is on those or, with k_linear, in linear light.
 *
 * Ordinary video is perceptual as it is stored. Linear, PQ and HLG colour goes
 * through the sRGB curve, so a threshold means the same for all of them.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/load.glsl"

/* Above white the curve goes on as a logarithm with sRGB's slope there: the eye sees ratios. */
const float HIGHLIGHT_SLOPE = 1.055 / 2.4 * log(2.0);

bool is_perceptual(Image img)
{
    return img.transfer == TRANSFER_SRGB || img.transfer == TRANSFER_POWER;
}

vec4 to_perceptual(Image img, vec4 encoded, float exposure)
{
    if (is_perceptual(img))
        return img.alpha == ALPHA_STRAIGHT ? vec4(encoded.rgb * encoded.a, encoded.a) : encoded;

    vec4 c = to_linear(img, encoded);
    float alpha = alpha_divisor(c.a);
    vec3 v = abs(c.rgb) * (exposure / alpha);
    v = mix(linear_to_srgb(v), 1.0 + HIGHLIGHT_SLOPE * log2(v), greaterThan(v, vec3(1.0)));
    return vec4(with_sign_of(v, c.rgb) * alpha, c.a);
}
