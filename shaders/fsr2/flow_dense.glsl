/*
 * Gives each pixel a vector and its doubt, from the cells of the finest level.
 *
 * Where the cells around agree, their vectors are interpolated. At the edge of a moving thing a
 * pixel takes the one that fits it best, in luma and with k_depth in depth. No motion is always a
 * rival, which keeps a HUD in place however small it is.
 *
 * A thread has 2x2 pixels, which share their rivals and most of their taps.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/flow_redrawn.glsl"
#include "fsr2/texels.glsl"

/* The nearest cells straddle an edge too, and with depth it is safe to look beyond them. */
#define RIVAL_REACH_PX (k_depth ? 6.0 : 3.2)

const float AGREEMENT_PX = 0.5;
const float OWN_FAVOUR = 0.7; /* a pixel's few taps often fit a wrong vector a little better */

/* Aliased detail that creeps often keeps its pixels, so rest must fit far better than motion. */
const float REST_MARGIN = 0.05, REST_SLACK = 0.001;

/* What adds to doubt, besides the mismatch of the region: the pixel's own, and a spread of the
 * vectors around it. A region that matches no better than CUT_MISMATCH shows something else. */
const float MISMATCH_DOUBT = 0.1, SPREAD_DOUBT = 0.35, MAX_SPREAD_PX = 4.0;
const float CUT_MISMATCH = 0.375, CUT_STEEPNESS = 8.0;

const float DEPTH_COST = 4.0;         /* depth is surer than a few taps of luma */
const float STRADDLE_COST = 8.0;      /* more than a rival that ends on another surface */
const float SAME_DEPTH_OCTAVES = 0.1; /* and twice this is another surface */

const int TAPS = 5; /* the four diagonal pixels, and the pixel itself */

struct Match {
    vec2 motion;
    float error;  /* the mean square, in luma */
    float miss;   /* that of the pixel itself, unsquared */
    float hidden; /* above 0 if the vector starts or ends on another surface */
    float cost;
};

/* The cells around a thread's pixels. */
struct Rivals {
    vec2 motions[4];
    vec2 smoothing; /* from the vector in their middle towards their mean */
    float spread;
    Setting setting;
};

vec2 centre, texel;
float taps[TAPS], variance, depth; /* of the pixel at hand */

/* The taps of one of the four pixels in the middle of a block. */
float[TAPS] taps_in(mat4 block, int i)
{
    int x = i % 2, y = i / 2;
    return float[](block[y][x], block[y][x + 2], block[y + 2][x], block[y + 2][x + 2],
                   block[y + 1][x + 1]);
}

float variance_of(float values[TAPS])
{
    float mean = 0.0, sum = 0.0;

    EACH_TAP (i)
        mean += 0.2 * values[i];
    EACH_TAP (i)
        sum += 0.2 * (values[i] - mean) * (values[i] - mean);
    return sum;
}

/* 0 if any of the four depths around that place is this pixel's, and 1 if none is near it. */
float is_elsewhere(sampler2D log_depth, vec2 offset)
{
    vec4 gaps = abs(textureGather(log_depth, (centre + offset) * texel) - depth);
    float least = min(min(gaps.x, gaps.y), min(gaps.z, gaps.w));

    return clamp(least / SAME_DEPTH_OCTAVES - 1.0, 0.0, 1.0);
}

/* Rate a vector that was found that far from this pixel, by the taps that it leads to. */
Match rate(vec2 motion, vec2 source, float others[TAPS])
{
    Match m = Match(motion, 0.0, abs(others[TAPS - 1] - taps[TAPS - 1]), 0.0, 0.0);

    EACH_TAP (i)
        m.error += 0.2 * (others[i] - taps[i]) * (others[i] - taps[i]);
    if (k_depth) {
        m.hidden = is_elsewhere(there_depth, motion) + is_elsewhere(here_depth, source);
        m.cost = DEPTH_COST * m.hidden;
    }
    m.cost += m.error / (variance + LUMA_NOISE);
    return m;
}

