/*
 * Prints a row's figures, as a table or as JSON.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef TESTS_BENCH_HARNESS_REPORT_H
#define TESTS_BENCH_HARNESS_REPORT_H

#include "measure.h"
#include "tests/bench/bench.h"

/** In ms per frame; 0 where not measured. */
typedef struct Baselines {
    double copy_ms;         /**< GPU time to load and store one output frame */
    double bus_ms;          /**< wall time to download one, for software frames */
    double stock_ms;        /**< wall time of libplacebo with ewa_lanczos */
    double stock_upload_ms; /**< the same between hwupload and hwdownload, for software frames */
} Baselines;

typedef struct Report {
    BenchRow row;
    int w, h; /**< of the output */
    GpuTime gpu;
    double wall_ms;
    Baselines baselines;
} Report;

/** Over the faster stock route, or 0. */
double report_speedup(const Report *report);

void report_heading(const char *device);
void report_text(const Report *report);
/** One object on one line. */
void report_json(const Report *report, const char *device);
void report_flag_text(const Report *report, const char *flag);
void report_flag_json(const Report *report, const char *flag);

#endif /* TESTS_BENCH_HARNESS_REPORT_H */
