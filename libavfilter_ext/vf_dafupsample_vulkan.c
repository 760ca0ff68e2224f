/*
 * Depth-aware blur and upsampling, for passes that are rendered small and noisy.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "libavutil/opt.h"

#include "core/color.h"
#include "core/filter.h"
#include "shaders/dafupsample/params.h"

FF_POST_DECLARE_PASS(dafupsample_derive, DAFUPSAMPLE_DERIVE_PARAMS);
FF_POST_DECLARE_PASS(dafupsample_blur, DAFUPSAMPLE_BLUR_PARAMS);
FF_POST_DECLARE_PASS(dafupsample_upsample, DAFUPSAMPLE_UPSAMPLE_PARAMS);

/*
 * The size of a group that upsamples, in steps. Small groups hide latency best, but a blur needs
 * a wide one to pay for its apron.
 */
#define PLAIN_STEPS_X 1
#define PLAIN_STEPS_Y 6
#define BLUR_STEPS_X  2
#define BLUR_STEPS_Y  8
/* The most samples that such a group blurs: two threads to a column, with runs in few registers. */
#define BLUR_COLUMNS (THREADS / 2)
#define BLUR_ROWS    12
/* The most rows of colour that fit in shared memory together with a margin for the search. */
#define MARGIN_ROWS 12

enum { PAD_DEPTH, PAD_LOWDEPTH };
enum { MODE_PLANE, MODE_O3DE };
enum { DEBUG_FALLOFF = FF_POST_DEBUG_FIRST, DEBUG_PATH };

typedef struct DAFUpsampleContext {
    FFPostFilter filter;

    int mode;
    float blur, blur_threshold, blur_strength;

    pl_tex derived_depth;
    AVRational ratio[2]; ///< output pixels to input samples, in x and y
} DAFUpsampleContext;

/** What the passes of one frame read and write. */
typedef struct Images {
    const FFPostImage *low, *low_depth, *depth, *out;
    bool derived; ///< low_depth was made by derive()
} Images;

/* About as far as the falloff leaves a fifth. Each radius is a pipeline, so there are few. */
static int blur_radius(const DAFUpsampleContext *s)
{
    if (s->blur == 0 && s->filter.debug != DEBUG_FALLOFF)
        return 0;
    if (s->mode == MODE_O3DE)
        return 7; /* the engine reaches 6, 7 or 8 */
    return s->blur <= 0.7F ? 4 : s->blur <= 0.8F ? 7 : 10;
}

/* O3DE's weights, and derived depth, take one more sample to tell where the surface bends. */
static int blur_apron(const DAFUpsampleContext *s, const Images *images)
{
    const int radius = blur_radius(s);

    return radius + (radius && (images->derived || s->mode == MODE_O3DE));
}

#define SAMPLE_ARGS(s, images)                                                                     \
    .k_o3de = (s)->mode == MODE_O3DE, .k_pixels_x = (s)->ratio[0].num,                             \
    .k_pixels_y = (s)->ratio[1].num, .k_samples_x = (s)->ratio[0].den,                             \
    .k_samples_y = (s)->ratio[1].den, .in_low = (images)->low, .in_lowdepth = (images)->low_depth, \
    .in_depth = (images)->depth

#define BLUR_ARGS(s, images)                                                                      \
    .k_radius = blur_radius(s), .k_apron = blur_apron(s, images), .k_derived = (images)->derived, \
    .k_show_falloff = (s)->filter.debug == DEBUG_FALLOFF,                                         \
    .p_falloff = (s)->filter.debug == DEBUG_FALLOFF ? 1 : (s)->blur,                              \
    .p_threshold = (s)->blur_threshold, .p_strength = (s)->blur_strength,                         \
    .out_image = (images)->out, SAMPLE_ARGS(s, images)

static int derive(DAFUpsampleContext *s, const Images *images, FFPostImage *low_depth)
{
    const int w = images->low->w, h = images->low->h;
    const int ret = ff_post_texture(s->filter.gpu, &s->derived_depth, "r32f", w, h, NULL);

    if (ret < 0)
        return ret;
    *low_depth = ff_post_texture_image(s->derived_depth, w, h);
    return FF_POST_RUN(s->filter.gpu, dafupsample_derive, w, FF_POST_CEIL_DIV(h, DERIVE_ROWS),
                       SAMPLE_ARGS(s, images), .out_image = low_depth);
}

