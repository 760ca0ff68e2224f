/*
 * Depth-aware blur and upsampling in plain scalar C; docs/dafupsample.md gives the reasons.
 *
 * Surfaces are compared by nearness, 1 / depth, which is linear across the picture of a plane.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <math.h>
#include <stdlib.h>

#include "dafupsample.h"

#define BACKGROUND 1e10

#define SMOOTH_TOLERANCE 1e-4
#define PLANE_TOLERANCE  4.5e-4
#define SEARCH_TOLERANCE 0.01
#define SEARCH_SPREAD    7.0
#define SPREAD_PER_BLUR  20.0
#define ENOUGH_SAMPLES   1.3
#define ENOUGH_BLURRED   0.8
#define WHOLE_TENT       (1 / 16.0)
#define EVEN_WEIGHT      0.2
#define SEARCH_WEIGHT    1.8
#define DEPTH_RANGE      1e4
#define BAD_NEARNESS     (-1e6)
#define O3DE_EPSILON     1e-5

/* One quarter of the samples that a pixel searches; one of its four is at the top left. */
static const char search_pattern[8][9] = {
    "xxxxx.xx", //
    "x.......", //
    "x.xx....", //
    "x.xx....", //
    "x.......", //
    "........", //
    "x.......", //
    "x.......", //
};

typedef struct Sum {
    double value, weight;
} Sum;

/* A pixel of the output, in the coordinates of the small picture. */
typedef struct Pixel {
    double u, v;
    double nearness, slope_u, slope_v;
    double scale; /* makes a difference in nearness relative */
} Pixel;

typedef struct Samples {
    DafPlane value, depth;
    DafPlane blurred; /* with a border of one sample, for the pixels outside the outermost ones */
    double spread;    /* of the search, which reads `value` and so must stand in for the blur */
    double enough;    /* samples on a pixel's plane, for it not to search */
} Samples;

static void add(Sum *sum, double value, double weight)
{
    sum->value += value * weight;
    sum->weight += weight;
}

static double square(double x)
{
    return x * x;
}

static double saturate(double x)
{
    return fmin(fmax(x, 0), 1);
}

static int inside(int i, int size)
{
    return i < 0 ? 0 : i < size ? i : size - 1;
}

static double at(DafPlane plane, int x, int y)
{
    return plane.data[inside(y, plane.h) * plane.w + inside(x, plane.w)];
}

static double depth_at(DafPlane depth, int x, int y)
{
    const double z = at(depth, x, y);
    return z > 0 && z < BACKGROUND ? z : BACKGROUND;
}

static double nearness_at(DafPlane depth, int x, int y)
{
    return 1 / depth_at(depth, x, y);
}

/* Where the centre of pixel i of `from` lies among `to` pixels that cover the same length. */
static double locate(int i, int from, int to)
{
    return ((2.0 * i + 1) * to - from) / (2.0 * from);
}

/* O3DE halves an odd size by rounding up, so its samples cover one pixel more than the picture. */
static int covered(int size, int low_size, const DafOptions *options)
{
    return options->o3de && size > low_size && size == 2 * low_size - 1 ? size + 1 : size;
}

static double tent(double u, double v)
{
    return (1 - fabs(u)) * (1 - fabs(v));
}

void ref_daf_derive_depth(DafPlane low_depth, DafPlane depth, const DafOptions *options)
{
    for (int y = 0; y < low_depth.h; y++) {
        for (int x = 0; x < low_depth.w; x++) {
            const double u = locate(x, low_depth.w, covered(depth.w, low_depth.w, options));
            const double v = locate(y, low_depth.h, covered(depth.h, low_depth.h, options));
            const double fu = u - floor(u), fv = v - floor(v);
            double nearness = 0, twist = 0;

            for (int j = (int)v; j <= (int)v + 1; j++) {
                for (int i = (int)u; i <= (int)u + 1; i++) {
                    nearness += tent(u - i, v - j) * nearness_at(depth, i, j);
                    twist += (i + j) % 2 ? nearness_at(depth, i, j) : -nearness_at(depth, i, j);
                }
            }
            nearness -= fabs(twist) * fu * (1 - fu) * fv * (1 - fv);
            low_depth.data[y * low_depth.w + x] = (float)(1 / nearness);
        }
    }
}

/* 1 where the surface is straight along (dx, dy), down to 0 where it bends or breaks. */
static double straightness(DafPlane depth, int x, int y, int dx, int dy, const DafOptions *options)
{
    double (*const measure)(DafPlane, int, int) = options->o3de ? depth_at : nearness_at;
    const double here = measure(depth, x, y);
    double bend = fabs(measure(depth, x - dx, y - dy) - 2 * here + measure(depth, x + dx, y + dy));

    if (!options->o3de)
        bend /= here;
    return saturate(1 - (bend - options->blur_threshold) * options->blur_strength);
}

