/*
 * The blend with look-ahead: corrects a frame with the pictures of the frames on both sides.
 *
 * A small network weighs each neighbour, and another gives their mean back the contrast that doubt
 * and resampling took. tools/train/blend.py computes the same. kept holds the corrections of the
 * last frame, and gets those of this one.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/layers.glsl"

#include "fsr2/flow_track.glsl"
#include "fsr2/flow_weights.glsl"

const float NOISE = 5.0 * LUMA_NOISE; /* keeps the networks from magnifying less contrast */
const float FAINT = 0.01;             /* of white: the scale on which they are told the contrast */
const float STILL_PX = 0.05;          /* a neighbour that has moved less shows nothing new */
const float OUTLIER = 16.0; /* in variances: no aliasing explains more, but a spark does */

/* These keep halves finite. */
const float MAX_WORTH = 32.0, MAX_INPUT = 8.0;

const vec3 LUMA = vec3(0.25, 0.5, 0.25);

Quad bend;              /* each pixel less the mean of the four around it */
vec4 shape[3];          /* the luma of the quad, its top and bottom, and its sides, less its mean */
float variance, spread; /* spread is the variance, with noise */

/* Returns whether the quad and the pixels beside it are opaque. */
bool look_around()
{
    mat4 outer_y, outer_x;

    EACH_CORNER (i) {
        outer_y[i] = textureLod(picture, centre + vec2(0.5, 1.5) * DIAGONALS[i] * texel, 0.0);
        outer_x[i] = textureLod(picture, centre + vec2(1.5, 0.5) * DIAGONALS[i] * texel, 0.0);
        bend[i] = own[i] - 0.25 * (outer_y[i].rgb + outer_x[i].rgb + (own[i ^ 1] + own[i ^ 2]));
    }

    float mean = luma(own * QUARTERS);
    shape =
        vec4[](LUMA * own - mean, LUMA * Quad(outer_y) - mean, (LUMA * Quad(outer_x)).xzyw - mean);
    variance = (dot(shape[0], shape[0]) + dot(shape[1], shape[1]) + dot(shape[2], shape[2])) / 12.0;
    variance += energy(bend);
    spread = variance + NOISE * white * white;
    return is_opaque(min(alpha, min(transpose(outer_y)[3], transpose(outer_x)[3])));
}

/* Neighbour i less this frame: in the quad that far away, and in the mean of the one right here. */
Quad compare(int i, vec2 motion, out vec3 unmoved)
{
    vec2 moved = centre + 2.0 * motion * texel;
    float scale = rescale(time_of(i));
    Quad q;

#define SAMPLE_BOTH(tex)                                                     \
    EACH_CORNER (n)                                                          \
        q[n] = textureLod(tex, moved + 0.5 * DIAGONALS[n] * texel, 0.0).rgb; \
    unmoved = textureLod(tex, centre, 0.0).rgb
    WITH_TEXTURE(picture, i, SAMPLE_BOTH);
    unmoved = unmoved * scale - own * QUARTERS;
    return q * scale - own;
}

/* What the neighbours say together, each times its weight. */
struct Testimony {
    Quad differences;
    vec4 weights; /* of each pixel */
    real4 hidden[WITNESS_BIAS.length()];
};

