/*
 * The areas that SMAA blends by, after Jimenez et al., "SMAA: Enhanced Subpixel
 * Morphological Antialiasing" (2012). The edges at a pattern's two ends tell
 * where the true silhouette ran; the area between that and the pixel's border
 * is the share of the pixel that belongs to its neighbour.
 *
 * The original filters a texture of 8-bit areas. Its rounding and interpolation
 * show in the picture, so they are applied here, once, and the shader needs
 * only an integer look-up, which is the same on every GPU.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "tables.h"

#include <math.h>

#include "libavutil/common.h"

#define NB_ENDS       4
#define NB_PATTERNS   (NB_ENDS * NB_ENDS)
#define NB_DIRECTIONS 2

#define ROUND_U_LENGTH   32   ///< a U this long is pointed; a shorter one tends to a round bump
#define DIAGONAL_SAMPLES 30   ///< points along each side of a pixel, both borders included
#define MIN_DIAGONAL     3    ///< shorter stairs are left to the lines
#define TIE              1e-8 ///< keeps exact ties from being decided by rounding errors

enum { OWNER, ACROSS }; ///< the two pixels at an edge

typedef struct Point {
    double x, y;
} Point;

int ff_post_smaa_table_side(int reach)
{
    return (reach + 1) * NB_ENDS;
}

static int entry_index(int reach, int direction, int pattern, int before, int after)
{
    const int side = ff_post_smaa_table_side(reach);
    const int x = before * NB_ENDS + pattern / NB_ENDS, y = after * NB_ENDS + pattern % NB_ENDS;

    return (direction * side + y) * side + x;
}

static int truncate_area(double area)
{
    return (int)(255 * area + TIE);
}

/** The mean of max(y, 0) while y goes evenly from a to b. */
static double mean_above_zero(double a, double b)
{
    const double top = FFMAX(a, b);

    if (a * b < 0)
        return top * top / (2 * fabs(a - b));
    return FFMAX(a + b, 0) / 2;
}

/** The area that the segment from p to q cuts off a pixel in one column. The edge is y = 0, with
 * its owner below. */
static double segment_area(Point p, Point q, int column, int side)
{
    const double x0 = av_clipd(column, p.x, q.x), x1 = av_clipd(column + 1, p.x, q.x);
    const double slope = (q.y - p.y) / (q.x - p.x), sign = side == ACROSS ? 1 : -1;

    return (x1 - x0) *
           mean_above_zero(sign * (p.y + slope * (x0 - p.x)), sign * (p.y + slope * (x1 - p.x)));
}

static double line_area(int pattern, int before, int after, double offset, int side)
{
    enum { CROSSED_BOTH_WAYS = 3 };
    static const int turn_of_end[NB_ENDS] = { 0, 1, -1, 0 };
    const int ends[2] = { pattern / NB_ENDS, pattern % NB_ENDS };
    const int turns[2] = { turn_of_end[ends[0]], turn_of_end[ends[1]] };
    const double length = before + after + 1;

    /* The silhouette passes through the middle of a crossing edge. A T is read as the other half of
     * a Z. */
    const Point first = { 0, offset + 0.5 * (turns[0] ? turns[0] : -turns[1]) };
    const Point last = { length, offset + 0.5 * (turns[1] ? turns[1] : -turns[0]) };
    const Point middle = { length / 2, 0 };
    const double whole = segment_area(first, last, before, side);
    const double half0 = turns[0] ? segment_area(first, middle, before, side) : 0;
    const double half1 = turns[1] ? segment_area(middle, last, before, side) : 0;

    if (!turns[0] && !turns[1])
        return 0;
    if (ends[0] == CROSSED_BOTH_WAYS || ends[1] == CROSSED_BOTH_WAYS)
        return whole;
    if (turns[0] == turns[1]) {
        const double bump = sqrt(half0 / 2) + sqrt(half1 / 2);
        return bump + (half0 + half1 - bump) * FFMIN(length / ROUND_U_LENGTH, 1);
    }
    /* Far from its middle, a long Z is seen as an L. With an offset the two differ, and their mean
     * hides the seam. */
    if (turns[0] && turns[1])
        return (whole + half0 + half1) / 2;
    return half0 + half1;
}

/** Fill the entries whose distances lie between u^2 and (u + 1)^2, and v^2 and (v + 1)^2, from
 * those four corners. */
