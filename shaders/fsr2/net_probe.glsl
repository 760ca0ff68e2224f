/*
 * The first half of the classifier: describes patches of the luma of in_color from all over the
 * frame.
 *
 * A row of threads takes one patch. Each workgroup writes NET_NB_SUMS sums: the features of its
 * patches, each times its say, and then the says. A say grows with the twist, the contrast that
 * rows and columns do not explain. So a clear sky has none, and nor has the hard edge of a panel.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/net_dense.glsl"
#include "fsr2/net_signal.glsl"

/* Differences of this part of a patch's level are half way between faint and strong. */
const float FAINT = 0.1;

/* Of a patch's energy: with less, it is the edge of a letterbox, with some texture to one side. */
const float MIN_TWIST = 0.15;

/* Over the root that training takes, since strong patches are where a wrong verdict costs most. */
const float SAY_POWER = 0.65;

/* The steps of the R2 sequence in 16 bits: any number of its points cover a picture evenly. */
const uvec2 SPREAD = uvec2(49471, 37345);

const int HIDDEN = NET_PROBE_BANKS * NET_WIDTH, QUADS = NET_WIDTH / 4;
const int MIDDLE = NET_PATCH_SIDE / 2;

shared float patches[NET_PROBES][NET_PATCH_SIDE][NET_PATCH_SIDE];
shared vec4 hidden[NET_PROBES][HIDDEN / 4], features[NET_PROBES][QUADS + 1];

/* Linear light is clipped near white, or a few highlights would have all the say. METER_WHITE is
 * more exact, but creeps, and a repeated frame must get the same verdict. */
float load_shown_luma(ivec2 pos)
{
    vec3 s = load_signal(pos).rgb;

    if (in_color.transfer == TRANSFER_LINEAR)
        s *= meter[METER_GAIN] / WORKING_WHITE;
    return luma(clamp(s, -1.0, 1.0));
}

/* A patch is divided by its own strength, so that faint and strong ones look alike. */
vec4 first_layer(int probe, int unit, out float say)
{
    int row = NET_PROBE_FIRST + unit / QUADS * (NET_PATCH + 2), quad = unit % QUADS;
    float centre = patches[probe][MIDDLE][MIDDLE], energy = 0.0, level = 0.0, twists = 0.0;
    vec4 sum = vec4(0.0);

    for (int y = 0; y < NET_PATCH_SIDE; y++) {
        for (int x = 0; x < NET_PATCH_SIDE; x++, row++) {
            float value = patches[probe][y][x], d = value - centre;
            float twist =
                (value - patches[probe][y][MIDDLE]) - (patches[probe][MIDDLE][x] - centre);

            energy += d * d;
            level += value * value;
            twists += twist * twist;
            sum += d * weights(row, quad);
        }
    }

    float gain = inversesqrt(energy + FAINT * FAINT * level + TINY);
    say = twists > MIN_TWIST * energy ? pow(twists, SAY_POWER) : 0.0;
    return max(gain * (sum + sqrt(energy) * weights(row, quad)) + weights(row + 1, quad), 0.0);
}

void main()
{
    int unit = int(gl_LocalInvocationID.x), probe = int(gl_LocalInvocationID.y);
    uvec2 place = gl_GlobalInvocationID.y * SPREAD & 0xffffu;
    ivec2 corner = ivec2(place * uvec2(in_color_size) >> 16) - MIDDLE;
    float say;

    load_classifier(NET_PROBE_FIRST, NET_JUDGE_FIRST);
    if (unit < NET_PATCH_SIDE) {
        [[unroll]] for (int y = 0; y < NET_PATCH_SIDE; y++)
        {
            patches[probe][y][unit] = load_shown_luma(corner + ivec2(unit, y));
        }
    }
    barrier();

    hidden[probe][unit] = first_layer(probe, unit, say);
    barrier();

    if (unit < QUADS) {
        vec4 sum = weights(NET_PROBE_SECOND + HIDDEN, unit);

        ADD_ROWS(sum, NET_PROBE_SECOND, HIDDEN, unit, hidden[probe][i / 4][i % 4]);
        features[probe][unit] = say * max(sum, 0.0);
    } else if (unit == QUADS) {
        features[probe][unit].x = say;
    }
    barrier();

    int n = int(gl_LocalInvocationIndex);
    if (n < NET_NB_SUMS) {
        float sum = 0.0;

        for (int i = 0; i < NET_PROBES; i++)
            sum += features[i][n / 4][n % 4];
        net[first_sum() + int(gl_WorkGroupID.y) * NET_NB_SUMS + n] = floatBitsToUint(sum);
    }
}