/* Each thread takes one column of the tile or its apron. */
static int blur(DAFUpsampleContext *s, const Images *images)
{
    const int room = THREADS - 2 * blur_apron(s, images);
    const int w = room / BLUR_STEP_W * BLUR_STEP_W;

    return FF_POST_RUN(s->filter.gpu, dafupsample_blur,
                       FF_POST_CEIL_DIV(images->out->w, w) * THREADS,
                       FF_POST_CEIL_DIV(images->out->h, BLUR_STEP_H), BLUR_ARGS(s, images),
                       .k_tile_w = w, .k_tile_h = BLUR_STEP_H);
}

/* The most samples that lie around a row of pixels. */
static int count_samples(int nb_pixels, AVRational ratio)
{
    return FF_POST_CEIL_DIV((nb_pixels - 1) * ratio.den, ratio.num) + 2;
}

/* The most steps, up to a limit, whose samples there is room for. */
static int fit_steps(int limit, int step, AVRational ratio, int room)
{
    while (limit > 1 && count_samples(limit * step, ratio) > room)
        limit--;
    return limit;
}

static int upsample(DAFUpsampleContext *s, const Images *images)
{
    const int apron = blur_apron(s, images);
    int steps_x = PLAIN_STEPS_X, steps_y = PLAIN_STEPS_Y;

    if (apron) {
        steps_x = fit_steps(BLUR_STEPS_X, STEP_W, s->ratio[0], BLUR_COLUMNS - 2 * apron);
        steps_y = fit_steps(BLUR_STEPS_Y, STEP_H, s->ratio[1], BLUR_ROWS);
    } else if (!images->low_depth && !images->low->layout.grey) {
        steps_y = fit_steps(PLAIN_STEPS_Y, STEP_H, s->ratio[1], MARGIN_ROWS);
    }
    return FF_POST_RUN(s->filter.gpu, dafupsample_upsample,
                       FF_POST_CEIL_DIV(images->out->w, steps_x * STEP_W) * THREADS,
                       FF_POST_CEIL_DIV(images->out->h, steps_y * STEP_H), BLUR_ARGS(s, images),
                       .k_tile_w = count_samples(steps_x * STEP_W, s->ratio[0]),
                       .k_tile_h = count_samples(steps_y * STEP_H, s->ratio[1]),
                       .k_steps_x = steps_x, .k_steps_y = steps_y,
                       .k_show_path = s->filter.debug == DEBUG_PATH);
}

static int filter_frame(AVFilterContext *ctx, const FFPostSources *in, const FFPostImage *out)
{
    DAFUpsampleContext *s = ctx->priv;
    const bool same_size = in->color->w == out->w && in->color->h == out->h;
    Images images = { in->color, in->pad[PAD_LOWDEPTH], in->pad[PAD_DEPTH], out };
    FFPostImage derived;

    if (same_size && !images.low_depth)
        images.low_depth = images.depth;
    if (same_size && s->filter.debug != DEBUG_PATH)
        return blur_radius(s) ? blur(s, &images) : ff_post_copy(s->filter.gpu, out, in->color);

    if (blur_radius(s) && !images.low_depth) {
        const int ret = derive(s, &images, &derived);

        if (ret < 0)
            return ret;
        images.low_depth = &derived;
        images.derived = true;
    }
    return upsample(s, &images);
}

static AVRational find_ratio(const DAFUpsampleContext *s, int size, int low_size)
{
    /* O3DE halves an odd size by rounding up, and its samples still cover two pixels each. */
    if (s->mode == MODE_O3DE && size > low_size && size == 2 * low_size - 1)
        size++;
    return av_div_q(av_make_q(size, 1), av_make_q(low_size, 1));
}

