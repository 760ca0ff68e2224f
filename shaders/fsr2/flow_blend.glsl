/*
 * The real-time blend: corrects a frame with the result of the one before, prev.
 *
 * next gets the result, and in alpha how many frames it is worth. picture_0 is the frame before
 * as it was alone.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/flow_quad.glsl"

/*
 * Pairs are for clean anti-aliased footage, and for aliased or lossy footage. The first knows the
 * mean of each quad, so a neighbour adds only the detail within it, and is wrong if it disagrees
 * with that mean. In the second every frame is noisy, and must be forgiven more. All were fitted
 * for the least error.
 */
const vec2 FLOW_DOUBT = vec2(2.0, 0.65);
const vec2 MEAN_DOUBT = vec2(1.5, 0.01);
const vec2 MEAN_KEPT = vec2(1.0, 0.42);
const vec2 DETAIL_DOUBT = vec2(0.1, 0.04);
const vec2 DETAIL_SLACK = vec2(32.0, 8.0); /* how far the detail within a quad excuses a misfit */

const float MAX_FRAMES = 2.5; /* the flow's errors add up, so older frames would only blur */
const float OUTLIER = 10.0;   /* in variances: no aliasing explains more, but a spark does */
const float SPARK = 0.3;      /* of white: a quad that has brightened more is seldom just aliased */
const float STEEPNESS = 0.2;  /* how soon the weight falls once doubt passes 1 */
const float MIN_WEIGHT = 0.04; /* taken off every weight, so that a poor match has none */

/* A line of a HUD can be too thin for the flow. It shows as a quad that fits far better where it
 * is than along a vector of a pixel or more, which would have changed any part of the world. */
const float OVERLAY_PX = 1.5, OVERLAY_MARGIN = 16.0, OVERLAY_SLACK = 0.01;

/* Keys's cubic, sharper than usual: the network has shrunk the detail that it was not sure of. */
const float CUBIC = -1.1, UNSHARP = 0.03;

float for_footage(vec2 pair)
{
    return mix(pair.x, pair.y, smoothstep(0.0, 1.0, noisiness()));
}

float variance_of(Quad q)
{
    vec3 mean = q * QUARTERS;
    return energy(q - Quad(mean, mean, mean, mean));
}

vec4 cubic_weights(float t)
{
    vec2 near = vec2(t, 1.0 - t), far = near.yx;
    vec2 inner = ((CUBIC + 2.0) * near - (CUBIC + 3.0)) * near * near + 1.0;
    vec2 outer = CUBIC * near * far * far;

    inner += UNSHARP * (2.0 * far - near);
    outer -= UNSHARP * far;
    return vec4(outer.x, inner, outer.y);
}

/* The quad of prev that many of its pixels away, and the frames that it is worth. */
Quad resample(vec2 motion, out float nb_frames)
{
    vec2 whole = floor(motion), first = centre + (whole - 1.5) * texel;
    vec4 wx = cubic_weights(motion.x - whole.x), wy = cubic_weights(motion.y - whole.y);
    Quad q = ZEROS;

    [[unroll]] for (int y = 0; y < 5; y++)
    {
        vec4 row[5];

        [[unroll]] for (int x = 0; x < 5; x++) row[x] =
            textureLod(prev, first + vec2(x, y) * texel, 0.0);
        EACH_CORNER (i) {
            int x = i % 2, tap = y - i / 2;
            if (tap >= 0 && tap < 4)
                q[i] += (mat4(row[x], row[x + 1], row[x + 2], row[x + 3]) * wx).rgb * wy[tap & 3];
        }
        if (y == 2)
            nb_frames = max(row[2].a, 1.0);
    }
    return q;
}

/* These two return the weight of the past, and give its correction times the total weight. */
float at_rest(float variance, out Quad sum)
{
    mat4 blended = fetch_quad(prev);
    float rest = restfulness(variance), nb_frames = max(blended[3].a, 1.0);

    sum = (Quad(blended) - Quad(fetch_quad(picture_0))) * (carry_over() * nb_frames * rest);
    return (nb_frames - 1.0) * rest;
}

float in_motion(float variance, out Quad sum)
{
    float nb_frames;
    Quad d = resample(2.0 * back.xy, nb_frames) * rescale(-1) - own;
    vec3 mean = d * QUARTERS;
    float misfit =
        for_footage(DETAIL_DOUBT) * variance_of(d) + for_footage(MEAN_DOUBT) * energy(mean);
    float doubt = for_footage(FLOW_DOUBT) * back.z + min(misfit / variance, MAX_DOUBT);

    float outlier = min(energy(mean) / (OUTLIER * variance), MAX_DOUBT);
    float spark = clamp(-luma(mean) / (SPARK * white), 0.0, MAX_DOUBT);
    doubt += outlier * outlier + spark * spark * spark * spark;

    vec3 unmoved = textureLod(picture_0, centre, 0.0).rgb * rescale(-1) - own * QUARTERS;
    doubt += smoothstep(0.5 * OVERLAY_PX, OVERLAY_PX, length(back.xy)) *
             min(energy(mean) / (OVERLAY_MARGIN * energy(unmoved) + OVERLAY_SLACK * variance),
                 MAX_DOUBT);

    float weight =
        max(1.0 / (1.0 / nb_frames + doubt + STEEPNESS * doubt * doubt) - MIN_WEIGHT, 0.0);

    mean *= for_footage(MEAN_KEPT);
    sum = (d - Quad(mean, mean, mean, mean)) * weight;
    return weight;
}

void main()
{
    if (!load_quad())
        return;

    float own_variance = variance_of(own), weight = 1.0;
    float variance = surroundings() + 2.0 * LUMA_NOISE * white * white +
                     for_footage(DETAIL_SLACK) * own_variance;
    Quad sum = ZEROS;

    if (back.z < MAX_DOUBT && is_opaque(alpha))
        weight += nb_still > 0.0 ? at_rest(variance, sum) : in_motion(variance, sum);

    Quad result = own + limited(sum * (1.0 / weight), own_variance);
    EACH_CORNER (i) {
        STORE_INSIDE(next, pixel_of_quad(i),
                     vec4(clamp(result[i], -HALF_MAX, HALF_MAX), min(weight, MAX_FRAMES)));
    }
    store_quad(result);
}
