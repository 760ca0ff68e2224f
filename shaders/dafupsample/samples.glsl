/*
 * The samples of the small picture, for all passes: where they lie, their value and their key.
 *
 * The key is what tells surfaces apart. It is 1 / depth, which is linear across the picture of a
 * plane and next to 0 for the background; or with k_o3de, the depth itself.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/gbuffer.glsl"
#include "common/store.glsl"
#include "dafupsample/params.h"

/* The two are equal, and knowing that, the compiler clamps a sample's position only once. */
#undef in_lowdepth_size
#define in_lowdepth_size in_low_size

const bool HAS_COLOR = !in_low.grey;
const bool HAS_ALPHA = in_low.alpha != ALPHA_NONE;

/* Not const, for spirv-opt can make invalid code of arithmetic on vectors of such constants. */
ivec2 PIXELS = ivec2(k_pixels_x, k_pixels_y), SAMPLES = ivec2(k_samples_x, k_samples_y);

/* The key of a sample that is NaN or infinite: far from that of any surface. */
const float BAD_KEY = -1e6;

/* A position between the centres of pixels `index` and `index` + 1. */
struct Place {
    ivec2 index;
    vec2 fraction;
};

struct Sample {
    float key;
    vec4 value; /* linear light, premultiplied, or plain numbers */
};

struct Sum {
    vec4 value;
    float weight;
};

const Sum NOTHING = Sum(vec4(0.0), 0.0);

void add(inout Sum sum, vec4 value, float weight)
{
    sum.value += value * weight;
    sum.weight += weight;
}

/*
 * Where the centre of a pixel lies in a grid that has `to` pixels for every `from` of its own.
 * Done in integers, so that a centre on a sample, or midway between two, is exactly so at any size.
 */
Place locate(ivec2 pos, ivec2 from, ivec2 to)
{
    uvec2 step = uvec2(2 * from);
    uvec2 ahead = uvec2((2 * pos + 1) * to + from); /* one step ahead, to stay positive */
    uvec2 index = ahead / step, rest = ahead - index * step;
    vec2 fraction = mix(vec2(rest) / vec2(step), vec2(0.5), equal(rest, uvec2(from)));
    return Place(ivec2(index) - 1, fraction);
}

/* The four corners around a place are numbered in reading order. */
ivec2 corner_offset(int i)
{
    return ivec2(i & 1, i >> 1);
}

/* The bilinear weight of a corner. */
float tent(vec2 fraction, int i)
{
    vec2 weights = mix(1.0 - fraction, fraction, bvec2(corner_offset(i)));
    return weights.x * weights.y;
}

/*
 * 1 / depth at the centre of a sample, from in_depth.
 *
 * Interpolating is exact on a plane. Across a silhouette, where the sample may belong to either
 * side, it gives a depth that matches neither, so that the sample cannot leak. The twist, which
 * is 0 on a plane, keeps a row of such samples along a slanted edge from passing for a slope.
 */
float derive_nearness(ivec2 pos)
{
    Place place = locate(clamp_to_size(pos, in_low_size), SAMPLES, PIXELS);
    vec4 corners, tents;

    [[unroll]] for (int i = 0; i < 4; i++)
    {
        corners[i] = 1.0 / load_depth(in_depth, place.index + corner_offset(i));
        tents[i] = tent(place.fraction, i);
    }
    float twist = abs((corners.x - corners.y) - (corners.z - corners.w));
    return dot(corners, tents) - twist * (tents.x * tents.w);
}

float to_key(float depth)
{
    return k_o3de ? depth : 1.0 / depth;
}

float load_key(ivec2 pos)
{
    if (in_lowdepth.present)
        return to_key(load_depth(in_lowdepth, pos));

    float nearness = derive_nearness(pos);
    return k_o3de ? 1.0 / nearness : nearness;
}

/* Rebuilds the channels that in_low lacks, so that the compiler drops all work on them. */
vec4 used_channels(vec4 value)
{
    return vec4(HAS_COLOR ? value.rgb : value.rrr, HAS_ALPHA ? value.a : 1.0);
}

bool is_good(vec4 value)
{
    return in_low.sample_type == SAMPLE_INTEGER || all(is_finite(used_channels(value)));
}

/* A bad value stays, so as to be given no weight. */
Sample load_sample(ivec2 pos)
{
    vec4 data = load_data(in_low, pos);
    return Sample(load_key(pos), used_channels(is_good(data) ? to_linear(in_low, data) : data));
}

/* Takes a bad sample off every surface. */
Sample made_harmless(Sample s)
{
    bool good = is_good(s.value);
    return Sample(good ? s.key : BAD_KEY, good ? s.value : vec4(0.0));
}

void store_value(ivec2 pos, vec4 value)
{
    store_color(pos, used_channels(value));
}

/* The same for a value that is known to be finite: where it must stay so, it needs no test. */
void store_finite(ivec2 pos, vec4 value)
{
    const bool plain = out_image.transfer == TRANSFER_LINEAR && out_image.gamut == mat4(1.0) &&
                       out_image.grey == in_low.grey && !out_image.yuv;
    vec4 stored = from_linear(used_channels(value));

    if (plain && out_image.sample_type == SAMPLE_HALF)
        store_texels(pos, round_to_half(stored));
    else if (plain && out_image.sample_type == SAMPLE_FLOAT && out_image.alpha != ALPHA_STRAIGHT)
        store_texels(pos, stored);
    else
        store_value(pos, value);
}
