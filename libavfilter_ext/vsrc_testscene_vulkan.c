/*
 * testscene_vulkan: a moving 3D scene with exact colour, depth, motion and masks.
 *
 * A frame depends on its number alone. So each output counts its own frames and
 * renders one only when asked, and a slow reader never makes frames pile up.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "libavutil/avstring.h"
#include "libavutil/mem.h"
#include "libavutil/opt.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/avfilter.h"
#include "libavfilter/filters.h"

#include "core/camera.h"
#include "core/display.h"
#include "core/formats.h"
#include "core/metadata.h"
#include "core/output.h"
#include "core/pass.h"
#include "shaders/testscene/params.h"
#include "testscene/stage.h"

FF_POST_DECLARE_PASS(testscene_color, TESTSCENE_COLOR_PARAMS);
FF_POST_DECLARE_PASS(testscene_data, TESTSCENE_DATA_PARAMS);

/* A frame with more rays is rendered in bands, or a slow GPU's watchdog would end the pass. */
#define MAX_RAYS_PER_PASS (1 << 24)

#define DEFAULT_FOV 40
#define CLOSEUP_FOV 9 /* narrow enough to see only skin at 16:9 */

enum Jitter { JITTER_NONE, JITTER_T2X, JITTER_S2X, JITTER_4X, JITTER_HALTON };

/* By frame parity and subsample. SMAA's tables give sample positions with y up; the picture's
 * content moves the opposite way. */
static const float jitter_patterns[JITTER_HALTON][2][2][2] = {
    [JITTER_T2X] = { { { -0.25f, -0.25f } }, { { 0.25f, 0.25f } } },
    [JITTER_S2X] = { { { -0.25f, -0.25f }, { 0.25f, 0.25f } },
                     { { -0.25f, -0.25f }, { 0.25f, 0.25f } } },
    [JITTER_4X] = { { { -0.375f, -0.125f }, { 0.125f, 0.375f } },
                    { { -0.125f, -0.375f }, { 0.375f, 0.125f } } },
};

typedef struct PadType {
    const char *name;
    int output;                ///< OUTPUT_*
    enum AVPixelFormat format; ///< what holds it without loss
    int subsample;
} PadType;

#define PAD_NAMES \
    "color, depth, motion, mask, albedo, specular, occlusion, opaque, reactive, sample2"

static const PadType pad_types[] = {
    { "color", OUTPUT_COLOR, AV_PIX_FMT_GBRPF32 },
    { "depth", OUTPUT_DEPTH, AV_PIX_FMT_GRAYF32 },
    { "motion", OUTPUT_MOTION, AV_PIX_FMT_GBRPF32 },
    { "mask", OUTPUT_MASK, AV_PIX_FMT_GRAYF32 },
    { "albedo", OUTPUT_ALBEDO, AV_PIX_FMT_GBRPF32 },
    { "specular", OUTPUT_SPECULAR, AV_PIX_FMT_GBRPF32 },
    { "occlusion", OUTPUT_OCCLUSION, AV_PIX_FMT_GRAYF32 },
    { "opaque", OUTPUT_OPAQUE, AV_PIX_FMT_GBRPF32 },
    { "reactive", OUTPUT_REACTIVE, AV_PIX_FMT_GRAYF32 },
    { "sample2", OUTPUT_COLOR, AV_PIX_FMT_GBRPF32, .subsample = 1 },
};

typedef struct Pad {
    const PadType *type;
    enum AVPixelFormat format; ///< what the user asked for, or else that of the type
    bool format_is_fixed;
    FFPostOutput output;
    int64_t pts; ///< of the next frame
} Pad;

typedef struct TestSceneVulkanContext {
    const AVClass *class;

    int w, h;
    AVRational rate;
    int64_t duration;
    int64_t nb_frames;
    int start;
    char *outputs;
    FFPostStage stage;
    double fov;
    float smoke;
    int jitter;
    int phases;
    float jitter_offset[2];
    int samples;
    int rays;
    int tag_camera;
    int forward;
    enum AVPixelFormat format;
    int color_trc;
    int vulkan;
    int stats;

    FFPostGPU *gpu;
    pl_buf table;
    Pad pads[FF_ARRAY_ELEMS(pad_types)];
} TestSceneVulkanContext;

