/*
 * Temporal upscaling, with the inputs and features of AMD's FSR 2 API.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/flow_window.h"
#include "fsr2/history.h"
#include "fsr2/lookahead.h"
#include "fsr2/masks.h"
#include "fsr2/meter.h"
#include "fsr2/net.h"
#include "fsr2/pads.h"
#include "fsr2/picture.h"
#include "fsr2/size.h"
#include "shaders/fsr2/params.h"

/* debug= is one of these; the last two plus a VIEW_* or a SHOW_*. */
enum {
    DEBUG_FLOW = FF_POST_DEBUG_FIRST,
    DEBUG_CONFIDENCE,
    DEBUG_SAMPLES,
    DEBUG_VIEW,
    DEBUG_SHOW = DEBUG_VIEW + VIEW_EXPOSURE + 1
};

typedef struct FSR2Context {
    FFPostFilter filter;

    FFPostFSR2Size size;
    int lookahead;
    float sharpness;

    FFPostFSR2Meter meter;
    FFPostFSR2Masks masks;
    FFPostFSR2Net net;
    FFPostFSR2History history;
    FFPostFSR2Lookahead ahead;
    FFPostFSR2FlowWindow window;
    bool by_flow; ///< the frames that are held back have no motion
} FSR2Context;

static int config(AVFilterContext *ctx, int *w, int *h)
{
    const FSR2Context *s = ctx->priv;

    return ff_post_fsr2_size(ctx, &s->size, w, h);
}

static int show_input(FSR2Context *s, const FFPostSources *in, const FFPostImage *out)
{
    FFPostGPU *gpu = s->filter.gpu;
    pl_tex masks;
    int ret;

    if ((ret = ff_post_fsr2_measure(gpu, &s->meter, in, NULL)) < 0 ||
        (ret = ff_post_fsr2_make_masks(gpu, &s->masks, in, s->meter.values, &masks)) < 0)
        return ret;
    return ff_post_fsr2_show(gpu, s->filter.debug - DEBUG_VIEW, in, s->meter.values, masks, out);
}

static bool shows_flow(const FSR2Context *s)
{
    return s->filter.debug == DEBUG_FLOW || s->filter.debug == DEBUG_CONFIDENCE;
}

static int upscale_by_flow(FSR2Context *s, const FFPostSources *in, const FFPostImage *out)
{
    FFPostGPU *gpu = s->filter.gpu;
    int ret;

    if (s->filter.debug && !shows_flow(s)) {
        av_log(gpu->ctx, AV_LOG_ERROR,
               "This debug= shows the history, which needs motion: add inputs=depth+motion\n");
        return AVERROR(EINVAL);
    }
    if (in && ((ret = ff_post_fsr2_measure(gpu, &s->meter, in, NULL)) < 0 ||
               (ret = ff_post_fsr2_flow_window_add(gpu, &s->window, &s->net, in, s->meter.values,
                                                   s->sharpness)) < 0))
        return ret;
    if (in && shows_flow(s))
        return ff_post_fsr2_flow_window_debug(gpu, &s->window, s->filter.debug == DEBUG_CONFIDENCE,
                                              out);
    return out ? ff_post_fsr2_flow_window_show(gpu, &s->window, out) : 0;
}

static int upscale_real_time(FSR2Context *s, const FFPostSources *in, const FFPostImage *out)
{
    FFPostGPU *gpu = s->filter.gpu;
    const int picture = s->sharpness ? SHOW_NOTHING : SHOW_PICTURE;
    const int show = s->filter.debug ? s->filter.debug - DEBUG_SHOW : picture;
    pl_tex masks;
    int ret;

    if ((ret = ff_post_fsr2_history_advance(gpu, &s->history, in->color, out)) < 0 ||
        (ret = ff_post_fsr2_measure(gpu, &s->meter, in, &s->history)) < 0 ||
        (ret = ff_post_fsr2_make_masks(gpu, &s->masks, in, s->meter.values, &masks)) < 0 ||
        (ret = ff_post_fsr2_history_add(gpu, &s->history, &s->net, in, s->meter.values, masks, show,
                                        out)) < 0 ||
        show != SHOW_NOTHING)
        return ret;
    return ff_post_fsr2_finish(gpu, s->history.next.color, s->meter.values, s->sharpness, out);
}

/* The other debug views show the inputs or the real-time path, which need no future. */
static int delay(AVFilterContext *ctx, const FFPostSources *in)
{
    FSR2Context *s = ctx->priv;
    const bool shown = !s->filter.debug || s->filter.debug == DEBUG_SAMPLES;

    s->by_flow = !in->pad[FSR2_MOTION];
    if (!shown || !s->lookahead)
        return 0;
    /* With depth, a reprojection matrix may bring motion from the second frame on. */
    if (s->by_flow)
        return s->filter.debug || (in->pad[FSR2_DEPTH] && in->camera.reset) ? 0
                                                                            : s->window.nb_future;
    return ff_post_fsr2_lookahead_delay(s->filter.gpu, &s->ahead, s->lookahead);
}

