/*
 * What one frame of the window gives to the four pixels of a block, and the sums of that.
 *
 * Samples are read where they were rendered, so no resampling blurs them, however far they are
 * from the present. Pixels are in the order top left, top right, bottom left, bottom right.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_track.glsl"

/* The nearest sample counts 2^(-FALLOFF d^2), with d in output pixels. That is about as wide as
 * a pixel's square, so the frame's other samples would count next to nothing. */
const float FALLOFF = 8.0;

/* Widens the mark of a spark to the samples around its cell, which hold its rim. */
const float SPARK_GAIN = 2.0;

struct Splat {
    mat4 color; /* working colour, for each pixel */
    vec4 weight;
    vec4 offset; /* of the samples, in output pixels: x for each column, then y for each row */
};

struct Sums {
    mat4 squares; /* of working colour: linear light */
    vec4 weight, x, y;
    vec4 green; /* working colour; with its square, it gives the deviation */
};

const Sums NO_SUMS = Sums(mat4(0.0), vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0));

vec4 color_at(vec2 uv)
{
    vec4 color = textureLod(atlas_color, uv, 0.0);
    return vec4(color.rgb, k_alpha ? color.a : 1.0);
}

/* Like masks, marks act beside the networks, which are trained without them. */
struct Marks {
    float spark; /* from 0 to 1 */
    float step;  /* of light, from the frame before */
};

Marks marks_at(Frame frame, vec2 at)
{
    vec2 marks = textureLod(atlas_marks, uv_within(frame, at), 0.0).rg;
    return Marks(clamp(SPARK_GAIN * marks.r, 0.0, 1.0), marks.g - STEP_ZERO);
}

/* How much lighter the steps make a frame than the present. Takes the frames of one side in turn,
 * with a sum that starts as the present's step for the past, and as 0 for the future. */
float climb(inout float sum, Marks marks, int side)
{
    sum += marks.step;
    return side > 0 ? sum : marks.step - sum;
}

/* The two columns and the two rows of a block, among the samples. */
vec4 block_lines(Frame frame, vec2 at)
{
    return at.xxyy + vec4(-0.5, 0.5, -0.5, 0.5) * frame.stride.xxyy;
}

Splat splat(Frame frame, vec2 at)
{
    vec4 lines = block_lines(frame, at);
    vec4 samples = clamp(roundEven(lines), vec4(0.0), frame.last.xxyy);
    vec4 offset = (samples - lines) * frame.ratio.xxyy, weight = exp2(-FALLOFF * offset * offset);
    vec4 uv = frame.origin.xxyy + samples * p_texel.xxyy;

    return Splat(mat4(color_at(uv.xz), color_at(uv.yz), color_at(uv.xw), color_at(uv.yw)),
                 weight.xyxy * weight.zzww, offset);
}

vec4 catmull_rom(vec4 distance)
{
    vec4 x = min(abs(distance), 2.0);
    return mix((0.5 - 0.5 * x) * (2.0 - x) * (2.0 - x), 1.0 + x * x * (1.5 * x - 2.5),
               lessThan(x, vec4(1.0)));
}

/* The colour of the samples that lie so far from the nearest to a place. */
vec4 color_beside(Frame frame, vec2 at, int x, int y)
{
    return color_at(atlas_uv(frame, nearest(frame, roundEven(at) + vec2(x, y))));
}

/* What the pixels fall back on where no sample is near. Of the 3x3 samples around the block,
 * roughness takes the relative ranges of level and chroma, and the lowest level over the highest.
 */
Splat interpolate(Frame frame, vec2 at, out vec3 roughness)
{
    vec4 lines = block_lines(frame, at - roundEven(at)), low = vec4(HALF_MAX), high = -low;
    vec3 least = low.xyz, most = high.xyz;
    mat4 color = mat4(0.0);
    float mean = DARK;

    [[dont_unroll]] for (int y = -2; y <= 2; y++)
    {
        vec4 left = vec4(0.0), right = vec4(0.0), down = catmull_rom(lines - float(y));

        [[unroll]] for (int x = -2; x <= 2; x++)
        {
            vec4 tap = color_beside(frame, at, x, y), across = catmull_rom(lines - float(x));
            vec3 parts = vec3(level(tap), tap.rb - tap.g);

            left += across.x * tap;
            right += across.y * tap;
            if (abs(x) < 2 && abs(y) < 2) {
                low = min(low, tap), high = max(high, tap);
                least = min(least, parts), most = max(most, parts);
                mean += parts.x / 9.0;
            }
        }
        color += mat4(down.z * left, down.z * right, down.w * left, down.w * right);
    }

    [[unroll]] for (int i = 0; i < 4; i++) color[i] = without_ring(color[i], low, high);
    roughness =
        vec3(vec2(most.x - least.x, spread(most.yz - least.yz)) / mean, least.x / (most.x + DARK));
    return Splat(color, vec4(1.0), vec4(0.0));
}

vec4 mean_color(Splat splat)
{
    return 0.25 * (splat.color[0] + splat.color[1] + splat.color[2] + splat.color[3]);
}

/* The mean is taken in linear light, as a renderer's pixel filter takes it. */
void add_splat(inout Sums sums, Splat splat, float worth, float gain)
{
    vec4 weight = worth * splat.weight, lit = weight * (gain * gain);

    [[unroll]] for (int i = 0; i < 4; i++)
    {
        sums.squares[i] += vec4(vec3(lit[i]), weight[i]) * signed_square(splat.color[i]);
        sums.green[i] += weight[i] * gain * splat.color[i].g;
    }
    sums.weight += weight;
    sums.x += weight * splat.offset.xyxy;
    sums.y += weight * splat.offset.zzww;
}

vec4 mean_light(Sums sums, int pixel)
{
    return sums.squares[pixel] * (1.0 / sums.weight[pixel]);
}
