/*
 * check=: whether the declared motion and jitter explain the pictures.
 *
 * The previous frame is warped to a few thousand points of this one, as declared
 * and as each rival declaration would. Shadows, fades and animated textures
 * spoil all warps alike, so only a rival that wins widely and repeatedly counts.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <string.h>

#include "libavutil/mem.h"

#include "core/check_rivals.h"
#include "core/pass.h"
#include "shaders/core/params.h"

FF_POST_DECLARE_PASS(core_check_probe, CORE_CHECK_PROBE_PARAMS);
FF_POST_DECLARE_PASS(core_check_compare, CORE_CHECK_COMPARE_PARAMS);
FF_POST_DECLARE_PASS(core_remember, CORE_REMEMBER_PARAMS);

#define GRID_W     96
#define GRID_H     64
#define MAX_PIXELS 1500000 /* of a larger picture the middle rows will do, and take 6 MB */
#define MIN_SIZE   16      /* a smaller picture holds too little evidence */
#define MIN_POINTS 16      /* that move, for a frame to count as moving */

#define FRAMES_TO_PASS   8  /* that move */
#define FRAMES_TO_REFUSE 5  /* fewer would not tell the places in the jitter sequence apart */
#define IDLE_INTERVAL    16 /* while nothing moves, one pair of frames in this many is looked at */

/* Gains in standard errors. Points along one edge alias alike, so chance alone reaches about 3. */
#define SIGNIFICANT 5.5f
#define SUGGESTIVE  3.0f

/*
 * Where depth says nothing, a rival must leave at most this part of the error where it differs,
 * remove this part of the whole picture's, and lead by this part of the points that vote.
 */
#define CLEARLY_BETTER 0.6f
#define MIN_SHARE      0.25f
#define MIN_MAJORITY   0.5f

/* A jitter must gain this part of what the best shift of each frame on its own would. */
#define JITTER_FIT 0.8f

/* Of the points that were hidden, the lead of those behind something farther over the rest. */
#define ONE_SIDED 0.5f

#define MIN_GAIN 2e-4f /* for each point; less is rounding */

/* The log2 depth beyond that of its neighbours, for a point to have moved. */
#define DEPTH_MARGIN 0.04f

typedef struct Probe {
    float value[PROBE_SIZE][4];
} Probe;

struct FFPostCheck {
    FFPostSettings previous;
    int64_t remembered, compared; ///< the last frames that were
    int nb_seen, nb_compared, nb_moving;

    pl_tex surfaces;
    pl_buf probe_buf, warp_buf, sum_buf;
    Probe probes[GRID_W * GRID_H];
    int nb_probes;

    float sums[FF_POST_NB_RIVALS][NB_SUMS];
    int nb_wins[FF_POST_NB_RIVALS]; ///< frames
    float best_shift_gain;
    int nb_inside_out; ///< frames in which what was hidden lay behind something farther

    /* For jitter in the motion: the last mean motion and change of jitter, and their steps. */
    float mean[2], change[2];
    float step_product, step_norm, mean_step_norm;

    /* For motion that is all zero: where it began, and how many points have moved since. */
    Probe anchors[GRID_W * GRID_H];
    int nb_still, nb_growing, first_moved, last_moved;
};

static int refuse(FFPostGPU *gpu, const char *problem, const char *advice)
{
    av_log(gpu->ctx, AV_LOG_ERROR, "%s%s; or check=0 to go on as it is\n", problem, advice);
    return AVERROR_INVALIDDATA;
}

static int nb_rows(const FFPostImage *image)
{
    return FFMIN(image->h, MAX_PIXELS / image->w);
}

static int first_row(const FFPostImage *image)
{
    return (image->h - nb_rows(image)) / 2;
}

