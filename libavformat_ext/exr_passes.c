/*
 * exr_passes: reads an OpenEXR file or sequence once, and gives one video stream per render pass.
 *
 * A codec gives one picture per packet, so a decoder would have to decompress a file once for each
 * pass. Here the demuxer decodes, and its packets carry finished frames as wrapped_avframe.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <string.h>

#include "libavformat/avformat.h"
#include "libavformat/demux.h"
#include "libavformat/internal.h"
#include "libavutil/mem.h"
#include "libavutil/opt.h"
#include "libavutil/parseutils.h"

#include "core/metadata.h"
#include "exr_read.h"
#include "exr_sequence.h"
#include "exr_tags.h"

#define DEFAULT_FRAME_RATE 25 // that of image2

/* Files with few chunks are decoded together to keep all cores busy; each holds whole frames. */
#define MAX_BATCH 4

/** A file, and the frames that it gives. */
typedef struct Image {
    FFExrFile *file;
    FFExrSelection selection;
    AVDictionary *metadata;
    AVFrame *frames[FF_EXR_MAX_STREAMS]; ///< NULL if the stream is discarded, or once it is sent
    int64_t pts;
    int status;
} Image;

typedef struct ExrPassesContext {
    const AVClass *class;
    FFExrRequest request;
    FFExrSequence sequence;
    char *frame_rate;
    int loop;
    int nb_threads;

    FFExrReader *reader;
    char *summary; ///< that of the first file, which all others must match

    Image images[MAX_BATCH]; ///< opened, in the order of their timestamps
    int nb_images;
    int nb_sent;      ///< images that have no frame left to send
    int decoded;      ///< the images' frames are filled
    int64_t next_pts; ///< of the next image to open
} ExrPassesContext;

static int open_image(AVFormatContext *s, Image *image, int64_t pts)
{
    const ExrPassesContext *c = s->priv_data;
    int ret;

    image->pts = pts;
    if ((ret = ff_exr_file_open(&image->file, s, c->sequence.urls[pts % c->sequence.nb_urls])) <
            0 ||
        (ret = ff_exr_selection_init(&image->selection, image->file, &c->request)) < 0)
        return ret;

    if (c->summary && strcmp(c->summary, image->selection.summary) != 0)
        return ff_exr_file_fail(image->file, AVERROR_INVALIDDATA,
                                "its size or passes differ from the first file's; render it with "
                                "the same settings. It has %s; the first has %s",
                                image->selection.summary, c->summary);
    return ff_exr_tags_metadata(&image->metadata, image->file, &image->selection);
}

static Image *open_next_image(AVFormatContext *s)
{
    ExrPassesContext *c = s->priv_data;
    Image *image = &c->images[c->nb_images++];

    image->status = open_image(s, image, c->next_pts++);
    return image;
}

static void close_images(ExrPassesContext *c)
{
    while (c->nb_images) {
        Image *image = &c->images[--c->nb_images];

        for (int i = 0; i < FF_EXR_MAX_STREAMS; i++)
            av_frame_free(&image->frames[i]);
        av_dict_free(&image->metadata);
        ff_exr_selection_uninit(&image->selection);
        ff_exr_file_close(&image->file);
    }
    c->nb_sent = c->decoded = 0;
}

/* Log an image's fault, if it has one. */
static int check_image(AVFormatContext *s, const Image *image)
{
    const FFExrFile *file = image->file;

    if (!file || !file->status)
        return image->status;
    av_log(s, AV_LOG_ERROR, "'%s': %s\n", file->url,
           file->reason ? file->reason : av_err2str(file->status));
    return file->status;
}