static bool is_color(const Pad *pad)
{
    return pad->type->output < OUTPUT_DEPTH;
}

static double focal_length_px(const TestSceneVulkanContext *s)
{
    return 0.5 * s->h / tan(s->fov * M_PI / 360);
}

static void get_jitter(const TestSceneVulkanContext *s, int64_t index, int subsample,
                       float jitter[2])
{
    if (s->jitter == JITTER_HALTON)
        ff_post_jitter_halton(jitter, index, s->phases);
    else
        memcpy(jitter, jitter_patterns[s->jitter][index & 1][subsample], 2 * sizeof(*jitter));
    jitter[0] += s->jitter_offset[0];
    jitter[1] += s->jitter_offset[1];
}

static int set_numbers(AVFrame *frame, const char *key, const double *values, int nb_values)
{
    char text[16 * 20] = "";

    for (int i = 0; i < nb_values; i++)
        av_strlcatf(text, sizeof(text), "%s%.9g", i ? " " : "", values[i]);
    return av_dict_set(&frame->metadata, key, text, 0);
}

static int set_metadata(const TestSceneVulkanContext *s, AVFrame *frame,
                        const FFPostStageFrame *scene, const float jitter[2])
{
    /* With these, a point in view space divided by its depth is (x edge[0], y edge[1], 1). */
    const double focal = focal_length_px(s);
    const double edge[3] = { 0.5 * s->w / focal, 0.5 * s->h / focal, 1 };
    double reprojection[16] = { [10] = 1 };
    int ret;

    for (int axis = 0; axis < 3; axis++) {
        const double *step = scene->camera_step[axis];
        double *row = &reprojection[axis < 2 ? 4 * axis : 12];

        row[0] = step[0] * edge[0] / edge[axis];
        row[1] = step[1] * edge[1] / edge[axis];
        row[2] = step[3] / edge[axis];
        row[3] = step[2] / edge[axis];
    }

    if ((ret = set_numbers(frame, FF_POST_KEY_FOV, &s->fov, 1)) < 0 ||
        (s->tag_camera &&
         (ret = set_numbers(frame, FF_POST_KEY_REPROJECTION, reprojection, 16)) < 0))
        return ret;
    if (s->jitter == JITTER_NONE && !jitter[0] && !jitter[1])
        return 0;
    if ((ret = set_numbers(frame, FF_POST_KEY_JITTER_X, &(double){ jitter[0] }, 1)) < 0)
        return ret;
    return set_numbers(frame, FF_POST_KEY_JITTER_Y, &(double){ jitter[1] }, 1);
}

static void set_properties(const TestSceneVulkanContext *s, const Pad *pad, AVFrame *frame)
{
    const AVFrame rendered = { .format = pad->type->format };

    frame->pts = pad->pts;
    frame->duration = 1;
    frame->flags |= AV_FRAME_FLAG_KEY;
    frame->pict_type = AV_PICTURE_TYPE_I;
    frame->sample_aspect_ratio = (AVRational){ 1, 1 };
    frame->color_trc = AVCOL_TRC_LINEAR;
    if (is_color(pad))
        frame->color_primaries = AVCOL_PRI_BT709;
    ff_post_frame_tag(frame, &rendered, pad->output.link,
                      is_color(pad) ? s->color_trc : AVCOL_TRC_LINEAR);
}

static int run_passes(TestSceneVulkanContext *s, const Pad *pad, int64_t index,
                      const float jitter[2])
{
    const int output = pad->type->output;
    const int samples = is_color(pad) ? s->samples : output == OUTPUT_OCCLUSION ? s->rays : 1;
    const int band = FFALIGN(MAX_RAYS_PER_PASS / (s->w * samples), TESTSCENE_GROUP_ROWS);
    int ret = 0;

    for (int row = 0; row < s->h && ret >= 0; row += band) {
        const int nb_rows = FFMIN(band, s->h - row);

#define RUN(pass)                                                                             \
    FF_POST_RUN(s->gpu, pass, s->w, nb_rows, .k_output = output,                              \
                .p_center_px = { 0.5f * s->w + jitter[0], 0.5f * s->h + jitter[1] },          \
                .p_focal_px = focal_length_px(s), .p_first_row = row, .p_samples = samples,   \
                .p_smoke = s->smoke, .p_seed = s->stage.seed * 0x632be5abu, .p_frame = index, \
                .table = s->table, .out_image = &pad->output.image)
        ret = is_color(pad) ? RUN(testscene_color) : RUN(testscene_data);
        if (ret >= 0 && row + band < s->h)
            ret = ff_post_gpu_submit(s->gpu);
    }
    return ret;
}