static int probe(FFPostCheck *c, FFPostGPU *gpu, const FFPostCheckFrame *f)
{
    const int w = FFMIN(GRID_W, f->color->w), h = FFMIN(GRID_H, f->color->h);
    int ret;

    c->nb_probes = w * h;
    if ((ret = ff_post_buffer(gpu, &c->probe_buf, sizeof(c->probes), NULL)) < 0 ||
        (ret = FF_POST_RUN(gpu, core_check_probe, w, h, .p_grid = { w, h },
                           .p_rows = { first_row(f->color), nb_rows(f->color) },
                           .p_seed = c->nb_still ? 0 : c->nb_compared % 64 * 97,
                           .in_color = f->color, .in_depth = f->depth, .in_motion = f->motion,
                           .in_stored_depth = f->stored_depth, .in_stored_motion = f->stored_motion,
                           .probes = c->probe_buf)) < 0)
        return ret;
    return ff_post_buffer_read(gpu, c->probe_buf, c->probes);
}

typedef enum Look { LOOK_GREY = 1, LOOK_VECTORS = 2, LOOK_COLOR = 4 } Look;

/* What the stored numbers of a pad clearly look like, or 0. */
static Look look_of(const FFPostCheck *c, int pad)
{
    int nb_grey = 0, nb_positive = 0, nb_pairs = 0, nb_signed = 0, nb_colored = 0;

    for (int i = 0; i < c->nb_probes; i++) {
        const float *v = c->probes[i].value[pad];

        nb_grey += v[0] == v[1] && v[1] == v[2];
        nb_positive += v[0] > 0;
        nb_pairs += v[2] == 0;
        nb_signed += v[0] < 0 || v[1] < 0;
        nb_colored += v[0] > 0 && v[1] > 0 && v[2] > 0 && (v[0] != v[1] || v[1] != v[2]);
    }
    if (nb_grey == c->nb_probes)
        return nb_positive > c->nb_probes / 10 ? LOOK_GREY : 0;
    if (nb_signed > c->nb_probes / 10 || (nb_pairs == c->nb_probes && nb_signed))
        return LOOK_VECTORS;
    return nb_colored > c->nb_probes / 2 && !nb_signed ? LOOK_COLOR : 0;
}

static int check_pads(const FFPostCheck *c, FFPostGPU *gpu, const FFPostSettings *s)
{
    static const char advice[] = " seem swapped: connect the colour first, then the pads in the "
                                 "order of inputs=";
    const Look color = look_of(c, PROBE_COLOR), depth = look_of(c, PROBE_DEPTH);
    const Look motion = look_of(c, PROBE_MOTION);

    if (motion == LOOK_GREY && depth == LOOK_VECTORS)
        return refuse(gpu, "Depth and motion", advice);
    /* Motion with an offset looks like colour, and colour outside the gamut like vectors. */
    if (color == LOOK_VECTORS && motion == LOOK_COLOR && s->motion_offset == 0)
        return refuse(gpu, "Colour and motion", advice);
    if (color == LOOK_GREY && depth == LOOK_COLOR)
        return refuse(gpu, "Colour and depth", advice);
    return 0;
}

/* An object that appears changes the depth once; only movement goes on changing more of it. */
static int check_still(FFPostCheck *c, FFPostGPU *gpu, bool continuous)
{
    int nb_moved = 0;

    for (int i = 0; i < c->nb_probes; i++) {
        const float *motion = c->probes[i].value[PROBE_MOTION];
        const float *now = c->probes[i].value[PROBE_SURFACE];
        const float *then = c->anchors[i].value[PROBE_SURFACE];

        if (motion[0] != 0 || motion[1] != 0) {
            c->nb_still = 0;
            return 0;
        }
        nb_moved += now[1] < then[2] - DEPTH_MARGIN || now[1] > then[3] + DEPTH_MARGIN;
    }
    if (!c->nb_still++ || !continuous) {
        memcpy(c->anchors, c->probes, sizeof(c->anchors));
        c->nb_growing = c->first_moved = c->last_moved = 0;
        return 0;
    }
    c->nb_growing = nb_moved > c->last_moved ? c->nb_growing + 1 : 0;
    c->last_moved = nb_moved;
    if (c->nb_growing <= 1)
        c->first_moved = nb_moved;
    if (c->nb_growing < 4 || nb_moved < c->nb_probes / 200 + 8 || 3 * nb_moved < 4 * c->first_moved)
        return 0;
    return refuse(gpu, "The motion is all zero while the depth moves: ",
                  "render the vectors again, in Blender with motion blur off");
}

