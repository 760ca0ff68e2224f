/*
 * Brings depth and motion to the native convention. Native input costs nothing.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "libavutil/mathematics.h"

#include "core/color.h"
#include "core/gbuffer.h"
#include "core/pass.h"
#include "shaders/core/params.h"

FF_POST_DECLARE_PASS(core_convert, CORE_CONVERT_PARAMS);
FF_POST_DECLARE_PASS(core_reverse_motion, CORE_REVERSE_MOTION_PARAMS);

static bool is_device_depth(const FFPostSettings *s)
{
    return s->depth_type == FF_POST_DEPTH_DEVICE || s->depth_type == FF_POST_DEPTH_REVERSED;
}

static bool is_native_depth(const FFPostSettings *s)
{
    return s->depth_type == FF_POST_DEPTH_PLANAR && s->depth_scale * s->depth_unit == 1 &&
           s->depth_offset == 0 && s->sky >= BACKGROUND_DEPTH;
}

static int check_camera(const FFPostSettings *s, void *log_ctx)
{
    const char *problem = NULL;

    if (s->depth_type == FF_POST_DEPTH_RADIAL && isnan(s->fov))
        problem = "Radial depth needs the field of view: set fov=, vertical, in degrees";
    else if (is_device_depth(s) && (isnan(s->near) || isnan(s->far)))
        problem = "Device depth needs the camera's planes: set near= and far=, which may be inf";
    else if (is_device_depth(s) && s->near >= s->far)
        problem = "near= must be less than far=, for reversed depth too";
    if (problem)
        av_log(log_ctx, AV_LOG_ERROR, "%s\n", problem);
    return problem ? AVERROR(EINVAL) : 0;
}

static void set_depth(struct core_convert *args, const FFPostSettings *s, float pixel_aspect)
{
    const bool inverted = is_device_depth(s) || s->depth_type == FF_POST_DEPTH_INVERSE;
    const float gain = !inverted                               ? s->depth_unit
                       : s->depth_type == FF_POST_DEPTH_DEVICE ? -1.0f
                                                               : 1;

    /* Device depth becomes reversed depth first, which is exact near the far plane. */
    args->p_depth_map[0] = gain * s->depth_scale;
    args->p_depth_map[1] =
        gain * s->depth_offset + (s->depth_type == FF_POST_DEPTH_DEVICE ? 1.0f : 0);
    args->p_inverse_map[0] = (is_device_depth(s) ? 1 / s->near - 1 / s->far : 1) / s->depth_unit;
    args->p_inverse_map[1] = (is_device_depth(s) ? 1 / s->far : 0) / s->depth_unit;
    args->p_sky_m = fminf(s->sky * s->depth_unit, BACKGROUND_DEPTH);
    args->k_depth_type = inverted ? DEPTH_INVERTED : DEPTH_AS_IS;
    if (s->depth_type == FF_POST_DEPTH_RADIAL) {
        args->k_depth_type = DEPTH_RADIAL;
        args->p_tan_half_fov[1] = tanf(s->fov * (float)M_PI / 360);
        args->p_tan_half_fov[0] = args->p_tan_half_fov[1] * pixel_aspect * (float)args->p_size[0] /
                                  (float)args->p_size[1];
    }
}

/* @return 1 if there is a matrix, 0 if there is none, or an AVERROR */
static int set_matrix(struct core_convert *args, const FFPostSettings *s, void *log_ctx)
{
    float *const rows[4] = { args->p_to_previous_x, args->p_to_previous_y, NULL,
                             args->p_to_previous_w };
    /* The matrix takes d = gain / depth + bias, and the shader has 1 / depth. */
    double gain = 1, bias = 0;
    int nb_set = 0;

    if (is_device_depth(s)) {
        gain = 1.0 / args->p_inverse_map[0];
        bias = -gain * args->p_inverse_map[1];
        if (s->depth_type == FF_POST_DEPTH_DEVICE) {
            gain = -gain;
            bias = 1 - bias;
        }
        if (s->convention == FF_POST_GODOT) {
            gain = 2 * gain;
            bias = 2 * bias - 1;
        }
    }
    for (size_t r = 0; r < 4; r++) {
        const float *m = &s->matrix[4 * r];

        if (!rows[r])
            continue;
        for (int c = 0; c < 4; c++)
            nb_set += !isnan(m[c]);
        rows[r][0] = m[0];
        rows[r][1] = m[1];
        rows[r][2] = (float)(m[2] * gain);
        rows[r][3] = (float)(m[2] * bias + m[3]);
    }
    if (nb_set % 12) {
        av_log(log_ctx, AV_LOG_ERROR, "The reprojection matrix is incomplete: give m00 to m33\n");
        return AVERROR(EINVAL);
    }
    return nb_set > 0;
}

void ff_post_motion_map(float map[4], const FFPostSettings *s, const FFPostCamera *camera,
                        const FFPostImage *render, const FFPostImage *motion)
{
    for (int i = 0; i < 2; i++) {
        const float size = (float)(i ? render->h : render->w);
        const float units = s->motion_unit == FF_POST_MOTION_UV ? 1
                            : s->motion_unit == FF_POST_MOTION_NDC
                                ? 2
                                : (float)(i ? motion->h : motion->w);
        const bool flip = (s->motion_direction == FF_POST_NEGATED) != (i && s->motion_y_up);

        map[i] = (flip ? -size : size) / units * s->motion_scale / s->shutter * s->motion_zoom *
                 (i ? s->motion_scale_y : s->motion_scale_x);
        map[i + 2] = map[i] * s->motion_offset + (i ? s->motion_shift_y : s->motion_shift_x);
        if (s->motion_jitter && s->motion_direction != FF_POST_FORWARD)
            map[i + 2] -= camera->prev_jitter[i] - camera->jitter[i];
    }
}

