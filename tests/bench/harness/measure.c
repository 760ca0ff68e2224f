/*
 * Times a filter graph on frames that are ready in memory.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "measure.h"

#include <stdlib.h>
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/time.h>

#include "tests/common/log.h"
#include "tests/common/test.h"

/* Outputs are held for a while, or the filter would write to one frame, in the cache, for ever. */
#define HELD_FRAMES 8
/* Enough to fill the frame pools and a temporal filter's history. */
#define WARM_UP_FRAMES (2 * HELD_FRAMES)
/* An idle GPU lowers its clocks, as while shaders compile. It gets as long again, up to this. */
#define MAX_SPIN_UP_SECONDS 0.5

typedef struct Stream {
    Graph *graph;
    GraphParams params;
    AVFrame *input, *held[HELD_FRAMES];
    int64_t nb_in, nb_out;
} Stream;

static void expect_success(int ret)
{
    if (ret < 0)
        FAIL("the graph failed (%s):\n%s", av_err2str(ret), log_text(AV_LOG_WARNING));
}

static void push_frames(Stream *s)
{
    for (int i = 0; i < GRAPH_MAX_PADS && s->params.in[i]; i++) {
        const Clip *clip = s->params.in[i];

        CHECK_AV(av_frame_replace(s->input, clip->frames[s->nb_in % clip->nb_frames]));
        s->input->pts = s->nb_in;
        s->input->duration = 1;
        expect_success(graph_push(s->graph, i, s->input));
    }
    s->nb_in++;
}

/* Waiting for the oldest frame keeps the host a bounded distance ahead of the GPU. */
static void pull_frames(Stream *s, int count)
{
    for (int n = 0; n < count; n++) {
        AVFrame *frame = s->held[s->nb_out++ % HELD_FRAMES];
        int ret;

        frame_wait(frame);
        av_frame_unref(frame);
        while ((ret = graph_pull(s->graph, 0, frame)) == AVERROR(EAGAIN))
            push_frames(s);
        expect_success(ret);
    }
}

static double seconds_now(void)
{
    return (double)av_gettime_relative() / 1e6;
}

static void pull_for(Stream *s, double seconds)
{
    const double end = seconds_now() + seconds;

    do
        pull_frames(s, HELD_FRAMES);
    while (seconds_now() < end);
}

static double seconds_when_idle(const Stream *s)
{
    for (int i = 0; i < HELD_FRAMES; i++)
        frame_wait(s->held[i]);
    return seconds_now();
}

static WallTime run_stream(const char *filters, Clip *const *pads, double seconds, int stats)
{
    static double last_busy;
    Stream s = { .params = { .filters = filters, .stats = stats }, .input = frame_empty() };

    memcpy(s.params.in, pads, sizeof(s.params.in));
    for (int i = 0; i < HELD_FRAMES; i++)
        s.held[i] = frame_empty();
    expect_success(graph_open(&s.graph, &s.params));
    pull_frames(&s, WARM_UP_FRAMES);
    pull_for(&s, fmin(seconds_now() - last_busy, MAX_SPIN_UP_SECONDS));

    const int64_t first = s.nb_out;
    const double start = seconds_when_idle(&s);
    pull_for(&s, seconds);
    last_busy = seconds_when_idle(&s);

    const WallTime wall = { 1e3 * (last_busy - start) / (double)(s.nb_out - first), clip_new() };
    for (int i = 0; i < HELD_FRAMES; i++)
        clip_add(wall.outputs, s.held[i]);
    graph_close(s.graph);
    CHECK(!*log_text(AV_LOG_ERROR), "%s", log_text(AV_LOG_ERROR));
    return wall;
}

WallTime measure_wall(const char *filters, Clip *const pads[GRAPH_MAX_PADS], double seconds)
{
    return run_stream(filters, pads, seconds, 0);
}

static void parse_stats_line(GpuTime *gpu, char *line)
{
    const char *rest;
    char *colon = strrchr(line, ':');

    if (av_strstart(line, "frame:", &rest)) {
        gpu->frame_ms += strtod(rest, NULL);
    } else if (av_strstart(line, "GPU memory:", &rest)) {
        gpu->memory_mib += strtod(rest, NULL);
    } else if (av_strstart(line, "pass ", &rest) && colon && gpu->nb_passes < MAX_PASSES) {
        PassTime *pass = &gpu->passes[gpu->nb_passes];
        *colon = 0;
        av_strlcpy(pass->name, rest, sizeof(pass->name));
        pass->ms = strtod(colon + 1, NULL);
        gpu->nb_passes += pass->ms > 0; /* most frames do without the others */
    }
}

GpuTime measure_gpu(const char *filters, Clip *const pads[GRAPH_MAX_PADS], double seconds)
{
    GpuTime gpu = { 0 };
    char *rest;

    run_stream(filters, pads, seconds, 1);
    for (char *line = av_strtok(log_text(AV_LOG_INFO), "\n", &rest); line;
         line = av_strtok(NULL, "\n", &rest))
        parse_stats_line(&gpu, line);
    return gpu;
}
