/*
 * From rendered light to display colour, where no shader does it.
 *
 * A filter that can see the encoder applies the transfer itself, on the GPU. FFmpeg's scale calls
 * this for the rest: a source behind -f lavfi, or a stock filter in between that takes only floats.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <math.h>
#include <string.h>

#include <libplacebo/colorspace.h>

#include "libavutil/avstring.h"
#include "libavutil/common.h"
#include "libavutil/csp.h"
#include "libavutil/intfloat.h"
#include "libavutil/pixdesc.h"

#include "core/display.h"
#include "core/metadata.h"

#define CURVE_STEPS   4096 /* within 1e-4 of either transfer */
#define HALF_INFINITY 0x7c00
#define MAX_LIGHT     1e30f
#define RUN_LENGTH    256 /* pixels that are read at a time */

typedef struct Encoding {
    pl_matrix3x3 gamut;
    float curve[CURVE_STEPS + 2];
} Encoding;

bool ff_post_display_gamut(pl_matrix3x3 *matrix, AVFrame *frame)
{
    const AVDictionaryEntry *xy = av_dict_get(frame->metadata, FF_POST_KEY_CHROMATICITIES, NULL, 0);
    struct pl_raw_primaries p;

    if (!xy ||
        av_sscanf(xy->value, "%f %f %f %f %f %f %f %f", &p.red.x, &p.red.y, &p.green.x, &p.green.y,
                  &p.blue.x, &p.blue.y, &p.white.x, &p.white.y) != 8 ||
        !pl_primaries_valid(&p))
        return false;
    *matrix = pl_get_color_mapping_matrix(&p, pl_raw_primaries_get(PL_COLOR_PRIM_BT_709),
                                          PL_INTENT_RELATIVE_COLORIMETRIC);
    frame->color_primaries = AVCOL_PRI_BT709;
    av_dict_set(&frame->metadata, FF_POST_KEY_CHROMATICITIES, NULL, 0);
    return true;
}

static bool is_linear_rgb(const AVFrame *frame)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(frame->format);

    return frame->color_trc == AVCOL_TRC_LINEAR && desc->flags & AV_PIX_FMT_FLAG_FLOAT &&
           desc->flags & AV_PIX_FMT_FLAG_RGB;
}

int ff_post_display_mark(AVFrame *frame, bool is_picture)
{
    if (!(av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_RGB))
        return 0;
    return av_dict_set(&frame->metadata, FF_POST_KEY_ROLE, is_picture ? "color" : NULL, 0);
}

/* By the square root of the light, in which a transfer is nearly straight. */
static void make_curve(float curve[CURVE_STEPS + 2], enum AVColorTransferCharacteristic transfer)
{
    for (int i = 0; i < CURVE_STEPS + 2; i++) {
        const double root = (double)i / CURVE_STEPS;
        double rgb[3] = { root * root };

        av_csp_itu_eotf_inv(transfer)(1, 0, rgb);
        curve[i] = (float)rgb[0];
    }
}

/* NaN gives 0. */
static float saturate(float value)
{
    return value > 0 ? FFMIN(value, 1) : 0;
}

static float apply_curve(const float *curve, float light)
{
    const float place = sqrtf(saturate(light)) * CURVE_STEPS;
    const int i = (int)place;

    return curve[i] + (place - i) * (curve[i + 1] - curve[i]);
}

/* A half is a float with a smaller bias in its exponent. */
static float from_half(uint32_t bits)
{
    const uint32_t size = bits & 0x7fff;

    return size > HALF_INFINITY ? NAN : av_int2float(bits >> 15 << 31 | size << 13) * 0x1p112f;
}

static void read_run(float *values, const AVFrame *frame, int x, int y, int component, int length)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(frame->format);
    uint32_t bits[RUN_LENGTH];

    av_read_image_line2(bits, (const uint8_t **)frame->data, frame->linesize, desc, x, y, component,
                        length, 0, sizeof(*bits));
    for (int i = 0; i < length; i++)
        values[i] = (desc->comp[0].depth == 32 ? av_int2float : from_half)(bits[i]);
    /* Or the matrix would spread one bad channel over the others. */
    for (int i = 0; i < length; i++)
        values[i] = isnan(values[i]) ? 0 : av_clipf(values[i], -MAX_LIGHT, MAX_LIGHT);
}

