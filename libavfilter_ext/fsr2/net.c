/*
 * Upscales one frame alone, with a small convolutional network.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "libavutil/avassert.h"
#include "libavutil/base64.h"
#include "libavutil/intreadwrite.h"
#include "libavutil/mem.h"

#include "core/color.h"
#include "fsr2/net.h"
#include "fsr2/trail.h"
#include "shaders/fsr2/params.h"

FF_POST_DECLARE_PASS(fsr2_net_probe, FSR2_NET_PROBE_PARAMS);
FF_POST_DECLARE_PASS(fsr2_net_tune, FSR2_NET_TUNE_PARAMS);
FF_POST_DECLARE_PASS(fsr2_net_upscale, FSR2_NET_UPSCALE_PARAMS);

#define ROW_SIZE (NET_WIDTH * 2) /* bytes */

/* Rows of workgroups that wait for a cut: enough to fill a GPU, few enough to start at no cost. */
#define STANDBY_ROWS 4

/* Patches overlap, so a probe for every pixel would tell no more than one for this many. */
#define PIXELS_PER_PROBE 8

static const FFPostFSR2Weights *weights_of(const FFPostFSR2Net *net)
{
    return net->large ? &ff_post_fsr2_large_net : &ff_post_fsr2_small_net;
}

static void decode(uint8_t *rows, const char *base64, int size)
{
    const int decoded = av_base64_decode(rows, base64, size);

    av_assert0(decoded == size);
    for (int i = 0; i < size; i += 4)
        AV_WN32(rows + i, AV_RL32(rows + i));
}

static int load(FFPostGPU *gpu, FFPostFSR2Net *net)
{
    const FFPostFSR2Weights *weights = weights_of(net);
    const int nb_banks = weights->nb_blocks * weights->nb_banks;
    const int tuned_size = NET_TUNED_ROWS(nb_banks) * ROW_SIZE;
    const int net_size = nb_banks * NET_FAN_IN * ROW_SIZE + NET_SETS * tuned_size;
    const int classifier_size = NET_CLASSIFIER_ROWS * ROW_SIZE;
    const size_t sums_size = sizeof(float) * NET_MAX_GROUPS * (NET_WIDTH + 1);
    uint8_t *rows;
    int ret;

    if ((ret = ff_post_buffer(gpu, &net->sums, sums_size, NULL)) < 0 ||
        (ret = ff_post_buffer(gpu, &net->footage, sizeof(float) * FOOTAGE_SIZE, NULL)) < 0 ||
        (ret = ff_post_buffer(gpu, &net->tuned, tuned_size, NULL)) < 0)
        return ret;

    if (!(rows = av_malloc(classifier_size + net_size)))
        return AVERROR(ENOMEM);
    decode(rows, ff_post_fsr2_classifier, classifier_size);
    decode(rows + classifier_size, weights->base64, net_size);
    ret = ff_post_buffer(gpu, &net->weights, classifier_size + net_size, rows);
    av_free(rows);
    return ret;
}

static int count_probe_groups(const FFPostImage *color)
{
    const int nb_probes = FF_POST_CEIL_DIV(color->w * color->h, PIXELS_PER_PROBE);

    return FFMIN(FF_POST_CEIL_DIV(nb_probes, NET_PROBES), NET_MAX_GROUPS);
}

/* Jitter says that the frames are point samples from a renderer, so they need no probing. */
static int tune(FFPostGPU *gpu, FFPostFSR2Net *net, const FFPostImage *color, bool jittered)
{
    const int32_t *shift = color->layout.chroma_shift;
    const int nb_banks = weights_of(net)->nb_blocks * weights_of(net)->nb_banks;
    const int first_set = (NET_CLASSIFIER_ROWS + nb_banks * NET_FAN_IN) * NET_WIDTH / 2;
    const int set_size = NET_TUNED_ROWS(nb_banks) * NET_WIDTH / 2;
    const int nb_groups = jittered ? 0 : count_probe_groups(color);
    int ret;

    if (jittered && net->tuned_to_jitter)
        return 0;
    net->tuned_to_jitter = jittered;

    if (!net->weights && (ret = load(gpu, net)) < 0)
        return ret;
    if (nb_groups &&
        (ret = FF_POST_RUN(gpu, fsr2_net_probe, 1, nb_groups * NET_PROBES, .in_color = color,
                           .weights = net->weights, .sums = net->sums)) < 0)
        return ret;
    return FF_POST_RUN(
        gpu, fsr2_net_tune, set_size, 1, .p_first_set = first_set, .p_set_size = set_size,
        .p_nb_groups = nb_groups, .p_subsampled = (float)FFMIN(shift[0] + shift[1], 2) / 2,
        .weights = net->weights, .sums = net->sums, .footage = net->footage, .tuned = net->tuned);
}

/* An output pixel is resampled from 3x3 of the core, around a pixel that may lie past the edge. */
static int count_tiles(int size, int core, bool resample)
{
    return resample ? FF_POST_CEIL_DIV(size + 1, core - 2) : FF_POST_CEIL_DIV(size, core);
}

int ff_post_fsr2_upscale_working(FFPostGPU *gpu, FFPostFSR2Net *net, const FFPostSources *in,
                                 pl_buf meter, pl_tex working, bool only_at_cuts)
{
    const FFPostImage out = ff_post_texture_image(working, working->params.w, working->params.h);
    const FFPostImage *color = in->color;
    const FFPostFSR2Weights *weights = weights_of(net);
    const float *jitter = in->camera.jitter;
    const bool resample = in->camera.jittered || out.w != 2 * color->w || out.h != 2 * color->h;
    const int margins = 2 * weights->nb_blocks;
    const int core_w = FFMIN(NET_TILE_W - margins, resample ? NET_MAX_RESAMPLED_W : NET_TILE_W);
    const int core_h = NET_TILE_H - margins;
    const int nb_rows = count_tiles(color->h, core_h, resample);
    const int ret = tune(gpu, net, color, in->camera.jittered);

    if (ret < 0)
        return ret;
    return FF_POST_RUN(gpu, fsr2_net_upscale,
                       count_tiles(color->w, core_w, resample) * ff_post_fsr2_net_upscale.group[0],
                       only_at_cuts ? STANDBY_ROWS : nb_rows, .p_blocks = weights->nb_blocks,
                       .k_banks = weights->nb_banks, .k_core_w = core_w, .k_core_h = core_h,
                       .k_unroll = !gpu->device->is_software, .k_resample = resample,
                       .p_jitter = { jitter[0] - rintf(jitter[0]), jitter[1] - rintf(jitter[1]) },
                       .p_shift = { (int)rintf(jitter[0]), (int)rintf(jitter[1]) },
                       .p_step = { (float)color->w / (float)out.w, (float)color->h / (float)out.h },
                       .p_nb_rows = nb_rows, .p_only_at_cuts = only_at_cuts, .in_color = color,
                       .out_image = &out, .meter = meter, .weights = net->weights,
                       .tuned = net->tuned);
}
