/*
 * Measures a frame at a sparse grid of probes, in one workgroup: its exposure, and whether it
 * starts a new shot. Reads the meter of the previous frame and replaces it.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/probes.glsl"
#include "fsr2/surface.glsl"
#include "fsr2/working.glsl"

/* White is the geometric mean of the brightest probe of each team. That is near the 94th
 * percentile, and neither a black background nor a few fireflies can move it far. */
const uint NB_TEAMS = 64u;
const float LOG_STEPS = 4096.0; /* sums are in fixed point, so that their order does not matter */

const float MAX_LAG_STOPS = 4.0;      /* how far exposure may trail a sudden change of light */
const float MAX_RANGE_STOPS = 30.0;   /* how far above white highlights are known to fit */
const float MAX_GAIN_STOPS = 60.0;    /* keeps the square of the gain finite */
const float MAX_RESCALE_STOPS = 10.0; /* light that changes more than this is a new shot */

/* A probe is surprised if the history misses it by more than its usual noise explains, or its
 * depth by half an octave. */
const float SURPRISE_NOISE = 2.0;
const float SURPRISE_CHANNEL = 0.5; /* the noise is that of luma; one channel has more */
const float SURPRISE_FLOOR = 0.06;
const int SURPRISE_DEPTH = 32;
const float BLANK_NOISE = 1e-4, FLICKER_NOISE = 0.015;

/* Scattered reads are slow, and one row of probes in this many tells a cut well enough. */
const uint CUT_ROW_STEP = 4u;

shared uint brightest[NB_TEAMS]; /* the bits of a positive float */
shared uint nb_lit, nb_surprised, nb_witnesses;
shared int log_sum, log_peak;

void compare_with_history(ivec2 pos, vec4 color)
{
    vec2 uv = (vec2(pos) + 0.5 - p_jitter + load_motion(in_motion, pos)) / vec2(in_color_size);
    vec3 now = to_working(color, meter[METER_GAIN] * inversesqrt(p_pre_exposure_ratio)).rgb;
    vec3 residual = (now - textureLod(prev_color, uv, 0.0).rgb) / meter[METER_WHITE];
    float miss = max(abs(luma(residual)), SURPRISE_CHANNEL * max3(abs(residual)));
    Surface before = previous_surface(uv);
    Depths depths = depths_around(pos);
    int depth = depth_code(before.place);
    /* Thin things come and go with the jitter, and the bars of a fence all do so at once. */
    bool flickers = before.noise > FLICKER_NOISE;

    if (uv != clamp(uv, 0.0, 1.0))
        return;
    bool surprised =
        miss * miss > SURPRISE_NOISE * before.noise + SURPRISE_FLOOR * SURPRISE_FLOOR ||
        depth > depths.farthest + SURPRISE_DEPTH ||
        depth < depths.nearest - SURPRISE_DEPTH && !flickers;
    if (surprised)
        atomicAdd(nb_surprised, CUT_ROW_STEP);
    if (surprised || before.noise > BLANK_NOISE)
        atomicAdd(nb_witnesses, CUT_ROW_STEP);
}

void add_team(uint team)
{
    if (brightest[team] == 0u)
        return;
    int level = int(roundEven(log2(uintBitsToFloat(brightest[team])) * LOG_STEPS));
    /* The lesser of two teams, so that a single firefly does not set the peak. */
    uint pair = min(brightest[team], brightest[team ^ 1u]);

    atomicAdd(nb_lit, 1u);
    atomicAdd(log_sum, level);
    if (pair != 0u)
        atomicMax(log_peak, int(log2(uintBitsToFloat(pair))));
}

/* The exposure that the user asks for, or 0. */
float given_exposure()
{
    float from_pad = load_encoded(in_exposure, ivec2(0)).r;
    if (p_exposure > 0.0 || from_pad > 0.0)
        return p_exposure > 0.0 ? p_exposure : from_pad;
    return in_color.transfer == TRANSFER_LINEAR ? 0.0 : 1.0;
}

void conclude()
{
    float log_pre_exposure = log2(p_pre_exposure);
    float adapted = p_reset ? 0.0 : meter[METER_ADAPTED];
    float level = adapted + log_pre_exposure;
    if (nb_lit > 0u)
        level = max(float(log_sum) / LOG_STEPS / float(nb_lit), float(log_peak) - MAX_RANGE_STOPS);

    float gain_stops = roundEven(log2(WORKING_WHITE) - 0.5 * level);
    float gain = ldexp(1.0, int(clamp(gain_stops, -MAX_GAIN_STOPS, MAX_GAIN_STOPS)));
    float rescale = p_reset ? 1.0 : gain / meter[METER_GAIN] * sqrt(p_pre_exposure_ratio);

    float usual = p_reset ? FIRST_SHARE : meter[METER_SURPRISED];
    bool cut = finds_cut(nb_surprised, nb_witnesses, usual) || p_reset ||
               abs(log2(rescale)) > MAX_RESCALE_STOPS;

    float target = level - log_pre_exposure;
    float lag = clamp(adapted - target, -MAX_LAG_STOPS, MAX_LAG_STOPS);
    adapted = cut ? target : target + lag * (1.0 - p_adaptation);

    float exposure = given_exposure();
    float log_white = (exposure > 0.0 ? -log2(exposure) : adapted) + log_pre_exposure;

    meter[METER_GAIN] = gain;
    meter[METER_RESCALE] = rescale;
    meter[METER_WHITE] = clamp(gain * exp2(0.5 * log_white), 1.0 / HALF_MAX, HALF_MAX);
    meter[METER_CUT] = float(cut);
    meter[METER_ADAPTED] = adapted;
    meter[METER_SURPRISED] = usual;
    meter[METER_SEE_THROUGH] = cut ? 1.0 : meter[METER_SAW_THROUGH];
    if (cut)
        meter[METER_SAW_THROUGH] = 0.0;
}

void main()
{
    uint thread = gl_LocalInvocationIndex;
    ivec2 pos = probe_position(in_color_size);
    vec4 color = load_color(in_color, pos);
    float light = max3(abs(color.rgb));

    if (thread < NB_TEAMS)
        brightest[thread] = 0u;
    if (thread == 0u) {
        nb_lit = nb_surprised = nb_witnesses = 0u;
        log_sum = 0;
        log_peak = -128;
    }
    barrier();

    if (k_find_cuts && !p_reset && gl_LocalInvocationID.y % CUT_ROW_STEP == CUT_ROW_STEP / 2u)
        compare_with_history(pos, color);
    /* Each row of probes joins the teams at another place, which spreads a team over the picture.
     */
    if (light > TINY)
        atomicMax(brightest[(gl_LocalInvocationID.x + 25u * gl_LocalInvocationID.y) % NB_TEAMS],
                  floatBitsToUint(light));
    barrier();

    if (thread < NB_TEAMS)
        add_team(thread);
    barrier();

    if (thread == 0u)
        conclude();
}