static void encode_run(AVFrame *dst, const AVFrame *src, const Encoding *e, int x, int y)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(dst->format);
    const int length = FFMIN(RUN_LENGTH, src->width - x);
    const bool premultiplied =
        desc->nb_components == 4 && src->alpha_mode == AVALPHA_MODE_PREMULTIPLIED;
    float in[4][RUN_LENGTH] = { 0 };

    for (int c = 0; c < desc->nb_components; c++)
        read_run(in[c], src, x, y, c, length);
    for (int c = 0; c < desc->nb_components; c++) {
        const int plane = desc->comp[c].plane;
        uint16_t *row = (uint16_t *)(dst->data[plane] + (ptrdiff_t)y * dst->linesize[plane]);
        const float *m = e->gamut.m[c % 3];

        for (int i = 0; i < length; i++) {
            const float cover = premultiplied && in[3][i] > 0 ? saturate(in[3][i]) : 1;
            const float light = m[0] * in[0][i] + m[1] * in[1][i] + m[2] * in[2][i];
            const float value = c == 3 ? in[3][i] : cover * apply_curve(e->curve, light / cover);

            row[x + i] = lrintf(saturate(value) * UINT16_MAX);
        }
    }
}

static bool is_yuv(const AVFrame *frame)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(frame->format);

    return desc->nb_components >= 3 && !(desc->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_XYZ));
}

/* The filters write video as BT.709, and RGB and JPEG as sRGB. */
static bool is_video(const AVFrame *frame)
{
    return is_yuv(frame) && frame->color_range != AVCOL_RANGE_JPEG;
}

/* Full range may be bound for JPEG, which every viewer takes for BT.601. */
static enum AVColorSpace choose_matrix(const AVFrame *out, const AVFrame *in)
{
    if (!is_video(out))
        return AVCOL_SPC_BT470BG;
    return is_video(in) ? in->colorspace : AVCOL_SPC_BT709;
}

int ff_post_display_encode(AVFrame *out, AVFrame **in)
{
    const AVFrame *src = *in;
    const AVDictionaryEntry *role = av_dict_get(src->metadata, FF_POST_KEY_ROLE, NULL, 0);
    const uint64_t from = av_pix_fmt_desc_get(src->format)->flags;
    const uint64_t to = av_pix_fmt_desc_get(out->format)->flags;
    Encoding encoding = { .gamut = pl_matrix3x3_identity };
    AVFrame *dst;
    int ret;

    if (!role || strcmp(role->value, "color") != 0)
        return 0;
    /* scale would write BT.601 with no tag, which players take for BT.709. */
    if (is_yuv(out) && out->colorspace == AVCOL_SPC_UNSPECIFIED)
        out->colorspace = choose_matrix(out, src);
    if (!is_linear_rgb(src) || to & AV_PIX_FMT_FLAG_FLOAT)
        return 0;
    if (!(dst = av_frame_alloc()))
        return AVERROR(ENOMEM);
    dst->format = from & to & AV_PIX_FMT_FLAG_ALPHA ? AV_PIX_FMT_GBRAP16 : AV_PIX_FMT_GBRP16;
    dst->width = src->width;
    dst->height = src->height;
    if ((ret = av_frame_get_buffer(dst, 0)) >= 0 && (ret = av_frame_copy_props(dst, src)) >= 0) {
        out->color_trc = is_video(out) ? AVCOL_TRC_BT709 : AVCOL_TRC_IEC61966_2_1;
        dst->color_trc = out->color_trc;
        if (ff_post_display_gamut(&encoding.gamut, out))
            dst->color_primaries = out->color_primaries;
        make_curve(encoding.curve, dst->color_trc);
        for (int y = 0; y < src->height; y++) {
            for (int x = 0; x < src->width; x += RUN_LENGTH)
                encode_run(dst, src, &encoding, x, y);
        }
        FFSWAP(AVFrame *, *in, dst);
    }
    av_frame_free(&dst);
    return ret;
}
