/*
 * SMAA's neighbourhood blending: a pixel is mixed with its two neighbours along
 * one axis. Weights are in 255ths, in the order up, down, left, right.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/store.glsl"
#include "smaa/color.glsl"

#define load_mixable(img, pos) \
    (k_linear ? load_color(img, pos) : to_perceptual(img, load_encoded(img, pos), 1.0))

/* The inverse of load_mixable(), into the encoding of the output. */
vec4 encode_mixed(vec4 c)
{
    float alpha = alpha_divisor(c.a);

    if (k_linear)
        return from_linear(c);
    if (is_perceptual(in_color)) {
        if (in_color.alpha == ALPHA_STRAIGHT)
            c.rgb /= alpha;
        return encoded_like_output(in_color) ? c : from_linear(to_linear(in_color, c));
    }
    vec3 v = abs(c.rgb) / alpha;
    v = mix(srgb_to_linear(v), exp2((v - 1.0) / HIGHLIGHT_SLOPE), greaterThan(v, vec3(1.0)));
    return from_linear(vec4(with_sign_of(v, c.rgb) * alpha, c.a));
}

/* The axis with the largest weight, as a step. */
ivec2 mix_axis(vec4 weights)
{
    return max(weights.z, weights.w) > max(weights.x, weights.y) ? ivec2(1, 0) : ivec2(0, 1);
}

/* Mixes with each neighbour by its weight, and averages the two results by those weights. */
vec4 mix_neighbours(vec4 weights, vec4 before, vec4 own, vec4 after)
{
    vec2 w = mix_axis(weights).x == 1 ? weights.zw : weights.xy;
    w *= w / (255.0 * (w.x + w.y));
    return own * (1.0 - w.x - w.y) + before * w.x + after * w.y;
}
