/*
 * Neither graphs nor frames leave anything behind.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <glob.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/common/fault.h"
#include "tests/common/subject.h"
#include "tests/common/test.h"

#define MAX_SUBJECTS    16
#define NB_PARTS        5
#define BYTES_PER_FRAME 16 /* the least that a leaked block takes is 32 */

/* The validation layers keep 1 KiB for each graph. make sanitize looks for lost bytes without. */
#define BYTES_PER_GRAPH (getenv("VK_INSTANCE_LAYERS") ? 2000 : 2)

typedef struct Usage {
    double heap; /**< 0 under AddressSanitizer, which looks for leaks itself */
    int files, threads, vulkan_objects;
} Usage;

/* glibc counts the freed blocks that a thread keeps as in use, and reads its settings only once. */
__attribute__((constructor)) static void restart_without_thread_caches(int argc, char **argv)
{
    if (!getenv("GLIBC_TUNABLES") && !setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0", 1))
        execv("/proc/self/exe", argv);
}

/* Mesa starts more threads for its cache on disk whenever those that it has fall behind. */
static int is_own_thread(const char *name_path)
{
    FILE *file = fopen(name_path, "r");
    char name[32];
    const int is_own = file && fgets(name, sizeof(name), file) && !strstr(name, "disk$");

    if (file)
        fclose(file);
    return is_own;
}

static int count_paths(const char *pattern, int (*counts)(const char *path))
{
    glob_t found;
    int count = 0;

    CHECK(!glob(pattern, 0, NULL, &found), "%s", pattern);
    for (size_t i = 0; i < found.gl_pathc; i++)
        count += !counts || counts(found.gl_pathv[i]);
    globfree(&found);
    return count;
}

static Usage usage(void)
{
    const struct mallinfo2 info = mallinfo2();

    return (Usage){ (double)(info.uordblks + info.hblkhd), count_paths("/proc/self/fd/*", NULL),
                    count_paths("/proc/self/task/*/comm", is_own_thread), fault_live_objects() };
}

static void repeat(void (*round)(void *opaque), void *opaque, int nb_rounds)
{
    for (int i = 0; i < nb_rounds; i++)
        CHECK(test_try(round, opaque), "round %d", i);
}

static int compare_doubles(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const double *)a, *(const double *)b);
}

/*
 * A leak grows in every part of the run, where a pool that fills or a late free shows in one.
 *
 * @return how far the heap grew, at the rate of the median part
 */
static double check_handles(void (*round)(void *opaque), void *opaque, int nb_rounds)
{
    double growth[NB_PARTS];

    repeat(round, opaque, 1 + nb_rounds / 10);
    const Usage before = usage();
    Usage after = before;

    for (int i = 0; i < NB_PARTS; i++) {
        const double heap = after.heap;

        repeat(round, opaque, nb_rounds / NB_PARTS);
        after = usage();
        growth[i] = after.heap - heap;
    }
    qsort(growth, NB_PARTS, sizeof(*growth), compare_doubles);

    test_note("the heap grew by %.0f bytes in %d rounds", after.heap - before.heap, nb_rounds);
    CHECK_LE(after.files, before.files);
    CHECK_LE(after.threads, before.threads);
    CHECK_LE(after.vulkan_objects, before.vulkan_objects);
    return NB_PARTS * growth[NB_PARTS / 2];
}

typedef struct Graphs {
    GraphParams params[MAX_SUBJECTS];
    int count;
} Graphs;

static void run_graph(void *params)
{
    CHECK_EQ(OUTPUT_OF(*(const GraphParams *)params)->nb_frames, 2);
}

static void run_graphs(void *opaque)
{
    Graphs *g = opaque;

    for (int i = 0; i < g->count; i++) {
        test_context("%s", g->params[i].filters);
        CHECK(test_try(run_graph, &g->params[i]));
        CHECK_EQ(fault_live_objects(), 0);
    }
}

/* Of each filter and each path of fsr2_vulkan in turn. A second frame makes use of history. */
TEST(a_thousand_graphs_leak_nothing)
{
    AVBufferRef *device = fault_device();
    Graphs g = { 0 };

    FOR_EACH_SUBJECT (s) {
        CHECK_LE(g.count, MAX_SUBJECTS - 1);
        g.params[g.count] = subject_graph(s, "", subject_clip(8, 8, 2, AV_PIX_FMT_GBRPF32));
        g.params[g.count++].device = device;
    }
    const int nb_rounds = NB_PARTS * (int)ceil(1000.0 / (NB_PARTS * g.count));

    CHECK_LE(check_handles(run_graphs, &g, nb_rounds), 1000 * BYTES_PER_GRAPH);
}

typedef struct Stream {
    GraphParams params;
    Graph *graph;
    int nb_in, nb_out;
} Stream;

static void run_frame(void *opaque)
{
    Stream *s = opaque;
    AVFrame *out = frame_empty();
    int ret;

    for (int i = 0; s->params.in[i]; i++) {
        AVFrame *in = frame_ref(clip_frame(s->params.in[i], s->nb_in % 2));

        in->pts = s->nb_in;
        CHECK_AV(graph_push(s->graph, i, in));
    }
    s->nb_in++;
    for (; (ret = graph_pull(s->graph, 0, out)) >= 0; s->nb_out++) {
        frame_wait(out);
        av_frame_unref(out);
    }
    CHECK_EQ(ret, AVERROR(EAGAIN));
}

static void check_stream(GraphParams params, int nb_frames)
{
    Stream s = { params };

    CHECK_AV(graph_open(&s.graph, &s.params));
    CHECK_LE(check_handles(run_frame, &s, nb_frames), nb_frames * BYTES_PER_FRAME);
    CHECK_GE(s.nb_out, nb_frames);
    graph_close(s.graph);
}

TEST(memory_is_flat_over_ten_thousand_frames)
{
    Clip *color = subject_clip(8, 8, 2, AV_PIX_FMT_RGBA);

    test_context("software frames");
    check_stream((GraphParams){ COPY_FILTER, .in = { color }, .device = fault_device() }, 10000);
    test_context("Vulkan frames");
    check_stream((GraphParams){ COPY_FILTER, .in = { clip_upload(color) } }, 10000);
}