static void set_motion(struct core_convert *args, const FFPostSettings *s,
                       const FFPostCamera *camera, const FFPostImage *render)
{
    const FFPostImage *motion = args->in_motion;
    const float *map = args->p_motion_map;

    args->k_store_motion = args->k_reproject;
    if (!motion)
        return;
    ff_post_motion_map(args->p_motion_map, s, camera, render, motion);
    args->p_extra_zoom = s->motion_zoom - 1;
    args->p_invalid_motion = isnan(s->motion_invalid) ? -FLT_MAX : s->motion_invalid;
    args->k_display_motion = motion->w != render->w || motion->h != render->h;
    args->k_reproject_sky = args->k_reproject && !s->sky_motion;
    args->k_store_motion |= map[0] != 1 || map[1] != 1 || map[2] != 0 || map[3] != 0 ||
                            args->p_extra_zoom != 0 || !s->sky_motion || s->motion_jitter ||
                            args->k_display_motion || !isnan(s->motion_invalid) ||
                            s->motion_direction == FF_POST_FORWARD;
}

/* Textures only grow, so that a render size that changes with every frame allocates nothing. */
static int grow(FFPostGPU *gpu, pl_tex *tex, const char *format, const int32_t size[2])
{
    return ff_post_texture(gpu, tex, format, FFMAX(size[0], *tex ? (*tex)->params.w : 0),
                           FFMAX(size[1], *tex ? (*tex)->params.h : 0), NULL);
}

static int reverse_motion(FFPostGBuffer *g, FFPostGPU *gpu, const FFPostSettings *s,
                          const FFPostCamera *camera, const int32_t size[2])
{
    const float change[2] = { camera->prev_jitter[0] - camera->jitter[0],
                              camera->prev_jitter[1] - camera->jitter[1] };
    const float stored = (float)s->motion_jitter;
    const int ret = FF_POST_RUN(gpu, core_reverse_motion, size[0], size[1],
                                .p_jitter_change = { change[0], change[1] },
                                .p_stored_jitter = { stored * change[0], stored * change[1] },
                                .p_size = { size[0], size[1] },
                                .p_have_previous = g->forward[1] && !camera->reset &&
                                                   g->motion.w == size[0] && g->motion.h == size[1],
                                .forward = g->forward[0], .previous_forward = g->forward[1],
                                .native_motion = g->motion_tex);

    FFSWAP(pl_tex, g->forward[0], g->forward[1]);
    return ret;
}

int ff_post_gbuffer_convert(FFPostGBuffer *g, FFPostGPU *gpu, const FFPostSettings *s,
                            const FFPostCamera *camera, const FFPostImage *render,
                            const FFPostImage **depth, const FFPostImage **motion)
{
    const FFPostImage *size = *depth ? *depth : render;
    const bool forward = motion && *motion && s->motion_direction == FF_POST_FORWARD;
    struct core_convert args = {
        .p_size = { size->w, size->h },
        .p_jitter = { camera->jitter[0], camera->jitter[1] },
        .in_depth = *depth,
        .in_motion = motion ? *motion : NULL,
    };
    int ret = 0;

    if (*depth) {
        if ((ret = check_camera(s, gpu->ctx)) < 0)
            return ret;
        set_depth(&args, s, camera->pixel_aspect);
        args.k_store_depth = !is_native_depth(s);
        if (motion && (ret = set_matrix(&args, s, gpu->ctx)) < 0)
            return ret;
        args.k_reproject = ret && !forward;
    }
    set_motion(&args, s, camera, render);
    if (!args.k_store_depth && !args.k_store_motion)
        return 0;

    if ((args.k_store_depth && (ret = grow(gpu, &g->depth_tex, "r32f", args.p_size)) < 0) ||
        (args.k_store_motion && (ret = grow(gpu, &g->motion_tex, "rg32f", args.p_size)) < 0) ||
        (forward && (ret = grow(gpu, &g->forward[0], "rgba32f", args.p_size)) < 0))
        return ret;
    args.native_depth = g->depth_tex;
    args.native_motion = forward ? g->forward[0] : g->motion_tex;
    if ((ret = ff_post_pass_run(gpu, &ff_post_core_convert, size->w, size->h, &args)) < 0 ||
        (forward && (ret = reverse_motion(g, gpu, s, camera, args.p_size)) < 0))
        return ret;

    if (motion && args.k_store_motion) {
        g->motion = ff_post_texture_image(g->motion_tex, size->w, size->h);
        *motion = &g->motion;
    }
    if (args.k_store_depth) {
        g->depth = ff_post_texture_image(g->depth_tex, size->w, size->h);
        *depth = &g->depth;
    }
    if (*depth && args.in_motion && !s->sky_motion && !args.k_reproject)
        return ff_post_sky_fill(&g->sky, gpu, camera, render, *depth, g->motion_tex);
    return 0;
}
