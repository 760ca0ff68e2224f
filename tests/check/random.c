/*
 * Filters with options, pads, formats and sizes drawn at random. Each draw gives one finite frame
 * for each that went in, and the same bits twice, or else one line of error.
 *
 * DRAWS=N and FIRST_DRAW=N in the environment choose the draws.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <stdlib.h>
#include <string.h>

#include <libavfilter/avfilter.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#include "tests/common/subject.h"
#include "tests/common/test.h"

#define DEFAULT_DRAWS 20 /* most compile shaders */
#define MAX_CHOICES   256
#define PICK(array)   ((array)[below(FF_ARRAY_ELEMS(array))])

static uint32_t seed;

static int below(size_t limit)
{
    return random_below(&seed, (int)limit);
}

/* The first of these can be Vulkan frames too. */
#define NB_VULKAN_FORMATS 5
static const enum AVPixelFormat formats[] = {
    AV_PIX_FMT_GBRPF32, AV_PIX_FMT_GBRAPF32,  AV_PIX_FMT_GBRPF16, AV_PIX_FMT_RGBA,
    AV_PIX_FMT_NV12,    AV_PIX_FMT_RGBAF16,   AV_PIX_FMT_RGB24,   AV_PIX_FMT_RGB48BE,
    AV_PIX_FMT_BGR0,    AV_PIX_FMT_GBRP10,    AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUVA420P,
    AV_PIX_FMT_P010,    AV_PIX_FMT_YUV422P10, AV_PIX_FMT_YUV444P, AV_PIX_FMT_GRAY8,
    AV_PIX_FMT_GRAYF32, AV_PIX_FMT_GRAYF16,   AV_PIX_FMT_YA16,
};

/* Noise, in a range that differs from clip to clip, with a few values that are no numbers. */
static Clip *draw_clip(int w, int h, int nb_frames)
{
    static const float gains[] = { 1, 1, 1, 0, 1e-6F, 30, -3, 6e4F, 1e30F };
    static const float wild[] = { NAN, INFINITY, -INFINITY, 0, -1, 1e10F };
    const int index = below(below(2) ? 3 : FF_ARRAY_ELEMS(formats));
    const int is_float = !!(av_pix_fmt_desc_get(formats[index])->flags & AV_PIX_FMT_FLAG_FLOAT);
    const float gain = PICK(gains);
    Clip *clip = clip_new();

    for (int n = 0; n < nb_frames; n++) {
        const Picture pic = picture_gray(w, h, 0);

        for (int i = 0; i < 4 * w * h; i++) {
            pic.data[i] = random_float(&seed) * (i % 4 == 3 ? 1 : gain);
            if (is_float && !below(100))
                pic.data[i] = PICK(wild);
        }
        clip_add_picture(clip, pic, formats[index]);
    }
    return index < NB_VULKAN_FORMATS && !below(4) ? clip_upload(clip) : clip;
}

static const char *draw_value(const AVClass *const *class, const AVOption *o)
{
    const char *choices[MAX_CHOICES];
    int count = 0;

    for (const AVOption *c = NULL; o->unit && (c = av_opt_next(class, c));)
        if (c->type == AV_OPT_TYPE_CONST && !strcmp(c->unit, o->unit))
            choices[count++] = c->name;
    if (count)
        return choices[below(count)];

    /* An end of the range, or a modest value within it. */
    const double low = fmax(o->min, -4), high = fmin(o->max, low + 12);
    const double modest = random_between(&seed, low, high);
    const double values[] = { o->min, o->max, modest, modest };
    const double value = PICK(values);

    if ((o->type & ~AV_OPT_TYPE_FLAG_ARRAY) == AV_OPT_TYPE_FLOAT)
        return test_format("%.17g", value);
    return test_format("%.0f", value);
}

static const char *draw_options(const char *filter)
{
    const AVClass *const *class = &avfilter_get_by_name(filter)->priv_class;
    const AVOption *options[MAX_CHOICES];
    const char *text = "";
    int count = 0;

    for (const AVOption *o = NULL; (o = av_opt_next(class, o));) {
        if (!strcmp(o->name, "w") || !strcmp(o->name, "h"))
            text = below(4) ? text : test_format("%s:%s=i%s+%d", text, o->name, o->name, below(80));
        else if (o->type == AV_OPT_TYPE_PIXEL_FMT)
            text = test_format("%s:%s=%s", text, o->name,
                               av_get_pix_fmt_name(below(2) ? formats[below(3)] : PICK(formats)));
        else if (o->type != AV_OPT_TYPE_CONST && o->type != AV_OPT_TYPE_STRING)
            options[count++] = o;
    }
    /* A filter's own options come first, and are drawn more often than the many that all share. */
    for (int i = below(7); i > 0; i--) {
        const AVOption *o = options[below(below(2) ? count : FFMIN(count, 12))];
        text = test_format("%s:%s=%s", text, o->name, draw_value(class, o));
    }
    return text;
}

