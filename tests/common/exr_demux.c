/*
 * Reads files through the exr_passes demuxer.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "exr_demux.h"

#include "case.h"
#include "log.h"

static void close_demuxer(void *opaque)
{
    avformat_close_input(&((Demuxed *)opaque)->demuxer);
}

const Demuxed *exr_try_demux(const char *url, const char *options)
{
    Demuxed *d = test_defer(close_demuxer, test_alloc(sizeof(*d)));
    AVDictionary *dict = NULL;
    AVPacket *packet;

    log_start();
    CHECK_AV(av_dict_parse_string(&dict, options, "=", ":", 0));
    d->ret = avformat_open_input(&d->demuxer, url, av_find_input_format("exr_passes"), &dict);
    av_dict_free(&dict);
    if (d->ret < 0)
        return d;

    CHECK_LE(d->demuxer->nb_streams, MAX_STREAMS);
    while (d->nb_streams < (int)d->demuxer->nb_streams)
        d->streams[d->nb_streams++] = clip_new();
    CHECK(packet = av_packet_alloc());
    while ((d->ret = av_read_frame(d->demuxer, packet)) >= 0) {
        clip_add(d->streams[packet->stream_index], (const AVFrame *)packet->data);
        av_packet_unref(packet);
    }
    av_packet_free(&packet);
    if (d->ret == AVERROR_EOF)
        d->ret = 0;
    return d;
}

const Demuxed *exr_demux(const char *url, const char *options)
{
    const Demuxed *d = exr_try_demux(url, options);

    CHECK(!d->ret, "%s", log_text(AV_LOG_ERROR));
    return d;
}
