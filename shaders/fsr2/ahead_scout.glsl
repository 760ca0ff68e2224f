/*
 * The scout: a small network that looks at the nearest frames, and learns how much a place
 * flickers by aliasing alone. Its report says how far other frames may differ from the present.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_samples.glsl"
#include "fsr2/ahead_weights.glsl"
#include "fsr2/layers.glsl"

const int NB_SCOUTED = 4;    /* frames on each side */
const float MAX_SHADE = 8.0; /* stops of working colour */
const float UNSEEN = 0.004;  /* a relative change of about one step in 8 bits */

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
