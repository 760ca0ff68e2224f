/*
 * Subpixel morphological anti-aliasing (SMAA), after Jimenez, Echevarria, Sousa
 * and Gutierrez (2012).
 *
 * 1x takes two passes: one finds the edges while it copies the picture, and one
 * weighs them and blends the few pixels that change. The other modes stop at the
 * weights of each subsample, and blend and average them in a third pass.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "libavutil/mem.h"

#include "core/color.h"
#include "core/filter.h"
#include "shaders/smaa/params.h"
#include "smaa/tables.h"

FF_POST_DECLARE_PASS(smaa_edges, SMAA_EDGES_PARAMS);
FF_POST_DECLARE_PASS(smaa_blend, SMAA_BLEND_PARAMS);
FF_POST_DECLARE_PASS(smaa_resolve, SMAA_RESOLVE_PARAMS);
FF_POST_DECLARE_PASS(smaa_debug, SMAA_DEBUG_PARAMS);

enum { PAD_DEPTH, PAD_MOTION, PAD_PREDICATION, PAD_SAMPLE2 };
enum { PRESET_LOW, PRESET_MEDIUM, PRESET_HIGH, PRESET_ULTRA, NB_PRESETS };
enum { MODE_1X, MODE_T2X, MODE_S2X, MODE_4X, NB_MODES };
enum { BLEND_LINEAR, BLEND_GAMMA };
enum { DEBUG_EDGES = FF_POST_DEBUG_FIRST, DEBUG_WEIGHTS };

#define MAX_PHASES  2
#define MAX_SAMPLES 2

/* For each workgroup of the edges pass. Loading ahead pays only where a texel is one register. */
#define LUMA_PLANE_SQUARES 3

#define DEPTH_PER_COLOR_THRESHOLD 0.1f        ///< SMAA's default ratio
#define MIN_THRESHOLD             1e-30f      ///< equal pixels have no edge, even at threshold=0
#define JITTER_TOLERANCE_PX       (1.0f / 64) ///< lets a table print 0.375 as 0.38

/** What a preset sets. As options, they are negative unless the user gave them. */
typedef struct Quality {
    float threshold;
    int search_steps, diag_steps, corner_rounding;
} Quality;

static const Quality presets[NB_PRESETS] = {
    [PRESET_LOW] = { 0.15f, 4, 0, 100 },
    [PRESET_MEDIUM] = { 0.1f, 8, 0, 100 },
    [PRESET_HIGH] = { 0.1f, 16, 8, 25 },
    [PRESET_ULTRA] = { 0.05f, 32, 16, 25 },
};

typedef struct Mode {
    const char *name;
    int nb_phases, nb_samples;
    float jitter[MAX_PHASES][MAX_SAMPLES][2];
} Mode;

/* SMAA's own tables give sample positions, with y up; these are how the content moves, y down. */
static const Mode modes[NB_MODES] = {
    [MODE_1X] = { "mode=1x", 1, 1, { { { 0, 0 } } } },
    [MODE_T2X] = { "mode=t2x", 2, 1, { { { -0.25f, -0.25f } }, { { 0.25f, 0.25f } } } },
    [MODE_S2X] = { "mode=s2x", 1, 2, { { { -0.25f, -0.25f }, { 0.25f, 0.25f } } } },
    [MODE_4X] = { "mode=4x",
                  2,
                  2,
                  { { { -0.375f, -0.125f }, { 0.125f, 0.375f } },
                    { { -0.125f, -0.375f }, { 0.375f, 0.125f } } } },
};

typedef struct SmaaVulkanContext {
    FFPostFilter filter;

    int preset, source, blend, mode;
    Quality options;
    float contrast, depth_threshold, max_motion;
    float predication_threshold, predication_scale, predication_strength;

    Quality quality; ///< of this frame
    pl_tex lines[MAX_PHASES][MAX_SAMPLES], diagonals[MAX_PHASES][MAX_SAMPLES];
    pl_buf edge_map;
    int map[4]; ///< p_map of shaders/smaa/edge_map.glsl
    pl_tex weights[MAX_SAMPLES];
    pl_tex history[2], trail[2]; ///< of the previous frame, and of this one
} SmaaVulkanContext;

static Quality choose_quality(const SmaaVulkanContext *s)
{
    const Quality *user = &s->options, *preset = &presets[s->preset];

    return (Quality){
        user->threshold < 0 ? preset->threshold : user->threshold,
        user->search_steps < 0 ? preset->search_steps : user->search_steps,
        user->diag_steps < 0 ? preset->diag_steps : user->diag_steps,
        user->corner_rounding < 0 ? preset->corner_rounding : user->corner_rounding,
    };
}

