/*
 * The first half of the classifier: describes patches of the luma of in_color from all over the
 * frame.
 *
 * A row of threads takes one patch. Each workgroup writes NET_NB_SUMS sums: the features of its
 * patches, weighted by their contrast, and then those weights. So a clear sky or a
 * black border has no say.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/net_dense.glsl"
#include "fsr2/net_signal.glsl"

/* Differences of this part of a patch's level are half way between faint and strong. */
const float FAINT = 0.1;

/* Keeps the sums of squares finite. */
const float MAX_SIGNAL = 1e17;

/* The steps of the R2 sequence in 16 bits: any number of its points cover a picture evenly. */
const uvec2 SPREAD = uvec2(49471, 37345);

const int HIDDEN = NET_PROBE_BANKS * NET_WIDTH, QUADS = NET_WIDTH / 4;
const int MIDDLE = NET_PATCH_SIDE / 2;

shared float patches[NET_PROBES][NET_PATCH_SIDE][NET_PATCH_SIDE];
shared vec4 hidden[NET_PROBES][HIDDEN / 4], features[NET_PROBES][QUADS + 1];

/* A patch is divided by its own strength, so exposure changes nothing. */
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
    say = sqrt(energy);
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
            vec3 s = load_signal(corner + ivec2(unit, y)).rgb;
            patches[probe][y][unit] = clamp(luma(s), -MAX_SIGNAL, MAX_SIGNAL);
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