static int add_stream(AVFormatContext *s, const Image *image, const FFExrStream *stream,
                      AVRational rate)
{
    const ExrPassesContext *c = s->priv_data;
    AVStream *st = avformat_new_stream(s, NULL);
    AVFrame *tags = av_frame_alloc();
    AVCodecParameters *par;
    int ret;

    if (!st || !tags || ff_exr_tags_describe(tags, image->file, stream) < 0) {
        av_frame_free(&tags);
        return AVERROR(ENOMEM);
    }
    ff_exr_tags_warn(image->file, stream);

    par = st->codecpar;
    par->codec_type = AVMEDIA_TYPE_VIDEO;
    par->codec_id = AV_CODEC_ID_WRAPPED_AVFRAME;
    par->format = stream->format;
    par->width = image->file->width;
    par->height = image->file->height;
    par->color_range = tags->color_range;
    par->color_space = tags->colorspace;
    par->color_trc = tags->color_trc;
    par->color_primaries = tags->color_primaries;
    par->alpha_mode = tags->alpha_mode;
    par->sample_aspect_ratio = st->sample_aspect_ratio = tags->sample_aspect_ratio;
    av_frame_free(&tags);

    avpriv_set_pts_info(st, 64, rate.den, rate.num);
    st->avg_frame_rate = st->r_frame_rate = rate;
    st->duration = st->nb_frames = c->sequence.nb_urls;
    st->disposition = st->index ? 0 : AV_DISPOSITION_DEFAULT;

    /* With these known too, avformat_find_stream_info() has no reason to decode every pass. */
    st->start_time = ffstream(st)->first_dts = ffstream(st)->cur_dts = 0;

    if ((ret = av_dict_set(&st->metadata, "pass", stream->pass->name, 0)) < 0)
        return ret;
    return av_dict_set(&st->metadata, "role", ff_exr_role_name(stream->role), 0);
}

static int choose_frame_rate(AVFormatContext *s, const Image *image, AVRational *rate)
{
    const ExrPassesContext *c = s->priv_data;

    if (!c->frame_rate) {
        *rate = ff_exr_tags_frame_rate(image->file);
        if (!rate->num)
            *rate = (AVRational){ DEFAULT_FRAME_RATE, 1 };
    } else if (av_parse_video_rate(rate, c->frame_rate) < 0) {
        av_log(s, AV_LOG_ERROR, "'%s' is no frame rate; write it as 24 or 30000/1001\n",
               c->frame_rate);
        return AVERROR(EINVAL);
    }
    return 0;
}

static int exr_passes_read_header(AVFormatContext *s)
{
    ExrPassesContext *c = s->priv_data;
    const Image *image;
    AVRational rate;
    int ret;

    if ((ret = ff_exr_sequence_init(&c->sequence, s)) < 0)
        return ret;
    image = open_next_image(s);
    if ((ret = check_image(s, image)) < 0 || (ret = choose_frame_rate(s, image, &rate)) < 0)
        return ret;

    for (int i = 0; i < image->selection.nb_streams; i++) {
        if ((ret = add_stream(s, image, &image->selection.streams[i], rate)) < 0)
            return ret;
    }
    if ((ret = av_dict_set(&s->metadata, "passes", image->selection.layers.listing, 0)) < 0)
        return ret;

    c->summary = av_strdup(image->selection.summary);
    if (!c->summary)
        return AVERROR(ENOMEM);
    return ff_exr_reader_alloc(&c->reader, image->file->width, image->file->height, c->nb_threads);
}

static int is_wanted(const AVStream *st)
{
    return st->discard < AVDISCARD_ALL;
}

static int queue_image(AVFormatContext *s, Image *image)
{
    const ExrPassesContext *c = s->priv_data;

    for (unsigned i = 0; i < s->nb_streams; i++) {
        const FFExrStream *stream = &image->selection.streams[i];
        AVFrame *frame;
        int ret;

        if (!is_wanted(s->streams[i]))
            continue;
        frame = image->frames[i] = av_frame_alloc();
        if (!frame)
            return AVERROR(ENOMEM);
        frame->flags |= AV_FRAME_FLAG_KEY;
        frame->pict_type = AV_PICTURE_TYPE_I;
        if ((ret = ff_exr_tags_describe(frame, image->file, stream)) < 0 ||
            (ret = av_dict_copy(&frame->metadata, image->metadata, 0)) < 0 ||
            (ret = av_dict_set(&frame->metadata, FF_POST_KEY_ROLE, ff_exr_role_name(stream->role),
                               0)) < 0 ||
            (ret = ff_exr_reader_queue(c->reader, image->file, stream, frame)) < 0)
            return ret;
    }
    return 0;
}

