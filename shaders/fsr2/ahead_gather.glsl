/*
 * Gathers the samples of the whole window for a block of 2x2 output pixels a thread.
 *
 * A first small network, the scout, looks at the nearest frames and learns how much this place
 * flickers by aliasing alone. With that, a second, the judge, says for each frame what it costs:
 * for itself, and for all the frames beyond it. Each unit of cost halves a frame's weight. What
 * they would take for aliasing, sparks and small steps of light, comes from ahead_mark.glsl.
 *
 * Writes the mean of each pixel, in the working colour of the present, and the moments of its
 * samples; and the gain of the present into meter.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_samples.glsl"
#include "fsr2/ahead_still.glsl"
#include "fsr2/ahead_weights.glsl"
#include "fsr2/layers.glsl"

const int WIRE_FRAMES = 2;    /* on each side */
const int NB_SCOUTED = 4;     /* frames on each side */
const float MAX_COST = 10.0;  /* from here on a frame does not count at all, however bright */
const float MAX_SHADE = 8.0;  /* stops of working colour */
const float DRIFT_RATE = 0.4; /* of the running mean of a change of light, per frame */
const float UNSEEN = 0.004;   /* a relative change of about one step in 8 bits */
const float STRICTNESS = 4.0; /* how many times more costs count under the composition mask */

/* The shade is no measure of the light where a few bright samples make the level, as this range of
 * darkest over brightest tells; nor where the block's own samples show less than a trace of it;
 * nor within some times its usual step, since relighting by that would copy the present's noise. */
const vec2 EVEN_ENOUGH = vec2(0.25, 0.15);
const float TRACE = 0.03, NOISE_MARGIN = 3.0;
const float MARK_SLACK = 3.0; /* times the usual step on the quieter side */

/* The judge can miss a change of tint at the same level. So a tint costs, once it is beyond what
 * these times the roughness of chroma, the noise of the level and 1 explain. */
const vec3 TINT_EXCUSES = vec3(2.0, 6.0, 0.05);
const float EXCESS_COST = 4.0;

/* A local fade passes for noise on its own side in time. So a shade costs likewise, once it is
 * beyond these times the usual step on the quieter side and 1; unless depth shows a wire or edge.
 */
const vec2 SHADE_EXCUSES = vec2(10.0, 0.02);
const float ONE_SURFACE = 0.1; /* octaves */

/* Where jitter changes the level this little against its roughness, the picture is smooth, or all
 * frames sample it alike. Interpolating the present is then worth as much as a direct hit. */
const vec2 UNALIASED = vec2(0.008, 0.02);

/* How much brighter the block is in another frame, in stops. */
float shade_of(Track track, Track present)
{
    return clamp(track.level - present.level, -MAX_SHADE, MAX_SHADE);
}

vec2 chroma(vec4 color)
{
    return (color.rb - color.g) / (level(color) + DARK);
}

/* The nearest frames on one side. */
struct Side {
    Track track;
    vec3 found;
    float shade;
    vec4 links;  /* the size of the change of shade in each step */
    float trend; /* the mean shade */
    float reach; /* the share of NB_SCOUTED frames that show the block */
};

Side start_side(Track present, int side)
{
    return Side(present, look_ahead(present, side, 1), 0.0, vec4(0.0), 0.0, 0.0);
}

void scout_frame(inout Side near, Track present, int side, int n)
{
    advance(near.track, near.found, side, n);
    float seen = float(n <= nb_frames_on(side) && is_in_picture(near.track));
    float shade = shade_of(near.track, present);

    near.links[n - 1] = seen * abs(shade - near.shade);
    near.trend += seen * shade / NB_SCOUTED;
    near.reach += seen / NB_SCOUTED;
    near.shade = shade;
}

/* The largest link, and the others together: one large link is an event, and many are aliasing. */
vec2 extremes(vec4 links)
{
    float largest = max4(links);
    return vec2(largest, dot(links, vec4(1.0)) - largest);
}

/* A short window has no steps to spare, so all count, as far as the roughness can explain them. */
float usual_step(vec4 steps, float reach, float roughness)
{
    const float MOST_ALIASING = 0.1;

    if (max(nb_past, nb_future) < NB_SCOUTED)
        return min(dot(steps, vec4(1.0)) / (NB_SCOUTED * reach + TINY), MOST_ALIASING * roughness);
    return (steps.y + steps.w) / ((NB_SCOUTED - 1) * reach + TINY);
}

real4 orders(vec4 changes)
{
    return real4(log2(abs(changes) + UNSEEN));
}

struct Report {
    real4 advice[ADVICE_BIAS.length()]; /* the bias of the judge's hidden layer */
    float usual_shade; /* the mean of the nearest frames, in which a steady change cancels */
    float evenness;    /* 1 where frames may be relit */
    float noise;       /* the usual step of the shade */
    float slack;       /* how far a marked change of light may be from the shade */
    float per_tint;    /* from a change of tint to its cost */
    float per_shade;   /* the same for a shade */
    vec2 worth;        /* of the present's own samples, and of its interpolation */
};

Report scout(Track present, vec3 roughness)
{
    Side past = start_side(present, -1), future = start_side(present, 1);

    [[unroll]] for (int n = 1; n <= NB_SCOUTED; n++)
    {
        scout_frame(past, present, -1, n);
        scout_frame(future, present, 1, n);
    }

    float usual = (past.trend + future.trend) / (past.reach + future.reach + 1.0 / NB_SCOUTED);
    vec4 steps = vec4(extremes(past.links), extremes(future.links));
    float noise = usual_step(steps, past.reach + future.reach, roughness.x);
    real4 features[] = {
        orders(past.links),
        orders(future.links),
        orders(steps),
        orders(vec4(past.trend, future.trend, usual, past.trend - future.trend)),
        real4(past.reach, future.reach, order(roughness.x, 4.0 * UNSEEN),
              order(roughness.y, 4.0 * UNSEEN)),
        real4(step_feature(window[p_now].stride), present.geometry.yzw),
    };

    LAYER(hidden, SCOUT, features);
    RECTIFY(hidden);
    LAYER(advice, ADVICE, hidden);
    LAYER(stops, PRESENT, hidden);

    vec2 worth = exp2(clamp(2.0 * vec2(stops[0]), -6.0, 6.0) - vec2(0.0, 3.0));
    worth.y += passes(UNALIASED, noise / (roughness.x + 1e-4));

    vec2 quiet = mix(vec2(MAX_SHADE), steps.yw / (NB_SCOUTED - 1),
                     equal(vec2(past.reach, future.reach), vec2(1.0)));
    float per_shade = float(abs(present.geometry.y) < ONE_SURFACE) * EXCESS_COST /
                      dot(SHADE_EXCUSES, vec2(min(quiet.x, quiet.y), 1.0));
    return Report(advice, usual, passes(EVEN_ENOUGH, roughness.z), noise,
                  MARK_SLACK * min(noise, min(quiet.x, quiet.y)),
                  EXCESS_COST / dot(TINT_EXCUSES, vec3(roughness.y, noise, 1.0)), per_shade, worth);
}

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