static int update_table(FFPostGPU *gpu, pl_tex *table, int reach, const float jitter[2],
                        void (*fill)(FFPostSmaaWeights *table, int reach, const float jitter[2]))
{
    const int side = ff_post_smaa_table_side(reach);
    FFPostSmaaWeights *entries;
    int ret;

    if (*table && (*table)->params.w == side)
        return 0;
    if (!(entries = av_malloc_array(side, sizeof(*entries) * 2 * side)))
        return AVERROR(ENOMEM);
    fill(entries, reach, jitter);
    ret = ff_post_texture(gpu, table, "rg8u", side, 2 * side, entries);
    av_free(entries);
    return ret;
}

static int clear_buffer(FFPostGPU *gpu, pl_buf *buf, size_t size)
{
    void *zeros = av_mallocz(size);
    int ret = zeros ? ff_post_buffer(gpu, buf, size, NULL) : AVERROR(ENOMEM);

    if (ret >= 0)
        ret = ff_post_buffer_write(gpu, *buf, zeros);
    av_free(zeros);
    return ret;
}

/** Lay out the edge map and clear it. No pass writes to its margins. */
static int config(AVFilterContext *ctx, int *w, int *h)
{
    SmaaVulkanContext *s = ctx->priv;
    const int words[2] = { FF_POST_CEIL_DIV(*w, WORD), FF_POST_CEIL_DIV(*h, WORD) };
    int nb_entries = 0;

    if (FFMAX(*w, *h) > FF_POST_MAX_SIZE)
        return 0; /* the driver refuses it */

    for (int axis = 0; axis < 2; axis++) {
        /* A second word of margin at the end, because tiles of the blend pass overhang. */
        const int stride = (words[!axis] + 3) * WORD;

        s->map[axis] = stride;
        s->map[2 + axis] = nb_entries + stride + WORD;
        nb_entries += (words[axis] + 3) * stride;
    }
    return clear_buffer(s->filter.gpu, &s->edge_map, nb_entries * sizeof(uint64_t));
}

/** @return the frame's place in the mode's jitter sequence, or an AVERROR */
static int find_phase(AVFilterContext *ctx, const FFPostCamera *camera)
{
    const SmaaVulkanContext *s = ctx->priv;
    const Mode *mode = &modes[s->mode];
    const float *first = mode->jitter[0][0], *last = mode->jitter[mode->nb_phases - 1][0];

    if (!camera->jittered || s->mode == MODE_1X)
        return (int)(camera->index % mode->nb_phases);

    for (int phase = 0; phase < mode->nb_phases; phase++) {
        const float *jitter = mode->jitter[phase][0];

        if (hypotf(camera->jitter[0] - jitter[0], camera->jitter[1] - jitter[1]) <
            JITTER_TOLERANCE_PX)
            return phase;
    }
    av_log(ctx, AV_LOG_ERROR,
           "Frame %" PRId64 " has the jitter (%g, %g); for %s render even frames with "
           "(%g, %g) and odd ones with (%g, %g), or use mode=1x\n",
           camera->index, camera->jitter[0], camera->jitter[1], mode->name, first[0], first[1],
           last[0], last[1]);
    return AVERROR(EINVAL);
}

/** @param copy takes a copy of color, unless it is NULL */
static int find_edges(SmaaVulkanContext *s, const FFPostSources *in, const FFPostImage *color,
                      const FFPostImage *copy)
{
    const FFPostImage *predication = in->pad[PAD_PREDICATION];
    const FFPostImage *depth = predication ? NULL : in->pad[PAD_DEPTH];
    const float threshold =
        s->quality.threshold * (predication || depth ? s->predication_scale : 1);
    const float exposure = in->camera.exposure > 0 ? in->camera.exposure : 1;
    const int squares = color->layout.yuv && s->source == EDGES_LUMA ? LUMA_PLANE_SQUARES : 1;

    return FF_POST_RUN(
        s->filter.gpu, smaa_edges, FF_POST_CEIL_DIV(color->w, PATCH_W),
        FF_POST_CEIL_DIV(color->h, PATCH_H * squares), .k_patch_pixels = PATCH_W * PATCH_H,
        .k_squares = squares, .k_source = s->source,
        .p_map = { s->map[0], s->map[1], s->map[2], s->map[3] },
        .p_thresholds = { FFMAX(threshold, MIN_THRESHOLD),
                          FFMAX(threshold * (1 - s->predication_strength), MIN_THRESHOLD) },
        .p_contrast = s->contrast, .p_exposure = exposure / in->camera.pre_exposure,
        .p_depth_threshold = s->depth_threshold < 0
                                 ? DEPTH_PER_COLOR_THRESHOLD * s->quality.threshold
                                 : s->depth_threshold,
        .p_predication_threshold = s->predication_threshold, .p_max_motion = s->max_motion,
        .in_color = color, .in_depth = depth, .in_predication = predication,
        .in_motion = s->max_motion > 0 ? in->pad[PAD_MOTION] : NULL, .edge_map = s->edge_map,
        .out_image = copy);
}

