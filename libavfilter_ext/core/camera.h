/*
 * What is known about the camera of a frame.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_CORE_CAMERA_H
#define FFPOST_CORE_CAMERA_H

#include <stdbool.h>
#include <stdint.h>

#include "core/settings.h"

typedef struct FFPostCamera {
    int64_t index;    ///< frames before this one, graph rebuilds included
    float frame_time; ///< seconds since the previous frame; 0 for the first, or if unknown
    bool reset;       ///< the previous frame is of no use: the first frame, or a declared cut
    bool jittered;    ///< a jitter is declared, though it may be 0 in this frame
    float jitter[2];  ///< render pixels; positive moves the content right and down
    float prev_jitter[2];
    float fov;          ///< vertical, in degrees; 0 if unknown
    float pixel_aspect; ///< a pixel's width over its height
    bool depth_scaled;  ///< depth_scale is given, though it may be 1
    float exposure;     ///< 0 if unknown
    float pre_exposure; ///< what the colour has been multiplied by; 1 if unknown
} FFPostCamera;

/** Where the jitter comes from. */
typedef struct FFPostJitterOptions {
    int mode; ///< enum FFPostJitter
    int start;
    int phases; ///< 0 for ff_post_jitter_phases()
} FFPostJitterOptions;

/**
 * Turn the camera of the previous frame into that of the next. The caller sets index,
 * frame_time, reset, pixel_aspect and depth_scaled.
 *
 * @param s complete settings
 */
void ff_post_camera_advance(FFPostCamera *camera, const FFPostSettings *s,
                            const FFPostJitterOptions *jitter, int render_w, int output_w);

/** The length of the Halton sequence for a ratio of widths. */
int ff_post_jitter_phases(int render_w, int output_w);

/** The same, unless the options set it. */
int ff_post_jitter_length(const FFPostJitterOptions *jitter, int render_w, int output_w);

/** The Halton (2, 3) offset of a frame, within half a pixel of 0. */
void ff_post_jitter_halton(float jitter[2], int64_t index, int phases);

#endif /* FFPOST_CORE_CAMERA_H */