/* Renders the next frame of a pad into the queue of its output. */
static int render(TestSceneVulkanContext *s, Pad *pad)
{
    const int64_t index = s->start + pad->pts;
    const double period = av_q2d(av_inv_q(s->rate));
    FFPostStageFrame scene;
    AVFrame *frame;
    float jitter[2];
    int ret;

    get_jitter(s, index, pad->type->subsample, jitter);
    ff_post_stage_frame(&scene, &s->stage, (double)index * period,
                        (double)(s->forward ? index + 1 : index - 1) * period);
    if ((ret = ff_post_buffer(s->gpu, &s->table, sizeof(scene.table), NULL)) < 0 ||
        (ret = ff_post_buffer_write(s->gpu, s->table, scene.table)) < 0 ||
        (ret = ff_post_output_alloc(&pad->output, &frame)) < 0)
        return ret;
    set_properties(s, pad, frame);
    pad->pts++;

    ret = ff_post_output_begin(&pad->output, frame, !is_color(pad));
    if (ret >= 0)
        ret = ff_post_output_place_chroma(&pad->output, NULL);
    if (ret >= 0)
        ret = set_metadata(s, frame, &scene, jitter);
    if (ret >= 0)
        ret = ff_post_display_mark(frame, is_color(pad) && s->color_trc == AVCOL_TRC_UNSPECIFIED);
    if (ret >= 0)
        ret = run_passes(s, pad, index, jitter);
    if ((ret = ff_post_output_end(&pad->output, frame, NULL, ret)) < 0)
        return ret;
    return ff_post_gpu_end_frame(s->gpu, true);
}

static bool has_ended(const TestSceneVulkanContext *s, int64_t pts)
{
    return (s->nb_frames >= 0 && pts >= s->nb_frames) ||
           (s->duration >= 0 &&
            av_rescale_q(pts, av_inv_q(s->rate), AV_TIME_BASE_Q) >= s->duration);
}

static int activate(AVFilterContext *ctx)
{
    TestSceneVulkanContext *s = ctx->priv;
    int ret;

    for (unsigned i = 0; i < ctx->nb_outputs; i++) {
        AVFilterLink *outlink = ctx->outputs[i];

        if (!ff_outlink_frame_wanted(outlink))
            continue;
        if (has_ended(s, s->pads[i].pts))
            ff_outlink_set_status(outlink, AVERROR_EOF, s->pads[i].pts);
        else if ((ret = render(s, &s->pads[i])) < 0)
            return ret;
    }

    /* Only now, so that one pad's download overlaps the next one's pass. */
    for (unsigned i = 0; i < ctx->nb_outputs; i++)
        if ((ret = ff_post_output_send(&s->pads[i].output, 0)) < 0)
            return ret;
    return 0;
}

static int query_formats(AVFilterContext *ctx)
{
    const TestSceneVulkanContext *s = ctx->priv;
    int status = 0;

    for (unsigned i = 0; i < ctx->nb_outputs; i++) {
        const Pad *pad = &s->pads[i];
        const int ret = ff_post_query_output(
            ctx->outputs[i], s->vulkan ? AV_PIX_FMT_VULKAN : pad->format, pad->format_is_fixed);

        if (ret == AVERROR(EAGAIN))
            status = ret;
        else if (ret < 0)
            return ret;
    }
    return status;
}

/* Depth and motion go far outside 0 to 1, and motion has two components. */
static bool format_fits(const Pad *pad, enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);

    if (pad->type->output != OUTPUT_DEPTH && pad->type->output != OUTPUT_MOTION)
        return true;
    return (desc->flags & AV_PIX_FMT_FLAG_FLOAT) &&
           desc->nb_components >= av_pix_fmt_desc_get(pad->type->format)->nb_components;
}

