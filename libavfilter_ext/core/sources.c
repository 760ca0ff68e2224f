/*
 * From the frames on the pads to what a filter works on: native images and a camera.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <string.h>

#include "libavutil/mem.h"

#include "core/metadata.h"
#include "core/sources.h"

int ff_post_reader_update(FFPostReader *r, void *log_ctx)
{
    if (!r->reprojection ||
        ff_post_settings_set(&r->settings, "reprojection", r->reprojection) >= 0)
        return 0;
    av_log(log_ctx, AV_LOG_ERROR, "reprojection= takes 16 numbers joined with |, not '%s'\n",
           r->reprojection);
    av_freep(&r->reprojection); /* or it would fail the next command too */
    return AVERROR(EINVAL);
}

int ff_post_reader_init(FFPostReader *r, void *log_ctx)
{
    r->last_pts = AV_NOPTS_VALUE;
    r->reset_pending = true;
    return ff_post_reader_update(r, log_ctx);
}

void ff_post_reader_uninit(FFPostReader *r)
{
    av_freep(&r->table.rows);
    av_freep(&r->check);
}

/* Pads without labels take streams in order, so a file's motion can slip onto the next pad. */
static int check_role(const FFPostInput *input, void *log_ctx)
{
    const AVDictionaryEntry *role = av_dict_get(input->frame->metadata, FF_POST_KEY_ROLE, NULL, 0);

    if (!role || strcmp(role->value, "motion") != 0 || input->pad->type == FF_POST_PAD_MOTION)
        return 0;
    av_log(log_ctx, AV_LOG_ERROR,
           "Pad '%s' was given the file's motion pass: label the streams, as in [0:0][0:1][0:3], "
           "or leave it out with -motion_pass none\n",
           input->pad->name);
    return AVERROR(EINVAL);
}

/* Not read in init, which ffmpeg runs twice: a pipe can be read only once. */
static int apply_table(FFPostReader *r, FFPostSettings *s, void *log_ctx)
{
    const int ret = r->table.rows ? 0 : ff_post_table_read(&r->table, r->table_path, log_ctx);

    return ret < 0 ? ret : ff_post_table_apply(&r->table, r->camera.index, s, log_ctx);
}

/* Options win over the table, and that over the metadata, of which the first pad's wins. */
static int resolve_settings(FFPostReader *r, const FFPostInputs *in, FFPostSettings *s,
                            void *log_ctx)
{
    int ret;

    ff_post_settings_init(s);
    for (int i = in->nb_inputs - 1; i >= 0; i--) {
        if ((i && (ret = check_role(&in->input[i], log_ctx)) < 0) ||
            (ret = ff_post_settings_read(s, in->input[i].frame->metadata, log_ctx)) < 0)
            return ret;
    }
    ff_post_settings_override(s, &r->settings);
    r->camera.index = FFMAX(s->first_frame, 0) + in->nb_frames - 1;
    if (r->table_path && (ret = apply_table(r, s, log_ctx)) < 0)
        return ret;
    ff_post_settings_override(s, &r->settings);
    r->camera.depth_scaled = !isnan(s->depth_scale);
    ff_post_settings_complete(s);
    return 0;
}

/* Motion of the display's size, and pads of any size, are whole in every frame. */
static int crop(FFPostInputs *in, const FFPostSettings *s, void *log_ctx)
{
    const FFPostImage whole = in->input[0].image;
    const int w = s->render_w < 0 ? whole.w : s->render_w;
    const int h = s->render_h < 0 ? whole.h : s->render_h;

    if (w < 1 || h < 1 || w > whole.w || h > whole.h) {
        av_log(log_ctx, AV_LOG_ERROR,
               "render_w and render_h are %dx%d: they must fit the %dx%d frame\n", w, h, whole.w,
               whole.h);
        return AVERROR(EINVAL);
    }
    for (int i = 0; i < in->nb_inputs; i++) {
        FFPostImage *image = &in->input[i].image;

        if (image->w == whole.w && image->h == whole.h) {
            image->w = w;
            image->h = h;
        }
    }
    return 0;
}