static int at_end(const ExrPassesContext *c)
{
    return c->next_pts >= (c->loop ? INT64_MAX : c->sequence.nb_urls);
}

/* The header leaves the first image open. A batch ends with the first image that has a fault. */
static void decode_batch(AVFormatContext *s)
{
    ExrPassesContext *c = s->priv_data;
    Image *image = c->nb_images ? &c->images[0] : open_next_image(s);

    while (image->status >= 0) {
        image->status = queue_image(s, image);
        if (image->status < 0 || c->nb_images == MAX_BATCH || at_end(c) ||
            !ff_exr_reader_has_room(c->reader))
            break;
        image = open_next_image(s);
    }
    ff_exr_reader_run(c->reader);
    c->decoded = 1;
}

static void free_wrapped_frame(void *opaque, uint8_t *data)
{
    AVFrame *frame = (AVFrame *)data;

    av_frame_unref(frame);
    av_free(frame);
}

static int send_frame(AVPacket *pkt, Image *image, int stream_index)
{
    const size_t padded_size = sizeof(AVFrame) + AV_INPUT_BUFFER_PADDING_SIZE;
    uint8_t *data = av_mallocz(padded_size);

    if (data)
        pkt->buf =
            av_buffer_create(data, padded_size, free_wrapped_frame, NULL, AV_BUFFER_FLAG_READONLY);
    if (!pkt->buf) {
        av_free(data);
        return AVERROR(ENOMEM);
    }
    av_frame_move_ref((AVFrame *)data, image->frames[stream_index]);
    av_frame_free(&image->frames[stream_index]);

    pkt->data = data;
    pkt->size = sizeof(AVFrame);
    pkt->stream_index = stream_index;
    pkt->pts = pkt->dts = image->pts;
    pkt->duration = 1;
    pkt->flags |= AV_PKT_FLAG_KEY | AV_PKT_FLAG_TRUSTED;
    return 0;
}

/* A faulty image is never passed over: every further call fails again, until a seek. */
static int exr_passes_read_packet(AVFormatContext *s, AVPacket *pkt)
{
    ExrPassesContext *c = s->priv_data;
    int nb_wanted = 0;

    for (unsigned i = 0; i < s->nb_streams; i++)
        nb_wanted += is_wanted(s->streams[i]);

    for (; nb_wanted; c->nb_sent++) {
        Image *image;
        int ret;

        if (c->nb_sent == c->nb_images) {
            close_images(c);
            if (at_end(c))
                break;
        }
        if (!c->decoded)
            decode_batch(s);

        image = &c->images[c->nb_sent];
        if ((ret = check_image(s, image)) < 0)
            return ret;
        for (unsigned i = 0; i < s->nb_streams; i++) {
            if (image->frames[i])
                return send_frame(pkt, image, (int)i);
        }
    }
    return AVERROR_EOF;
}

static int exr_passes_read_seek(AVFormatContext *s, int stream_index, int64_t timestamp, int flags)
{
    ExrPassesContext *c = s->priv_data;

    close_images(c);
    c->next_pts = FFMAX(timestamp, 0);
    return 0;
}

static int exr_passes_read_close(AVFormatContext *s)
{
    ExrPassesContext *c = s->priv_data;

    ff_exr_reader_free(&c->reader);
    close_images(c);
    ff_exr_sequence_uninit(&c->sequence);
    av_freep(&c->summary);
    return 0;
}

#define OFFSET(x) offsetof(ExrPassesContext, x)
#define DEC       AV_OPT_FLAG_DECODING_PARAM

