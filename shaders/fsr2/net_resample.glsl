/*
 * Makes output pixels of any size and jitter from quarters. Each is the mean of its own area over
 * a smooth surface that keeps the mean of each quarter.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/net_quarters.glsl"

/* What the quarters add to each pixel follows the signal in the tile, as halves: red and green in
 * a slot, and further on blue in half of one. */
const int RED_GREEN = SIGNAL_W * SIGNAL_H, BLUE = RED_GREEN + k_core_w * k_core_h;

/* A column for each channel, and a row for each quarter. */
void keep_changes(ivec2 pos, mat3x4 changes)
{
    int i = pos.y * k_core_w + pos.x;
    uvec2 bits[3];

    [[unroll]] for (int c = 0; c < 3; c++) bits[c] = to_halves(changes[c]);
    tile[RED_GREEN + i] = uvec4(bits[0], bits[1]);
    tile[BLUE + (i >> 1)][2 * (i & 1)] = bits[2].x;
    tile[BLUE + (i >> 1)][2 * (i & 1) + 1] = bits[2].y;
}

mat3x4 changes_at(ivec2 pos)
{
    int i = pos.y * k_core_w + pos.x;
    uvec4 red_green = tile[RED_GREEN + i];
    uvec2 blue = uvec2(tile[BLUE + (i >> 1)][2 * (i & 1)], tile[BLUE + (i >> 1)][2 * (i & 1) + 1]);

    return mat3x4(unpack_half4(red_green.xy), unpack_half4(red_green.zw), unpack_half4(blue));
}

/* How much of a quarter lies before a point, t quarters on from its start: a Catmull-Rom spline
 * through the running sum of the quarters. */
vec2 share_before(vec2 t)
{
    vec2 from_centre = t - 0.5, f = clamp(abs(from_centre), 0.0, 1.5) - 0.5;
    vec2 inside = from_centre * (1.25 - from_centre * from_centre);
    vec2 outside = sign(from_centre) * (0.5 + 0.5 * f * (1.0 - f) * (1.0 - f));

    return 0.5 + mix(outside, inside, lessThan(f, vec2(0.0)));
}

/* On one axis, the weights of both quarters of three pixels, in a span that starts that far from
 * the start of the middle one. */
mat3x2 weigh(float start, float size)
{
    mat3x2 w;

    [[unroll]] for (int i = 0; i < 3; i++)
    {
        vec2 t = 2.0 * (start - float(i - 1)) - vec2(0.0, 1.0);
        w[i] = (share_before(t + 2.0 * size) - share_before(t)) / (2.0 * size);
    }
    return w;
}

/* The upper and the lower quarters of three pixels side by side, filtered across. */
mat2x3 filter_row(ivec2 pos, mat3x2 w)
{
    mat2x3 changes = mat2x3(0.0);
    vec3 signal = vec3(0.0);

    [[unroll]] for (int i = 0; i < 3; i++)
    {
        mat4x3 q = transpose(changes_at(pos + ivec2(i - 1, 0)));

        signal += (w[i].x + w[i].y) * signal_at(pos + ivec2(i - 1, 0)).rgb;
        changes += mat2x3(q[0], q[2]) * w[i].x + mat2x3(q[1], q[3]) * w[i].y;
    }
    return mat2x3(signal, signal) + changes / half_gain;
}

/* The first output pixel whose corner is nearest to that of this input pixel, or of a later one. */
ivec2 first_output(ivec2 pos)
{
    return clamp(ivec2(ceil((vec2(pos) - p_jitter - 0.5) / p_step)), ivec2(0), out_image_size);
}

/* Stores the pixels of column x that are nearest to the rows of the core from top to end. */
void resample_column(ivec2 origin, int x, int top, int end)
{
    float left = float(x) * p_step.x + p_jitter.x - float(origin.x);
    ivec2 pos = ivec2(clamp(int(left + 0.5), 1, k_core_w - 2), top);
    mat3x2 across = weigh(left - float(pos.x), p_step.x);
    mat2x3 above = filter_row(pos - ivec2(0, 1), across), here = filter_row(pos, across);

    for (int y = first_output(origin + pos).y; pos.y < end; pos.y++) {
        mat2x3 below = filter_row(pos + ivec2(0, 1), across);
        Range r = bounds(pos);

        for (; y < first_output(origin + pos + 1).y; y++) {
            float start = float(y) * p_step.y + p_jitter.y - float(origin.y + pos.y);
            mat3x2 down = weigh(start, p_step.y);
            vec3 c = clamp(above * down[0] + here * down[1] + below * down[2], r.low, r.high);
            vec2 centre = vec2(left, float(pos.y) + start) + 0.5 * p_step;

            store_signal(ivec2(x, y), r.even_alpha ? vec4(c, signal_at(pos).a) : bilinear(centre));
        }
        above = here;
        here = below;
    }
}

/* Stores what is nearest to the core without its rim. Each thread has a part of a column. */
void resample_core(ivec2 origin)
{
    int first = first_output(origin + 1).x, end = first_output(origin + k_core_w - 1).x;
    int thread = int(gl_LocalInvocationIndex), width = clamp(end - first, 1, THREADS);
    int nb_parts = THREADS / width, height = (k_core_h - 2 + nb_parts - 1) / nb_parts;
    int top = 1 + thread / width * height;

    barrier();
    for (int x = first + thread % width; x < end && top < k_core_h - 1; x += width)
        resample_column(origin, x, top, min(top + height, k_core_h - 1));
}