static int upscale_ahead(FSR2Context *s, const FFPostSources *in, const FFPostImage *out)
{
    FFPostGPU *gpu = s->filter.gpu;
    pl_tex masks;
    int ret;

    if (in && ((ret = ff_post_fsr2_measure(gpu, &s->meter, in, NULL)) < 0 ||
               (ret = ff_post_fsr2_make_masks(gpu, &s->masks, in, s->meter.values, &masks)) < 0 ||
               (ret = ff_post_fsr2_lookahead_add(gpu, &s->ahead, in, s->meter.values, masks,
                                                 s->sharpness)) < 0))
        return ret;
    return out ? ff_post_fsr2_lookahead_show(gpu, &s->ahead, s->filter.debug == DEBUG_SAMPLES, out)
               : 0;
}

static int filter_frame(AVFilterContext *ctx, const FFPostSources *in, const FFPostImage *out)
{
    FSR2Context *s = ctx->priv;
    const AVFilterLink *outlink = ctx->outputs[0];
    int ret;

    if (in && (ret = ff_post_fsr2_check_size(ctx, in->color->w, in->color->h, outlink->w,
                                             outlink->h)) < 0)
        return ret;
    if (!in || s->filter.delay)
        return s->by_flow ? upscale_by_flow(s, in, out) : upscale_ahead(s, in, out);
    if (s->filter.debug == DEBUG_SAMPLES) {
        av_log(ctx, AV_LOG_ERROR,
               "debug=samples shows look-ahead, which needs motion and a lookahead above 0\n");
        return AVERROR(EINVAL);
    }
    if (s->filter.debug >= DEBUG_VIEW && s->filter.debug < DEBUG_SHOW)
        return show_input(s, in, out);
    return s->by_flow || shows_flow(s) ? upscale_by_flow(s, in, out)
                                       : upscale_real_time(s, in, out);
}

static av_cold int init(AVFilterContext *ctx)
{
    static const FFPostOps ops = {
        .pads = {
            [FSR2_DEPTH] = { "depth", FF_POST_PAD_DEPTH },
            [FSR2_MOTION] = { "motion", FF_POST_PAD_MOTION },
            [FSR2_REACTIVE] = { "reactive", FF_POST_PAD_DATA },
            [FSR2_COMPOSITION] = { "composition", FF_POST_PAD_DATA },
            [FSR2_OPAQUE] = { "opaque", FF_POST_PAD_COLOR },
            [FSR2_EXPOSURE] = { "exposure", FF_POST_PAD_DATA, .any_size = true },
        },
        .reconstructs = true,
        .config = config,
        .delay = delay,
        .filter_frame = filter_frame,
    };
    FSR2Context *s = ctx->priv;

    s->net.large = s->lookahead > 0;
    s->window.nb_future = FFMIN(s->lookahead, FLOW_REACH);
    return ff_post_filter_init(ctx, &ops);
}

#define OFFSET(field) offsetof(FSR2Context, field)
#define FLAGS         FF_POST_FLAGS
#define RUNTIME       FF_POST_RUNTIME_FLAGS