/* Motion that has the jitter in it shakes in step with it, which no camera does. */
static void track_shake(FFPostCheck *c, const FFPostCheckFrame *f, bool follows_pair)
{
    const int phases = ff_post_jitter_length(f->jitter, f->color->w, f->output_w);
    float halton[2][2];

    for (int n = 0; n < 2; n++)
        ff_post_jitter_halton(halton[n], f->camera->index + f->jitter->start - n, phases);
    for (int axis = 0; axis < 2; axis++) {
        const float change = f->camera->jittered
                                 ? f->camera->prev_jitter[axis] - f->camera->jitter[axis]
                                 : halton[1][axis] - halton[0][axis];
        float mean = 0;

        for (int i = 0; i < c->nb_probes; i++)
            mean += c->probes[i].value[PROBE_PLACE][2 + axis] / (float)c->nb_probes;
        if (follows_pair) {
            const float step = change - c->change[axis], mean_step = mean - c->mean[axis];

            c->step_product += step * mean_step;
            c->step_norm += step * step;
            c->mean_step_norm += mean_step * mean_step;
        }
        c->change[axis] = change;
        c->mean[axis] = mean;
    }
}

static bool motion_shakes(const FFPostCheck *c)
{
    const float residual = c->mean_step_norm - 2 * c->step_product + c->step_norm;

    return residual < 0.1f * c->step_norm;
}

static float significance(const float *sums, int gain)
{
    return sums[gain] / sqrtf(sums[gain + 1] + FLT_MIN);
}

static bool wins(const float *sums, float least_significance)
{
    return significance(sums, SUM_GAIN) > least_significance &&
           sums[SUM_GAIN] > MIN_GAIN * sums[SUM_POINTS];
}

/* A pattern that lies and moves on whole pixels looks the same under every jitter. */
static bool moves_by_fractions(const FFPostCheck *c)
{
    int nb_fractional = 0;

    for (int i = 0; i < c->nb_probes; i++) {
        const float *motion = &c->probes[i].value[PROBE_PLACE][2];

        nb_fractional += hypotf(remainderf(motion[0], 1), remainderf(motion[1], 1)) > 0.02f;
    }
    return nb_fractional > c->nb_probes / 20;
}

/* Shading can move in any way, but not in step with a jitter sequence, and not with the depth. */
static bool is_proven(const FFPostCheck *c, int rival)
{
    const float *sums = c->sums[rival];
    const float depth = significance(sums, SUM_DEPTH_GAIN);
    const bool flips_one_axis = rival == FF_POST_RIVAL_FLIP_X || rival == FF_POST_RIVAL_FLIP_Y;
    const float other_error = FFMIN(sums[SUM_ERROR] + sums[SUM_GAIN], sums[SUM_STILL_ERROR]);

    if (c->nb_wins[rival] < 3 || !wins(sums, SIGNIFICANT) || depth < -SUGGESTIVE)
        return false;
    if (rival == FF_POST_RIVAL_NO_JITTER && !moves_by_fractions(c))
        return false;
    if (rival >= FF_POST_RIVAL_NO_JITTER)
        return sums[SUM_GAIN] > JITTER_FIT * c->best_shift_gain;
    if (rival >= FF_POST_RIVAL_YARDSTICKS)
        return false;
    /* Behind a fence, motion that spans its period fits the fence, but so does no motion. */
    if (significance(sums, SUM_LEAD) < SIGNIFICANT)
        return false;
    /* Nor is it enough to fit the bars, or the edges of shadows: most points must fit better. */
    if (significance(sums, SUM_VOTE) < SIGNIFICANT)
        return false;
    /* Slow motion along one axis may cross no silhouette; a flip then has to fit it closely. */
    if (depth > SIGNIFICANT || (flips_one_axis && wins(sums, SIGNIFICANT + SUGGESTIVE)))
        return sums[SUM_ERROR] < other_error;
    return sums[SUM_ERROR] < CLEARLY_BETTER * other_error &&
           sums[SUM_VOTE] > MIN_MAJORITY * sums[SUM_SQUARED_VOTE] &&
           sums[SUM_GAIN] > MIN_SHARE * c->sums[FF_POST_RIVAL_DECLARED][SUM_ERROR];
}