/** Blend color over its copy in out or, if that is NULL, leave the weights in s->weights. */
static int weigh_edges(SmaaVulkanContext *s, const FFPostImage *color, int phase, int sample,
                       const FFPostImage *out)
{
    FFPostGPU *gpu = s->filter.gpu;
    const float *jitter = modes[s->mode].jitter[phase][sample];
    pl_tex *lines = &s->lines[phase][sample], *diagonals = &s->diagonals[phase][sample];
    const int reach = FFMAX(2 * s->quality.search_steps, 1); /* a step of SMAA's is two pixels */
    int step[2] = { BLEND_TILE, BLEND_TILE };
    FFPostImage weights;
    int ret;

    if ((ret = update_table(gpu, lines, reach, jitter, ff_post_smaa_line_table)) < 0 ||
        (ret = update_table(gpu, diagonals, s->quality.diag_steps, jitter,
                            ff_post_smaa_diagonal_table)) < 0)
        return ret;
    if (!out) {
        if ((ret = ff_post_texture(gpu, &s->weights[sample], "rgba8", color->w, color->h, NULL)) <
            0)
            return ret;
        weights = ff_post_texture_image(s->weights[sample], color->w, color->h);
    }

    for (int i = 0; out && out->layout.own_chroma && i < 2; i++)
        step[i] = TILE_STEP(1 << out->layout.chroma_shift[i]);

    return FF_POST_RUN(gpu, smaa_blend, FF_POST_CEIL_DIV(color->w, step[0]) * BLEND_THREADS,
                       FF_POST_CEIL_DIV(color->h, step[1]), .k_reach = reach,
                       .k_diagonal_reach = s->quality.diag_steps,
                       .k_corner_cut = 100 - s->quality.corner_rounding,
                       .k_linear = s->blend == BLEND_LINEAR, .k_weights_only = !out,
                       .p_map = { s->map[0], s->map[1], s->map[2], s->map[3] }, .in_color = color,
                       .edge_map = s->edge_map, .line_table = *lines, .diagonal_table = *diagonals,
                       .out_image = out ? out : &weights);
}

static int resolve(SmaaVulkanContext *s, const FFPostSources *in, const FFPostImage *out)
{
    FFPostGPU *gpu = s->filter.gpu;
    const bool temporal = modes[s->mode].nb_phases > 1;
    const FFPostImage *motion = temporal ? in->pad[PAD_MOTION] : NULL;
    const char *format = in->color->layout.sample_type == SAMPLE_FLOAT ? "rgba32f" : "rgba16hf";
    int ret;

    for (int i = 0; temporal && i < 2; i++) {
        if ((ret = ff_post_texture(gpu, &s->history[i], format, out->w, out->h, NULL)) < 0 ||
            (motion &&
             (ret = ff_post_texture(gpu, &s->trail[i], "rgba16hf", out->w, out->h, NULL)) < 0))
            return ret;
    }
    FFSWAP(pl_tex, s->history[0], s->history[1]);
    FFSWAP(pl_tex, s->trail[0], s->trail[1]);

    return FF_POST_RUN(gpu, smaa_resolve, out->w, out->h, .k_linear = s->blend == BLEND_LINEAR,
                       .k_temporal = temporal, .p_reset = in->camera.reset, .in_color = in->color,
                       .in_sample2 = in->pad[PAD_SAMPLE2], .in_motion = motion,
                       .weights = s->weights[0], .weights2 = s->weights[1],
                       .old_history = s->history[0], .old_trail = s->trail[0],
                       .new_history = s->history[1], .new_trail = s->trail[1], .out_image = out);
}