/* The share of what reaches a pixel that it passes on to the next. */
static double falloff(DafPlane depth, int x, int y, int dx, int dy, const DafOptions *options)
{
    double open = straightness(depth, x, y, dx, dy, options);

    if (options->derived && !options->o3de)
        open = fmin(open, fmax(straightness(depth, x - dx, y - dy, dx, dy, options),
                               straightness(depth, x + dx, y + dy, dx, dy, options)));
    return options->blur * open;
}

static int blur_radius(const DafOptions *options)
{
    if (options->o3de)
        return 7;
    return options->blur <= 0.7 ? 4 : options->blur <= 0.8 ? 7 : 10;
}

/* Add the pixel at (x, y), of which each side has half, and those beyond it along (dx, dy). */
static void blur_side(Sum *sum, DafPlane in, DafPlane depth, int x, int y, int dx, int dy,
                      const DafOptions *options)
{
    const int radius = blur_radius(options);
    double reach = 1;

    for (int k = 0; k <= radius; k++, x += dx, y += dy) {
        const bool goes_on = k < radius && isfinite(at(in, x + dx, y + dy));
        double next = 0;

        if (goes_on && k + 1 == radius && !options->o3de)
            next = options->blur; /* the furthest counts as straight */
        else if (goes_on)
            next = falloff(depth, x + dx, y + dy, dx, dy, options);

        if (isfinite(at(in, x, y)))
            add(sum, at(in, x, y), options->o3de ? reach * (1 - next) : k ? reach : 0.5);
        reach *= next;
    }
}

static void blur_axis(DafPlane out, DafPlane in, DafPlane depth, int dx, int dy,
                      const DafOptions *options)
{
    for (int y = 0; y < in.h; y++) {
        for (int x = 0; x < in.w; x++) {
            Sum sum = { 0 };

            blur_side(&sum, in, depth, x, y, dx, dy, options);
            blur_side(&sum, in, depth, x, y, -dx, -dy, options);
            out.data[y * out.w + x] = sum.weight > 0 ? (float)(sum.value / sum.weight) : NAN;
        }
    }
}

/* A copy, to be freed, in which the outermost samples repeat. */
static DafPlane with_border(DafPlane plane, int border)
{
    DafPlane out = { plane.w + 2 * border, plane.h + 2 * border };

    out.data = calloc((size_t)out.w * out.h, sizeof(*out.data));
    if (!out.data)
        abort();
    for (int y = 0; y < out.h; y++)
        for (int x = 0; x < out.w; x++)
            out.data[y * out.w + x] = (float)at(plane, x - border, y - border);
    return out;
}

void ref_daf_blur(DafPlane plane, DafPlane depth, const DafOptions *options)
{
    DafPlane between;

    if (options->blur == 0)
        return;
    between = with_border(plane, 0);
    blur_axis(between, plane, depth, 0, 1, options);
    blur_axis(plane, between, depth, 1, 0, options);
    free(between.data);
}

/* A sample that is not a number counts as 0, and lies on no surface. */
static double value_or_zero(double value)
{
    return isfinite(value) ? value : 0;
}

static double nearness_of(double value, const Samples *low, int i, int j)
{
    return isfinite(value) ? nearness_at(low->depth, i, j) : BAD_NEARNESS;
}

static double blurred_at(const Samples *low, int i, int j)
{
    return at(low->blurred, i + 1, j + 1);
}

static double sample_value(const Samples *low, int i, int j)
{
    return value_or_zero(blurred_at(low, i, j));
}

static double sample_nearness(const Samples *low, int i, int j)
{
    return nearness_of(blurred_at(low, i, j), low, i, j);
}

static double bilinear(double (*get)(const Samples *, int, int), const Samples *low, const Pixel *p)
{
    double sum = 0;

    for (int j = (int)floor(p->v); j <= (int)floor(p->v) + 1; j++)
        for (int i = (int)floor(p->u); i <= (int)floor(p->u) + 1; i++)
            sum += tent(p->u - i, p->v - j) * get(low, i, j);
    return sum;
}

/* The gentler of the slopes on either side, or 0 if they disagree: a step is not a slope. */
static double slope(DafPlane depth, int x, int y, int dx, int dy)
{
    const int cx = dx ? 1 + inside(x - 1, depth.w - 2) : x;
    const int cy = dy ? 1 + inside(y - 1, depth.h - 2) : y;
    const double before = nearness_at(depth, cx, cy) - nearness_at(depth, cx - dx, cy - dy);
    const double after = nearness_at(depth, cx + dx, cy + dy) - nearness_at(depth, cx, cy);

    return before * after <= 0 ? 0 : fabs(before) < fabs(after) ? before : after;
}