// clang-format off
static const AVOption exr_passes_options[] = {
    { "view_layer",  "view layer to read, in a file that has several",              OFFSET(request.view_layer),               AV_OPT_TYPE_STRING, .flags = DEC },
    { "passes",      "further passes or PASS.CHANNEL, joined by '+': a stream each", OFFSET(request.passes),                   AV_OPT_TYPE_STRING, .flags = DEC },
    { "color_pass",  "pass to take as colour, or none (default: by its name)",      OFFSET(request.role_pass[FF_EXR_COLOR]),  AV_OPT_TYPE_STRING, .flags = DEC },
    { "depth_pass",  "pass to take as depth, or none (default: by its name)",       OFFSET(request.role_pass[FF_EXR_DEPTH]),  AV_OPT_TYPE_STRING, .flags = DEC },
    { "motion_pass", "pass to take as motion, or none (default: by its name)",      OFFSET(request.role_pass[FF_EXR_MOTION]), AV_OPT_TYPE_STRING, .flags = DEC },
    { "framerate",   "frame rate (default: the header's, else 25)",                 OFFSET(frame_rate),                       AV_OPT_TYPE_STRING, .flags = DEC },
    { "pattern_type", "how the name stands for files", OFFSET(sequence.pattern_type), AV_OPT_TYPE_INT, { .i64 = FF_EXR_PATTERN_SEQUENCE }, 0, FF_EXR_PATTERN_NONE, DEC, .unit = "pattern_type" },
        { "sequence", "%d or %04d is the frame number", 0, AV_OPT_TYPE_CONST, { .i64 = FF_EXR_PATTERN_SEQUENCE }, .flags = DEC, .unit = "pattern_type" },
        { "glob",     "shell wildcards",                0, AV_OPT_TYPE_CONST, { .i64 = FF_EXR_PATTERN_GLOB },     .flags = DEC, .unit = "pattern_type" },
        { "none",     "one file",                       0, AV_OPT_TYPE_CONST, { .i64 = FF_EXR_PATTERN_NONE },     .flags = DEC, .unit = "pattern_type" },
    { "start_number", "number of the first file", OFFSET(sequence.start_number), AV_OPT_TYPE_INT, { .i64 = FF_EXR_NUMBER_AUTO }, INT_MIN, INT_MAX, DEC, .unit = "number" },
    { "end_number",   "number of the last file",  OFFSET(sequence.end_number),   AV_OPT_TYPE_INT, { .i64 = FF_EXR_NUMBER_AUTO }, INT_MIN, INT_MAX, DEC, .unit = "number" },
        { "auto", "as far as there are files", 0, AV_OPT_TYPE_CONST, { .i64 = FF_EXR_NUMBER_AUTO }, .flags = DEC, .unit = "number" },
    { "start_number_range", "how many numbers from start_number to try for the first file", OFFSET(sequence.start_number_range), AV_OPT_TYPE_INT, { .i64 = 5 }, 1, INT_MAX, DEC },
    { "loop",         "repeat the sequence without end",     OFFSET(loop),       AV_OPT_TYPE_BOOL, { .i64 = 0 }, 0, 1,    DEC },
    { "read_threads", "threads that decode; 0 for all cores", OFFSET(nb_threads), AV_OPT_TYPE_INT,  { .i64 = 0 }, 0, 1024, DEC },
    { NULL },
};
// clang-format on

static const AVClass exr_passes_class = {
    .class_name = "exr_passes demuxer",
    .item_name = av_default_item_name,
    .option = exr_passes_options,
    .version = LIBAVUTIL_VERSION_INT,
};

const FFInputFormat ff_exr_passes_demuxer = {
    .p.name = "exr_passes",
    .p.long_name = NULL_IF_CONFIG_SMALL("OpenEXR sequence, one stream per render pass"),
    .p.flags = AVFMT_NOFILE | AVFMT_NO_BYTE_SEEK,
    .p.priv_class = &exr_passes_class,
    .priv_data_size = sizeof(ExrPassesContext),
    .flags_internal = FF_INFMT_FLAG_INIT_CLEANUP,
    .read_header = exr_passes_read_header,
    .read_packet = exr_passes_read_packet,
    .read_seek = exr_passes_read_seek,
    .read_close = exr_passes_read_close,
};