static int config_output(AVFilterLink *outlink)
{
    AVFilterContext *ctx = outlink->src;
    TestSceneVulkanContext *s = ctx->priv;
    Pad *pad = &s->pads[FF_OUTLINK_IDX(outlink)];
    const enum AVPixelFormat format =
        outlink->format == AV_PIX_FMT_VULKAN ? pad->format : outlink->format;
    int ret;

    if (!format_fits(pad, format)) {
        av_log(ctx, AV_LOG_ERROR,
               "The %s output would be %s, which cannot hold it. "
               "Let it go out as %s, for example to an EXR file\n",
               pad->type->name, av_get_pix_fmt_name(format),
               av_get_pix_fmt_name(pad->type->format));
        return AVERROR(EINVAL);
    }

    outlink->w = s->w;
    outlink->h = s->h;
    outlink->sample_aspect_ratio = (AVRational){ 1, 1 };
    outlink->time_base = av_inv_q(s->rate);
    ff_filter_link(outlink)->frame_rate = s->rate;

    if ((ret = ff_post_gpu_open(&s->gpu, ctx, s->stats)) < 0)
        return ret;
    return ff_post_output_config(&pad->output, s->gpu, outlink, format);
}

static av_cold int add_pad(AVFilterContext *ctx, const char *name)
{
    TestSceneVulkanContext *s = ctx->priv;
    const PadType *type = NULL;

    for (size_t i = 0; i < FF_ARRAY_ELEMS(pad_types); i++)
        if (!strcmp(name, pad_types[i].name))
            type = &pad_types[i];
    if (!type) {
        av_log(ctx, AV_LOG_ERROR, "Unknown output '%s'. Join any of these with '+': %s\n", name,
               PAD_NAMES);
        return AVERROR(EINVAL);
    }
    for (unsigned i = 0; i < ctx->nb_outputs; i++) {
        if (s->pads[i].type == type) {
            av_log(ctx, AV_LOG_ERROR, "Output '%s' is listed twice. Copy it with split\n", name);
            return AVERROR(EINVAL);
        }
    }
    if (type->subsample && s->jitter != JITTER_S2X && s->jitter != JITTER_4X) {
        av_log(ctx, AV_LOG_ERROR, "Output '%s' needs jitter=s2x or jitter=4x\n", name);
        return AVERROR(EINVAL);
    }

    s->pads[ctx->nb_outputs].type = type;
    return ff_append_outpad(ctx, &(AVFilterPad){ .name = type->name,
                                                 .type = AVMEDIA_TYPE_VIDEO,
                                                 .config_props = config_output });
}

static av_cold int init(AVFilterContext *ctx)
{
    TestSceneVulkanContext *s = ctx->priv;
    const char *rest = s->outputs ? s->outputs : "";
    int ret;

    if (FFMIN(s->w, s->h) < 1 || FFMAX(s->w, s->h) > FF_POST_MAX_SIZE) {
        av_log(ctx, AV_LOG_ERROR, "Cannot render size %dx%d. Each side must be from 1 to %d\n",
               s->w, s->h, FF_POST_MAX_SIZE);
        return AVERROR(EINVAL);
    }
    if (s->format != AV_PIX_FMT_NONE && !ff_post_format_supported(s->format)) {
        av_log(ctx, AV_LOG_ERROR,
               "Cannot write format=%s. Choose an RGB, planar YUV or grey "
               "format, and vulkan=1 for Vulkan frames\n",
               av_get_pix_fmt_name(s->format));
        return AVERROR(EINVAL);
    }
    if (isnan(s->fov))
        s->fov = s->stage.view == FF_POST_VIEW_CLOSEUP ? CLOSEUP_FOV : DEFAULT_FOV;

    do {
        char *name = av_get_token(&rest, "+");

        ret = name ? add_pad(ctx, name) : AVERROR(ENOMEM);
        av_free(name);
    } while (ret >= 0 && *rest++);

    for (unsigned i = 0; i < ctx->nb_outputs; i++) {
        Pad *pad = &s->pads[i];

        pad->format_is_fixed =
            s->format != AV_PIX_FMT_NONE && (is_color(pad) || ctx->nb_outputs == 1);
        pad->format = pad->format_is_fixed ? s->format : pad->type->format;
    }
    return ret;
}

