/*
 * Reads depth and motion, which reach every filter in the native convention.
 *
 *   float load_depth(img, pos)   metres along the view axis, or BACKGROUND_DEPTH
 *   vec2  load_motion(img, pos)  pixels to the previous frame, y down; 0 where not finite
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/load.glsl"

#define load_depth(img, pos)  to_depth(img, load_data(img, pos).r)
#define load_motion(img, pos) load_encoded(img, pos).rg

/* Zero, negative and NaN depth is background too, and so is the largest half. */
float to_depth(Image img, float z)
{
    /* As integers, positive floats keep their order, and all the rest lie above them. */
    uint limit = floatBitsToUint(img.sample_type == SAMPLE_HALF ? HALF_MAX : BACKGROUND_DEPTH);
    const uint smallest = 0x00800000u;
    uint bits = min(floatBitsToUint(z) - smallest, limit - smallest) + smallest;
    bool largest_half = img.sample_type == SAMPLE_HALF && bits == limit;
    return largest_half ? BACKGROUND_DEPTH : uintBitsToFloat(bits);
}
