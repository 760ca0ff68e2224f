/*
 * Upscales input that brings no motion: each frame alone, then blended along the optical flow.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_FSR2_FLOW_WINDOW_H
#define FFPOST_FSR2_FLOW_WINDOW_H

#include "fsr2/flow.h"
#include "fsr2/net.h"

typedef struct FFPostFSR2FlowWindow {
    int nb_future; ///< the longest delay, up to FLOW_REACH; set it before the first frame

    FFPostFSR2Flow flow;
    FFPostFSR2FlowFrame frames[FLOW_NEIGHBOURS + 1]; ///< a ring
    int64_t nb_added, nb_shown;
    int64_t next_index; ///< the camera's index in a frame that follows the newest
    pl_tex shown[2];    ///< in real time: the results, which take turns
    pl_tex kept;        ///< with look-ahead: the corrections of the last frame shown
    pl_tex stillness;   ///< for each quad, the frames that it has not moved in
    pl_tex working;     ///< a result that is yet to be sharpened
} FFPostFSR2FlowWindow;

/**
 * Upscale a frame alone, and find its flow. At most nb_future frames may be waiting to be shown.
 *
 * @param meter     from ff_post_fsr2_measure(), which need not find cuts
 * @param sharpness for when this frame is shown
 */
int ff_post_fsr2_flow_window_add(FFPostGPU *gpu, FFPostFSR2FlowWindow *window, FFPostFSR2Net *net,
                                 const FFPostSources *in, pl_buf meter, float sharpness);

/** Make the oldest frame that has not been shown. */
int ff_post_fsr2_flow_window_show(FFPostGPU *gpu, FFPostFSR2FlowWindow *window,
                                  const FFPostImage *out);

/** Show the flow of that frame in its place; see ff_post_fsr2_flow_show(). */
int ff_post_fsr2_flow_window_debug(FFPostGPU *gpu, FFPostFSR2FlowWindow *window, bool confidence,
                                   const FFPostImage *out);

#endif /* FFPOST_FSR2_FLOW_WINDOW_H */