/* clang-format off */
static const AVOption fsr2_vulkan_options[] = {
    { "w", "output width, as in scale (default: from h, or from quality)", OFFSET(size.w), AV_OPT_TYPE_STRING, .flags = FLAGS },
    { "h", "output height, as in scale (default: from w, or from quality)", OFFSET(size.h), AV_OPT_TYPE_STRING, .flags = FLAGS },
    { "quality", "the ratio, unless w or h is given", OFFSET(size.quality), AV_OPT_TYPE_INT, { .i64 = FSR2_PERFORMANCE }, FSR2_NATIVE, FSR2_ULTRA_PERFORMANCE, FLAGS, "quality" },
        FF_POST_CHOICE("native",            "1x: anti-aliasing only", FSR2_NATIVE, "quality"),
        FF_POST_CHOICE("quality",           "1.5x", FSR2_QUALITY, "quality"),
        FF_POST_CHOICE("balanced",          "1.7x", FSR2_BALANCED, "quality"),
        FF_POST_CHOICE("performance",       "2x", FSR2_PERFORMANCE, "quality"),
        FF_POST_CHOICE("ultra_performance", "3x", FSR2_ULTRA_PERFORMANCE, "quality"),
    { "lookahead", "future frames to use; 0 is the real-time path", OFFSET(lookahead), AV_OPT_TYPE_INT, { .i64 = AHEAD_DEFAULT }, 0, AHEAD_MAX_FUTURE, .flags = FLAGS },
    { "sharpness", "strength of sharpening", OFFSET(sharpness), AV_OPT_TYPE_FLOAT, { .dbl = 0 }, 0, 1, .flags = RUNTIME },

    { "generate", "how opaque colour becomes masks", OFFSET(masks.generate), AV_OPT_TYPE_INT, { .i64 = GENERATE_TEMPORAL }, GENERATE_DIFFERENCE, GENERATE_TEMPORAL, FLAGS, "generate" },
        FF_POST_CHOICE("difference", "reactive where colour differs from opaque colour", GENERATE_DIFFERENCE, "generate"),
        FF_POST_CHOICE("temporal",   "composition there, and reactive where that difference changes", GENERATE_TEMPORAL, "generate"),
    { "compare", "how generate=difference compares", OFFSET(masks.compare), AV_OPT_TYPE_FLAGS, { .i64 = COMPARE_TONEMAPPED | COMPARE_THRESHOLD | COMPARE_MAX }, 0, 2 * COMPARE_MAX - 1, RUNTIME, "compare" },
        FF_POST_CHOICE("tonemap",         "tone map both colours first", COMPARE_TONEMAPPED, "compare"),
        FF_POST_CHOICE("inverse_tonemap", "undo a tone map first", COMPARE_UNMAPPED, "compare"),
        FF_POST_CHOICE("threshold",       "give reactive_max from reactive_threshold on, and 0 below", COMPARE_THRESHOLD, "compare"),
        FF_POST_CHOICE("max",             "take the largest channel, not the length", COMPARE_MAX, "compare"),
    { "reactive_scale", "gain of the generated reactive mask (default: 1 for difference, 5 for temporal)", OFFSET(masks.reactive_scale), AV_OPT_TYPE_FLOAT, { .dbl = NAN }, 0, 1000, .flags = RUNTIME },
    { "reactive_threshold", "the cutoff of compare=threshold", OFFSET(masks.reactive_threshold), AV_OPT_TYPE_FLOAT, { .dbl = 0.2 }, 0, 1000, .flags = RUNTIME },
    { "reactive_max", "limit of the generated reactive mask", OFFSET(masks.reactive_max), AV_OPT_TYPE_FLOAT, { .dbl = 0.9 }, 0, 1, .flags = RUNTIME },
    { "composition_scale", "gain of the generated composition mask", OFFSET(masks.composition_scale), AV_OPT_TYPE_FLOAT, { .dbl = 1 }, 0, 1000, .flags = RUNTIME },
    { "composition_threshold", "the difference up to which no composition mask is generated", OFFSET(masks.composition_threshold), AV_OPT_TYPE_FLOAT, { .dbl = 0.05 }, 0, 1, .flags = RUNTIME },

    FF_POST_RENDER_OPTIONS,
    FF_POST_MOTION_OPTIONS,
    FF_POST_COMMON_OPTIONS("", "depth, motion, reactive, composition, opaque, exposure"),
        FF_POST_CHOICE("motion",       "motion in R and G: 0.5, plus 1/32 for each render pixel", DEBUG_VIEW + VIEW_MOTION, "debug"),
        FF_POST_CHOICE("flow",         "the optical flow, shown like motion", DEBUG_FLOW, "debug"),
        FF_POST_CHOICE("confidence",   "how far the optical flow is trusted", DEBUG_CONFIDENCE, "debug"),
        FF_POST_CHOICE("depth",        "1 / (1 + depth in metres)", DEBUG_VIEW + VIEW_DEPTH, "debug"),
        FF_POST_CHOICE("reactive",     "the reactive mask", DEBUG_VIEW + VIEW_REACTIVE, "debug"),
        FF_POST_CHOICE("composition",  "the composition mask", DEBUG_VIEW + VIEW_COMPOSITION, "debug"),
        FF_POST_CHOICE("exposure",     "the colour input, exposed", DEBUG_VIEW + VIEW_EXPOSURE, "debug"),
        FF_POST_CHOICE("disocclusion", "1 where a surface has been uncovered, and on a cut", DEBUG_SHOW + SHOW_DISOCCLUSION, "debug"),
        FF_POST_CHOICE("trust",        "the part of the history's weight that is kept", DEBUG_SHOW + SHOW_TRUST, "debug"),
        FF_POST_CHOICE("weight",       "the samples that each pixel holds, over 32", DEBUG_SHOW + SHOW_WEIGHT, "debug"),
        FF_POST_CHOICE("samples",      "look-ahead: the weight of the samples under each pixel, over 32", DEBUG_SAMPLES, "debug"),
    { NULL },
};
/* clang-format on */

AVFILTER_DEFINE_CLASS(fsr2_vulkan);

const FFFilter ff_vf_fsr2_vulkan = {
    .p.name = "fsr2_vulkan",
    .p.description = NULL_IF_CONFIG_SMALL("Upscale and anti-alias with the samples of many frames"),
    .p.priv_class = &fsr2_vulkan_class,
    .priv_size = sizeof(FSR2Context),
    .init = init,
    FF_POST_FILTER_CALLBACKS(0),
};