/* @return 1 if the picture moves, 0 if not, or an AVERROR */
static int compare(FFPostCheck *c, FFPostGPU *gpu, const FFPostCheckFrame *f)
{
    float warps[FF_POST_NB_RIVALS][4], sums[FF_POST_NB_RIVALS][NB_SUMS];
    const float *declared = warps[FF_POST_RIVAL_DECLARED];
    float shift_gain = 0;
    bool moves;
    int ret;

    for (int i = 0; i < FF_POST_NB_RIVALS; i++)
        ff_post_rival_warp(warps[i], i, f, &c->previous);
    if ((ret = ff_post_buffer(gpu, &c->warp_buf, sizeof(warps), NULL)) < 0 ||
        (ret = ff_post_buffer_write(gpu, c->warp_buf, warps)) < 0 ||
        (ret = ff_post_buffer(gpu, &c->sum_buf, sizeof(sums), NULL)) < 0)
        return ret;

    if ((ret = FF_POST_RUN(gpu, core_check_compare, 1, FF_POST_NB_RIVALS,
                           .p_jitter_change = { declared[2], declared[3] },
                           .p_size = { (float)f->color->w, (float)nb_rows(f->color) },
                           .p_nb_probes = c->nb_probes, .surfaces = c->surfaces,
                           .probes = c->probe_buf, .warps = c->warp_buf, .sums = c->sum_buf)) < 0 ||
        (ret = ff_post_buffer_read(gpu, c->sum_buf, sums)) < 0)
        return ret;

    moves = sums[FF_POST_RIVAL_REVERSED][SUM_POINTS] >= MIN_POINTS;
    for (int i = 0; i < FF_POST_NB_RIVALS; i++) {
        c->nb_wins[i] += wins(sums[i], 1.5f);
        moves |= wins(sums[i], SIGNIFICANT);
        if (i >= FF_POST_RIVAL_NO_JITTER)
            shift_gain = FFMAX(shift_gain, sums[i][SUM_GAIN]);
        for (int n = 0; n < NB_SUMS; n++)
            c->sums[i][n] += sums[i][n];
    }
    c->best_shift_gain += shift_gain;
    c->nb_inside_out += significance(sums[FF_POST_RIVAL_DECLARED], SUM_FARTHER) > 1.5f;
    c->nb_compared++;
    return moves;
}

/* Integers have no sign, so still is mid grey. Their scale may be any, which no rival covers. */
static bool lacks_offset(const FFPostCheck *c, const FFPostCheckFrame *f)
{
    const float *declared = c->sums[FF_POST_RIVAL_DECLARED];
    int nb_mid_grey = 0;

    for (int i = 0; i < c->nb_probes; i++) {
        const float *v = c->probes[i].value[PROBE_MOTION];

        nb_mid_grey += fabsf(v[0] - 0.5f) < 0.25f && fabsf(v[1] - 0.5f) < 0.25f;
    }
    return f->stored_motion->layout.sample_type == SAMPLE_INTEGER &&
           f->settings->motion_offset == 0 && nb_mid_grey > c->nb_probes / 2 &&
           declared[SUM_ERROR] > CLEARLY_BETTER * declared[SUM_STILL_ERROR];
}

