/*
 * Turns the gathered means into the picture, a block of 2x2 output pixels a thread.
 *
 * A mean is off where its samples are few, or lie to one side of the pixel. A small network sees
 * the means and moments of 4x4 pixels, and gives each of the inner four a 3x3 kernel: one that
 * centres and sharpens where samples abound, and smooths along edges where they do not. Kernels
 * sum to 1 and the network sees only contrasts, so flat colour stays exact at any exposure.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/store.glsl"
#include "fsr2/ahead_common.glsl"
#include "fsr2/ahead_weights.glsl"
#include "fsr2/layers.glsl"

const float FLAT_CONTRAST = 0.002; /* rounding to half makes this much, which is no pattern */
const float SHOWN_WEIGHT = 32.0;

/* One channel of the 4x4 pixels around the corner at uv, row by row. */
#define GATHER_ROWS(picture, uv, channel)                                  \
    to_rows(mat4(textureGatherOffset(picture, uv, ivec2(-1, -1), channel), \
                 textureGatherOffset(picture, uv, ivec2(1, -1), channel),  \
                 textureGatherOffset(picture, uv, ivec2(-1, 1), channel),  \
                 textureGatherOffset(picture, uv, ivec2(1, 1), channel)))

mat4 to_rows(mat4 quads)
{
    return mat4(quads[0].wz, quads[1].wz, quads[0].xy, quads[1].xy, quads[2].wz, quads[3].wz,
                quads[2].xy, quads[3].xy);
}

float mean16(mat4 m)
{
    return dot(m[0] + m[1] + m[2] + m[3], vec4(1.0 / 16.0));
}

/* For each pixel of the block, the weights of its eight neighbours, row by row. */
real4[KERNEL_BIAS.length()] predict_kernels(vec2 uv)
{
    mat4 red = GATHER_ROWS(means, uv, 0), green = GATHER_ROWS(means, uv, 1);
    mat4 blue = GATHER_ROWS(means, uv, 2), alpha = GATHER_ROWS(means, uv, 3), levels;

    [[unroll]] for (int i = 0; i < 16; i++)
    {
        const int x = i % 4, y = i / 4;
        levels[y][x] = level(vec4(red[y][x], green[y][x], blue[y][x], k_alpha ? alpha[y][x] : 1.0));
    }

    float mean = mean16(levels);
    mat4 detail = levels - mean;
    float contrast = mean16(mat4(abs(detail[0]), abs(detail[1]), abs(detail[2]), abs(detail[3]))) +
                     FLAT_CONTRAST * mean + 0.01 * DARK;
    mat4 weight = GATHER_ROWS(moments, uv, 0) * MOMENT_RANGE.x + MOMENT_LOW.x;
    mat4 x = GATHER_ROWS(moments, uv, 1) * MOMENT_RANGE.y + MOMENT_LOW.y;
    mat4 y = GATHER_ROWS(moments, uv, 2) * MOMENT_RANGE.z + MOMENT_LOW.z;
    real4 features[18];

    [[unroll]] for (int i = 0; i < 4; i++)
    {
        features[i] = real4(detail[i] / contrast); /* within 8, as the contrast is their mean */
        features[4 + i] = real4(weight[i]);
        features[8 + i] = real4(x[i]);
        features[12 + i] = real4(y[i]);
    }
    features[16] = real4(textureGather(moments, uv, 3).wzxy * MOMENT_RANGE.w + MOMENT_LOW.w);
    features[17] =
        real4(order(contrast / (mean + DARK), RESOLVED_CONTRAST), step_feature(p_step), 0.0, 0.0);

    LAYER(first, PATTERN, features);
    RECTIFY(first);
    LAYER(second, SHAPE, first);
    RECTIFY(second);
    LAYER(kernels, KERNEL, second);
    return kernels;
}

vec4 mean_at(vec2 uv, int x, int y)
{
    vec4 color = textureLod(means, uv + (vec2(x, y) - 0.5) * p_texel, 0.0);
    return vec4(color.rgb, k_alpha ? color.a : 1.0);
}

/* The pixel in column x and row y of the block. */
vec4 convolve(vec2 uv, int x, int y, mat2x4 kernel)
{
    vec4 centre = mean_at(uv, x, y), change = vec4(0.0), least = centre, most = centre;

    [[unroll]] for (int i = 0; i < 8; i++)
    {
        const int place = i + i / 4;
        vec4 tap = mean_at(uv, x + place % 3 - 1, y + place / 3 - 1);

        change += kernel[i / 4][i % 4] * (tap - centre);
        least = min(least, tap);
        most = max(most, tap);
    }
    return without_ring(centre + change, least, most);
}

void store_pixel(ivec2 pos, vec4 color)
{
    if (k_store == RESOLVE_PICTURE) {
        store_color(pos, without_gain(signed_square(color), meter[METER_GAIN]));
    } else if (k_store == RESOLVE_WORKING) {
        store_data(pos, color);
    } else {
        float stops = texelFetch(moments, pos, 0).x * MOMENT_RANGE.x + MOMENT_LOW.x;
        store_data(pos, vec4(vec3(min(exp2(stops) / SHOWN_WEIGHT, 1.0)), 1.0));
    }
}

void main()
{
    ivec2 corner = 2 * ivec2(gl_GlobalInvocationID.xy);
    vec2 uv = vec2(corner + 1) * p_texel;

    if (any(greaterThanEqual(corner, out_image_size)))
        return;

    real4 kernels[] = predict_kernels(uv);
    mat4 colors;

    [[unroll]] for (int i = 0; i < 4; i++) colors[i] =
        convolve(uv, i % 2, i / 2, mat2x4(vec4(kernels[2 * i]), vec4(kernels[2 * i + 1])));
    [[unroll]] for (int i = 0; i < 4; i++) store_pixel(corner + ivec2(i % 2, i / 2), colors[i]);
}
