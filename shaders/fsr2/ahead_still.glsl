/*
 * Lets a picture that stands still settle.
 *
 * A jitter sequence is longer than the window, so even a still wire gains and loses a sample now
 * and then, and would twinkle. Where nothing moves, the last frame's result needs no resampling,
 * and can be kept at no loss, provided that the level only scatters and goes nowhere.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_samples.glsl"

const float MAX_KEPT = 0.97;

/* Each pair is the range over which its test goes from keeping all to keeping nothing. */
/* Von Neumann's ratio, variance over the mean squared step: 1/2 for noise, more for any change. */
const vec2 WANDERING = vec2(0.9, 1.5);
/* Steps of the level, in stops. If they are small there is no twinkling to cure. */
const vec2 SCATTER = vec2(0.04, 0.01);
/* The worth of the frame before, which the judge takes away when something happens. */
const vec2 AGREEMENT = vec2(0.11, 0.05);
/* The share of the last step in all squared steps: half of them, after a flash of one frame. */
const vec2 SUDDENNESS = vec2(0.33, 0.45);

/* Jitter moves things in and out of this many samples along the picture's edge, which the judge
 * takes for events. There the tests look further in, and at the edge itself only for a clear step.
 */
const float EDGE = 2.0;
const vec2 EDGE_WANDERING = vec2(1.6, 2.4);

/* How the level at a place goes over the window. */
struct Course {
    float wandering, scatter, suddenness;
};

Course course_at(vec2 pos, float usual_level)
{
    float sum = 0.0, squares = 0.0, steps = TINY, last = 0.0, last_step = 0.0;
    float count = float(nb_past + 1 + nb_future);

    for (int n = -nb_past; n <= nb_future; n++) {
        Frame frame = window[p_now + n];
        float shade = level_of(frame, mean_surface(frame, among_samples(frame, pos))) - usual_level;
        float change = n > -nb_past ? (shade - last) * (shade - last) : 0.0;

        sum += shade;
        squares += shade * shade;
        steps += change;
        last_step = n == 0 ? change : last_step;
        last = shade;
    }
    return Course((squares - sum * sum / count) / steps, sqrt(steps / count), last_step / steps);
}

/* The part of the last frame's result that a block keeps. */
float stillness(Track present, float previous_worth)
{
    vec2 margin = min(EDGE * window[p_now].ratio, 0.5 * p_size);
    vec2 pos = clamp(present.pos, margin, p_size - margin);
    float age = frame_value(p_now, FRAME_AGE);
    float kept = min(age / (age + 1.0), MAX_KEPT) * passes(AT_REST, spread(present.motion)) *
                 (1.0 - masks_at(window[p_now], present.at).r);
    Marks marks = marks_at(window[p_now], present.at);

    kept *= (1.0 - marks.spark) * steadiness(marks.step);
    if (pos == present.pos)
        kept *= passes(AGREEMENT, previous_worth);
    else if (kept > 0.0)
        kept *= passes(EDGE_WANDERING, course_at(present.pos, present.level).wandering);
    if (kept == 0.0)
        return 0.0;

    Course course = course_at(pos, present.level);
    return kept * passes(WANDERING, course.wandering) * passes(SCATTER, course.scatter) *
           passes(SUDDENNESS, course.suddenness);
}
