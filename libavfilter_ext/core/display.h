/*
 * From rendered light to display colour, where no shader does it.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_CORE_DISPLAY_H
#define FFPOST_CORE_DISPLAY_H

#include <stdbool.h>

#include <libplacebo/common.h>

#include "libavutil/frame.h"

/**
 * No display can show primaries that have no tag, such as those of ACES. If a frame has them, tag
 * it as BT.709 and give the matrix that the caller must then apply to its light.
 *
 * @return whether it has
 */
bool ff_post_display_gamut(pl_matrix3x3 *matrix, AVFrame *frame);

/**
 * Tell scale, through the frame's metadata, whether RGB is a picture to be seen.
 * Other frames are left as they are.
 */
int ff_post_display_mark(AVFrame *frame, bool is_picture);

/**
 * If *in is such a picture, give out a matrix if it needs one. If *in is also linear light and out
 * has an integer format, replace *in with display colour, and tag out to match.
 * scale calls this; see tools/patches/scale-display-transfer.patch.
 */
int ff_post_display_encode(AVFrame *out, AVFrame **in);

#endif /* FFPOST_CORE_DISPLAY_H */
