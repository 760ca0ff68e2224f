/*
 * Looks patterns up in the tables of smaa/tables.h.
 *
 * Weights are in 255ths: .x is what the pixel that owns the edge takes from across
 * it, and .y what the pixel across the edge takes.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

/* Lengths and ends are those before the pixel, and after it. */
uvec2 look_up(usampler2D table, int reach, int direction, ivec2 lengths, uvec2 ends)
{
    return texelFetch(table, 4 * (lengths + ivec2(0, direction * (reach + 1))) + ivec2(ends), 0).xy;
}
