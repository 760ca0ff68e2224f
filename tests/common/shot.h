/*
 * Shots: a scene given as a function, sampled into the clips that a temporal upscaler takes.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef TESTS_COMMON_SHOT_H
#define TESTS_COMMON_SHOT_H

#include "graph.h"

/** What a ray finds. It comes in as opaque black at 5 m, at rest and without a mask. */
typedef struct ShotSample {
    float color[4];
    float depth, motion[2], mask;
} ShotSample;

/** Frame n at x and y, in input pixels: without jitter, the first pixel's centre is at 0.5. */
typedef void ShotScene(ShotSample *sample, double x, double y, int n);

typedef struct ShotParams {
    ShotScene *scene;
    int w, h;       /**< 128x72 if left out */
    int nb_frames;  /**< 48 if left out */
    int unjittered; /**< otherwise Halton with 32 phases, which is also in the metadata */
    int has_alpha;  /**< premultiplied */
} ShotParams;

/** Linear float, in the native conventions. */
typedef struct Shot {
    Clip *color, *depth, *motion, *mask;
} Shot;

/** SHOT(scene, .nb_frames = 8) */
#define SHOT(...) shot_render(&(ShotParams){ .scene = __VA_ARGS__ })
Shot shot_render(const ShotParams *params);

/** Frame n without jitter, sampled at the centres of w by h pixels that cover 128x72. */
Picture shot_truth(ShotScene *scene, int n, int w, int h);

/** A seed that differs from pixel to pixel and frame to frame. */
uint32_t shot_seed(double x, double y, int n);

/** Two waves about 0.5, the finer 6.6 pixels long. */
float shot_texture(double x, double y);
/** Scenes of that texture: at rest, and moving by (1.25, -0.5) pixels a frame. */
ShotScene shot_still, shot_pan;
void shot_set_gray(ShotSample *sample, double value);

/** fsr2_vulkan with depth, motion and these options, which start with a colon. */
Clip *shot_upscale(Shot shot, const char *options);
/** The same, with the mask on the pad of that name. */
Clip *shot_upscale_masked(Shot shot, const char *pad, const char *options);

/** The options for each way in which fsr2_vulkan uses other frames, up to a NULL. */
extern const char *const shot_paths[];

/** Run a statement for each of shot_paths. */
#define FOR_EACH_PATH(path)                             \
    for (const char *const *each = shot_paths, *(path); \
         ((path) = *each) && (test_context("%s", path), 1); each++)

#endif /* TESTS_COMMON_SHOT_H */
