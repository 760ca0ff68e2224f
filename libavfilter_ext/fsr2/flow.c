/*
 * Dense optical flow between consecutive upscaled pictures, for input that brings no motion.
 *
 * Those pictures have lost their jitter and most of their jaggies and codec noise, which would
 * all pass for motion, and they keep their size whatever the input does.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/flow.h"
#include "fsr2/pads.h"
#include "fsr2/trail.h"

FF_POST_DECLARE_PASS(fsr2_flow_keep, FSR2_FLOW_KEEP_PARAMS);
FF_POST_DECLARE_PASS(fsr2_flow_reduce, FSR2_FLOW_REDUCE_PARAMS);
FF_POST_DECLARE_PASS(fsr2_flow_search, FSR2_FLOW_SEARCH_PARAMS);
FF_POST_DECLARE_PASS(fsr2_flow_dense, FSR2_FLOW_DENSE_PARAMS);
FF_POST_DECLARE_PASS(fsr2_flow_view, FSR2_FLOW_VIEW_PARAMS);

#define COARSEST_SIZE 32 ///< the search begins with the first level that is no larger
#define WIDE_LEVELS   2  ///< the coarsest, which also search around what they inherit
#define FINE_LEVELS   2  ///< the finest, which are damped more

#define SCALAR_FORMAT "r16hf"
#define VECTOR_FORMAT "rgba16hf"

/* Make a texture that has a texel for each square of that side in another. */
static int shrunk_texture(FFPostGPU *gpu, pl_tex *tex, const char *format, pl_tex larger, int side)
{
    return ff_post_texture(gpu, tex, format, FF_POST_CEIL_DIV(larger->params.w, side),
                           FF_POST_CEIL_DIV(larger->params.h, side), NULL);
}

static int run_in_tiles(FFPostGPU *gpu, const FFPostShader *shader, pl_tex level, const void *args)
{
    return ff_post_pass_run(
        gpu, shader, FF_POST_CEIL_DIV(level->params.w, FLOW_REDUCE_TILE) * shader->group[0],
        FF_POST_CEIL_DIV(level->params.h, FLOW_REDUCE_TILE) * shader->group[1], args);
}

/* Make the newer pyramid, and the frame's notes. */
static int keep(FFPostGPU *gpu, FFPostFSR2Flow *flow, FFPostFSR2FlowFrame *frame,
                const FFPostSources *in, pl_buf meter, pl_buf footage)
{
    const FFPostImage *depth = in->pad[FSR2_DEPTH];
    pl_tex *luma = flow->newer.luma, *log_depth = &flow->newer.log_depth;
    int ret;

    for (int i = 0; i < FLOW_MAX_LEVELS; i++) {
        if ((ret = shrunk_texture(gpu, &luma[i], SCALAR_FORMAT, frame->picture, 2 << i)) < 0)
            return ret;
    }
    if ((ret = ff_post_buffer(gpu, &frame->notes, FLOW_NOTES_SIZE * sizeof(float), NULL)) < 0 ||
        (ret = ff_post_buffer(gpu, &flow->gains, FLOW_SLOTS * sizeof(float), NULL)) < 0 ||
        (depth && (ret = shrunk_texture(gpu, log_depth, SCALAR_FORMAT, luma[0], 1)) < 0))
        return ret;

    const struct fsr2_flow_keep fine = {
        .p_slot = frame->slot,
        .p_step = FSR2_VEC2(frame->step),
        .p_jitter = FSR2_VEC2(in->camera.jitter),
        .in_depth = depth,
        .finer = frame->picture,
        .meter = meter,
        .footage = footage,
        .notes = frame->notes,
        .gains = flow->gains,
        .level_0 = luma[0],
        .level_1 = luma[1],
        .level_2 = luma[2],
        .log_depth = *log_depth,
    };
    const struct fsr2_flow_reduce coarse = {
        .finer = luma[2],
        .level_0 = luma[3],
        .level_1 = luma[4],
        .level_2 = luma[5],
        .level_3 = luma[6],
    };
    if ((ret = run_in_tiles(gpu, &ff_post_fsr2_flow_keep, fine.level_0, &fine)) < 0)
        return ret;
    return run_in_tiles(gpu, &ff_post_fsr2_flow_reduce, coarse.level_0, &coarse);
}

static int coarsest_level(const pl_tex *luma)
{
    int i = 0;

    while (i < FLOW_MAX_LEVELS - 1 && FFMAX(luma[i]->params.w, luma[i]->params.h) > COARSEST_SIZE)
        i++;
    return i;
}

static int search(FFPostGPU *gpu, FFPostFSR2Flow *flow)
{
    const int first = coarsest_level(flow->newer.luma);
    pl_tex coarser = NULL;
    int ret;

    for (int i = first; i >= 0; i--) {
        pl_tex here = flow->newer.luma[i], *cells = &flow->cells[i];

        if ((ret = shrunk_texture(gpu, cells, VECTOR_FORMAT, here, FLOW_CELL)) < 0 ||
            (ret = FF_POST_RUN(gpu, fsr2_flow_search, (*cells)->params.w, (*cells)->params.h,
                               .p_fine = i < FINE_LEVELS, .p_coarsest = !coarser,
                               .p_wide = first - i < WIDE_LEVELS, .here = here,
                               .there = flow->older.luma[i], .coarser = coarser, .cells = *cells)) <
                0)
            return ret;
        coarser = *cells;
    }
    return 0;
}

int ff_post_fsr2_flow_find(FFPostGPU *gpu, FFPostFSR2Flow *flow, FFPostFSR2FlowFrame *frame,
                           const FFPostSources *in, pl_buf meter, pl_buf footage, bool reset)
{
    FFPostFSR2Pyramid *here = &flow->newer, *there = &flow->older;
    pl_tex picture = frame->picture;
    int ret;

    FFSWAP(FFPostFSR2Pyramid, *here, *there);
    frame->step[0] = 2 * (float)in->color->w / (float)picture->params.w;
    frame->step[1] = 2 * (float)in->color->h / (float)picture->params.h;
    if ((ret = shrunk_texture(gpu, &frame->flow, VECTOR_FORMAT, picture, 2)) < 0 ||
        (ret = keep(gpu, flow, frame, in, meter, footage)) < 0 ||
        (!reset && (ret = search(gpu, flow)) < 0))
        return ret;
    return FF_POST_RUN(gpu, fsr2_flow_dense, FF_POST_CEIL_DIV(frame->flow->params.w, 2),
                       FF_POST_CEIL_DIV(frame->flow->params.h, 2),
                       .k_depth = here->log_depth != NULL, .p_reset = reset, .here = here->luma[0],
                       .there = there->luma[0], .here_depth = here->log_depth,
                       .there_depth = there->log_depth, .cells = flow->cells[0],
                       .flow = frame->flow);
}

int ff_post_fsr2_flow_show(FFPostGPU *gpu, const FFPostFSR2FlowFrame *frame, bool confidence,
                           const FFPostImage *out)
{
    return FF_POST_RUN(gpu, fsr2_flow_view, out->w, out->h, .k_confidence = confidence,
                       .p_step = FSR2_VEC2(frame->step), .flow = frame->flow, .out_image = out);
}
