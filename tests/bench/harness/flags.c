/*
 * Finds the rows that deserve a look.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "flags.h"

#include <math.h>
#include <string.h>

#include "tests/common/test.h"

#define FAR_OFF 1.75 /* times the median of the family */

/* With Vulkan frames from 1080p up, wall time keeps within a factor of GPU time, or is short. */
#define MAX_WALL_FACTOR 1.25
#define SHORT_WALL_MS   0.15
#define FULL_HD_PIXELS  (1920 * 1080)

/* What software frames cost lies mostly outside the passes. */
static double pixel_cost(const Report *r)
{
    return (r->row.input->software ? r->wall_ms : r->gpu.frame_ms) / r->w / r->h;
}

static int are_kin(const Report *a, const Report *b)
{
    return a->row.family && b->row.family && !strcmp(a->row.family, b->row.family);
}

static double family_median(const Report *r, const Report *reports, const Report *end)
{
    for (const Report *candidate = reports; candidate < end; candidate++) {
        int below = 0, above = 0, size = 0;

        for (const Report *other = reports; are_kin(r, candidate) && other < end; other++) {
            size += are_kin(r, other);
            below += are_kin(r, other) && pixel_cost(other) < pixel_cost(candidate);
            above += are_kin(r, other) && pixel_cost(other) > pixel_cost(candidate);
        }
        if (size && 2 * below <= size && 2 * above <= size)
            return pixel_cost(candidate);
    }
    return pixel_cost(r);
}

void flags_find(const Report *reports, int nb_reports, void (*print)(const Report *, const char *))
{
    const Report *end = reports + nb_reports;

    for (const Report *r = reports; r < end; r++) {
        const double excess = pixel_cost(r) / family_median(r, reports, end);
        const double speedup = report_speedup(r), gpu_ms = r->gpu.frame_ms;

        if (r->row.target_ms && gpu_ms > r->row.target_ms)
            print(r, "misses its target for GPU time");
        if (r->row.target_mib && r->gpu.memory_mib > r->row.target_mib)
            print(r, "misses its target for memory");
        if (speedup && speedup < r->row.target_speedup)
            print(r, "misses its target for speedup");
        if (gpu_ms && !r->row.input->software && r->w * r->h >= FULL_HD_PIXELS &&
            r->wall_ms > fmax(MAX_WALL_FACTOR * gpu_ms, SHORT_WALL_MS))
            print(r, test_format("takes %.2f times its GPU time", r->wall_ms / gpu_ms));
        if (excess > FAR_OFF)
            print(r, test_format("costs %.1f times the median pixel of %s", excess, r->row.family));
    }
}