static void fill_line_cell(FFPostSmaaWeights *table, int reach, int u, int v, int direction,
                           double offset)
{
    int corners[NB_PATTERNS][2][4];

    for (int pattern = 0; pattern < NB_PATTERNS; pattern++) {
        for (int i = 0; i < 4; i++) {
            const int cu = u + (i & 1), cv = v + (i >> 1);

            for (int side = OWNER; side <= ACROSS; side++)
                corners[pattern][side][i] =
                    truncate_area(line_area(pattern, cu * cu, cv * cv, offset, side));
        }
    }

    for (int before = u * u; before < (u + 1) * (u + 1) && before <= reach; before++) {
        for (int after = v * v; after < (v + 1) * (v + 1) && after <= reach; after++) {
            const double fu = sqrt(before) - u, fv = sqrt(after) - v;

            for (int pattern = 0; pattern < NB_PATTERNS; pattern++) {
                uint8_t *entry = table[entry_index(reach, direction, pattern, before, after)];

                for (int side = OWNER; side <= ACROSS; side++) {
                    const int *c = corners[pattern][side];
                    const double area =
                        (c[0] + fu * (c[1] - c[0])) * (1 - fv) + (c[2] + fu * (c[3] - c[2])) * fv;

                    entry[side] = (uint8_t)lrint(area + TIE);
                }
            }
        }
    }
}

void ff_post_smaa_line_table(FFPostSmaaWeights *table, int reach, const float jitter[2])
{
    for (int direction = 0; direction < NB_DIRECTIONS; direction++)
        for (int u = 0; u * u <= reach; u++)
            for (int v = 0; v * v <= reach; v++)
                fill_line_cell(table, reach, u, v, direction, jitter[!direction]);
}

/** The share of a pixel's sample points that lie under the line through p and q; (x, y) is its
 * lower left corner. */
static double share_under_line(Point p, Point q, int x, int y)
{
    const double slope = (q.y - p.y) / (q.x - p.x), spacing = 1.0 / (DIAGONAL_SAMPLES - 1);
    int count = 0;

    for (int i = 0; i < DIAGONAL_SAMPLES; i++) {
        const double height = p.y + slope * (x + i * spacing - p.x) - y;

        count += av_clip((int)ceil(height / spacing - TIE), 0, DIAGONAL_SAMPLES);
    }
    return (double)count / (DIAGONAL_SAMPLES * DIAGONAL_SAMPLES);
}

/**
 * For stairs that rise to the right, with y up. The treads are the tops of the
 * pixels (n + 1, n), and the silhouette runs either through their outer corners
 * or, one pixel lower, through the inner ones. An end with just one continuing
 * edge settles which; for the others both are tried, and the areas averaged.
 */
static double diagonal_area(int first_end, int last_end, int before, int after, double offset,
                            int side)
{
    static const Point firsts[NB_ENDS][2] = { { { 0, 0 }, { 1, 0 } },
                                              { { 1, 0 }, { 1, 0 } },
                                              { { 1, 1 }, { 1, 1 } },
                                              { { 1, 1 }, { 1, 0 } } };
    static const Point lasts[NB_ENDS][2] = { { { 0, 0 }, { 1, 0 } },
                                             { { 1, 1 }, { 1, 1 } },
                                             { { 1, 0 }, { 1, 0 } },
                                             { { 1, 1 }, { 1, 0 } } };
    const int length = before + after + 1;
    const double first_offset = first_end ? offset : 0, last_offset = last_end ? offset : 0;
    double under = 0;

    for (int i = 0; i < 2; i++) {
        const Point p = { firsts[first_end][i].x - first_offset,
                          firsts[first_end][i].y + first_offset };
        const Point q = { lasts[last_end][i].x + length - last_offset,
                          lasts[last_end][i].y + length + last_offset };

        under += share_under_line(p, q, before + 1, before + (side == ACROSS)) / 2;
    }
    return side == ACROSS ? under : 1 - under;
}

static void fill_diagonal_entry(FFPostSmaaWeights entry, int pattern, int before, int after,
                                int direction, const float jitter[2])
{
    const int low = pattern / NB_ENDS, high = pattern % NB_ENDS;

    if (before + after < MIN_DIAGONAL) {
        entry[OWNER] = entry[ACROSS] = 0;
        return;
    }
    for (int side = OWNER; side <= ACROSS; side++) {
        /* Stairs that rise to the left are the others upside down. */
        const double area =
            direction ? diagonal_area(high, low, after, before, (jitter[0] - jitter[1]) / 2, !side)
                      : diagonal_area(low, high, before, after, (jitter[0] + jitter[1]) / 2, side);

        entry[side] = truncate_area(area);
    }
}

void ff_post_smaa_diagonal_table(FFPostSmaaWeights *table, int reach, const float jitter[2])
{
    for (int before = 0; before <= reach; before++) {
        for (int after = 0; after <= reach; after++) {
            for (int direction = 0; direction < NB_DIRECTIONS; direction++) {
                for (int pattern = 0; pattern < NB_PATTERNS; pattern++)
                    fill_diagonal_entry(
                        table[entry_index(reach, direction, pattern, before, after)], pattern,
                        before, after, direction, jitter);
            }
        }
    }
}
