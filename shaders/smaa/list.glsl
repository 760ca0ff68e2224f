/*
 * The two lists of a tile's edges, in shared memory. Each row adds words with a bit
 * for each edge, and after a barrier any thread can find the nth edge of all.
 * Keeping words, not items, holds the shared memory down.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "smaa/params.h"

const int LINES = 0, DIAGONALS = 1, NB_LISTS = 2;
const int LOG2_LIST_WORDS = 6, LIST_WORDS = 1 << LOG2_LIST_WORDS;

/* The length of each list, and above them the number of rows. */
const int LENGTH_BITS = 12;
shared uint list_counts;
/* A key has the items before its word in its high half, and the word's tag in its low half. */
shared uint list_keys[NB_LISTS * LIST_WORDS];
shared uint list_words[NB_LISTS * LIST_WORDS];

/* An item is a bit of a word. A word's items come from its highest bit down. */
struct Item {
    int slot, tag, bit;
    uint word;
};

int length_in(uint counts, int list)
{
    return int(counts >> list * LENGTH_BITS & (1u << LENGTH_BITS) - 1u);
}

int list_length(int list)
{
    return length_in(list_counts, list);
}

/* Every row of the tile adds two words to each list. Their tags are 2 * row and the next. */
void list_row(int row, uvec2 words[NB_LISTS])
{
    ivec2 counts[NB_LISTS] = { bitCount(words[0]), bitCount(words[1]) };
    int lengths = counts[0].x + counts[0].y + (counts[1].x + counts[1].y << LENGTH_BITS);
    uint before = atomicAdd(list_counts, lengths + (1 << NB_LISTS * LENGTH_BITS));

    [[unroll]] for (int i = 0; i < 2 * NB_LISTS; i++)
    {
        int list = i / 2, second = i % 2;
        uint slot = list * LIST_WORDS + 2u * (before >> NB_LISTS * LENGTH_BITS) + second;

        list_keys[slot] =
            length_in(before, list) + second * counts[list].x << 16 | 2 * row + second;
        list_words[slot] = words[list][second];
    }
}

/* Two binary searches: for the word, and for the bit. */
Item list_item(int list, int n)
{
    uint last_key = n << 16 | 0xffff;
    int slot = list * LIST_WORDS, bit = 0;

    [[unroll]] for (int i = 1; i <= LOG2_LIST_WORDS; i++)
    {
        slot += list_keys[slot + (LIST_WORDS >> i)] <= last_key ? LIST_WORDS >> i : 0;
    }

    uint key = list_keys[slot], word = list_words[slot];
    n -= int(key >> 16);
    [[unroll]] for (int i = 4; i >= 0; i--)
    {
        bit += bitCount(word >> (1 << i) >> bit) > n ? 1 << i : 0;
    }
    return Item(slot, int(key & 0xffffu), bit, word);
}

/* The item after this one, which must exist. */
Item list_next(Item item)
{
    uint rest = item.word & ~(~0u << item.bit);

    while (rest == 0u) {
        item.slot++;
        item.tag = int(list_keys[item.slot] & 0xffffu);
        rest = item.word = list_words[item.slot];
    }
    item.bit = findMSB(rest);
    return item;
}
