/*
 * What both halves of the classifier share: its weights, and the place of its sums.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/working.glsl"

const int ROW_WORDS = NET_WIDTH / 2;

shared uvec2 classifier[NET_CLASSIFIER_ROWS * NET_WIDTH / 4];

/* All at once, or each step of a layer would wait for memory. A barrier must follow. */
void load_classifier(int first_row, int end_row)
{
    const int THREADS = int(gl_WorkGroupSize.x * gl_WorkGroupSize.y);
    int i = first_row * NET_WIDTH / 4 + int(gl_LocalInvocationIndex);

    for (; i < end_row * NET_WIDTH / 4; i += THREADS)
        classifier[i] = uvec2(net[2 * i], net[2 * i + 1]);
}

/* A thread computes four outputs of a layer, from column 4 * quad on. */
vec4 weights(int row, int quad)
{
    return unpack_half4(classifier[row * NET_WIDTH / 4 + quad]);
}

/* Adds to sum an expression of i times row first + i, for each i under count. */
#define ADD_ROWS(sum, first, count, quad, value) \
    for (int i = 0; i < (count); i++)            \
    sum += (value)*weights((first) + i, quad)

int first_sum()
{
    return NET_SUMS(p_nb_banks) * ROW_WORDS;
}
