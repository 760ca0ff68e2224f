/*
 * The second half of the classifier: finds the kind of footage from the sums of net_probe.glsl,
 * and mixes the network's sets of weights for it, two weights a thread.
 *
 * A patch alone seldom shows whether its detail is real, aliasing or a codec's noise. The whole
 * frame does, and this way the network knows it at no cost per pixel. With no sums, the frame is
 * taken for a render: aliased and lossless.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/net_dense.glsl"

/* The classifier learns from harder scenes than games are. Its chance of aliasing is under the
 * first on anti-aliased games, and near the second on aliased ones that have few slanted edges. */
const float SURELY_SMOOTH = 0.2, SURELY_ALIASED = 0.75;

const int THREADS = int(gl_WorkGroupSize.x), NB_PARTS = THREADS / NET_NB_SUMS;

shared float parts[THREADS], totals[NET_NB_SUMS];
shared vec4 hidden[NET_WIDTH / 4];

void add_sums(int thread)
{
    float part = 0.0, total = 0.0;

    for (int i = thread; i < p_nb_groups * NET_NB_SUMS; i += NB_PARTS * NET_NB_SUMS)
        part += uintBitsToFloat(net[first_sum() + i]);
    parts[thread] = part;
    barrier();

    if (thread < NET_NB_SUMS) {
        for (int i = 0; i < NB_PARTS; i++)
            total += parts[i * NET_NB_SUMS + thread];
        totals[thread] = total;
    }
    barrier();
}

/* The FOOTAGE_* floats. */
vec4 judge(int thread)
{
    load_classifier(NET_JUDGE_FIRST, NET_CLASSIFIER_ROWS);
    add_sums(thread);
    if (thread < NET_WIDTH / 4) {
        vec4 sum = p_subsampled * weights(NET_JUDGE_FIRST + NET_WIDTH, thread) +
                   weights(NET_JUDGE_FIRST + NET_WIDTH + 1, thread);

        ADD_ROWS(sum, NET_JUDGE_FIRST, NET_WIDTH, thread, totals[i] / (totals[NET_WIDTH] + TINY));
        hidden[thread] = max(sum, 0.0);
    }
    barrier();

    vec4 log_odds = weights(NET_JUDGE_SECOND + NET_WIDTH, 0);
    ADD_ROWS(log_odds, NET_JUDGE_SECOND, NET_WIDTH, 0, hidden[i / 4][i % 4]);

    vec4 verdict = 1.0 / (1.0 + exp(-max(log_odds, -20.0)));
    verdict[FOOTAGE_ALIASED] = smoothstep(SURELY_SMOOTH, SURELY_ALIASED, verdict[FOOTAGE_ALIASED]);
    return verdict;
}

void main()
{
    int word = int(gl_GlobalInvocationID.x), set_size = NET_TUNED_ROWS(p_nb_banks) * ROW_WORDS;
    int first = NET_FIRST_SET(p_nb_banks) * ROW_WORDS + min(word, set_size - 1);
    vec2 sets[NET_SETS], mixed = vec2(0.0);
    vec4 verdict = vec4(0.0);

    [[unroll]] for (int i = 0; i < NET_SETS; i++) sets[i] =
        unpackHalf2x16(net[first + i * set_size]);
    verdict[FOOTAGE_ALIASED] = 1.0;
    if (p_nb_groups > 0)
        verdict = judge(int(gl_LocalInvocationID.x));

    float aliased = verdict[FOOTAGE_ALIASED] - 0.5, subsampled = p_subsampled - 0.5;
    float shares[NET_SETS] = { 1.0, aliased, subsampled, 2.0 * aliased * subsampled,
                               verdict[FOOTAGE_LOSSY] };

    [[unroll]] for (int i = 0; i < NET_SETS; i++) mixed += shares[i] * sets[i];
    if (word < set_size)
        net[NET_TUNED(p_nb_banks) * ROW_WORDS + word] = packHalf2x16(round_to_half(mixed.xyxy).xy);
    if (word < FOOTAGE_SIZE)
        footage[word] = verdict[word];
}
