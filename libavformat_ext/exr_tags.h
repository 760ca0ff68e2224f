/*
 * What a file's header says about its pixels: producer, camera, jitter and colour space.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef AVFORMAT_EXR_TAGS_H
#define AVFORMAT_EXR_TAGS_H

#include "libavutil/dict.h"
#include "libavutil/frame.h"

#include "exr_select.h"

/** Add the producer's convention, the camera and the jitter, under the keys of core/metadata.h. */
int ff_exr_tags_metadata(AVDictionary **metadata, const FFExrFile *file,
                         const FFExrSelection *selection);

/** Set the colour tags, alpha mode and aspect ratio of a stream's frame. */
int ff_exr_tags_describe(AVFrame *frame, const FFExrFile *file, const FFExrStream *stream);

/** The frame rate that the header gives, or 0/1. */
AVRational ff_exr_tags_frame_rate(const FFExrFile *file);

/** Warn of what the header shows to be amiss with a stream, though it can be read. */
void ff_exr_tags_warn(const FFExrFile *file, const FFExrStream *stream);

#endif /* AVFORMAT_EXR_TAGS_H */
