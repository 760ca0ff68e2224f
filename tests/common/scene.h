/*
 * What the tests of testscene_vulkan share.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef TESTS_COMMON_SCENE_H
#define TESTS_COMMON_SCENE_H

#include "graph.h"

#define W 160
#define H 90

#define SKY_DEPTH 1e10f

/** One frame at W x H, unless the options say otherwise. */
#define SCENE(...) RUN(test_format("testscene_vulkan=s=160x90:frames=1:" __VA_ARGS__))

Picture scene_picture(GraphResult result, int pad);
double scene_psnr(Picture a, Picture b);

/** The share of the pixels whose first channel is from low to high. */
double scene_share(Picture pic, double low, double high);

/** The share of the pixels that agree. A ray that grazes an edge may fall on either side of it. */
double scene_agreement(Picture a, Picture b, double tolerance);

#endif /* TESTS_COMMON_SCENE_H */
