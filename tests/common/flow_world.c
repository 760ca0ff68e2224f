/*
 * A world in which optical flow has something to follow at every scale, and its recording.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <math.h>
#include <stdio.h>

#include <libavcodec/avcodec.h>
#include <libavutil/opt.h>

#include "case.h"
#include "flow_world.h"

typedef struct Recorder {
    AVCodecContext *encoder;
    AVPacket *packet;
    FILE *file;
} Recorder;

void flow_world(ShotSample *sample, double x, double y)
{
    sample->color[0] = sample->color[1] = sample->color[2] = 0.1f;
    for (int side = 3; side <= 24; side *= 2) {
        const int column = (int)floor((x * cos(side) + y * sin(side)) / side);
        const int row = (int)floor((y * cos(side) - x * sin(side)) / side);
        uint32_t seed = (uint32_t)column * 73856093u ^ (uint32_t)row * 19349663u ^ (uint32_t)side;
        const float grey = random_float(&seed);

        for (int c = 0; c < 3; c++)
            sample->color[c] += 0.12f * grey + 0.03f * random_float(&seed);
    }
}

void flow_world_pan(ShotSample *sample, double x, double y, int n)
{
    flow_world(sample, x - 0.7 * n, y + 0.3 * n);
    sample->motion[0] = -0.7f;
    sample->motion[1] = 0.3f;
}

static void release_recorder(void *object)
{
    Recorder *r = object;

    avcodec_free_context(&r->encoder);
    av_packet_free(&r->packet);
    if (r->file)
        fclose(r->file);
}

static void encode(Recorder *r, const AVFrame *frame)
{
    int ret;

    CHECK_AV(avcodec_send_frame(r->encoder, frame));
    while ((ret = avcodec_receive_packet(r->encoder, r->packet)) >= 0)
        CHECK(fwrite(r->packet->data, r->packet->size, 1, r->file));
    CHECK_EQ(ret, frame ? AVERROR(EAGAIN) : AVERROR_EOF);
}

Clip *flow_through_h264(const Clip *clip)
{
    static const char path[] = "recording.h264";
    const AVCodec *codec = avcodec_find_encoder_by_name("libx264");
    Recorder *r = test_defer(release_recorder, test_alloc(sizeof(*r)));
    Clip *yuv = clip_new();

    CHECK(codec, "this FFmpeg has no libx264");
    *r = (Recorder){ avcodec_alloc_context3(codec), av_packet_alloc(), fopen(path, "wb") };
    CHECK(r->encoder && r->packet && r->file);
    r->encoder->width = clip_frame(clip, 0)->width;
    r->encoder->height = clip_frame(clip, 0)->height;
    r->encoder->pix_fmt = AV_PIX_FMT_YUV420P;
    r->encoder->color_trc = clip_frame(clip, 0)->color_trc;
    r->encoder->time_base = clip->time_base;
    CHECK_AV(av_opt_set(r->encoder, "crf", "18", AV_OPT_SEARCH_CHILDREN));
    CHECK_AV(avcodec_open2(r->encoder, codec, NULL));

    for (int n = 0; n < clip->nb_frames; n++)
        encode(r, clip_add_picture(yuv, clip_picture(clip, n), AV_PIX_FMT_YUV420P));
    encode(r, NULL);
    CHECK_EQ(fflush(r->file), 0);
    return clip_read(path);
}
