/*
 * What the tests of testscene_vulkan share.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "scene.h"

#include <math.h>

Picture scene_picture(GraphResult result, int pad)
{
    return clip_picture(result.out[pad], 0);
}

double scene_psnr(Picture a, Picture b)
{
    return picture_psnr(picture_srgb(a), picture_srgb(b));
}

double scene_share(Picture pic, double low, double high)
{
    int count = 0;

    for (int y = 0; y < pic.h; y++)
        for (int x = 0; x < pic.w; x++)
            count += *picture_at(pic, x, y) >= low && *picture_at(pic, x, y) <= high;
    return (double)count / (pic.w * pic.h);
}

double scene_agreement(Picture a, Picture b, double tolerance)
{
    const Picture error = picture_copy(a);

    for (int y = 0; y < a.h; y++)
        for (int x = 0; x < a.w; x++) {
            float *worst = picture_at(error, x, y);

            *worst = 0;
            for (int c = 0; c < 3; c++) {
                const float u = picture_at(a, x, y)[c], v = picture_at(b, x, y)[c];

                *worst = fmaxf(*worst, fabsf(u - v) / fmaxf(fabsf(u), 1));
            }
        }
    return scene_share(error, 0, tolerance);
}
