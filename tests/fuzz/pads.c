/*
 * Fuzzes the list of inputs=.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <libavfilter/avfilter.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#include "fuzz.h"
#include "tests/common/case.h"

static void release_graph(void *object)
{
    AVFilterGraph *graph = object;
    avfilter_graph_free(&graph);
}

void fuzz(char *text, size_t size)
{
    AVFilterGraph *graph = test_defer(release_graph, avfilter_graph_alloc());
    AVFilterContext *filter;

    graph->thread_type = 0;
    CHECK((filter = avfilter_graph_alloc_filter(graph, avfilter_get_by_name("fsr2_vulkan"), NULL)));
    CHECK_AV(av_opt_set(filter, "inputs", text, AV_OPT_SEARCH_CHILDREN));
    if (!fuzz_check_result(avfilter_init_dict(filter, NULL)))
        return;

    /* The pads are those named, in that order. */
    for (unsigned i = 1; i < filter->nb_inputs; i++)
        CHECK((text = av_stristr(text, avfilter_pad_get_name(filter->input_pads, (int)i))));
}
