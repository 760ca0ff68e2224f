/*
 * Measures by how much the light has changed since the frame before.
 *
 * Behind bars, a level is a mix of two surfaces that jitter stirs, and that hides a change from the
 * judge. Here each sample is compared only with its own surface, and then many cells vote together.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_glance.glsl"

/* Interpolation is off by about these parts of a cell's range and of its level; and by the third
 * for a lone sample, whose range says nothing. */
const vec3 VOTE_ERROR = vec3(0.3, 0.03, 0.09);

const int VOTE_REACH = 3; /* cells on each side, as far as the workgroup goes */

/* The mean vote in standard errors: from surely a change of light to surely chance. */
const vec2 SIGNIFICANCE = vec2(5.0, 3.0);

/* Stripes that jitter moves all at once vote like a step, but only a step is still there between
 * the frames on either side of it. This range is of the part of it that they show. */
const vec2 LASTING = vec2(0.5, 0.2);

shared vec4 votes[2][gl_WorkGroupSize.y][gl_WorkGroupSize.x];

/* A cell's step times its weight, the weight, the square of the first, and 1; or nothing. */
vec4 vote(Glance glances[MARK_CELL * MARK_CELL])
{
    vec3 sums = vec3(0.0);
    vec2 least = vec2(HALF_MAX), most = -least;

    EACH(i, glances)
    {
        vec2 lumas = abs(vec2(glances[i].luma, glances[i].near.x));

        if (glances[i].is_same) {
            sums += vec3(lumas + DARK, 1.0);
            least = min(least, lumas), most = max(most, lumas);
        }
    }
    if (sums.z == 0.0)
        return vec4(0.0);

    vec2 ranges = (most - least) * sums.z / sums.xy;
    float error = dot(VOTE_ERROR, vec3(max(ranges.x, ranges.y), 1.0, 1.0 / (sums.z * sums.z)));
    float weight = sums.z / (error * error), lead = weight * log2(sums.x / sums.y);

    return vec4(lead, weight, lead * lead, 1.0);
}

/* By how many stops the level around a sample rises from earlier frames to later ones. */
float outer_step(vec2 at)
{
    const float SPACING = 4.0; /* samples */
    const int NB_FRAMES = 4;   /* on each side, which take the places in turn */
    Track track = track_of_sample(at);
    vec2 levels = vec2(DARK);

    [[unroll]] for (int i = 0; i < 2 * 9; i++)
    {
        const int after = i % 2, place = i / 2;
        int index = frame_index(2 * after - 1, 2 - after + place % NB_FRAMES);
        Frame frame = window[index];
        vec2 centre = among_samples(frame, track.pos - float(index - p_now) * track.motion);

        levels[after] += frame.scale * mean_surface(frame, centre + SPACING * beside(place)).w;
    }
    return log2(levels.y / levels.x);
}

/* In stops of working colour, or 0 if chance explains it. All threads call it. */
float find_step(Glance glances[MARK_CELL * MARK_CELL])
{
    vec4 sum = vote(glances);

    [[unroll]] for (int axis = 0; axis < 2; axis++)
    {
        uvec2 own = gl_LocalInvocationID.xy;

        votes[axis][own.y][own.x] = sum;
        barrier();
        sum = vec4(0.0);
        [[unroll]] for (int i = -VOTE_REACH; i <= VOTE_REACH; i++)
        {
            uvec2 other = own + uvec2(1 - axis, axis) * uint(i);

            if (other[axis] < gl_WorkGroupSize[axis])
                sum += votes[axis][other.y][other.x];
        }
    }

    float scatter = max(sum.z - sum.x * sum.x / (sum.w + 1.0), 0.0);
    float sureness = passes(SIGNIFICANCE, abs(sum.x) * inversesqrt(scatter + sum.y + 1.0));
    float stops = sum.x / (sum.y + 1.0);

    if (sureness > 0.0 && nb_past > 0)
        sureness *= passes(LASTING, outer_step(glances[0].at) / stops);
    return sureness * stops * window[frame_index(-1, 1)].likeness;
}
