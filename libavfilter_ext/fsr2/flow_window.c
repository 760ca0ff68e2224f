/*
 * Upscales input that brings no motion: each frame alone, then blended along the optical flow.
 *
 * In real time, the past reaches a frame through the result before it. With look-ahead, a frame
 * reads the pictures of its neighbours on both sides.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "libavutil/pixdesc.h"

#include "core/color.h"
#include "fsr2/flow_window.h"
#include "fsr2/picture.h"
#include "fsr2/trail.h"

FF_POST_DECLARE_PASS(fsr2_flow_blend, FSR2_FLOW_BLEND_PARAMS);
FF_POST_DECLARE_PASS(fsr2_flow_gather, FSR2_FLOW_GATHER_PARAMS);

/** Store frame n with its correction, as the output or else as working colour. */
typedef int Correct(FFPostGPU *gpu, FFPostFSR2FlowWindow *window, int64_t n, bool working,
                    const FFPostImage *out);

static FFPostFSR2FlowFrame *frame_at(FFPostFSR2FlowWindow *window, int64_t n)
{
    const int nb_past = window->nb_future ? FLOW_REACH : 1;

    return &window->frames[n % (nb_past + 1 + window->nb_future)];
}

/* Halves keep the codes of flat colour up to 10 bits. Not every GPU can filter floats. */
static int make_picture(FFPostGPU *gpu, pl_tex *tex)
{
    AVFilterLink *outlink = gpu->ctx->outputs[0];
    pl_fmt floats = pl_find_named_fmt(gpu->pl, "rgba32f");
    const bool deep = av_pix_fmt_desc_get(ff_post_link_format(outlink))->comp[0].depth > 10 &&
                      floats && (floats->caps & PL_FMT_CAP_LINEAR);

    return ff_post_texture(gpu, tex, deep ? floats->name : FSR2_WORKING_FORMAT, outlink->w,
                           outlink->h, NULL);
}

int ff_post_fsr2_flow_window_add(FFPostGPU *gpu, FFPostFSR2FlowWindow *window, FFPostFSR2Net *net,
                                 const FFPostSources *in, pl_buf meter, float sharpness)
{
    FFPostFSR2FlowFrame *frame = frame_at(window, window->nb_added);
    const bool reset =
        in->camera.reset || !window->nb_added || in->camera.index != window->next_index;
    int ret;

    frame->slot = (int)(window->nb_added % FLOW_SLOTS);
    frame->sharpness = sharpness;
    if ((ret = make_picture(gpu, &frame->picture)) < 0 ||
        (ret = ff_post_fsr2_upscale_working(gpu, net, in, meter, frame->picture, false)) < 0)
        return ret;
    ret = ff_post_fsr2_flow_find(gpu, &window->flow, frame, in, meter, net->footage, reset);
    if (ret < 0)
        return ret;
    window->nb_added++;
    window->next_index = in->camera.index + 1;
    return 0;
}

/* Bind the neighbours of frame n that there are. The flow between two frames is the later one's. */
static void bind_neighbours(struct fsr2_flow_gather *args, FFPostFSR2FlowWindow *window, int64_t n)
{
    pl_tex *const pictures[] = { &args->picture_0, &args->picture_1, &args->picture_2,
                                 &args->picture_3, &args->picture_4, &args->picture_5 };
    pl_tex *const flows[] = { &args->flow_0, &args->flow_1, &args->flow_2,
                              &args->flow_3, &args->flow_4, &args->flow_5 };

    for (int i = 0; i < FLOW_NEIGHBOURS; i++) {
        const int64_t other = n + FLOW_NEIGHBOUR_TIME(i), later = other + (other < n);

        if (other >= 0 && other < window->nb_added)
            *pictures[i] = frame_at(window, other)->picture;
        if (later >= 0 && later < window->nb_added)
            *flows[i] = frame_at(window, later)->flow;
    }
}

static int gather(FFPostGPU *gpu, FFPostFSR2FlowWindow *window, int64_t n, bool working,
                  const FFPostImage *out)
{
    const FFPostFSR2FlowFrame *frame = frame_at(window, n);
    const int w = frame->flow->params.w, h = frame->flow->params.h;
    const int ret = ff_post_texture(gpu, &window->kept, FSR2_WORKING_FORMAT, 2 * w, 2 * h, NULL);
    struct fsr2_flow_gather args = {
        .k_working = working,
        .p_nb_future = (int)(window->nb_added - n - 1),
        .p_slot = frame->slot,
        .p_step = FSR2_VEC2(frame->step),
        .picture = frame->picture,
        .notes = frame->notes,
        .gains = window->flow.gains,
        .stillness = window->stillness,
        .kept = window->kept,
        .out_image = out,
    };

    if (ret < 0)
        return ret;
    bind_neighbours(&args, window, n);
    return ff_post_pass_run(gpu, &ff_post_fsr2_flow_gather, w, h, &args);
}

static int blend(FFPostGPU *gpu, FFPostFSR2FlowWindow *window, int64_t n, bool working,
                 const FFPostImage *out)
{
    const FFPostFSR2FlowFrame *frame = frame_at(window, n);
    int ret;

    FFSWAP(pl_tex, window->shown[0], window->shown[1]);
    if ((ret = make_picture(gpu, &window->shown[0])) < 0)
        return ret;
    return FF_POST_RUN(gpu, fsr2_flow_blend, frame->flow->params.w, frame->flow->params.h,
                       .k_working = working, .p_slot = frame->slot, .picture = frame->picture,
                       .notes = frame->notes, .gains = window->flow.gains,
                       .stillness = window->stillness, .out_image = out,
                       .picture_0 = n ? frame_at(window, n - 1)->picture : NULL,
                       .flow_0 = frame->flow, .prev = window->shown[1], .next = window->shown[0]);
}

int ff_post_fsr2_flow_window_show(FFPostGPU *gpu, FFPostFSR2FlowWindow *window,
                                  const FFPostImage *out)
{
    const int64_t n = window->nb_shown++;
    const FFPostFSR2FlowFrame *frame = frame_at(window, n);
    Correct *const correct = window->nb_future ? gather : blend;
    FFPostImage working;
    int ret = ff_post_texture(gpu, &window->stillness, "r16hf", frame->flow->params.w,
                              frame->flow->params.h, NULL);

    if (ret < 0)
        return ret;
    if (!frame->sharpness)
        return correct(gpu, window, n, false, out);

    if ((ret = make_picture(gpu, &window->working)) < 0)
        return ret;
    working = ff_post_texture_image(window->working, out->w, out->h);
    if ((ret = correct(gpu, window, n, true, &working)) < 0)
        return ret;
    return ff_post_fsr2_finish(gpu, window->working, frame->notes, frame->sharpness, out);
}

int ff_post_fsr2_flow_window_debug(FFPostGPU *gpu, FFPostFSR2FlowWindow *window, bool confidence,
                                   const FFPostImage *out)
{
    return ff_post_fsr2_flow_show(gpu, frame_at(window, window->nb_shown++), confidence, out);
}
