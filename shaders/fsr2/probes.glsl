/*
 * A sparse grid of probes, one for each thread of a workgroup, and how they tell a cut.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/numbers.glsl"
#include "fsr2/params.h"

const float MIN_WITNESSES = float(METER_THREADS) / 8.0;
const float CUT_RISE = 0.3;
const float FIRST_SHARE = 0.3; /* one frame alone predicts poorly */

/* One probe in each cell of a grid, at a place that no pattern in the picture follows. */
ivec2 probe_position(ivec2 size)
{
    vec2 scatter = scattered_point(int(gl_LocalInvocationIndex));
    vec2 uv = (vec2(gl_LocalInvocationID.xy) + scatter) / vec2(gl_WorkGroupSize.xy);
    return ivec2(uv * vec2(size));
}

/* Smoke and flames surprise probes in every frame, so a cut is a sudden rise in the share of such
 * probes, among those that are not blank. Brings the usual share up to date. */
bool finds_cut(uint nb_surprised, uint nb_witnesses, inout float usual)
{
    float share = float(nb_surprised) / max(float(nb_witnesses), MIN_WITNESSES);
    bool cut = share > usual + CUT_RISE;

    usual = mix(usual, share, 0.5);
    return cut;
}
