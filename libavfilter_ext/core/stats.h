/*
 * GPU time for each pass and frame.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_CORE_STATS_H
#define FFPOST_CORE_STATS_H

#include <libplacebo/gpu.h>

#include "core/queue.h"

typedef struct FFPostStats FFPostStats;

FFPostStats *ff_post_stats_alloc(pl_gpu pl, FFPostQueue *queue);

/** Wait for the timers, log the medians and free *stats. */
void ff_post_stats_finish(FFPostStats **stats, void *log_ctx);

/** Record a pass, and time it. name must stay valid. */
void ff_post_stats_run(FFPostStats *stats, struct pl_pass_run_params params, const char *name);

void ff_post_stats_end_frame(FFPostStats *stats);

#endif /* FFPOST_CORE_STATS_H */