Match compare(vec2 motion, vec2 source)
{
    float others[TAPS];

    EACH_TAP (i) {
        vec2 offset = i < 4 ? DIAGONALS[i & 3] : vec2(0.0);
        others[i] = textureLod(there, (centre + motion + offset) * texel, 0.0).r;
    }
    return rate(motion, source, others);
}

Rivals find_rivals(vec2 middle, vec4 cell)
{
    vec2 own = cell.xy;
    float contrast = cell.w;
    Rivals r;

    r.smoothing = vec2(0.0);
    r.spread = 0.0;
    EACH_CORNER (i) {
        vec4 rival = cell_at(middle + RIVAL_REACH_PX * DIAGONALS[i]);

        contrast = max(contrast, rival.w);
        r.motions[i] = rival.xy;
        r.smoothing += 0.125 * (r.motions[i] - own);
        r.spread = max(r.spread, distance(r.motions[i], own));
    }
    r.setting = find_setting(middle, length(own), contrast);
    return r;
}

/* Whether some rivals lie on this pixel's surface and some do not, so that its own cell has seen
 * two surfaces, and its vector may be that of neither. */
bool straddles(vec2 offset)
{
    float others = 0.0;

    EACH_CORNER (i)
        others += is_elsewhere(here_depth, RIVAL_REACH_PX * DIAGONALS[i] - offset);
    return others >= 1.0 && others <= 3.0;
}

/* The vector and the doubt of a pixel that lies that far from the middle of its thread's. */
vec3 choose(vec4 cell, Rivals rivals, vec2 offset, Match rest)
{
    bool agreed = rivals.spread < AGREEMENT_PX;
    Match best = compare(agreed ? cell.xy + rivals.smoothing : cell.xy, vec2(0.0));

    if (!agreed) {
        best.cost = best.cost * OWN_FAVOUR + (k_depth && straddles(offset) ? STRADDLE_COST : 0.0);
        EACH_CORNER (i) {
            Match m = compare(rivals.motions[i], RIVAL_REACH_PX * DIAGONALS[i] - offset);
            if (m.cost < best.cost)
                best = m;
        }
    }

    float doubt = cell.z + pow(cell.z / CUT_MISMATCH, CUT_STEEPNESS) +
                  SPREAD_DOUBT * min(rivals.spread, MAX_SPREAD_PX);
    if (rest.cost <= REST_MARGIN * best.cost + REST_SLACK) {
        best = rest;
        doubt = 0.0;
    }

    vec2 target = (centre + best.motion) * texel;
    float mismatch = best.error / (variance + cell.w * cell.w + LUMA_NOISE);

    doubt += MISMATCH_DOUBT * mismatch;
    doubt += redrawn_doubt(rivals.setting, best.motion, mismatch, best.miss);
    doubt += MAX_DOUBT * (target == clamp(target, 0.0, 1.0) ? best.hidden * best.hidden : 1.0);
    return vec3(best.motion, min(doubt, MAX_DOUBT));
}

void main()
{
    ivec2 corner = 2 * ivec2(gl_GlobalInvocationID.xy);
    vec2 middle = vec2(corner + 1);
    vec4 results[4];

    texel = 1.0 / vec2(imageSize(flow));
    mat4 block = GATHER_ROWS(here, middle * texel, 0), own;
    mat4 unmoved = GATHER_ROWS(there, middle * texel, 0);
    EACH_CORNER (i)
        own[i] = cell_at(middle + 0.5 * DIAGONALS[i]);
    Rivals rivals = find_rivals(middle, own * vec4(0.25));

    EACH_CORNER (i) {
        centre = middle + 0.5 * DIAGONALS[i];
        taps = taps_in(block, i);
        variance = variance_of(taps);
        depth = k_depth ? textureLod(here_depth, centre * texel, 0.0).r : 0.0;
        results[i] = vec4(0.0, 0.0, MAX_DOUBT, sqrt(variance));
        if (!p_reset)
            results[i].xyz = choose(own[i], rivals, 0.5 * DIAGONALS[i],
                                    rate(vec2(0.0), vec2(0.0), taps_in(unmoved, i)));
    }
    EACH_CORNER (i) {
        STORE_INSIDE(flow, corner + ivec2(i % 2, i / 2), results[i]);
    }
}
