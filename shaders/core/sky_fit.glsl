/*
 * Finds the motion of a background that has no vectors, in one workgroup.
 *
 * The vectors and depth of the foreground give the camera's turn, however fast, provided that most
 * of the foreground stands still. Then the background's own brightness, in surfaces and
 * previous_surfaces, refines that answer and two others (no motion, and that of the last frame),
 * and tells which is best. The weights of sky_model.glsl go to fitted.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/gbuffer.glsl"
#include "core/sky_model.glsl"

/* Vectors are exact, while a sky may have few features. */
const int NB_VECTOR_PROBES = 3 * SKY_FIT_THREADS, NB_BRIGHTNESS_PROBES = 8 * SKY_FIT_THREADS;
const float MIN_PROBES = 24.0; /* three for each term of the sky */

/* A probe's row: the slope of each term, what is left to explain, and 1 if the probe counts. */
const int RESIDUAL = NB_TERMS, COUNT = NB_TERMS + 1, COLUMNS = NB_TERMS + 2;

/* Vectors this far from the fit are those of moving objects; it halves down to 1/16 pixel. */
const float FIRST_OUTLIER_PX = 32.0;
const int VECTOR_STEPS = 10;

const float OUTLIER_BRIGHTNESS = 0.1; /* relative */
const int BRIGHTNESS_STEPS = 6;
const float BRIGHTNESS_DAMPING = 1e-3;
const float LOG_BACKGROUND = 33.2; /* just under log2(BACKGROUND_DEPTH), as a half rounds it */

/* An answer that no noise in the pictures has touched wins unless it is this much worse. */
const float EXACT_ALLOWANCE = 1.3;
const float MIN_COST = 1e-7; /* the rounding of a half, squared */

shared float rows[SKY_FIT_THREADS][COLUMNS];
shared float sums[COLUMNS][COLUMNS];
shared float weights[NB_TERMS];

ivec2 probe_position(int index)
{
    return ivec2(fract(0.5 + scattered_point(index)) * vec2(p_size - 1) + 0.5);
}

/* Every other probe gives the horizontal part of its vector, and the rest the vertical. */
float vector_row(int index, float outlier_px, out float row[COLUMNS])
{
    ivec2 pos = probe_position(index / 2);
    float z = load_depth(in_depth, pos);
    vec2 motion = load_motion(in_motion, pos);
    vec2 at = to_model(vec2(pos));
    vec2 axis = index % 2 == 0 ? vec2(1.0, 0.0) : vec2(0.0, 1.0);

    [[unroll]] for (int term = 0; term < NB_SKY_TERMS; term++) row[term] =
        dot(sky_term(term, at), axis);
    row[TERM_TRAVEL_X] = axis.x / z;
    row[TERM_TRAVEL_Y] = axis.y / z;
    row[TERM_TRAVEL_Z] = dot(to_model(vec2(pos) + motion), axis) / z;

    row[RESIDUAL] = dot(motion, axis);
    [[unroll]] for (int term = 0; term < NB_TERMS; term++) row[RESIDUAL] -=
        weights[term] * row[term];

    float excess = row[RESIDUAL] / outlier_px;
    return z < BACKGROUND_DEPTH ? 1.0 / (1.0 + excess * excess) : 0.0;
}

/* The brightness at pos and its slopes, or 0 if anything but background has a part in them. */
vec3 sky_at(sampler2D picture, vec2 pos)
{
    vec2 texel = 1.0 / vec2(textureSize(picture, 0));
    vec2 uv = (pos + 0.5) * texel;
    vec2 left = textureLod(picture, uv - vec2(texel.x, 0.0), 0.0).xy;
    vec2 right = textureLod(picture, uv + vec2(texel.x, 0.0), 0.0).xy;
    vec2 above = textureLod(picture, uv - vec2(0.0, texel.y), 0.0).xy;
    vec2 below = textureLod(picture, uv + vec2(0.0, texel.y), 0.0).xy;

    if (min(min(left.y, right.y), min(above.y, below.y)) < LOG_BACKGROUND ||
        pos != clamp(pos, vec2(1.0), vec2(p_size - 2)))
        return vec3(0.0);
    return vec3(textureLod(picture, uv, 0.0).x, 0.5 * vec2(right.x - left.x, below.x - above.x));
}