static int filter_frame(AVFilterContext *ctx, const FFPostSources *in, const FFPostImage *out)
{
    SmaaVulkanContext *s = ctx->priv;
    const int debug = s->filter.debug, phase = find_phase(ctx, &in->camera);
    const bool direct = s->mode == MODE_1X && !debug;
    int ret;

    if (phase < 0)
        return phase;
    s->quality = choose_quality(s);

    for (int sample = 0; sample < (debug ? 1 : modes[s->mode].nb_samples); sample++) {
        const FFPostImage *color = sample ? in->pad[PAD_SAMPLE2] : in->color;

        if ((ret = find_edges(s, in, color, direct ? out : NULL)) < 0 ||
            (ret = weigh_edges(s, color, phase, sample, direct ? out : NULL)) < 0)
            return ret;
    }
    if (debug)
        return FF_POST_RUN(s->filter.gpu, smaa_debug, out->w, out->h,
                           .k_weights = debug == DEBUG_WEIGHTS,
                           .p_map = { s->map[0], s->map[1], s->map[2], s->map[3] },
                           .edge_map = s->edge_map, .weights = s->weights[0], .out_image = out);
    return direct ? 0 : resolve(s, in, out);
}

static const FFPostOps smaa_ops = {
    .pads = {
        [PAD_DEPTH] = { "depth", FF_POST_PAD_DEPTH },
        [PAD_MOTION] = { "motion", FF_POST_PAD_MOTION },
        [PAD_PREDICATION] = { "predication", FF_POST_PAD_DATA },
        [PAD_SAMPLE2] = { "sample2", FF_POST_PAD_COLOR },
    },
    .config = config,
    .filter_frame = filter_frame,
};

static int missing_pad(AVFilterContext *ctx, const char *setting, int pad)
{
    const char *name = smaa_ops.pads[pad].name;

    av_log(ctx, AV_LOG_ERROR, "%s needs the %s pad; add it with inputs=%s\n", setting, name, name);
    return AVERROR(EINVAL);
}

static av_cold int init(AVFilterContext *ctx)
{
    SmaaVulkanContext *s = ctx->priv;
    const Mode *mode = &modes[s->mode];
    const int ret = ff_post_filter_init(ctx, &smaa_ops);

    if (ret < 0)
        return ret;
    s->filter.resolves_jitter = s->mode != MODE_1X;
    s->filter.writes_chroma = s->mode == MODE_1X && !s->filter.debug;

    if (s->source == EDGES_DEPTH && !ff_post_filter_has_pad(ctx, PAD_DEPTH))
        return missing_pad(ctx, "edges=depth", PAD_DEPTH);
    if (mode->nb_samples > 1 && !ff_post_filter_has_pad(ctx, PAD_SAMPLE2))
        return missing_pad(ctx, mode->name, PAD_SAMPLE2);
    if (s->max_motion > 0 && !ff_post_filter_has_pad(ctx, PAD_MOTION))
        return missing_pad(ctx, "max_motion", PAD_MOTION);

    if (mode->nb_samples == 1 && ff_post_filter_has_pad(ctx, PAD_SAMPLE2)) {
        av_log(ctx, AV_LOG_ERROR, "%s has no use for the sample2 pad; set mode=s2x or 4x\n",
               mode->name);
        return AVERROR(EINVAL);
    }
    if (s->source == EDGES_DEPTH && ff_post_filter_has_pad(ctx, PAD_PREDICATION)) {
        av_log(ctx, AV_LOG_ERROR,
               "edges=depth has no use for the predication pad; set edges=luma or color\n");
        return AVERROR(EINVAL);
    }
    return 0;
}

#define OFFSET(field) offsetof(SmaaVulkanContext, field)
#define FIXED         FF_POST_FLAGS
#define RUNTIME       FF_POST_RUNTIME_FLAGS

