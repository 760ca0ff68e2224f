/*
 * Gathers one surface of a block apart from what is in front of it or behind it.
 *
 * Where a fence slides over a wall, no one motion brings both back, and the judge soon drops the
 * frames. But each sample has a depth. So each surface can be followed alone, through the whole
 * window, and the samples that miss the front one tell how much of a pixel it leaves open.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_palette.glsl"

/* Each frame counts this part of the one before: for the most samples, and for the least lag. */
const vec2 DECAYS = vec2(0.95, 0.6);

/* The weight of the gathered mean, which remains where no sample shows the surface. */
const float PRIOR = 1e-3;

struct Peeled {
    Sums sums[2];   /* for each of DECAYS, as are the next two */
    vec4 shown[2];  /* the weight of the samples that nothing hides */
    vec4 passed[2]; /* of those that show something behind the surface */
    float crossed;  /* how many samples of other frames show another surface */
};

/* The farthest of the 3x3 samples around a track, unless that is its own surface. */
Track rear_track(Track front)
{
    Track rear = front;
    float farthest = -HALF_MAX;

    [[unroll]] for (int i = 0; i < 9; i++)
    {
        vec2 offset = vec2(i % 3, i / 3) - 1.0;
        vec3 surface = surface_at(window[p_now], roundEven(front.at) + offset);
        float distance = surface.z - DISTANCE_COST * spread(offset);

        if (distance > farthest) {
            farthest = distance;
            rear.motion = surface.xy;
            rear.depth = surface.z;
        }
    }
    return rear.depth > front.depth + LOST_DEPTH ? rear : front;
}

/* By how many octaves the four samples around a track lie behind it. */
vec4 gaps_around(Frame frame, Track track)
{
    return depths_around(frame, floor(within(frame, track.at))) - track.depth;
}

/* Whether another surface comes near a track that keeps its speed. That takes a tenth of the work
 * of peeling, and a fetch need not wait for the one before. */
bool is_crossed(Track track)
{
    const int TOGETHER = 6;
    float widest = 0.0;

    [[dont_unroll]] for (int n = -nb_past; n <= nb_future && widest < LOST_DEPTH; n += TOGETHER)
    {
        [[unroll]] for (int i = 0; i < TOGETHER; i++)
        {
            int steps = min(n + i, nb_future);
            Frame frame = window[p_now + steps];

            track.at = among_samples(frame, track.pos - float(steps) * track.motion);
            widest = max(widest, max4(abs(gaps_around(frame, track))));
        }
    }
    return widest >= LOST_DEPTH;
}

float count_covered(vec4 gaps)
{
    return dot(vec4(lessThan(gaps, vec4(LOST_DEPTH))), vec4(1.0));
}

/* Of four values around a place, the one nearest to each pixel of the block there. */
vec4 for_each_pixel(Frame frame, vec2 at, vec4 around)
{
    bvec4 second = greaterThan(roundEven(block_lines(frame, at)), floor(within(frame, at)).xxyy);
    vec4 rows = mix(around.xxzz, around.yyww, second.xyxy);

    return mix(rows.xyxy, rows.zwzw, second.zzww);
}

/* Adds a frame, with a share for each of DECAYS. */
void peel_frame(inout Peeled peeled, Frame frame, vec2 at, vec4 gaps, Palette palette, vec2 shares)
{
    Splat samples = splat(frame, at);
    vec4 same = vec4(lessThan(abs(gaps), vec4(LOST_DEPTH)));
    vec4 passed = samples.weight * step(LOST_DEPTH, gaps), shown = samples.weight * same + passed;

    [[unroll]] for (int i = 0; i < 4; i++) samples.weight[i] *=
        same[i] * plausibility(samples.color[i] * vec4(vec3(frame.scale), 1.0), palette);
    [[unroll]] for (int i = 0; i < 2; i++)
    {
        add_splat(peeled.sums[i], samples, shares[i], frame.scale);
        peeled.shown[i] += shares[i] * shown;
        peeled.passed[i] += shares[i] * passed;
    }
}

Peeled peel(vec2 uv, Track present, Palette palette)
{
    const vec4 NONE[] = { vec4(0.0), vec4(0.0) };
    float own_cover = count_covered(gaps_around(window[p_now], present));
    vec2 own_masks = masks_at(window[p_now], present.at);
    Peeled peeled = Peeled(Sums[](NO_SUMS, NO_SUMS), NONE, NONE, 0.0);

    /* The present counts with the past. */
    [[dont_unroll]] for (int side = -1; side <= 1; side += 2)
    {
        Track track = present;
        vec3 found = look_ahead(present, side, 1);
        vec2 decays = vec2(1.0);
        Marks marks = marks_at(window[p_now], present.at);
        float worth = 1.0, steps = side < 0 ? marks.step : 0.0;

        [[dont_unroll]] for (int n = max(side, 0); n <= nb_frames_on(side) && worth > 0.0; n++)
        {
            Frame frame = window[frame_index(side, n)];

            if (n > 0) {
                advance(track, found, side, n);
                vec2 masks = max(own_masks, masks_at(frame, track.at));
                worth *= float(is_in_picture(track)) * (1.0 - max(masks.r, masks.g));
                decays *= DECAYS;
                marks = marks_at(frame, track.at);
                frame.scale *= exp2(-climb(steps, marks, side));
            }

            /* Jitter cannot take an outline past all four samples: a thing has come or gone. */
            vec4 gaps = gaps_around(frame, track);
            worth *= float(abs(count_covered(gaps) - own_cover) < 4.0);
            gaps = for_each_pixel(frame, track.at, gaps);
            peel_frame(peeled, frame, track.at, gaps, palette,
                       worth * decays * (1.0 - marks.spark));
            peeled.crossed += n > 0 ? worth * dot(step(LOST_DEPTH, abs(gaps)), vec4(1.0)) : 0.0;
        }
    }

    [[unroll]] for (int i = 0; i < 2; i++)
    {
        add_splat(peeled.sums[i], Splat(block_means(uv), vec4(1.0), vec4(0.0)), PRIOR, 1.0);
        peeled.shown[i] += PRIOR;
    }
    return peeled;
}