void hear(inout Testimony sum, int i, Place place, real4 setting[SETTING_BIAS.length()])
{
    vec2 motion = place.motion + place.shift;
    vec3 unmoved;
    Quad d = compare(i, motion, unmoved);
    float misfit = energy(d), offset = energy(d * QUARTERS);
    float scale = inversesqrt(spread + misfit), travel = dot(place.motion, place.motion);
    vec2 phase = motion * p_step - round(motion * p_step), between = fract(2.0 * motion);

    /* A line of a HUD can be too thin for the flow, but fits far better where it is. */
    float overlay = offset / (offset + 8.0 * energy(unmoved) + 0.01 * spread);
    real4 features[] = {
        real4(LUMA * d * scale),
        real4(6.0 * phase * phase, 4.0 * between * (1.0 - between)),
        real4(sqrt(vec2(misfit, offset)) * scale, overlay, 1.0 / (1.0 + place.doubt)),
        real4(1.0 / vec4(abs(time_of(i)), 1.0 + sqrt(travel), 1.0 + energy(unmoved) / spread,
                         1.0 + 4.0 * length(place.shift))),
    };

    LAYER(hidden, WITNESS, features);
    EACH(n, hidden) hidden[n] += setting[n];
    RECTIFY(hidden);
    LAYER(worth, WORTH, hidden);

    float outlier = min(offset / (OUTLIER * spread), HALF_MAX);
    float gate = travel / ((travel + STILL_PX * STILL_PX) * (1.0 + outlier * outlier));
    vec4 weights = gate * log(1.0 + exp(min(vec4(worth[0]), MAX_WORTH)));

    EACH_CORNER (n)
        sum.differences[n] += weights[n] * d[n];
    sum.weights += weights;
    EACH(n, hidden) sum.hidden[n] += real4(dot(weights, QUARTERS)) * hidden[n];
}

Quad conclude(Testimony sum, real4 context[4])
{
    vec4 own_share = 1.0 / (1.0 + sum.weights);
    real4 pool = real4(1.0 / (1.0 + dot(sum.weights, QUARTERS)));
    float contrast = sqrt(spread);
    Quad mean;

    EACH_CORNER (i)
        mean[i] = sum.differences[i] * own_share[i];

    real4 inputs[sum.hidden.length() + 6];
    EACH(n, sum.hidden) inputs[n] = pool * sum.hidden[n];
    EACH(n, context) inputs[sum.hidden.length() + n] = context[n];
    inputs[inputs.length() - 2] = real4(clamp(LUMA * mean / contrast, -MAX_INPUT, MAX_INPUT));
    inputs[inputs.length() - 1] = real4(own_share);

    LAYER(summary, SUMMARY, inputs);
    RECTIFY(summary);
    LAYER(touch, TOUCH, summary);

    vec4 lift = (1.0 - own_share) * vec4(touch[0]), sharpen = (1.0 - own_share) * vec4(touch[1]);
    vec3 level = float(touch[2].y) * (mean * QUARTERS);
    EACH_CORNER (i) {
        mean[i] =
            (1.0 + float(touch[2].x)) * mean[i] - level + lift[i] * contrast + sharpen[i] * bend[i];
    }
    return mean;
}

Quad correction()
{
    float scale = inversesqrt(spread);
    Testimony sum;

    follow();
    float belief = straighten();
    real4 context[] = { real4(shape[0] * scale), real4(shape[1] * scale), real4(shape[2] * scale),
                        real4(footage(), belief, FAINT / (FAINT + sqrt(spread) / white)) };
    LAYER(setting, SETTING, context);

    sum.differences = ZEROS;
    sum.weights = vec4(0.0);
    EACH(n, sum.hidden) sum.hidden[n] = real4(0.0);

    EACH_NEIGHBOUR (i) {
        if (places[i].doubt < MAX_DOUBT)
            hear(sum, i, places[i], setting);
    }
    return conclude(sum, context);
}

void main()
{
    if (!load_quad())
        return;

    bool opaque = look_around();
    float rest = opaque ? restfulness(spread + surroundings()) : 0.0;
    Quad change = opaque && rest < 1.0 ? correction() : ZEROS;

    if (rest > 0.0) {
        EACH_CORNER (i)
            change[i] = mix(change[i], imageLoad(kept, pixel_of_quad(i)).rgb * carry_over(), rest);
    }
    change = limited(change, variance);
    EACH_CORNER (i)
        imageStore(kept, pixel_of_quad(i), vec4(change[i], 0.0));
    store_quad(own + change);
}
