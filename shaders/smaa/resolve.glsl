/*
 * The last pass of t2x, s2x and 4x. It blends each subsample by its weights,
 * averages the subsamples and, with k_temporal, that and the previous frame.
 *
 * The history has a frame's own average, in the space of mix.glsl. With motion,
 * the trail has that frame's motion, and the brightness of the frame before it.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/gbuffer.glsl"
#include "smaa/mix.glsl"

/* Motion that changes by this many pixels is another surface's; trust fades from half of it. */
const float MOTION_TOLERANCE_PX = 1.0;
/* Fast surfaces get this share of their speed on top, since they also speed up more. */
const float MOTION_TOLERANCE_SHARE = 0.1;
/* A pixel is as it was two frames ago if its brightness is within this share. */
const float REPEAT_TOLERANCE = 0.25;
/* The rounding of a half, relative and absolute. */
const float HALF_EPSILON = exp2(-11.0), HALF_TINY = exp2(-24.0);

const int NB_SAMPLES = in_sample2.present ? 2 : 1;
const ivec2 TILE_SIZE = ivec2(gl_WorkGroupSize.xy) + 2;

shared vec4 tile[NB_SAMPLES][TILE_SIZE.y][TILE_SIZE.x];

vec4 neighbour(int subsample, ivec2 offset)
{
    ivec2 p = ivec2(gl_LocalInvocationID.xy) + 1 + offset;
    return tile[subsample][p.y][p.x];
}

/* The pixels around the tile: top and bottom, then the sides. */
ivec2 border_place(int i)
{
    int j = i - 2 * TILE_SIZE.x;

    return j < 0 ? ivec2(i >> 1, (i & 1) * (TILE_SIZE.y - 1))
                 : ivec2((j & 1) * (TILE_SIZE.x - 1), j >> 1);
}

void load_pixel(ivec2 place)
{
    ivec2 pos = ivec2(gl_WorkGroupID.xy * gl_WorkGroupSize.xy) - 1 + place;

    tile[0][place.y][place.x] = load_mixable(in_color, pos);
    if (in_sample2.present)
        tile[NB_SAMPLES - 1][place.y][place.x] = load_mixable(in_sample2, pos);
}

vec4 blend_subsample(int subsample, vec4 w)
{
    vec4 own = neighbour(subsample, ivec2(0));
    ivec2 step = mix_axis(w);

    if (w == vec4(0.0))
        return own;
    return mix_neighbours(w, neighbour(subsample, -step), own, neighbour(subsample, step));
}

/* A colour that nothing nearby has now was left behind by something that moved. */
vec4 clamp_to_neighbours(vec4 c)
{
    vec4 low = neighbour(0, ivec2(0)), high = low;

    [[unroll]] for (int i = 0; i < 9 * NB_SAMPLES; i++)
    {
        vec4 n = neighbour(i / 9, ivec2(i % 3, i / 3 % 3) - 1);
        low = min(low, n);
        high = max(high, n);
    }
    return clamp(c, low, high);
}

float brightness(vec4 c)
{
    return min(dot(abs(c.rgb), in_color.luma), HALF_MAX);
}

/* The previous frame where the surface was, weighted by how far it shows the same surface. */
struct Past {
    vec4 color;
    float earlier, trust;
};

Past look_back(ivec2 pos, vec2 motion)
{
    vec2 whole = floor(motion), part = motion - whole;
    float strictness = 2.0 / (MOTION_TOLERANCE_PX + MOTION_TOLERANCE_SHARE * length(motion));
    Past past = Past(vec4(0.0), 0.0, 0.0);
    ivec2 first = pos + ivec2(whole);
    vec2 areas[2];

    /* Without branches, so that all loads are under way together. */
    [[unroll]] for (int i = 0; i < 2; i++)
    {
        areas[i] = mix(vec2(0.0), i == 0 ? 1.0 - part : part,
                       lessThan(uvec2(first + i), uvec2(in_color_size)));
    }
    [[unroll]] for (int i = 0; i < 4; i++)
    {
        ivec2 at = clamp(first + ivec2(i & 1, i >> 1), ivec2(0), in_color_size - 1);
        vec3 trail = texelFetch(old_trail, at, 0).xyz;
        float alike = clamp(2.0 - strictness * distance(trail.xy, motion), 0.0, 1.0);
        float weight = areas[i & 1].x * areas[i >> 1].y * alike;

        past.color += weight * texelFetch(old_history, at, 0);
        past.earlier += weight * trail.z;
        past.trust += weight;
    }
    return past;
}

vec4 mix_with_past(ivec2 pos, vec2 motion, Past past, vec4 current)
{
    float trust = past.trust;
    vec4 previous = trust > 0.0 ? past.color / trust : current;

    imageStore(new_trail, pos, round_to_half(vec4(motion, brightness(previous), 0.0)));

    /* Detail that only every other jitter hits is no ghost: it repeats after two frames. */
    float now = trust * brightness(current);
    if (abs(now - past.earlier) > REPEAT_TOLERANCE * now)
        previous = clamp_to_neighbours(previous);
    return current * (1.0 - 0.5 * trust) + previous * (0.5 * trust);
}

void main()
{
    ivec2 pos = ivec2(gl_GlobalInvocationID.xy);

    /* All that the pixel reads is asked for before the barrier, so that the waits overlap. */
    ivec2 inside = min(pos, in_color_size - 1);
    vec2 motion = clamp(load_motion(in_motion, pos), -HALF_MAX, HALF_MAX);
    vec4 w = texelFetch(weights, inside, 0);
    vec4 w2 = in_sample2.present ? texelFetch(weights2, inside, 0) : vec4(0.0);
    Past past = Past(vec4(0.0), 0.0, 0.0);

    load_pixel(ivec2(gl_LocalInvocationID.xy) + 1);
    if (gl_LocalInvocationIndex < 2 * (TILE_SIZE.x + TILE_SIZE.y))
        load_pixel(border_place(int(gl_LocalInvocationIndex)));
    if (k_temporal && p_reset == 0)
        past = in_motion.present ? look_back(pos, motion)
                                 : Past(texelFetch(old_history, inside, 0), 0.0, 1.0);
    barrier();
    if (pos != inside)
        return;

    vec4 c = blend_subsample(0, 255.0 * w);
    if (in_sample2.present)
        c = 0.5 * c + 0.5 * blend_subsample(NB_SAMPLES - 1, 255.0 * w2);

    if (k_temporal) {
        imageStore(new_history, pos, in_color.sample_type == SAMPLE_FLOAT ? c : round_to_half(c));
        if (in_motion.present)
            c = mix_with_past(pos, motion, past, c);
        else if (p_reset == 0)
            c = 0.5 * c + 0.5 * clamp_to_neighbours(past.color);
    }

    vec4 own = neighbour(0, ivec2(0));
    vec4 noise = k_temporal ? HALF_EPSILON * abs(own) + HALF_TINY : vec4(0.0);
    if (all(lessThanEqual(abs(c - own), noise)))
        keep_pixel(in_color, pos);
    else
        store_data(pos, encode_mixed(c));
}
