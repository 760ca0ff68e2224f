/*
 * Reads files through the exr_passes demuxer.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef TESTS_COMMON_EXR_DEMUX_H
#define TESTS_COMMON_EXR_DEMUX_H

#include <libavformat/avformat.h>

#include "clip.h"

#define MAX_STREAMS 6
#define FILE_NAME   "test.exr"

/* The channels of a Blender render, for exr_write(). */
#define COMBINED "V.Combined.R V.Combined.G V.Combined.B V.Combined.A "
#define VECTOR   "V.Vector.X V.Vector.Y V.Vector.Z V.Vector.W "
#define BLENDER  COMBINED "V.Depth.Z " VECTOR

typedef struct Demuxed {
    AVFormatContext *demuxer;
    Clip *streams[MAX_STREAMS];
    int nb_streams;
    int ret; /**< 0 at a clean end */
} Demuxed;

/** Read all that there is. The options are KEY=VALUE, joined by colons. */
const Demuxed *exr_try_demux(const char *url, const char *options);

/** The same, but an error fails the case. */
const Demuxed *exr_demux(const char *url, const char *options);

#endif /* TESTS_COMMON_EXR_DEMUX_H */
