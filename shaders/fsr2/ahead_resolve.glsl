/*
 * Turns the gathered means into the picture, a block of 2x2 output pixels a thread.
 *
 * A mean is off where its samples are few, or lie to one side of the pixel. A small network sees
 * the means and moments of 4x4 pixels, and gives each of the inner four a 3x3 kernel: one that
 * centres and sharpens where samples abound, and smooths along edges where they do not.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_kernels.glsl"
#include "fsr2/ahead_weights.glsl"
#include "fsr2/layers.glsl"

real4[KERNEL_BIAS.length()] predict_kernels(Pattern pattern)
{
    real4 features[pattern.features.length()];

    EACH(n, features) features[n] = real4(pattern.features[n]);
    LAYER(first, PATTERN, features);
    RECTIFY(first);
    LAYER(second, SHAPE, first);
    RECTIFY(second);
    LAYER(kernels, KERNEL, second);
    return kernels;
}

void main()
{
    ivec2 corner = 2 * ivec2(gl_GlobalInvocationID.xy);
    vec2 uv = vec2(corner + 1) * p_pixel;

    if (any(greaterThanEqual(corner, out_image_size)))
        return;

    real4 kernels[] = predict_kernels(find_pattern(uv));
    mat4 colors;

    EACH(i, colors)
    {
        Filtered pixel = convolve(uv, i, mat2x4(vec4(kernels[2 * i]), vec4(kernels[2 * i + 1])));
        colors[i] = without_ring(pixel.color, pixel.least, pixel.most);
    }
    EACH(i, colors) store_pixel(corner + ivec2(i % 2, i / 2), colors[i]);
}