float brightness_row(int index, out float row[COLUMNS])
{
    ivec2 pos = probe_position(index);
    vec2 at = to_model(vec2(pos));
    vec2 before = vec2(pos) + p_jitter_change;

    [[unroll]] for (int term = 0; term < NB_SKY_TERMS; term++) before +=
        weights[term] * sky_term(term, at);
    vec3 now = sky_at(surfaces, vec2(pos)), then = sky_at(previous_surfaces, before);
    bool counts = now.x > 0.0 && then.x > 0.0 && load_motion(in_motion, pos) == vec2(0.0);
    float gain = counts ? 1.0 / (now.x + then.x) : 0.0;

    /* The mean of both pictures' slopes converges from further off than either. */
    [[unroll]] for (int term = 0; term < NB_TERMS; term++) row[term] =
        term < NB_SKY_TERMS ? gain * dot(now.yz + then.yz, sky_term(term, at)) : 0.0;
    row[RESIDUAL] = 2.0 * gain * (now.x - then.x);

    float excess = row[RESIDUAL] / OUTLIER_BRIGHTNESS;
    return counts ? inversesqrt(1.0 + excess * excess) : 0.0;
}

/* Sum the products of all pairs of columns: of the vectors, or with no outlier_px, of brightness.
 */
void sum_probes(float outlier_px)
{
    int thread = int(gl_LocalInvocationIndex);
    int i = thread / COLUMNS, j = thread % COLUMNS;
    int nb_probes = outlier_px > 0.0 ? NB_VECTOR_PROBES : NB_BRIGHTNESS_PROBES;
    float sum = 0.0;

    barrier();
    for (int first = 0; first < nb_probes; first += SKY_FIT_THREADS) {
        float row[COLUMNS];
        float trust = outlier_px > 0.0 ? vector_row(first + thread, outlier_px, row)
                                       : brightness_row(first + thread, row);

        [[unroll]] for (int c = 0; c < COUNT; c++) rows[thread][c] =
            trust > 0.0 ? trust * row[c] : 0.0;
        rows[thread][COUNT] = float(trust > 0.0);
        barrier();
        if (thread < COLUMNS * COLUMNS) {
            for (int r = 0; r < SKY_FIT_THREADS; r++)
                sum += rows[r][i] * rows[r][j];
        }
        barrier();
    }
    if (thread < COLUMNS * COLUMNS)
        sums[i][j] = sum;
    barrier();
}

/*
 * How firmly the vectors' fit holds a weight at 0. A flat ground can be explained in many ways,
 * and the one wanted is that of a rigid camera which rather turns than travels.
 */
float restraint(int term)
{
    return term <= TERM_ROLL ? 1e-6 : term >= TERM_ZOOM && term < NB_SKY_TERMS ? 1e6 : 1e-4;
}

/* One Gauss-Newton step, by Gauss-Jordan elimination with a thread for each equation. */
void improve_weights(bool from_vectors)
{
    int i = int(gl_LocalInvocationIndex);

    barrier();
    if (i < NB_TERMS) {
        float damping = sums[i][i] * (from_vectors ? restraint(i) : BRIGHTNESS_DAMPING) + 1e-20;

        sums[i][i] += damping;
        sums[i][RESIDUAL] -= from_vectors ? damping * weights[i] : 0.0;
    }
    for (int pivot = 0; pivot < NB_TERMS; pivot++) {
        barrier();
        if (i < NB_TERMS && i != pivot) {
            float factor = sums[i][pivot] / sums[pivot][pivot];

            for (int c = pivot; c <= RESIDUAL; c++)
                sums[i][c] -= factor * sums[pivot][c];
        }
    }
    barrier();
    if (i < NB_TERMS)
        weights[i] = finite_or_zero(vec4(weights[i] + sums[i][RESIDUAL] / sums[i][i])).x;
}

void main()
{
    /* The first threads each keep the weight of one term. */
    int term = int(gl_LocalInvocationIndex);
    bool keeps = term < NB_TERMS;

    if (keeps)
        weights[term] = 0.0;
    for (int n = 0; n < VECTOR_STEPS; n++) {
        sum_probes(FIRST_OUTLIER_PX * exp2(-float(n)));
        improve_weights(true);
    }

    float best = keeps ? weights[term] : 0.0, least_cost = 1e30;
    vec3 starts = vec3(best, 0.0, keeps && p_have_previous ? fitted[term] : 0.0);

    for (int start = 0; start < 3 && p_have_previous; start++) {
        if (keeps)
            weights[term] = starts[start];
        for (int n = 0; n < BRIGHTNESS_STEPS; n++) {
            sum_probes(0.0);

            float count = sums[COUNT][COUNT];
            float cost = (sums[RESIDUAL][RESIDUAL] / count + MIN_COST) /
                         (n == 0 && start < 2 ? EXACT_ALLOWANCE : 1.0);
            if (keeps && count >= MIN_PROBES && cost < least_cost) {
                least_cost = cost;
                best = weights[term];
            }
            /* There is no sky that needs motion, or it matches already. */
            if (count < MIN_PROBES || cost < 2.0 * MIN_COST)
                break;
            improve_weights(false);
        }
    }
    if (keeps)
        fitted[term] = best;
}
