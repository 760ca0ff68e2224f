/*
 * The rows of make bench. Each filter lists its own in tests/bench/NAME.c.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef TESTS_BENCH_BENCH_H
#define TESTS_BENCH_BENCH_H

#include <stddef.h>

/** Frames that are rendered once, and serve every row that points here. */
typedef struct BenchInput {
    /** An endless graph with an open output for each of the filter's pads, in their order. */
    const char *source;
    /** The pads' pixel formats, joined by '+'. What the source gives in another is converted
     *  on the CPU, which is slow and applies no transfer function. */
    const char *formats;
    int software;  /**< software frames instead of Vulkan frames */
    int pictures;  /**< the files given with -p, tiled to size, replace the first pad's frames */
    int nb_frames; /**< different frames to rotate among; 0 for BENCH_FRAMES */
} BenchInput;

/** At 1080p RGBA8 these are 130 MB, well past the 50 MB cache of a large GPU. */
#define BENCH_FRAMES 16

typedef struct BenchRow {
    const char *name;
    const BenchInput *input;
    const char *filters;
    int nb_pads; /**< how many of the input's pads it takes; 0 for all */
    /** Rows of one family are compared with each other, pixel for pixel, not with baselines. */
    const char *family;
    /* Any of these may be left out. They hold for an NVIDIA H100. */
    double target_ms, peer_ms; /**< GPU time per frame */
    double target_mib;
    double target_speedup; /**< over the fastest stock route, in wall time */
} BenchRow;

/** BENCH_ROWS({ .name = ... }, { ... }), once in a file. */
#define BENCH_ROWS(...)                                          \
    __attribute__((constructor)) static void register_rows(void) \
    {                                                            \
        static const BenchRow rows[] = { __VA_ARGS__ };          \
        bench_register(rows, sizeof(rows) / sizeof(*rows));      \
    }

void bench_register(const BenchRow *rows, size_t nb_rows);

#endif /* TESTS_BENCH_BENCH_H */
