/*
 * Finds the rows that deserve a look.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef TESTS_BENCH_HARNESS_FLAGS_H
#define TESTS_BENCH_HARNESS_FLAGS_H

#include "report.h"

/**
 * Call print() for each way in which a row misses a target, waits for the host, or costs far more
 * for each pixel than its family.
 */
void flags_find(const Report *reports, int nb_reports, void (*print)(const Report *, const char *));

#endif /* TESTS_BENCH_HARNESS_FLAGS_H */
