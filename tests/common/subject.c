/*
 * The filters of the build, set up for the tests that hold for all of them.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "subject.h"

#include <stdlib.h>
#include <string.h>

#include <libavfilter/avfilter.h>
#include <libavutil/opt.h>

#include "case.h"

static const Subject subjects[] = {
    { "dafupsample_vulkan", "blur=0.5", .nb_pads = 2, .scale = 1, "blur", "0.2" },
    { "fsr2_vulkan", "inputs=depth+motion:jitter=halton:check=0:lookahead=0", .nb_pads = 3,
      .scale = 2, "sharpness", "1" },
    /* Sharpened, or the last network would be compiled anew for each output format. */
    { "fsr2_vulkan", "inputs=depth+motion:jitter=halton:check=0:sharpness=0.01", .nb_pads = 3,
      .scale = 2, "sharpness", "1" },
    { "fsr2_vulkan", "inputs=none:lookahead=0", .nb_pads = 1, .scale = 2, "sharpness", "1" },
    { "fsr2_vulkan", "inputs=none", .nb_pads = 1, .scale = 2, "sharpness", "1" },
    { "fsr2_vulkan", "inputs=depth", .nb_pads = 2, .scale = 2, "sharpness", "1" },
    { "smaa_vulkan", "inputs=depth:edges=depth", .nb_pads = 2, .scale = 1, "depth_threshold",
      "0.9" },
    { "sss_vulkan", "fov=40:distance=90|60|30", .nb_pads = 2, .scale = 1, "strength", "0.5" },
    { NULL },
};

static int has_option(const AVFilter *filter, const char *name)
{
    return filter->priv_class &&
           av_opt_find((void *)&filter->priv_class, name, NULL, 0, AV_OPT_SEARCH_FAKE_OBJ);
}

/* The core's options mark a filter as ours. */
static void check_none_is_missing(void)
{
    void *state = NULL;

    for (const AVFilter *filter; (filter = av_filter_iterate(&state));) {
        const Subject *s = subjects;

        if (!has_option(filter, "inputs") || !has_option(filter, "stats"))
            continue;
        while (s->name && strcmp(s->name, filter->name) != 0)
            s++;
        CHECK(s->name, "add %s to the subjects", filter->name);
    }
}

static int is_wanted(const Subject *subject)
{
    char *pattern = getenv("SUBJECT");

    return test_selected(test_format("%s=%s", subject->name, subject->options), &pattern,
                         !!pattern);
}

const Subject *subject_next(const Subject *subject)
{
    const Subject *next = subject ? subject + 1 : subjects;

    while (next->name && !is_wanted(next))
        next++;
    if (!subject) {
        check_none_is_missing();
        CHECK(next->name, "SUBJECT matches no filter");
    }
    if (!next->name)
        return NULL;
    test_context("%s=%s", next->name, next->options);
    return next;
}

static int in_stripe(int x, int y, int n)
{
    return (x + 3 * y + 5 * n) / 11 % 2;
}

static void color_pixel(float rgba[4], int x, int y, const void *n)
{
    const int stripe = in_stripe(x, y, *(const int *)n);

    for (int c = 0; c < 3; c++)
        rgba[c] = (float)((stripe ? 210 - 40 * c : 20 + 15 * c) + (7 * x + 3 * y + c) % 16) / 255;
}

static void depth_pixel(float rgba[4], int x, int y, const void *n)
{
    rgba[0] = rgba[1] = rgba[2] = in_stripe(x, y, *(const int *)n) ? 1 : 1.5F;
}

Picture subject_color(int w, int h, int n)
{
    return picture_from(w, h, color_pixel, &n);
}

Picture subject_depth(int w, int h, int n)
{
    return picture_from(w, h, depth_pixel, &n);
}

Clip *subject_clip(int w, int h, int nb_frames, enum AVPixelFormat format)
{
    Clip *clip = clip_new();

    for (int n = 0; n < nb_frames; n++)
        clip_add_picture(clip, subject_color(w, h, n), format);
    return clip;
}

GraphParams subject_graph(const Subject *subject, const char *more, Clip *color)
{
    const int w = clip_frame(color, 0)->width, h = clip_frame(color, 0)->height;
    GraphParams params = {
        .filters = test_format("%s=%s%s", subject->name, subject->options, more),
        .in = { color, subject->nb_pads > 1 ? clip_new() : NULL },
    };

    for (int n = 0; params.in[1] && n < color->nb_frames; n++)
        clip_add_picture(params.in[1], subject_depth(w, h, n), AV_PIX_FMT_GRAYF32);
    if (subject->nb_pads > 2)
        params.in[2] = clip_still(picture_gray(w, h, 0), AV_PIX_FMT_GBRPF32, color->nb_frames);
    return params;
}

Clip *subject_run(const Subject *subject, const char *more, Clip *color)
{
    const GraphParams params = subject_graph(subject, more, color);

    return OUTPUT_OF(params);
}
