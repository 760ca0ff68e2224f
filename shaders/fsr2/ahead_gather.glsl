/*
 * Gathers the samples of the whole window for a block of 2x2 output pixels a thread.
 *
 * With the scout's report, a second small network, the judge, says for each frame what it costs:
 * for itself, and for all the frames beyond it. Each unit of cost halves a frame's weight. What
 * they would take for aliasing, sparks and small steps of light, comes from ahead_mark.glsl.
 *
 * Writes the mean of each pixel, in the working colour of the present, and the moments of its
 * samples; and the gain of the present into meter.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_scout.glsl"
#include "fsr2/ahead_still.glsl"

const int WIRE_FRAMES = 2;    /* on each side */
const float MAX_COST = 10.0;  /* from here on a frame does not count at all, however bright */
const float DRIFT_RATE = 0.4; /* of the running mean of a change of light, per frame */
const float STRICTNESS = 4.0; /* how many times more costs count under the composition mask */

struct Verdict {
    float lasting, passing; /* costs */
    float relight;          /* the part of the shade that is light, and can be taken out */
};

Verdict judge(real4 features[4], real4 hidden[ADVICE_BIAS.length()])
{
    ADD_LAYER(hidden, JUDGE, features);
    RECTIFY(hidden);
    LAYER(verdict, VERDICT, hidden);
    RECTIFY(verdict);

    vec3 v = vec3(verdict[0]);
    return Verdict(v.x * v.x, 4.0 * v.y, min(v.z, 1.0));
}

float relightable(Report report, float shade, float contrast)
{
    float doubt = NOISE_MARGIN * report.noise;

    return report.evenness * min(abs(contrast), TRACE * abs(shade)) / TRACE * abs(shade) /
           (shade * shade + doubt * doubt + 1e-12);
}

/* The part of a marked change of light that a block's own shade allows. Marks are coarse. */
float borne_out(Report report, float shade, float marked)
{
    float allowed = clamp(marked, shade - report.slack, shade + report.slack);

    return clamp(allowed, min(marked, 0.0), max(marked, 0.0));
}

float cost_of_losing(float part)
{
    return -log2(max(1.0 - part, TINY));
}

/* Returns the worth that the judge gives the nearest frame. */
float gather_side(inout Sums sums, Track present, vec4 own, Report report, int side)
{
    vec2 own_masks = masks_at(window[p_now], present.at);
    Track track = present;
    vec3 found = look_ahead(present, side, 1);
    Marks marks = marks_at(window[p_now], present.at);
    float cost = cost_of_losing(marks.spark), steps = side < 0 ? marks.step : 0.0;
    float drift = report.usual_shade, last_shade = 0.0, nearest_worth = 0.0;
    vec2 tinge = vec2(0.0), last_tint = vec2(0.0);

    for (int n = 1; n <= nb_frames_on(side) && cost < MAX_COST; n++) {
        Frame frame = window[frame_index(side, n)];

        advance(track, found, side, n);
        marks = marks_at(frame, track.at);
        Splat samples = splat(frame, track.at);
        vec4 color = mean_color(samples) * vec4(vec3(frame.scale), 1.0);
        vec2 moved = track.at - present.at; /* by whole samples: the frame shows nothing new */
        float shade = shade_of(track, present);
        float contrast = (level(color) - level(own)) / (level(color) + level(own) + DARK);
        vec2 tint = chroma(color) - chroma(own);

        drift = mix(drift, shade, DRIFT_RATE);
        tinge = mix(tinge, tint, DRIFT_RATE);
        real4 features[] = {
            orders(vec4(shade, shade - last_shade, vec2(shade, drift) - report.usual_shade)),
            orders(vec4(contrast, spread(tint), spread(tint - last_tint), spread(tinge))),
            real4(clamp(shade, -1.0, 1.0), abs(shade), spread(moved - roundEven(moved)),
                  inversesqrt(float(n))),
            real4(track.geometry),
        };
        Verdict verdict = judge(features, report.advice);
        last_shade = shade;
        last_tint = tint;

        if (k_masks) {
            vec2 masks = max(own_masks, masks_at(frame, track.at));
            verdict.lasting *= mix(1.0, STRICTNESS, masks.g);
            verdict.passing *= mix(1.0, STRICTNESS, masks.g);
            verdict.lasting += cost_of_losing(masks.r);
        }
        verdict.relight *= frame.likeness * relightable(report, shade, contrast);
        verdict.passing += max(spread(tint) * report.per_tint - EXCESS_COST, 0.0);
        float lighter =
            mix(borne_out(report, shade, climb(steps, marks, side)), shade, verdict.relight);
        if (k_alpha && min(color.a, own.a) < OPAQUE)
            lighter = 0.0;
        cost += is_in_picture(track) ? verdict.lasting : MAX_COST;
        float worth = max(exp2(-cost - verdict.passing) - exp2(-MAX_COST), 0.0);
        worth *= 1.0 - marks.spark;
        nearest_worth = n == 1 ? worth : nearest_worth;

        if (abs(track.geometry.y) < ONE_SURFACE)
            worth *= exp2(min(EXCESS_COST - abs(shade) * report.per_shade, 0.0));
        add_splat(sums, samples, worth, frame.scale * exp2(-lighter));
    }
    return nearest_worth;
}

