/*
 * Motion for a background that has no vectors, when no matrix tells what the camera did.
 *
 * Cycles before Blender 5 leaves the sky's vectors at zero, and its files do not hold the camera.
 * A temporal filter would smear the sky of every pan.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "core/color.h"
#include "core/pass.h"
#include "core/sky.h"
#include "shaders/core/params.h"

FF_POST_DECLARE_PASS(core_remember, CORE_REMEMBER_PARAMS);
FF_POST_DECLARE_PASS(core_sky_fit, CORE_SKY_FIT_PARAMS);
FF_POST_DECLARE_PASS(core_sky_apply, CORE_SKY_APPLY_PARAMS);

int ff_post_sky_fill(FFPostSky *sky, FFPostGPU *gpu, const FFPostCamera *camera,
                     const FFPostImage *color, const FFPostImage *depth, pl_tex motion)
{
    const int w = color->w, h = color->h;
    const FFPostImage vectors = ff_post_texture_image(motion, w, h);
    const float *jitter = camera->jitter;
    pl_tex previous = sky->surfaces[1];
    const bool have_previous = previous && !camera->reset && camera->index == sky->next_index &&
                               previous->params.w == w && previous->params.h == h;
    int ret;

    if ((ret = ff_post_texture(gpu, &sky->surfaces[0], "rg16hf", w, h, NULL)) < 0 ||
        (ret = ff_post_buffer(gpu, &sky->fitted, NB_TERMS * sizeof(float), NULL)) < 0 ||
        (ret = FF_POST_RUN(gpu, core_remember, w, h, .p_rows = { 0, h }, .in_color = color,
                           .in_depth = depth, .surfaces = sky->surfaces[0])) < 0)
        return ret;

    ret = FF_POST_RUN(
        gpu, core_sky_fit, 1, 1, .p_size = { w, h }, .p_jitter = { jitter[0], jitter[1] },
        .p_jitter_change = { camera->prev_jitter[0] - jitter[0],
                             camera->prev_jitter[1] - jitter[1] },
        .p_have_previous = have_previous, .in_depth = depth, .in_motion = &vectors,
        .surfaces = sky->surfaces[0], .previous_surfaces = previous, .fitted = sky->fitted);
    if (ret < 0)
        return ret;

    FFSWAP(pl_tex, sky->surfaces[0], sky->surfaces[1]);
    sky->next_index = camera->index + 1;
    return FF_POST_RUN(gpu, core_sky_apply, w, h, .p_size = { w, h },
                       .p_jitter = { jitter[0], jitter[1] }, .in_depth = depth,
                       .fitted = sky->fitted, .native_motion = motion);
}