static int advance_camera(FFPostReader *r, const FFPostInputs *in, const FFPostSettings *s,
                          AVFilterContext *ctx)
{
    const AVRational aspect = in->input[0].frame->sample_aspect_ratio;
    const float *jitter = r->camera.jitter;
    const int64_t pts = in->input[0].frame->pts;
    const bool timed = r->last_pts != AV_NOPTS_VALUE && pts > r->last_pts;

    r->camera.reset = r->reset_pending || s->reset;
    r->camera.frame_time =
        timed ? (float)(((double)pts - (double)r->last_pts) * av_q2d(ctx->inputs[0]->time_base))
              : 0;
    r->camera.pixel_aspect = aspect.num > 0 && aspect.den > 0 ? (float)av_q2d(aspect) : 1;
    r->reset_pending = false;
    r->last_pts = pts;
    ff_post_camera_advance(&r->camera, s, &r->jitter, in->input[0].image.w, ctx->outputs[0]->w);
    if (fmaxf(fabsf(jitter[0]), fabsf(jitter[1])) <= FF_POST_MAX_JITTER)
        return 0;
    av_log(ctx, AV_LOG_ERROR,
           "The jitter comes to (%g, %g) pixels, and the limit is %d: lower jitter_scale_x or "
           "jitter_scale_y\n",
           jitter[0], jitter[1], FF_POST_MAX_JITTER);
    return AVERROR(ERANGE);
}

static void warn_of_preset(FFPostReader *r, const FFPostSettings *s, const FFPostImage *motion,
                           void *log_ctx)
{
    const char *doubt = NULL;

    if (s->convention == FF_POST_UNREAL && motion && motion->layout.sample_type != SAMPLE_FLOAT)
        doubt = "Unreal's motion in 16 bits is exact to a pixel or two only: render 32-bit passes";
    else if (s->convention == FF_POST_UNITY)
        doubt = "convention=unity assumes reversed device depth, and motion with y up";
    else if (s->convention == FF_POST_NUKE && motion)
        doubt = "convention=nuke assumes motion in pixels with y up";
    else if (s->convention == FF_POST_TARTANAIR && motion)
        doubt = "convention=tartanair assumes motion in pixels with y down";
    if (doubt && !r->warned)
        av_log(log_ctx, AV_LOG_WARNING, "%s%s\n", doubt,
               s->convention == FF_POST_UNREAL ? "" : ", which its makers do not state");
    r->warned |= !!doubt;
}

static int find_pad(const FFPostPad *pads, FFPostPadType type)
{
    for (int i = 0; pads[i].name; i++) {
        if (pads[i].type == type)
            return i;
    }
    return -1;
}

int ff_post_reader_read(FFPostReader *r, FFPostGPU *gpu, FFPostInputs *in, FFPostSources *sources)
{
    AVFilterContext *ctx = gpu->ctx;
    const int depth = find_pad(r->pads, FF_POST_PAD_DEPTH);
    const int motion = find_pad(r->pads, FF_POST_PAD_MOTION);
    FFPostSources stored;
    FFPostSettings s;
    int ret;

    if ((ret = resolve_settings(r, in, &s, ctx)) < 0 ||
        (r->crops && (ret = crop(in, &s, ctx)) < 0) || (ret = advance_camera(r, in, &s, ctx)) < 0)
        return ret;

    sources->camera = r->camera;
    sources->color = &in->input[0].image;
    for (int i = 1; i < in->nb_inputs; i++)
        sources->pad[in->input[i].pad - r->pads] = &in->input[i].image;
    stored = *sources;
    warn_of_preset(r, &s, motion < 0 ? NULL : stored.pad[motion], ctx);

    /* Motion goes with the first pad for depth. */
    for (int i = 0; r->pads[i].name; i++) {
        if (r->pads[i].type == FF_POST_PAD_DEPTH &&
            (ret = ff_post_gbuffer_convert(
                 &r->gbuffers[i], gpu, &s, &r->camera, sources->color, &sources->pad[i],
                 i == depth && motion >= 0 ? &sources->pad[motion] : NULL)) < 0)
            return ret;
    }

    if (!r->check_enabled || motion < 0 || !stored.pad[motion])
        return 0;
    return ff_post_check(&r->check, gpu,
                         &(const FFPostCheckFrame){
                             .color = sources->color,
                             .depth = sources->pad[depth],
                             .motion = sources->pad[motion],
                             .stored_depth = stored.pad[depth],
                             .stored_motion = stored.pad[motion],
                             .settings = &s,
                             .jitter = &r->jitter,
                             .camera = &r->camera,
                             .output_w = ctx->outputs[0]->w,
                         });
}
