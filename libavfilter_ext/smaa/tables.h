/*
 * The areas that SMAA blends by, computed from the geometry of its patterns.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef AVFILTER_SMAA_TABLES_H
#define AVFILTER_SMAA_TABLES_H

#include <stdint.h>

/**
 * Two weights in 255ths: what the pixel that owns an edge takes from across it, and what the
 * pixel across the edge takes.
 */
typedef uint8_t FFPostSmaaWeights[2];

/**
 * A table is a square for direction 0 above one for direction 1. In a square, x describes the
 * pattern before the pixel and y the pattern after it: four times its length, 0 to reach, plus
 * two bits for the two edges that may cross its end.
 *
 * @return the side of a square
 */
int ff_post_smaa_table_side(int reach);

/**
 * Fill the table of level (direction 0) and upright (1) lines. An end has bit
 * 0 for a crossing edge on the far side of the line, bit 1 for the owner's.
 *
 * @param jitter the picture's displacement in pixels, x and y, which the areas undo
 */
void ff_post_smaa_line_table(FFPostSmaaWeights *table, int reach, const float jitter[2]);

/**
 * Fill the table of diagonals that rise to the right (direction 0) and to the
 * left (1). The first end is the lower one. An end has bit 0 for an upright
 * edge that continues it, bit 1 for a level one.
 */
void ff_post_smaa_diagonal_table(FFPostSmaaWeights *table, int reach, const float jitter[2]);

#endif /* AVFILTER_SMAA_TABLES_H */
