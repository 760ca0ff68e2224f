/*
 * Shots: a scene given as a function, sampled into the clips that a temporal upscaler takes.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <string.h>

#include "case.h"
#include "render.h"
#include "shot.h"

enum { SHOT_W = 128, SHOT_H = 72, SHOT_FRAMES = 48 };

const char *const shot_paths[] = { ":lookahead=0", "", NULL };

static ShotSample trace(ShotScene *scene, double x, double y, int n)
{
    ShotSample sample = { .color = { 0, 0, 0, 1 }, .depth = 5 };

    scene(&sample, x, y, n);
    return sample;
}

static void add_frame(const Shot *shot, const ShotParams *params, int n)
{
    const int w = params->w ? params->w : SHOT_W, h = params->h ? params->h : SHOT_H;
    const double jitter_x = params->unjittered ? 0 : render_jitter(n, 0);
    const double jitter_y = params->unjittered ? 0 : render_jitter(n, 1);
    const Picture color = picture_gray(w, h, 0), depth = picture_gray(w, h, 0);
    const Picture motion = picture_gray(w, h, 0), mask = picture_gray(w, h, 0);
    AVFrame *frame;

    for (int y = 0; y < h; y++) {
        for (int x = 0; x < w; x++) {
            const ShotSample s = trace(params->scene, x + 0.5 - jitter_x, y + 0.5 - jitter_y, n);

            memcpy(picture_at(color, x, y), s.color, sizeof(s.color));
            memcpy(picture_at(motion, x, y), s.motion, sizeof(s.motion));
            *picture_at(depth, x, y) = s.depth;
            *picture_at(mask, x, y) = s.mask;
        }
    }
    clip_add_picture(shot->depth, depth, AV_PIX_FMT_GRAYF32);
    clip_add_picture(shot->motion, motion, AV_PIX_FMT_GBRPF32);
    clip_add_picture(shot->mask, mask, AV_PIX_FMT_GRAYF32);
    frame = clip_add_picture(shot->color, color,
                             params->has_alpha ? AV_PIX_FMT_GBRAPF32 : AV_PIX_FMT_GBRPF32);
    if (params->has_alpha)
        frame->alpha_mode = AVALPHA_MODE_PREMULTIPLIED;
    if (!params->unjittered) {
        frame_set_number(frame, "ffpost.jitter_x", jitter_x);
        frame_set_number(frame, "ffpost.jitter_y", jitter_y);
    }
}

Shot shot_render(const ShotParams *params)
{
    const Shot shot = { clip_new(), clip_new(), clip_new(), clip_new() };

    for (int n = 0; n < (params->nb_frames ? params->nb_frames : SHOT_FRAMES); n++)
        add_frame(&shot, params, n);
    return shot;
}

Picture shot_truth(ShotScene *scene, int n, int w, int h)
{
    const Picture truth = picture_gray(w, h, 0);

    for (int y = 0; y < h; y++) {
        for (int x = 0; x < w; x++) {
            const ShotSample s = trace(scene, (x + 0.5) * SHOT_W / w, (y + 0.5) * SHOT_H / h, n);

            memcpy(picture_at(truth, x, y), s.color, sizeof(s.color));
        }
    }
    return truth;
}

uint32_t shot_seed(double x, double y, int n)
{
    return ((uint32_t)x * 997 + (uint32_t)y) * 61 + n;
}

float shot_texture(double x, double y)
{
    return (float)(0.5 + 0.2 * sin(0.9 * x + 0.3 * y) + 0.2 * sin(0.2 * x - 0.7 * y));
}

void shot_set_gray(ShotSample *sample, double value)
{
    sample->color[0] = sample->color[1] = sample->color[2] = (float)value;
}

void shot_still(ShotSample *sample, double x, double y, int n)
{
    shot_set_gray(sample, shot_texture(x, y));
}

void shot_pan(ShotSample *sample, double x, double y, int n)
{
    shot_set_gray(sample, shot_texture(x - 1.25 * n, y + 0.5 * n));
    sample->motion[0] = -1.25f;
    sample->motion[1] = 0.5f;
}

Clip *shot_upscale(Shot shot, const char *options)
{
    return RUN(test_format("fsr2_vulkan=inputs=depth+motion%s", options),
               .in = { shot.color, shot.depth, shot.motion })
        .out[0];
}

Clip *shot_upscale_masked(Shot shot, const char *pad, const char *options)
{
    return RUN(test_format("fsr2_vulkan=inputs=depth+motion+%s%s", pad, options),
               .in = { shot.color, shot.depth, shot.motion, shot.mask })
        .out[0];
}
