/*
 * GPU time for each pass and frame.
 *
 * A timer between two passes costs microseconds, so their sum would overstate a frame. Half of the
 * frames are therefore timed whole, with one timer around the passes of each submission.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <math.h>
#include <stdlib.h>

#include "libavutil/common.h"
#include "libavutil/log.h"
#include "libavutil/mem.h"

#include "core/stats.h"

#define MAX_PASSES 64
#define WHOLE      MAX_PASSES /* the column of a frame */
#define MAX_FRAMES 1024       /* the medians are over the last frames */
#define NB_TIMERS  512 /* one for each run in flight: a pl_timer drops results beyond seven */

struct FFPostStats {
    pl_gpu pl;
    FFPostQueue *queue;
    const char *names[MAX_PASSES];
    int nb_passes;

    struct {
        pl_timer timer;
        int column;
        int64_t frame;
    } runs[NB_TIMERS];
    int64_t nb_started, nb_read;

    float ms[MAX_FRAMES][MAX_PASSES + 1]; ///< NaN where not measured
    int64_t nb_frames;
};

/* Plain turns would fall in step with a picture that loops. */
static bool is_timed_whole(int64_t frame)
{
    return av_popcount64(frame) % 2;
}

static void begin_frame(FFPostStats *stats)
{
    const bool whole = is_timed_whole(stats->nb_frames);

    for (int i = 0; i <= WHOLE; i++)
        stats->ms[stats->nb_frames % MAX_FRAMES][i] = (i == WHOLE) == whole ? 0 : NAN;
}

FFPostStats *ff_post_stats_alloc(pl_gpu pl, FFPostQueue *queue)
{
    FFPostStats *stats = av_mallocz(sizeof(*stats));

    if (!stats)
        return NULL;
    stats->pl = pl;
    stats->queue = queue;
    begin_frame(stats);
    return stats;
}

static void read_timers(FFPostStats *stats, bool wait)
{
    if (wait)
        pl_gpu_finish(stats->pl);
    for (; stats->nb_read < stats->nb_started; stats->nb_read++) {
        const int run = (int)(stats->nb_read % NB_TIMERS);
        const float ms = (float)pl_timer_query(stats->pl, stats->runs[run].timer) * 1e-6f;

        if (ms == 0 && !wait)
            break;
        stats->ms[stats->runs[run].frame % MAX_FRAMES][stats->runs[run].column] += ms;
    }
}

/* NULL if the device has no timers. */
static pl_timer take_timer(FFPostStats *stats, int column)
{
    const int run = (int)(stats->nb_started % NB_TIMERS);

    if (stats->nb_started - stats->nb_read == NB_TIMERS)
        read_timers(stats, true);
    if (!stats->runs[run].timer)
        stats->runs[run].timer = pl_timer_create(stats->pl);
    stats->runs[run].column = column;
    stats->runs[run].frame = stats->nb_frames;
    stats->nb_started++;
    return stats->runs[run].timer;
}

static pl_timer pass_timer(FFPostStats *stats, const char *name)
{
    int pass = 0;

    while (pass < stats->nb_passes && stats->names[pass] != name)
        pass++;
    if (pass == MAX_PASSES)
        return NULL;
    stats->names[pass] = name;
    stats->nb_passes = FFMAX(stats->nb_passes, pass + 1);
    return take_timer(stats, pass);
}

void ff_post_stats_run(FFPostStats *stats, struct pl_pass_run_params params, const char *name)
{
    const bool whole = is_timed_whole(stats->nb_frames);

    if (!whole)
        params.timer = pass_timer(stats, name);
    else if (!ff_post_queue_is_timing(stats->queue))
        params.timer = take_timer(stats, WHOLE);
    ff_post_queue_run(stats->queue, stats->pl, &params, whole);

    /* The passes before this one had to go out, and their timer has stopped without it. */
    if (whole && !params.timer && !ff_post_queue_is_timing(stats->queue))
        stats->ms[stats->nb_frames % MAX_FRAMES][WHOLE] = NAN;
}

void ff_post_stats_end_frame(FFPostStats *stats)
{
    read_timers(stats, false);
    stats->nb_frames++;
    begin_frame(stats);
}

static int compare_floats(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const float *)a, *(const float *)b);
}

/* Returns the number of frames that it is taken over. */
static int find_median(const FFPostStats *stats, int column, float *median)
{
    float ms[MAX_FRAMES] = { 0 };
    int count = 0;

    for (int64_t n = FFMAX(stats->nb_frames - (MAX_FRAMES - 1), 0); n < stats->nb_frames; n++) {
        if (!isnan(stats->ms[n % MAX_FRAMES][column]))
            ms[count++] = stats->ms[n % MAX_FRAMES][column];
    }
    qsort(ms, count, sizeof(*ms), compare_floats);
    *median = ms[count / 2];
    return count;
}

void ff_post_stats_finish(FFPostStats **pstats, void *log_ctx)
{
    FFPostStats *stats = *pstats;
    float ms;
    int count;

    read_timers(stats, true);
    for (int i = 0; i < stats->nb_passes; i++) {
        find_median(stats, i, &ms);
        av_log(log_ctx, AV_LOG_INFO, "pass %s: %.4f ms\n", stats->names[i], ms);
    }
    if ((count = find_median(stats, WHOLE, &ms)))
        av_log(log_ctx, AV_LOG_INFO, "frame: %.4f ms, median of %d frames\n", ms, count);

    for (int i = 0; i < NB_TIMERS; i++)
        pl_timer_destroy(stats->pl, &stats->runs[i].timer);
    av_freep(pstats);
}
