/*
 * Makes four drafts of a block from its front and rear surfaces, and what the refiner sees of them.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_peel.glsl"

/* The refiner feels a change against the contrast, or in flat colour against this part of the
 * level, and never as more than SATURATION. */
const float LEAST_CONTRAST = 0.01, SATURATION = 3.0;

struct Drafts {
    mat4 changes[4]; /* for each pixel, from its mean to: front, rear, both, both without lag */
    mat4 own;        /* the present's samples */
    vec4 features[REFINE_INPUTS];
};

vec4 felt(vec4 change, Pattern pattern)
{
    return change / (pattern.contrast + LEAST_CONTRAST * pattern.level + abs(change) / SATURATION);
}

Drafts make_drafts(vec2 uv, Track present)
{
    Pattern pattern = find_pattern(uv);
    Track behind = rear_track(present);
    mat4 mean = mat4(mean_at(uv, 0, 0), mean_at(uv, 1, 0), mean_at(uv, 0, 1), mean_at(uv, 1, 1));
    Peeled front, rear;

    /* As a loop, the shader holds peel() only once. */
    [[dont_unroll]] for (int i = 0; i < (behind.depth > present.depth ? 2 : 1); i++)
    {
        Track track = i == 0 ? present : behind;

        rear = peel(track, mean, find_palette(uv, track, track.depth == behind.depth));
        front = i == 0 ? rear : front;
    }

    /* On one surface, changes of light are for the judge to tell, and the drafts stay out. */
    float layered = min(front.crossed + rear.crossed, 1.0), tint = 0.0;
    vec4 open[] = { front.passed[0] / front.shown[0], front.passed[1] / front.shown[1] };
    vec4 brighter[5];
    Drafts drafts;

    drafts.own = splat(window[p_now], present.at).color;
    [[unroll]] for (int i = 0; i < 4; i++)
    {
        vec4 near = mean_light(front.sums[0], i), far = mean_light(rear.sums[0], i);
        mat4 light =
            mat4(near, far, mix(near, far, open[0][i]),
                 mix(mean_light(front.sums[1], i), mean_light(rear.sums[1], i), open[1][i]));

        [[unroll]] for (int n = 0; n < 4; n++)
        {
            vec4 color = signed_root(light[n]), change = color - mean[i];

            drafts.changes[i][n] = layered * change;
            brighter[n][i] = level(color) - level(mean[i]);
            tint += n == 2 ? 0.25 * spread(change.rb - change.g) : 0.0;
        }
        brighter[4][i] = level(drafts.own[i]) - level(mean[i]);
    }

    float slip = spread((behind.motion - present.motion) * window[p_now].stride);
    vec4 layers[] = {
        felt(brighter[0], pattern),
        felt(brighter[1], pattern),
        felt(brighter[2], pattern),
        felt(brighter[3], pattern),
        open[0],
        open[1],
        log2(front.shown[0]) / 4.0,
        log2(front.shown[1]) / 4.0,
        log2(rear.sums[0].weight) / 4.0,
        log2(rear.sums[1].weight) / 4.0,
        2.0 * front.sums[0].x / front.sums[0].weight,
        2.0 * front.sums[0].y / front.sums[0].weight,
        2.0 * rear.sums[0].x / rear.sums[0].weight,
        2.0 * rear.sums[0].y / rear.sums[0].weight,
        vec4(felt(vec4(tint), pattern).x, min(behind.depth - present.depth, 1.0),
             order(slip, STILL_PX) / 3.0, 1.0),
    };
    const int FIRST = pattern.features.length();

    [[unroll]] for (int i = 0; i < FIRST; i++) drafts.features[i] = pattern.features[i];
    drafts.features[FIRST] = felt(brighter[4], pattern);
    [[unroll]] for (int i = 0; i < layers.length(); i++) drafts.features[FIRST + 1 + i] =
        layered * layers[i];
    return drafts;
}
