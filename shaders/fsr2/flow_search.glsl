/*
 * Finds where the patch around each cell of one level lies in another frame.
 *
 * It starts from the best of the coarser level's vectors nearby and of no motion, and takes two
 * inverse-compositional steps, as in Kroeger et al., "Fast Optical Flow using Dense Inverse
 * Search". Patches are compared without their means, so a fade does not move them.
 *
 * A cell gets the vector in pixels; the mismatch of its region, from 0 to 1, to which every
 * coarser level has added; and the standard deviation of its patch.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/flow_common.glsl"

const int SIDE = 4, TAPS = SIDE * SIDE; /* each the mean of 2x2 pixels */
const float MAX_STEP_PX = 1.5;

/* Along an edge a patch can slide, and would follow the crawl of its jaggies. So much of the
 * strength of the gradients holds it to the coarser level's vector, which has seen more. So
 * does the mismatch, which is mostly aliasing: less so in the coarser levels. */
const float DAMPING = 0.04, FINE_MISMATCH_DAMPING = 1.5, COARSE_MISMATCH_DAMPING = 0.75;

const float RIVAL_REACH = 1.25;  /* in coarser cells: the nearest ones straddle an edge too */
const float SAME_BASIN_PX = 0.9; /* nearer vectors differ by noise, and lead to the same place */
const float WIDE_PX = 2.5;       /* twice what the steps are sure to find */
const float HANDICAP = 2.0;      /* in noise or a repeating pattern, some rival wins by chance */

/* Any small patch finds its like somewhere, even across a cut, but a whole region does not. */
const float REGION_SHARE = 0.86;
const float FADE_WEIGHT = 2.0; /* a frame of another brightness can be followed, but not blended */
const float BLANK_VARIANCE = 25.0 * LUMA_NOISE; /* the mismatch of a fainter patch tells nothing */

struct Match {
    vec2 motion;
    float cost; /* the variance of the difference */
    vec2 slope; /* its correlation with the gradient */
};

vec2 centre, texel;
vec3 patch_taps[TAPS]; /* the gradient less its mean, and luma */

vec2 tap_uv(int i, vec2 motion)
{
    return (centre + motion) * texel + vec2(2 * ivec2(i % SIDE, i / SIDE) - SIDE + 1) * texel;
}

/* Returns the variance of the patch, and the means of xx, xy and yy of its gradient. */
vec4 load_patch()
{
    vec3 mean = vec3(0.0);
    vec4 moments = vec4(0.0);

    EACH_TAP (i) {
        vec4 g = textureGather(here, tap_uv(i, vec2(0.0)));
        patch_taps[i] = vec3(0.5 * (g.yy - g.ww + vec2(g.z - g.x, g.x - g.z)), dot(g, vec4(0.25)));
        mean += patch_taps[i] / float(TAPS);
    }
    EACH_TAP (i) {
        vec3 d = patch_taps[i] - mean;
        patch_taps[i].xy = d.xy;
        moments += d.zxxy * d.zxyy;
    }
    return moments / float(TAPS);
}

Match compare(vec2 motion)
{
    vec4 sums = vec4(0.0);

    EACH_TAP (i) {
        float d = textureLod(there, tap_uv(i, motion), 0.0).r - patch_taps[i].z;
        sums += d * vec4(patch_taps[i].xy, d, 1.0);
    }
    sums /= float(TAPS);
    return Match(motion, max(sums.z - sums.w * sums.w, 0.0), sums.xy);
}

void consider(inout Match best, vec2 motion)
{
    Match m = compare(motion);

    if (m.cost * HANDICAP < best.cost)
        best = m;
}

/* The coarser level's cell that many of them away. */
vec3 inherited(vec2 offset)
{
    vec2 uv = (centre / float(2 * FLOW_CELL) + offset) / vec2(textureSize(coarser, 0));
    return p_coarsest ? vec3(0.0) : textureLod(coarser, uv, 0.0).xyz * vec3(2.0, 2.0, 1.0);
}

Match choose_start(vec2 first)
{
    vec2 rivals[4], mean = 0.2 * first;
    float spread = 0.0;

    EACH_CORNER (i) {
        rivals[i] = inherited(RIVAL_REACH * DIAGONALS[i]).xy;
        mean += 0.2 * rivals[i];
        spread = max(spread, distance(rivals[i], first));
    }
    Match best = compare(spread < SAME_BASIN_PX ? mean : first);

    /* The rivals move up, and no motion follows them. */
    [[dont_unroll]] for (int i = 0; i <= 4; i++)
    {
        if (i == 4 || distance(rivals[0], best.motion) > SAME_BASIN_PX)
            consider(best, rivals[0]);
        rivals = vec2[](rivals[1], rivals[2], rivals[3], vec2(0.0));
    }

    first = best.motion;
    [[dont_unroll]] for (int i = 0; i < (p_wide ? 8 : 0); i++)
    {
        int place = i + i / 4;
        consider(best, first + WIDE_PX * vec2(place % 3 - 1, place / 3 - 1));
    }
    return best;
}

vec2 improve(Match m, mat2 solve)
{
    return m.motion - clamp(solve * m.slope, -MAX_STEP_PX, MAX_STEP_PX);
}

/* What a vector leaves unexplained, over the taps that both frames show. */
float leftover(vec2 motion)
{
    vec3 sums = vec3(0.0, 0.0, TINY);

    EACH_TAP (i) {
        vec2 from = tap_uv(i, vec2(0.0)), to = tap_uv(i, motion);
        vec2 reach = max(abs(from - 0.5), abs(to - 0.5)) + 0.5 * texel;
        float d = textureLod(there, to, 0.0).r - patch_taps[i].z;

        sums += max(reach.x, reach.y) < 0.5 ? vec3(d * d, d, 1.0) : vec3(0.0);
    }
    sums.xy /= sums.z;
    return sums.x + FADE_WEIGHT * sums.y * sums.y;
}

void main()
{
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);

    if (any(greaterThanEqual(cell, imageSize(cells))))
        return;
    centre = (vec2(cell) + 0.5) * float(FLOW_CELL);
    texel = 1.0 / vec2(textureSize(here, 0));

    vec3 parent = inherited(vec2(0.0));
    vec4 moments = load_patch();
    Match best = choose_start(parent.xy);
    float per_mismatch = p_fine ? FINE_MISMATCH_DAMPING : COARSE_MISMATCH_DAMPING;
    float damping = DAMPING * (moments.y + moments.w) + per_mismatch * best.cost + LUMA_NOISE;
    mat2 solve = inverse(mat2(moments.yz, moments.zw) + mat2(damping));

    best = compare(improve(best, solve));

    vec2 motion = improve(best, solve);
    float mismatch = min(leftover(motion) / (moments.x + BLANK_VARIANCE), 1.0);

    mismatch = p_coarsest ? mismatch : mix(mismatch, parent.z, REGION_SHARE);
    imageStore(cells, cell, vec4(motion, mismatch, sqrt(moments.x)));
}
