/*
 * The edge map: a bit for the top edge and one for the left edge of each pixel.
 *
 * It is kept twice, by rows and by columns, so that level and upright lines are
 * searched by the same code, a word at a time. An entry covers WORD pixels of one
 * row or column: .x has the edges that run along it (a row's top edges, a column's
 * left ones) and .y those that cross it. A margin of zeros spares every search
 * its bounds check.
 *
 * p_map has the distance between the words of a row and of a column, and then the
 * index of the first word of row 0 and of column 0.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "smaa/params.h"

const int ROWS = 0, COLUMNS = 1;

/* Swaps x and y for columns, so that x runs along the axis; and back again. */
ivec2 on_axis(int axis, ivec2 v)
{
    return axis == ROWS ? v : v.yx;
}

int word_stride(int axis)
{
    return axis == ROWS ? p_map.x : p_map.y;
}

/* The entry that holds pixel pos.x of row or column pos.y. */
int map_index(int axis, ivec2 pos)
{
    return (axis == ROWS ? p_map.z : p_map.w) + (pos.x >> 5) * word_stride(axis) + pos.y;
}

/* The top and the left edge of a pixel, as 0 or 1. */
uvec2 edges_at(ivec2 pos)
{
    return edge_map[map_index(ROWS, pos)] >> (pos.x & WORD - 1) & 1u;
}

/* Like an entry, for the WORD pixels that start n words after any pos.x. */
uvec2 map_window(int axis, ivec2 pos, int n)
{
    int index = map_index(axis, pos), bit = pos.x & WORD - 1;
    uint scale = 2u << WORD - 1 - bit; /* a shift by WORD would be undefined */
    return (edge_map[index + n * word_stride(axis)] >> bit) +
           edge_map[index + (n + 1) * word_stride(axis)] * scale;
}