static av_cold void uninit(AVFilterContext *ctx)
{
    TestSceneVulkanContext *s = ctx->priv;

    for (size_t i = 0; i < FF_ARRAY_ELEMS(s->pads); i++)
        ff_post_output_uninit(&s->pads[i].output);
    ff_post_gpu_close(&s->gpu);
}

#define OFFSET(x) offsetof(TestSceneVulkanContext, x)

// clang-format off
static const AVOption testscene_vulkan_options[] = {
    { "size", "picture size", OFFSET(w), AV_OPT_TYPE_IMAGE_SIZE, { .str = "640x360" }, 0, 0, .flags = FF_POST_FLAGS },
    { "s", "picture size", OFFSET(w), AV_OPT_TYPE_IMAGE_SIZE, { .str = "640x360" }, 0, 0, .flags = FF_POST_FLAGS },
    { "rate", "frame rate", OFFSET(rate), AV_OPT_TYPE_VIDEO_RATE, { .str = "30" }, 0, INT_MAX, .flags = FF_POST_FLAGS },
    { "r", "frame rate", OFFSET(rate), AV_OPT_TYPE_VIDEO_RATE, { .str = "30" }, 0, INT_MAX, .flags = FF_POST_FLAGS },
    { "duration", "length in time (default: endless)", OFFSET(duration), AV_OPT_TYPE_DURATION, { .i64 = -1 }, -1, INT64_MAX, .flags = FF_POST_FLAGS },
    { "d", "length in time (default: endless)", OFFSET(duration), AV_OPT_TYPE_DURATION, { .i64 = -1 }, -1, INT64_MAX, .flags = FF_POST_FLAGS },
    { "frames", "length in frames (default: endless)", OFFSET(nb_frames), AV_OPT_TYPE_INT64, { .i64 = -1 }, -1, INT64_MAX, .flags = FF_POST_FLAGS },
    { "start", "the first frame's place in the animation and the jitter sequence", OFFSET(start), AV_OPT_TYPE_INT, { .i64 = 0 }, 0, INT_MAX, .flags = FF_POST_FLAGS },
    { "outputs", "one pad for each name, joined by '+': " PAD_NAMES, OFFSET(outputs), AV_OPT_TYPE_STRING, { .str = "color" }, 0, 0, .flags = FF_POST_FLAGS },
    { "seed", "variant of the layout, colours, light and textures", OFFSET(stage.seed), AV_OPT_TYPE_INT, { .i64 = 0 }, 0, INT_MAX, .flags = FF_POST_FLAGS },
    { "view", "where the camera is and how it moves", OFFSET(stage.view), AV_OPT_TYPE_INT, { .i64 = FF_POST_VIEW_WIDE }, 0, FF_POST_VIEW_NB - 1, .flags = FF_POST_FLAGS, .unit = "view" },
        FF_POST_CHOICE("wide", "circles the whole scene", FF_POST_VIEW_WIDE, "view"),
        FF_POST_CHOICE("pan", "turns slowly where it stands", FF_POST_VIEW_PAN, "view"),
        FF_POST_CHOICE("portrait", "about a quarter of the picture is skin", FF_POST_VIEW_PORTRAIT, "view"),
        FF_POST_CHOICE("closeup", "skin fills the picture", FF_POST_VIEW_CLOSEUP, "view"),
    { "fov", "vertical field of view in degrees (default: " AV_STRINGIFY(DEFAULT_FOV) ", or " AV_STRINGIFY(CLOSEUP_FOV) " in the close-up)", OFFSET(fov), AV_OPT_TYPE_DOUBLE, { .dbl = NAN }, 0.1, 170, .flags = FF_POST_FLAGS },
    { "camera_speed", "speed of the camera; 0 is still", OFFSET(stage.camera_speed), AV_OPT_TYPE_DOUBLE, { .dbl = 1 }, -100, 100, .flags = FF_POST_FLAGS },
    { "object_speed", "speed of the objects and the smoke; 0 is still", OFFSET(stage.object_speed), AV_OPT_TYPE_DOUBLE, { .dbl = 1 }, -100, 100, .flags = FF_POST_FLAGS },
    { "smoke", "opacity of a plume that depth and motion do not show", OFFSET(smoke), AV_OPT_TYPE_FLOAT, { .dbl = 0 }, 0, 1, .flags = FF_POST_FLAGS },
    { "jitter", "sequence of subpixel offsets", OFFSET(jitter), AV_OPT_TYPE_INT, { .i64 = JITTER_NONE }, 0, JITTER_HALTON, .flags = FF_POST_FLAGS, .unit = "jitter" },
        FF_POST_CHOICE("none", "sample the centres of the pixels", JITTER_NONE, "jitter"),
        FF_POST_CHOICE("halton", "Halton (2, 3), for fsr2_vulkan", JITTER_HALTON, "jitter"),
        FF_POST_CHOICE("t2x", "for smaa_vulkan=mode=t2x", JITTER_T2X, "jitter"),
        FF_POST_CHOICE("s2x", "for smaa_vulkan=mode=s2x, with the sample2 output", JITTER_S2X, "jitter"),
        FF_POST_CHOICE("4x", "for smaa_vulkan=mode=4x, with the sample2 output", JITTER_4X, "jitter"),
    { "phases", "length of the Halton sequence; 32 suits upscaling by 2", OFFSET(phases), AV_OPT_TYPE_INT, { .i64 = 32 }, 1, 65536, .flags = FF_POST_FLAGS },
    { "jitter_x", "pixels to the right, added to the jitter", OFFSET(jitter_offset[0]), AV_OPT_TYPE_FLOAT, { .dbl = 0 }, -16, 16, .flags = FF_POST_FLAGS },
    { "jitter_y", "pixels downwards, added to the jitter", OFFSET(jitter_offset[1]), AV_OPT_TYPE_FLOAT, { .dbl = 0 }, -16, 16, .flags = FF_POST_FLAGS },
    { "samples", "samples a pixel of the colour outputs, box-filtered in linear light", OFFSET(samples), AV_OPT_TYPE_INT, { .i64 = 1 }, 1, 256, .flags = FF_POST_FLAGS },
    { "reprojection", "tag each frame with the camera's reprojection matrix", OFFSET(tag_camera), AV_OPT_TYPE_BOOL, { .i64 = 0 }, 0, 1, .flags = FF_POST_FLAGS },
    { "forward", "motion leads to the next frame, not to the previous one", OFFSET(forward), AV_OPT_TYPE_BOOL, { .i64 = 0 }, 0, 1, .flags = FF_POST_FLAGS },
    { "rays", "rays a pixel of the occlusion output", OFFSET(rays), AV_OPT_TYPE_INT, { .i64 = 4 }, 1, 1024, .flags = FF_POST_FLAGS },
    { "format", "pixel format of the colour outputs, or of a lone output (default: float, or the nearest that the next filter takes)", OFFSET(format), AV_OPT_TYPE_PIXEL_FMT, { .i64 = AV_PIX_FMT_NONE }, -1, INT_MAX, .flags = FF_POST_FLAGS },
    FF_POST_TRANSFER_OPTION(OFFSET(color_trc)),
    { "vulkan", "give Vulkan frames even where the next filter takes software frames", OFFSET(vulkan), AV_OPT_TYPE_BOOL, { .i64 = 0 }, 0, 1, .flags = FF_POST_FLAGS },
    { "stats", "print GPU time and memory at the end", OFFSET(stats), AV_OPT_TYPE_BOOL, { .i64 = 0 }, 0, 1, .flags = FF_POST_FLAGS },
    { NULL },
};
// clang-format on

AVFILTER_DEFINE_CLASS(testscene_vulkan);

const FFFilter ff_vsrc_testscene_vulkan = {
    .p.name = "testscene_vulkan",
    .p.description =
        NULL_IF_CONFIG_SMALL("Render a moving 3D scene with its depth, motion and masks."),
    .p.priv_class = &testscene_vulkan_class,
    .p.flags = AVFILTER_FLAG_DYNAMIC_OUTPUTS | AVFILTER_FLAG_HWDEVICE,
    .priv_size = sizeof(TestSceneVulkanContext),
    .init = init,
    .uninit = uninit,
    .activate = activate,
    FILTER_QUERY_FUNC(query_formats),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
};
