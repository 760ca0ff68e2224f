/*
 * Dense optical flow between consecutive upscaled pictures, for input that brings no motion.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_FSR2_FLOW_H
#define FFPOST_FSR2_FLOW_H

#include "core/filter.h"
#include "shaders/fsr2/params.h"

typedef struct FFPostFSR2Pyramid {
    pl_tex luma[FLOW_MAX_LEVELS];
    pl_tex log_depth; ///< NULL without depth
} FFPostFSR2Pyramid;

typedef struct FFPostFSR2Flow {
    FFPostFSR2Pyramid older, newer;
    pl_tex cells[FLOW_MAX_LEVELS];
    pl_buf gains; ///< of the last FLOW_SLOTS frames
} FFPostFSR2Flow;

typedef struct FFPostFSR2FlowFrame {
    pl_tex picture; ///< from ff_post_fsr2_upscale_working(); all must have one size
    pl_tex flow;    ///< to the frame before: see shaders/fsr2/flow_common.glsl
    pl_buf notes;   ///< a copy of its meter, and of the net's verdict on its footage
    float step[2];  ///< input pixels in a pixel of the flow
    int slot;       ///< in gains
    float sharpness;
} FFPostFSR2FlowFrame;

/**
 * Take in the next frame, which has its picture and its slot, and give it flow, notes and step.
 *
 * @param reset it has nothing in common with the last, or is the first: trust nothing
 */
int ff_post_fsr2_flow_find(FFPostGPU *gpu, FFPostFSR2Flow *flow, FFPostFSR2FlowFrame *frame,
                           const FFPostSources *in, pl_buf meter, pl_buf footage, bool reset);

/** Show a frame's vectors, in input pixels, or else the confidence in them. */
int ff_post_fsr2_flow_show(FFPostGPU *gpu, const FFPostFSR2FlowFrame *frame, bool confidence,
                           const FFPostImage *out);

#endif /* FFPOST_FSR2_FLOW_H */
