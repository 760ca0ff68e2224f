/*
 * Finds sparks: small things that are in neither depth nor motion, bright or dark.
 *
 * To the judge a spark looks like aliasing, which it averages. But aliasing is tied to a place on a
 * surface, so the frames around, the witnesses, show how far it goes there. A spark lies well
 * beyond that. Unlike a glint or a path tracer's firefly, it also covers neighbouring samples.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_glance.glsl"

const int NB_WITNESSES = 2 * MARK_DELAY; /* the past makes up for a short future */
const int MIN_WITNESSES = 4;

/* A track that slips finds nothing again, so it ends where the motion jumps by so many samples. */
const float MAX_JUMP = 0.7;

/* The unit of excess is these parts of the witnesses' range and of the level. They see less of the
 * range if all are on one side. */
const vec2 UNIT = vec2(0.9, 0.015);
const float ONE_SIDED = 2.0;
const float DARK_WORTH = 0.7; /* of an excess downwards: thin dark lines are common */

/* From surely a spark to surely none: the excess of the peak, and that of its neighbours together.
 * Each counts from -1 to 1, so that noise cancels. The best line through the peak does not count,
 * since all the witnesses may have missed a hairline. */
const vec2 HEIGHT = vec2(1.1, 0.7), SUPPORT = vec2(0.9, 0.4);

/* Motion can cancel jitter, so that the witnesses leave a gap of this many samples, in which more
 * than a hairline can hide. A spark then needs more support. */
const float MAX_GAP = 0.35, GAP_SUPPORT = 0.8;

/* A colour that the witnesses show nearby may be fine detail of the surface. So the peak's range is
 * widened by these parts towards theirs: in motion, and at rest, where a false spark shows most. */
const vec2 SURROUNDINGS = vec2(0.15, 0.6);

const int PEAK = 4; /* of 3x3 samples */
const vec2 NO_RANGE = vec2(HALF_MAX, -HALF_MAX);

vec2 widened(vec2 range, float value)
{
    return vec2(min(range.x, value), max(range.y, value));
}

/* How far a value is above a range, or if negative below it. */
float excess(float value, vec2 range, float doubt)
{
    float beyond = value - clamp(value, range.x, range.y);
    vec2 scales = vec2(doubt * (range.y - range.x), abs(min(value, range.y)));

    return max(beyond, DARK_WORTH * beyond) / (dot(UNIT, scales) + DARK);
}

/* What the witnesses say of the 3x3 samples around a place. */
struct Evidence {
    vec2 ranges[9];
    vec4 gaps; /* from the place to the nearest of their samples: left, up, right and down */
};

vec2 whole_range(Evidence evidence)
{
    vec2 range = NO_RANGE;

    EACH(i, evidence.ranges)
    {
        range = widened(widened(range, evidence.ranges[i].x), evidence.ranges[i].y);
    }
    return range;
}

/* Hears up to count witnesses on one side, and returns how many of them show the track's surface.
 * It stops as soon as they explain the peak. */
int hear_side(inout Evidence evidence, Track track, float peak, int side, int count)
{
    vec3 found = look_ahead(track, side, 1);
    int nb_heard = 0;

    [[dont_unroll]] for (int n = 1; n <= count; n++)
    {
        Frame frame = window[frame_index(side, n)];
        vec2 motion = track.motion, spacing = window[p_now].ratio * frame.stride;

        advance(track, found, side, n);
        if (!is_in_picture(track) || spread((track.motion - motion) * frame.stride) > MAX_JUMP)
            break;

        vec4 depths = depths_around(frame, floor(within(frame, track.at)));
        if (min4(abs(depths - track.depth)) > LOST_DEPTH)
            continue;

        nb_heard++;
        evidence.gaps = min(evidence.gaps, fract(vec4(track.at, -track.at)));
        [[unroll]] for (int i = 0; i < 9; i++) evidence.ranges[i] =
            widened(evidence.ranges[i], luma_at(frame, track.at + beside(i) * spacing));
        if (abs(excess(peak, evidence.ranges[PEAK], 1.0)) < HEIGHT.y)
            break;
    }
    return nb_heard;
}

/* How surely a sample is the peak of a spark. */
float certainty(vec2 at)
{
    Track track = track_of_sample(at);
    float peak = luma_at(window[p_now], at);
    Evidence evidence;

    evidence.gaps = vec4(1.0);
    EACH(i, evidence.ranges) evidence.ranges[i] = NO_RANGE;

    int after = hear_side(evidence, track, peak, 1, nb_future);
    int before = hear_side(evidence, track, peak, -1, min(nb_past, NB_WITNESSES - nb_future));
    if (before + after < MIN_WITNESSES)
        return 0.0;

    vec2 gap = evidence.gaps.xy + evidence.gaps.zw;
    float doubt = before > 0 && after > 0 ? 1.0 : ONE_SIDED;
    float share = mix(SURROUNDINGS.x, SURROUNDINGS.y, passes(AT_REST, spread(track.motion)));
    float height = excess(peak, mix(evidence.ranges[PEAK], whole_range(evidence), share), doubt);
    vec4 lines = vec4(0.0);

    [[unroll]] for (int i = 0; i < 9; i++)
    {
        vec2 place = at + beside(i);
        float found = excess(luma_at(window[p_now], place), evidence.ranges[i], doubt);

        if (i != PEAK && place == nearest(window[p_now], place))
            lines[min(i, 8 - i)] += clamp(sign(height) * found, -1.0, 1.0);
    }

    float support = dot(lines, vec4(1.0)) - max(max4(lines), 0.0);
    support -= max(gap.x, gap.y) > MAX_GAP ? GAP_SUPPORT : 0.0;
    return passes(HEIGHT, abs(height)) * passes(SUPPORT, support);
}

/* How surely a cell has one. Only the sample that stands out most at a glance is tried. */
float find_spark(Glance glances[MARK_CELL * MARK_CELL])
{
    vec3 peak = vec3(0.0);

    EACH(i, glances)
    {
        vec2 range = widened(glances[i].near.xx, glances[i].near.y);
        float height = abs(excess(glances[i].luma, range, 1.0));

        peak = height > peak.z ? vec3(glances[i].at, height) : peak;
    }
    return peak.z > HEIGHT.y ? certainty(peak.xy) : 0.0;
}
