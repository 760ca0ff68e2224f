/*
 * Clips: the frames that go into one pad of a graph, or come out of one.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef TESTS_COMMON_CLIP_H
#define TESTS_COMMON_CLIP_H

#include "frame.h"

typedef struct Clip {
    AVFrame **frames;
    int nb_frames;
    AVRational time_base; /**< 1/25 in a new clip */
    int was_vulkan;       /**< an output that left the graph as Vulkan frames */
} Clip;

Clip *clip_new(void);

/** Append and return a new reference to the frame. If it has no pts, it gets its index. */
AVFrame *clip_add(Clip *clip, const AVFrame *frame);
AVFrame *clip_add_picture(Clip *clip, Picture pic, enum AVPixelFormat format);

/** One frame or picture, nb_frames times over. */
Clip *clip_repeat(const AVFrame *frame, int nb_frames);
Clip *clip_still(Picture pic, enum AVPixelFormat format, int nb_frames);

/** Decode the first video stream of a file. */
Clip *clip_read(const char *path);

/** Frame n; -1 is the last. One that is not there fails the case. */
AVFrame *clip_frame(const Clip *clip, int n);
Picture clip_picture(const Clip *clip, int n);

/** Whether both have as many frames, at least one, and frame_equal() holds for each. */
int clip_equal(const Clip *a, const Clip *b);

#endif /* TESTS_COMMON_CLIP_H */