// clang-format off
static const AVOption smaa_vulkan_options[] = {
    { "preset", "sets threshold, search_steps, diag_steps and corner_rounding", OFFSET(preset), AV_OPT_TYPE_INT, { .i64 = PRESET_HIGH }, 0, NB_PRESETS - 1, RUNTIME, "preset" },
        FF_POST_CHOICE("low",    "strong edges, short lines", PRESET_LOW, "preset"),
        FF_POST_CHOICE("medium", "most visible edges", PRESET_MEDIUM, "preset"),
        FF_POST_CHOICE("high",   "longer lines, diagonals and sharp corners", PRESET_HIGH, "preset"),
        FF_POST_CHOICE("ultra",  "faint edges and very long lines too", PRESET_ULTRA, "preset"),
    { "edges", "what edges are found in", OFFSET(source), AV_OPT_TYPE_INT, { .i64 = EDGES_LUMA }, 0, EDGES_DEPTH, FIXED, "edges" },
        FF_POST_CHOICE("luma",  "brightness and alpha", EDGES_LUMA, "edges"),
        FF_POST_CHOICE("color", "each of red, green, blue and alpha", EDGES_COLOR, "edges"),
        FF_POST_CHOICE("depth", "the depth pad: silhouettes only", EDGES_DEPTH, "edges"),
    { "blend", "how colours are mixed", OFFSET(blend), AV_OPT_TYPE_INT, { .i64 = BLEND_LINEAR }, 0, BLEND_GAMMA, FIXED, "blend" },
        FF_POST_CHOICE("linear", "in linear light", BLEND_LINEAR, "blend"),
        FF_POST_CHOICE("gamma",  "as perceptual values", BLEND_GAMMA, "blend"),
    { "mode", "the samples of a pixel", OFFSET(mode), AV_OPT_TYPE_INT, { .i64 = MODE_1X }, 0, NB_MODES - 1, FIXED, "mode" },
        FF_POST_CHOICE("1x",  "one: any picture", MODE_1X, "mode"),
        FF_POST_CHOICE("t2x", "two, from jittered frames in turn", MODE_T2X, "mode"),
        FF_POST_CHOICE("s2x", "two in each frame, the second on the sample2 pad", MODE_S2X, "mode"),
        FF_POST_CHOICE("4x",  "four: s2x on jittered frames", MODE_4X, "mode"),
    { "threshold", "the smallest contrast that is an edge; -1 follows the preset", OFFSET(options.threshold), AV_OPT_TYPE_FLOAT, { .dbl = -1 }, -1, 1, .flags = RUNTIME },
    { "search_steps", "follow a line this many pairs of pixels each way; -1 follows the preset", OFFSET(options.search_steps), AV_OPT_TYPE_INT, { .i64 = -1 }, -1, 112, .flags = RUNTIME },
    { "diag_steps", "follow a diagonal this many pixels each way; 0 is off, -1 follows the preset", OFFSET(options.diag_steps), AV_OPT_TYPE_INT, { .i64 = -1 }, -1, 20, .flags = RUNTIME },
    { "corner_rounding", "how much corners are rounded, in percent; -1 follows the preset", OFFSET(options.corner_rounding), AV_OPT_TYPE_INT, { .i64 = -1 }, -1, 100, .flags = RUNTIME },
    { "contrast", "local contrast factor: drop an edge beside one that is this many times stronger", OFFSET(contrast), AV_OPT_TYPE_FLOAT, { .dbl = 2 }, 1, 1000, .flags = RUNTIME },
    { "depth_threshold", "the smallest step in depth that is an edge, as a share of the distance; -1 is threshold / 10", OFFSET(depth_threshold), AV_OPT_TYPE_FLOAT, { .dbl = -1 }, -1, 1, .flags = RUNTIME },
    { "predication_threshold", "the smallest step on the predication pad that is an edge", OFFSET(predication_threshold), AV_OPT_TYPE_FLOAT, { .dbl = 0.01 }, 0, FLT_MAX, .flags = RUNTIME },
    { "predication_scale", "with a predication or depth pad, multiply threshold by this", OFFSET(predication_scale), AV_OPT_TYPE_FLOAT, { .dbl = 2 }, 1, 5, .flags = RUNTIME },
    { "predication_strength", "and lower it by this share where that pad has an edge", OFFSET(predication_strength), AV_OPT_TYPE_FLOAT, { .dbl = 0.4 }, 0, 1, .flags = RUNTIME },
    { "max_motion", "leave out edges that move more pixels a frame than this, for footage with motion blur; 0 is off", OFFSET(max_motion), AV_OPT_TYPE_FLOAT, { .dbl = 0 }, 0, FF_POST_MAX_SIZE, .flags = FIXED },
    FF_POST_FLOAT(FF_POST_OFFSET(reader.settings), exposure, "find the edges of linear, PQ and HLG colour as if it had this gain (default: 1)", FLT_MIN, FLT_MAX),
    FF_POST_MOTION_OPTIONS,
    FF_POST_COMMON_OPTIONS("", "depth, motion, predication, sample2"),
        FF_POST_CHOICE("edges",   "left edges in red, top edges in green", DEBUG_EDGES, "debug"),
        FF_POST_CHOICE("weights", "sideways weights in red, upward in green, downward in blue", DEBUG_WEIGHTS, "debug"),
    { NULL }
};
// clang-format on

AVFILTER_DEFINE_CLASS(smaa_vulkan);

const FFFilter ff_vf_smaa_vulkan = {
    .p.name = "smaa_vulkan",
    .p.description = NULL_IF_CONFIG_SMALL("Anti-alias edges with SMAA."),
    .p.priv_class = &smaa_vulkan_class,
    .priv_size = sizeof(SmaaVulkanContext),
    .init = init,
    FF_POST_FILTER_CALLBACKS(AVFILTER_FLAG_SUPPORT_TIMELINE_INTERNAL),
};