static int config(AVFilterContext *ctx, int *w, int *h)
{
    DAFUpsampleContext *s = ctx->priv;
    const AVFilterLink *depth = ff_post_filter_link(ctx, PAD_DEPTH);
    const AVFilterLink *low_depth = ff_post_filter_link(ctx, PAD_LOWDEPTH);

    if (depth->w < *w || depth->h < *h) {
        av_log(ctx, AV_LOG_ERROR,
               "The depth input is %dx%d, smaller than the %dx%d picture: give the small picture "
               "first, then depth at the size of the output\n",
               depth->w, depth->h, *w, *h);
        return AVERROR(EINVAL);
    }
    if (low_depth && (low_depth->w != *w || low_depth->h != *h)) {
        av_log(ctx, AV_LOG_ERROR,
               "The lowdepth input is %dx%d, but the picture is %dx%d: give the depth that was "
               "rendered with the picture, or leave lowdepth out of inputs=\n",
               low_depth->w, low_depth->h, *w, *h);
        return AVERROR(EINVAL);
    }
    s->ratio[0] = find_ratio(s, depth->w, *w);
    s->ratio[1] = find_ratio(s, depth->h, *h);
    *w = depth->w;
    *h = depth->h;
    return 0;
}

static av_cold int init(AVFilterContext *ctx)
{
    static const FFPostOps ops = {
        .pads = { [PAD_DEPTH] = { "depth", FF_POST_PAD_DEPTH, .any_size = true },
                  [PAD_LOWDEPTH] = { "lowdepth", FF_POST_PAD_DEPTH, .any_size = true } },
        .grey_is_data = true,
        .config = config,
        .filter_frame = filter_frame,
    };
    const int ret = ff_post_filter_init(ctx, &ops);

    if (ret >= 0 && !ff_post_filter_has_pad(ctx, PAD_DEPTH)) {
        av_log(ctx, AV_LOG_ERROR,
               "The output takes its size from the depth input: use inputs=depth or "
               "inputs=depth+lowdepth\n");
        return AVERROR(EINVAL);
    }
    return ret;
}

#define OFFSET(field) offsetof(DAFUpsampleContext, field)

/* clang-format off */
static const AVOption dafupsample_vulkan_options[] = {
    FF_POST_COMMON_OPTIONS("depth", "depth (at the size of the output), lowdepth (at the size of the input)"),
        FF_POST_CHOICE("falloff", "white where the blur passes, black where it stops", DEBUG_FALLOFF, "debug"),
        FF_POST_CHOICE("path",    "black for bilinear, grey for the four nearest samples, white for a search", DEBUG_PATH, "debug"),
    { "blur",           "falloff of the blur from one input pixel to the next; 0 is no blur", OFFSET(blur), AV_OPT_TYPE_FLOAT, { .dbl = 0 }, 0, 0.999999, .flags = FF_POST_RUNTIME_FLAGS },
    { "blur_threshold", "change of slope, relative to depth, that the blur ignores", OFFSET(blur_threshold), AV_OPT_TYPE_FLOAT, { .dbl = 0.0005 }, 0, 1e6, .flags = FF_POST_RUNTIME_FLAGS },
    { "blur_strength",  "the blur stops at a change of slope of 1 / this, past the threshold", OFFSET(blur_strength), AV_OPT_TYPE_FLOAT, { .dbl = 500 }, 0, 1e6, .flags = FF_POST_RUNTIME_FLAGS },
    { "mode",           "how samples are weighed", OFFSET(mode), AV_OPT_TYPE_INT, { .i64 = MODE_PLANE }, 0, MODE_O3DE, FF_POST_FLAGS, "mode" },
        FF_POST_CHOICE("plane", "by their distance from the pixel's plane, relative to its depth", MODE_PLANE, "mode"),
        FF_POST_CHOICE("o3de",  "as in O3DE: by absolute depth, for the blur's options too", MODE_O3DE, "mode"),
    { NULL },
};
/* clang-format on */

AVFILTER_DEFINE_CLASS(dafupsample_vulkan);

const FFFilter ff_vf_dafupsample_vulkan = {
    .p.name = "dafupsample_vulkan",
    .p.description = NULL_IF_CONFIG_SMALL("Blur and upsample a render pass, guided by depth."),
    .p.priv_class = &dafupsample_vulkan_class,
    .priv_size = sizeof(DAFUpsampleContext),
    .init = init,
    FF_POST_FILTER_CALLBACKS(AVFILTER_FLAG_SUPPORT_TIMELINE_INTERNAL),
};
