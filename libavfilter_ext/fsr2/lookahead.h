/*
 * Look-ahead: makes each frame from the raw samples of the frames before and after it.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_FSR2_LOOKAHEAD_H
#define FFPOST_FSR2_LOOKAHEAD_H

#include "core/filter.h"
#include "shaders/fsr2/params.h"

/** A grid of slots of one size, border included, which holds a frame each. */
typedef struct FFPostFSR2Grid {
    int slot_size[2];
    int columns;
} FFPostFSR2Grid;

typedef struct FFPostFSR2Lookahead {
    /* The window: a ring of frames, in which frame n takes slot n % nb_slots */
    FFPostFSR2Grid grid;
    pl_tex color, surface, masks, marks; ///< atlases; see shaders/fsr2/ahead_keep.glsl
    pl_tex spare;                        ///< an atlas that frames have outgrown, shrunk to nothing
    pl_buf frames;                       ///< FRAME_FLOATS for each slot
    int nb_slots, delay;
    int64_t nb_added, nb_marked, nb_shown;
    int64_t next_index; ///< the camera's index in a frame that follows the newest
    bool alpha;
    struct {
        float size[2];
        float sharpness;
    } slots[AHEAD_MAX_SLOTS];

    /* The frame that is being made */
    pl_tex means, moments, working;
    pl_buf meter, weights;
} FFPostFSR2Lookahead;

/**
 * Fix the length of the window, unless that is done.
 *
 * @param nb_future the frames that the user asks for
 * @return the delay: as many, or fewer if the GPU's largest texture cannot hold them. With 0,
 *         look-ahead cannot be used.
 */
int ff_post_fsr2_lookahead_delay(FFPostGPU *gpu, FFPostFSR2Lookahead *ahead, int nb_future);

/**
 * Copy a frame into the window. At most the delay's worth of frames may be waiting to be shown.
 *
 * @param meter     from ff_post_fsr2_measure(), which need not find cuts
 * @param masks     from ff_post_fsr2_make_masks()
 * @param sharpness for when this frame is shown
 */
int ff_post_fsr2_lookahead_add(FFPostGPU *gpu, FFPostFSR2Lookahead *ahead, const FFPostSources *in,
                               pl_buf meter, pl_tex masks, float sharpness);

/**
 * Make the oldest frame that has not been shown.
 *
 * @param samples store the weight of the samples under each pixel in place of the picture
 */
int ff_post_fsr2_lookahead_show(FFPostGPU *gpu, FFPostFSR2Lookahead *ahead, bool samples,
                                const FFPostImage *out);

#endif /* FFPOST_FSR2_LOOKAHEAD_H */
