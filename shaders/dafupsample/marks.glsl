/*
 * Sets of a group's pixels, which its threads then share out evenly.
 *
 * A set is a bit for each pixel, since a list of them all would take too much shared memory. Only
 * the words that are not empty are listed, each with the number of bits that come before it.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "dafupsample/params.h"

const int NB_SETS = 2;
const int NB_WORDS = k_steps_x * k_steps_y * THREADS / 32;

shared uint marks[NB_SETS * NB_WORDS];
shared uint totals[NB_SETS]; /* bits << 16 | words listed */
shared uint list[NB_WORDS];  /* bits before << 16 | word */

/* A barrier must follow. */
void clear_marks()
{
    uint thread = gl_LocalInvocationIndex;

    [[unroll]] for (int set = 0; set < NB_SETS; set++)
    {
        if (thread < NB_WORDS)
            marks[set * NB_WORDS + thread] = 0u;
    }
    if (thread < NB_SETS)
        totals[thread] = 0u;
}

void mark(int set, uint pixel)
{
    atomicOr(marks[set * NB_WORDS + pixel / 32u], 1u << pixel % 32u);
}

/* Returns the size of a set. All threads must call it. */
uint list_marks(int set)
{
    uint word = gl_LocalInvocationIndex;

    barrier();
    uint bits = word < NB_WORDS ? marks[set * NB_WORDS + word] : 0u;
    if (bits != 0u) {
        uint before = atomicAdd(totals[set], bitCount(bits) << 16 | 1);
        list[before & 0xffffu] = before & ~0xffffu | word;
    }
    barrier();
    return totals[set] >> 16;
}

/* The n-th pixel of the set that was listed last, by a binary search for its word, then its bit. */
uint find_mark(int set, uint n)
{
    uint last = (totals[set] & 0xffffu) - 1u, at = 0u, bit = 0u;

    [[unroll]] for (int level = NB_WORDS > 64 ? 6 : NB_WORDS > 32 ? 5 : 4; level >= 0; level--)
    {
        uint next = min(at + (1u << level), last);
        at = list[next] >> 16 <= n ? next : at;
    }
    uint word = list[at] & 0xffffu, bits = marks[set * NB_WORDS + word];
    n -= list[at] >> 16;
    [[unroll]] for (int level = 4; level >= 0; level--)
    {
        uint next = bit + (1u << level);
        bit = bitCount(bits << 32u - next) <= n ? next : bit;
    }
    return word * 32u + bit;
}
