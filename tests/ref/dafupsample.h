/*
 * Depth-aware blur and upsampling in plain scalar C.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef TESTS_REF_DAFUPSAMPLE_H
#define TESTS_REF_DAFUPSAMPLE_H

#include <stdbool.h>

/** One channel, top row first. Channels are filtered alone, so a picture is one call for each. */
typedef struct DafPlane {
    int w, h;
    float *data;
} DafPlane;

/** The options of the filter. */
typedef struct DafOptions {
    bool o3de;
    double blur, blur_threshold, blur_strength;
    bool derived; /**< the depth of the small picture comes from ref_daf_derive_depth() */
} DafOptions;

/** Fill low_depth with the depth at the centres of its pixels. */
void ref_daf_derive_depth(DafPlane low_depth, DafPlane depth, const DafOptions *options);

/** Blur in place, down the columns and then along the rows. */
void ref_daf_blur(DafPlane plane, DafPlane depth, const DafOptions *options);

/** Blur low, if the options ask for it, and bring it to the size of depth. */
void ref_daf_upsample(DafPlane out, DafPlane depth, DafPlane low, DafPlane low_depth,
                      const DafOptions *options);

#endif /* TESTS_REF_DAFUPSAMPLE_H */