/* What comes into view was behind something nearer. An object that appears does so only once. */
static bool depth_is_reversed(const FFPostCheck *c, const FFPostSettings *s)
{
    const float *declared = c->sums[FF_POST_RIVAL_DECLARED];

    return s->depth_type == FF_POST_DEPTH_PLANAR && c->nb_inside_out >= FRAMES_TO_REFUSE - 1 &&
           significance(declared, SUM_FARTHER) > SIGNIFICANT &&
           declared[SUM_FARTHER] > ONE_SIDED * declared[SUM_SQUARED_FARTHER];
}

static int judge(const FFPostCheck *c, FFPostGPU *gpu, const FFPostCheckFrame *f)
{
    static const char problem[] =
        "The declared motion and jitter do not explain the pictures: set ";
    int best = FF_POST_RIVAL_DECLARED;
    AVBPrint advice;

    if (c->nb_compared < FRAMES_TO_REFUSE)
        return 0;
    if (motion_shakes(c) && !f->settings->motion_jitter)
        return refuse(gpu, problem,
                      f->camera->jittered ? "motion_jitter=1" : "jitter=halton:motion_jitter=1");

    for (int i = 1; i < FF_POST_NB_RIVALS; i++) {
        if (c->sums[i][SUM_GAIN] > 1.001f * c->sums[best][SUM_GAIN])
            best = i;
    }
    if (is_proven(c, best)) {
        av_bprint_init(&advice, 0, AV_BPRINT_SIZE_AUTOMATIC);
        ff_post_rival_print(&advice, best, f);
        return refuse(gpu, problem, advice.str);
    }
    if (lacks_offset(c, f))
        return refuse(gpu, problem,
                      "motion_offset=-0.5, and motion_scale= to the pixels from black to white");
    if (depth_is_reversed(c, f->settings))
        return refuse(gpu, "What hides other things has the greater depth: set ",
                      "depth_type=reversed with near= and far=, or depth_type=inverse");
    return 0;
}

static int remember(FFPostCheck *c, FFPostGPU *gpu, const FFPostCheckFrame *f)
{
    const int ret =
        ff_post_texture(gpu, &c->surfaces, "rg16hf", f->color->w, nb_rows(f->color), NULL);

    c->previous = *f->settings;
    return ret < 0
               ? ret
               : FF_POST_RUN(gpu, core_remember, f->color->w, nb_rows(f->color),
                             .p_rows = { first_row(f->color), nb_rows(f->color) },
                             .in_color = f->color, .in_depth = f->depth, .surfaces = c->surfaces);
}

int ff_post_check(FFPostCheck **check, FFPostGPU *gpu, const FFPostCheckFrame *f)
{
    FFPostCheck *c = *check ? *check : (*check = av_mallocz(sizeof(**check)));
    const int64_t index = f->camera->index;
    bool continuous, moves = false;
    int ret;

    if (!c)
        return AVERROR(ENOMEM);
    if (c->nb_moving >= FRAMES_TO_PASS || FFMIN(f->color->w, f->color->h) < MIN_SIZE)
        return 0;

    continuous = c->surfaces && !f->camera->reset && c->surfaces->params.w == f->color->w &&
                 c->surfaces->params.h == nb_rows(f->color);
    if (!c->nb_seen++ || index == c->remembered + 1) {
        if ((ret = probe(c, gpu, f)) < 0 || (ret = check_pads(c, gpu, f->settings)) < 0 ||
            (ret = check_still(c, gpu, continuous)) < 0)
            return ret;
        if (continuous) {
            track_shake(c, f, c->nb_compared && index == c->compared + 1);
            if ((ret = compare(c, gpu, f)) < 0)
                return ret;
            c->compared = index;
            c->nb_moving += moves = ret;
            if ((ret = judge(c, gpu, f)) < 0)
                return ret;
        }
    }

    if (c->nb_moving == FRAMES_TO_PASS) {
        av_log(gpu->ctx, AV_LOG_VERBOSE, "The motion and jitter passed the check\n");
    } else if (moves || c->nb_growing || c->nb_seen <= FRAMES_TO_PASS || !(index % IDLE_INTERVAL)) {
        c->remembered = index;
        return remember(c, gpu, f);
    }
    return 0;
}
