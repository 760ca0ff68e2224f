/*
 * When memory runs out or the GPU is lost, at whichever call, a graph ends with an error that says
 * so. It neither hangs nor hands on a wrong frame.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#define _GNU_SOURCE // NOLINT: for dladdr() and RTLD_NEXT

#include <dlfcn.h>
#include <execinfo.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include "tests/common/fault.h"
#include "tests/common/subject.h"
#include "tests/common/test.h"

#define HANG_SECONDS 120

static _Thread_local int host_armed;
static int host_calls, host_failing_index;

/*
 * Whether the innermost call out of this program is one that sets up or runs the filters. A
 * function with no name there is what av_buffersink_get_frame() jumps to.
 */
static int filters_are_asking(void)
{
    void *stack[64];
    const int depth = backtrace(stack, FF_ARRAY_ELEMS(stack));
    Dl_info self, info, entry = { 0 };
    int in_avutil = 0;

    dladdr(&host_calls, &self);
    for (int i = 0; i < depth && dladdr(stack[i], &info); i++) {
        if (info.dli_fbase == self.dli_fbase && in_avutil)
            break;
        if (strstr(info.dli_fname, "libavutil"))
            in_avutil = 1;
        entry = info;
    }
    return in_avutil && strstr(entry.dli_fname, "libavfilter") &&
           (!entry.dli_sname || strstr(entry.dli_sname, "av_buffersink_get_frame") ||
            !strcmp(entry.dli_sname, "avfilter_graph_segment_init") ||
            !strcmp(entry.dli_sname, "avfilter_graph_config"));
}

/* Only libavutil's allocations fail: libplacebo and the driver abort when theirs do. */
static int host_strikes(const void *caller)
{
    Dl_info info;

    if (!host_armed)
        return 0;
    host_armed = 0;
    const int counts =
        dladdr(caller, &info) && strstr(info.dli_fname, "libavutil") && filters_are_asking();
    host_armed = 1;
    return counts && host_calls++ == host_failing_index;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int posix_memalign(void **memory, size_t alignment, size_t size)
{
    static int (*next)(void **, size_t, size_t);

    if (!next)
        next = dlsym(RTLD_NEXT, "posix_memalign");
    return host_strikes(__builtin_return_address(0)) ? ENOMEM : next(memory, alignment, size);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void *realloc(void *memory, size_t size)
{
    static void *(*next)(void *, size_t);

    if (!next)
        next = dlsym(RTLD_NEXT, "realloc");
    return host_strikes(__builtin_return_address(0)) ? NULL : next(memory, size);
}

typedef struct Sweep {
    Fault fault;       /**< FAULT_NONE stands for the host's memory */
    const char *cause; /**< what the log must say, unless FFmpeg's own code names the result */

    GraphParams graph;
    const Clip *expected;
    int index, nb_calls, nb_errors;
} Sweep;

static void run_once(void *opaque)
{
    Sweep *s = opaque;

    alarm(HANG_SECONDS);
    fault_arm(s->fault, s->index);
    host_calls = 0;
    host_failing_index = s->index;
    host_armed = s->fault == FAULT_NONE;
    const GraphResult r = graph_run(&s->graph);
    host_armed = 0;
    alarm(0);

    s->nb_errors += r.ret < 0;
    /* Whoever takes a Vulkan frame waits for it, and so learns of a loss after the last call. */
    if (s->fault == FAULT_LOST && s->index < s->nb_calls && !s->graph.keep_vulkan)
        CHECK(r.ret < 0);
    if (r.ret >= 0)
        CHECK_EQ(r.out[0]->nb_frames, s->expected->nb_frames);
    else if (s->fault != FAULT_NONE)
        CHECK(strstr(r.errors, s->cause) || strstr(r.errors, "VK_ERROR_OUT_OF_"), "%s: %s",
              av_err2str(r.ret), r.errors);
    for (int n = 0; !s->graph.keep_vulkan && n < r.out[0]->nb_frames; n++)
        CHECK(frame_equal(clip_frame(r.out[0], n), clip_frame(s->expected, n)), "frame %d", n);
}

static int try_index(Sweep *s, int index)
{
    const int nb_live = fault_live_objects();

    test_context("%s, call %d of %d", s->graph.filters, index, s->nb_calls);
    s->index = index;
    CHECK(test_try(run_once, s));
    CHECK_EQ(fault_live_objects(), nb_live);
    return fault_disarm() + host_calls;
}

static void sweep_graph(Sweep s, GraphParams graph)
{
    s.expected = OUTPUT_OF(graph);
    s.graph = graph;
    s.graph.device = fault_device();
    s.nb_calls = try_index(&s, INT_MAX);
    CHECK_EQ(s.nb_errors, 0);

    for (int i = 0; i < s.nb_calls; i++)
        try_index(&s, i);
    test_note("%d errors in %d tries", s.nb_errors, s.nb_calls);
    CHECK_GE(s.nb_errors, 1);
}

static void sweep(Sweep s)
{
    Clip *color = subject_clip(24, 16, 3, AV_PIX_FMT_GBRPF32);
    GraphParams copy = { COPY_FILTER, .in = { color } };

    mallopt(M_PERTURB, 0x55); /* or a frame that was never written may hold that of the last run */
    sweep_graph(s, copy);
    copy.filters = COPY_FILTER ":format=nv12";
    copy.vulkan_out = copy.keep_vulkan = 1;
    sweep_graph(s, copy);

    FOR_EACH_SUBJECT (subject)
        sweep_graph(s, subject_graph(subject, "", color));
}

TEST(gpu_memory_runs_out)
{
    sweep((Sweep){ FAULT_MEMORY_FULL, "out of memory" });
}

/* When a pipeline cannot be made, libplacebo loses the SPIR-V that it took from the cache. */
TEST(a_vulkan_object_cannot_be_made)
{
#ifdef __SANITIZE_ADDRESS__
    __lsan_disable();
#endif
    sweep((Sweep){ FAULT_OBJECT, "out of memory" });
#ifdef __SANITIZE_ADDRESS__
    __lsan_enable();
#endif
}

TEST(a_command_cannot_be_recorded)
{
    sweep((Sweep){ FAULT_RECORD, "out of memory" });
}

TEST(a_submission_fails)
{
    sweep((Sweep){ FAULT_SUBMIT, "out of memory" });
}

TEST(the_gpu_is_lost)
{
    sweep((Sweep){ FAULT_LOST, "the GPU was lost" });
}

TEST(host_memory_runs_out)
{
    sweep((Sweep){ FAULT_NONE });
}