void store_pixel(ivec2 pos, Sums sums, int i, float kept, float tint_range)
{
    float per_weight = 1.0 / sums.weight[i], green = sums.green[i] * per_weight;
    vec4 color = signed_root(mean_light(sums, i));
    float deviation = sqrt(max(color.g * color.g - green * green, 0.0));
    vec4 found = vec4(log2(sums.weight[i]), vec2(sums.x[i], sums.y[i]) * per_weight,
                      order(deviation / (luma(abs(color.rgb)) + DARK), RESOLVED_CONTRAST));

    found = (found - MOMENT_LOW) / MOMENT_RANGE;
    if (kept > 0.0) {
        vec4 before = imageLoad(means, pos) * vec4(vec3(window[p_now - 1].scale), 1.0);

        /* The tests of stillness see only the level, so an old tint must be one that is here. */
        if (spread(chroma(before) - chroma(color)) > TINT_EXCUSES.x * tint_range + UNSEEN)
            kept = 0.0;
        color = signed_root(mix(signed_square(color), signed_square(before), kept));
        found = mix(found, imageLoad(moments, pos), kept);
    }
    imageStore(means, pos, round_to_half(vec4(color.rgb, k_alpha ? color.a : 1.0)));
    imageStore(moments, pos, found);
}

void main()
{
    ivec2 corner = 2 * ivec2(gl_GlobalInvocationID.xy);

    load_window();
    if (any(greaterThanEqual(vec2(corner), p_size)))
        return;
    if (corner == ivec2(0))
        meter[METER_GAIN] = frame_value(p_now, FRAME_GAIN);

    Track present = start_track(vec2(corner + 1), WIRE_FRAMES);
    vec3 roughness;
    Splat between = interpolate(window[p_now], present.at, roughness);
    Report report = scout(present, roughness);
    Sums sums = NO_SUMS;
    Splat samples = splat(window[p_now], present.at);

    /* A sure spark has only the present, whose samples alone would make it blocky. */
    float spark = marks_at(window[p_now], present.at).spark;
    add_splat(sums, between, report.worth.y + spark * spark * spark * spark, 1.0);
    add_splat(sums, samples, report.worth.x, 1.0);

    float previous_worth;
    for (int side = 1; side >= -1; side -= 2)
        previous_worth = gather_side(sums, present, mean_color(samples), report, side);

    float kept = stillness(present, previous_worth);
    [[unroll]] for (int i = 0; i < 4; i++)
        store_pixel(corner + ivec2(i % 2, i / 2), sums, i, kept, roughness.y);
}
