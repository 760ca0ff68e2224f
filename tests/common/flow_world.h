/*
 * A world in which optical flow has something to follow at every scale, and its recording.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef TESTS_COMMON_FLOW_WORLD_H
#define TESTS_COMMON_FLOW_WORLD_H

#include "shot.h"

/** Colour a sample with slanted tiles of 3 to 24 pixels, from 0.1 to 0.7, that never repeat. */
void flow_world(ShotSample *sample, double x, double y);

/** That world, moving by (0.7, -0.3) pixels a frame. */
ShotScene flow_world_pan;

/** The values of an RGB clip as yuv420p, after x264 at CRF 18. */
Clip *flow_through_h264(const Clip *clip);

#endif /* TESTS_COMMON_FLOW_WORLD_H */