/* The pads that a filter knows, as it lists them when given another, in random order. */
static int shuffle_pads(const char *filter, char **pads)
{
    const GraphResult r = TRY_RUN(test_format("%s=inputs=?", filter));
    char *list = strstr(r.errors, "any of "), *end = strstr(r.errors, " with +");
    int count = 0;

    CHECK(list && end, "%s", r.errors);
    *end = '\0';
    list += strlen("any of ");
    for (char *name; (name = av_strtok(count ? NULL : list, ", ", &end)); count++) {
        const int other = below(count + 1);

        pads[count] = name;
        FFSWAP(char *, pads[count], pads[other]);
    }
    return count;
}

static GraphParams draw_graph(const char *filter)
{
    static const int sides[] = { 1, 2, 3, 8, 16, 17, 31, 32, 33, 64, 65, 97 };
    const int w = PICK(sides), h = PICK(sides), nb_frames = 1 + below(6);
    GraphParams params = { .in = { draw_clip(w, h, nb_frames) } };
    char *pads[GRAPH_MAX_PADS];
    const int nb_pads = shuffle_pads(filter, pads);
    const char *names = "", *mode = "";

    for (int n = 0; w != h && (w + h) % 3 == 0 && n < nb_frames; n++)
        clip_frame(params.in[0], n)->sample_aspect_ratio = av_make_q(h + 20, w + 20);
    for (int i = 0, nb_inputs = 1; i < nb_pads; i++) {
        if (!below(strcmp(pads[i], "depth") ? 2 : 16))
            continue;
        const int scale = below(30) ? 1 : 2;
        params.in[nb_inputs++] = draw_clip(w * scale, h * scale, nb_frames + below(2));
        names = test_format("%s+%s", names, pads[i]);
        if (!strcmp(pads[i], "sample2")) /* which the default mode refuses */
            mode = below(2) ? ":mode=s2x" : ":mode=4x";
    }
    params.filters = test_format("%s=fov=40:near=0.1:far=100:inputs=%s%s%s", filter,
                                 *names ? names + 1 : "none", mode, draw_options(filter));
    return params;
}

static void run_draw(void *nb_ran)
{
    const Subject *subjects[MAX_CHOICES];
    const uint32_t draw = seed;
    int count = 0;

    FOR_EACH_SUBJECT (s)
        subjects[count++] = s;
    CHECK(count);
    const GraphParams params = draw_graph(subjects[draw % count]->name);
    const AVFrame *color = clip_frame(params.in[0], 0);

    test_context("draw %u, %dx%d %s, %s", draw, color->width, color->height,
                 av_get_pix_fmt_name(frame_sw_format(color)), params.filters);
    const GraphResult first = graph_run(&params);
    if (first.ret < 0) {
        test_note("%.*s", (int)strcspn(first.errors, "\n"), first.errors);
        graph_expect(__FILE__, __LINE__, first, "");
        CHECK(first.ret != AVERROR_EXTERNAL && first.ret != AVERROR_BUG);
        return;
    }
    CHECK(!*first.errors, "%s", first.errors);
    CHECK_EQ(first.out[0]->nb_frames, params.in[0]->nb_frames);
    for (int n = 0; n < first.out[0]->nb_frames; n++)
        CHECK(picture_is_finite(clip_picture(first.out[0], n)), "frame %d", n);
    CHECK(clip_equal(first.out[0], OUTPUT_OF(params)));
    ++*(int *)nb_ran;
}

static int from_environment(const char *name, int otherwise)
{
    const char *text = getenv(name);

    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

TEST(any_draw_runs_or_is_refused)
{
    const int first = from_environment("FIRST_DRAW", 0);
    const int nb_draws = from_environment("DRAWS", DEFAULT_DRAWS);
    int nb_ran = 0, nb_failed = 0;

    for (int draw = first; draw < first + nb_draws; draw++) {
        seed = draw;
        nb_failed += !test_try(run_draw, &nb_ran);
    }
    test_context("%d draws", nb_draws);
    test_note("%d ran", nb_ran);
    CHECK_EQ(nb_failed, 0);
    CHECK_GE(nb_ran, floor(nb_draws / 3.0));
}
