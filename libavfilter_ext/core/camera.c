/*
 * What is known about the camera of a frame.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "libavutil/common.h"

#include "core/camera.h"

int ff_post_jitter_phases(int render_w, int output_w)
{
    return (int)av_clip64(INT64_C(8) * output_w * output_w / ((int64_t)render_w * render_w), 1,
                          INT_MAX);
}

int ff_post_jitter_length(const FFPostJitterOptions *jitter, int render_w, int output_w)
{
    return jitter->phases ? jitter->phases : ff_post_jitter_phases(render_w, output_w);
}

static float radical_inverse(int n, int base)
{
    double sum = 0, digit_weight = 1;

    for (; n; n /= base) {
        digit_weight /= base;
        sum += digit_weight * (n % base);
    }
    return (float)sum;
}

void ff_post_jitter_halton(float jitter[2], int64_t index, int phases)
{
    const int n = (int)(index % phases) + 1;

    jitter[0] = radical_inverse(n, 2) - 0.5f;
    jitter[1] = radical_inverse(n, 3) - 0.5f;
}

static float or_zero(float value)
{
    return isnan(value) ? 0 : value;
}

void ff_post_camera_advance(FFPostCamera *camera, const FFPostSettings *s,
                            const FFPostJitterOptions *jitter, int render_w, int output_w)
{
    float offset[2] = { 0, 0 };

    camera->jittered = jitter->mode == FF_POST_JITTER_HALTON;
    if (camera->jittered) {
        ff_post_jitter_halton(offset, camera->index + jitter->start,
                              ff_post_jitter_length(jitter, render_w, output_w));
    } else if (jitter->mode == FF_POST_JITTER_AUTO) {
        camera->jittered = !isnan(s->jitter_x) || !isnan(s->jitter_y);
        offset[0] = or_zero(s->jitter_x);
        offset[1] = or_zero(s->jitter_y);
    }
    for (int i = 0; i < 2; i++) {
        offset[i] *= i ? s->jitter_scale_y : s->jitter_scale_x;
        camera->prev_jitter[i] = camera->reset ? offset[i] : camera->jitter[i];
        camera->jitter[i] = offset[i];
    }
    camera->fov = or_zero(s->fov);
    camera->exposure = or_zero(s->exposure);
    camera->pre_exposure = s->pre_exposure;
}