/* The four samples around a pixel, each by its distance from the pixel's plane. */
static Sum gather_near(const Samples *low, const Pixel *p, double *nb_on_plane)
{
    Sum sum = { 0 };

    for (int j = (int)floor(p->v); j <= (int)floor(p->v) + 1; j++) {
        for (int i = (int)floor(p->u); i <= (int)floor(p->u) + 1; i++) {
            const double plane = p->nearness + p->slope_u * (inside(i, low->value.w) - p->u) +
                                 p->slope_v * (inside(j, low->value.h) - p->v);
            const double off = (sample_nearness(low, i, j) - plane) * p->scale / PLANE_TOLERANCE;
            const double weight = tent(p->u - i, p->v - j), share = fmin(weight / WHOLE_TENT, 1);

            add(&sum, sample_value(low, i, j), (weight + EVEN_WEIGHT * share) / (1 + square(off)));
            *nb_on_plane += share / (1 + square(off));
        }
    }
    return sum;
}

/* Around the four samples of which (i, j) is the top left. */
static void search_around(Sum *sum, const Samples *low, const Pixel *p, int i, int j)
{
    for (int y = j - 7; y <= j + 8; y++) {
        for (int x = i - 7; x <= i + 8; x++) {
            const double value = at(low->value, x, y);
            const double off =
                (nearness_of(value, low, x, y) - p->nearness) * p->scale / SEARCH_TOLERANCE;
            const double far = (square(x - p->u) + square(y - p->v)) / low->spread;

            if (search_pattern[y > j ? y - j - 1 : j - y][x > i ? x - i - 1 : i - x] == 'x')
                add(sum, value_or_zero(value), 1 / square(1 + far + square(off)));
        }
    }
}

/* The mean of the unblurred samples at about the pixel's depth. In line with one, on both sides. */
static double search(const Samples *low, const Pixel *p)
{
    Sum sum = { 0 };

    for (int j = (int)ceil(p->v) - 1; j <= (int)floor(p->v); j++)
        for (int i = (int)ceil(p->u) - 1; i <= (int)floor(p->u); i++)
            search_around(&sum, low, p, i, j);
    return sum.value / sum.weight;
}

static double upsample_plane(const Samples *low, Pixel *p)
{
    const double expected = bilinear(sample_nearness, low, p);
    const double smooth = bilinear(sample_value, low, p);
    double roughness, nb_on_plane = 0;
    Sum sum;

    p->scale = 1 / fmax(p->nearness, expected / DEPTH_RANGE);
    roughness = saturate(fabs(expected - p->nearness) * p->scale / SMOOTH_TOLERANCE - 1);
    sum = gather_near(low, p, &nb_on_plane);
    if (nb_on_plane < low->enough)
        add(&sum, search(low, p), SEARCH_WEIGHT * (1 - nb_on_plane / low->enough));
    return smooth + roughness * (sum.value / sum.weight - smooth);
}

static double upsample_o3de(const Samples *low, const Pixel *p, double depth)
{
    Sum sum = { 0 };

    for (int j = (int)floor(p->v); j <= (int)floor(p->v) + 1; j++)
        for (int i = (int)floor(p->u); i <= (int)floor(p->u) + 1; i++)
            if (isfinite(blurred_at(low, i, j)))
                add(&sum, blurred_at(low, i, j),
                    tent(p->u - i, p->v - j) /
                        square(fabs(depth - depth_at(low->depth, i, j)) + O3DE_EPSILON));
    return sum.weight > 0 ? sum.value / sum.weight : 0;
}

void ref_daf_upsample(DafPlane out, DafPlane depth, DafPlane low, DafPlane low_depth,
                      const DafOptions *options)
{
    const Samples samples = { low, low_depth, with_border(low, 1),
                              SEARCH_SPREAD + SPREAD_PER_BLUR * options->blur,
                              options->blur > 0 ? ENOUGH_BLURRED : ENOUGH_SAMPLES };
    const DafPlane bordered_depth = with_border(low_depth, 1);

    ref_daf_blur(samples.blurred, bordered_depth, options);
    for (int y = 0; y < out.h; y++) {
        for (int x = 0; x < out.w; x++) {
            Pixel p = {
                .u = locate(x, covered(out.w, low.w, options), low.w),
                .v = locate(y, covered(out.h, low.h, options), low.h),
                .nearness = nearness_at(depth, x, y),
                .slope_u = slope(depth, x, y, 1, 0) * out.w / low.w,
                .slope_v = slope(depth, x, y, 0, 1) * out.h / low.h,
            };

            out.data[y * out.w + x] =
                (float)(options->o3de ? upsample_o3de(&samples, &p, depth_at(depth, x, y))
                                      : upsample_plane(&samples, &p));
        }
    }
    free(samples.blurred.data);
    free(bordered_depth.data);
}
