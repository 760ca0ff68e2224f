/*
 * Float pictures: making them and comparing them.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "picture.h"

#include <string.h>

#include <libavutil/csp.h>

#include "case.h"

static size_t nb_values(Picture pic)
{
    return (size_t)4 * pic.w * pic.h;
}

float random_float(uint32_t *seed)
{
    /* A counter through MurmurHash3's finaliser, so that seeds 1, 2, 3 are unrelated. */
    uint32_t x = *seed += 0x9e3779b9U;

    x = (x ^ x >> 16) * 0x85ebca6bU;
    x = (x ^ x >> 13) * 0xc2b2ae35U;
    return (float)((x ^ x >> 16) >> 8) * 0x1p-24F;
}

int random_below(uint32_t *seed, int limit)
{
    return (int)(random_float(seed) * (float)limit);
}

double random_between(uint32_t *seed, double low, double high)
{
    return low + (high - low) * random_float(seed);
}

Picture picture_flat(int w, int h, float r, float g, float b, float a)
{
    const float rgba[4] = { r, g, b, a };
    Picture pic = { w, h, NULL };

    pic.data = test_alloc(nb_values(pic) * sizeof(float));
    for (size_t i = 0; i < nb_values(pic); i += 4)
        memcpy(pic.data + i, rgba, sizeof(rgba));
    return pic;
}

Picture picture_gray(int w, int h, float value)
{
    return picture_flat(w, h, value, value, value, 1);
}

Picture picture_random(int w, int h, uint32_t seed)
{
    const Picture pic = picture_gray(w, h, 0);

    for (size_t i = 0; i < nb_values(pic); i++)
        if (i % 4 != 3)
            pic.data[i] = random_float(&seed);
    return pic;
}

Picture picture_from(int w, int h, PixelFunc *func, const void *opaque)
{
    const Picture pic = picture_gray(w, h, 0);

    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            func(picture_at(pic, x, y), x, y, opaque);
    return pic;
}

Picture picture_crop(Picture pic, int x, int y, int w, int h)
{
    CHECK(x >= 0 && y >= 0 && w > 0 && h > 0 && x + w <= pic.w && y + h <= pic.h);

    const Picture out = picture_gray(w, h, 0);
    for (int row = 0; row < h; row++)
        memcpy(picture_at(out, 0, row), picture_at(pic, x, y + row), sizeof(float[4]) * w);
    return out;
}

Picture picture_copy(Picture pic)
{
    return picture_crop(pic, 0, 0, pic.w, pic.h);
}

Picture picture_channel(Picture pic, int channel)
{
    const Picture out = picture_gray(pic.w, pic.h, 0);

    for (size_t i = 0; i < nb_values(pic); i += 4)
        out.data[i] = out.data[i + 1] = out.data[i + 2] = pic.data[i + channel];
    return out;
}

Picture picture_map(Picture pic, double (*func)(double))
{
    const Picture out = picture_copy(pic);

    for (size_t i = 0; i < nb_values(pic); i++)
        if (i % 4 != 3)
            out.data[i] = (float)func(pic.data[i]);
    return out;
}

Picture picture_times(Picture pic, double factor)
{
    const Picture out = picture_copy(pic);

    for (size_t i = 0; i < nb_values(pic); i++)
        if (i % 4 != 3)
            out.data[i] *= (float)factor;
    return out;
}

Picture picture_minus(Picture a, Picture b)
{
    const Picture out = picture_copy(a);

    for (size_t i = 0; i < nb_values(a); i++)
        out.data[i] -= b.data[i];
    return out;
}

static double encode_srgb(double linear)
{
    if (!isfinite(linear))
        return NAN;
    return av_csp_trc_func_from_id(AVCOL_TRC_IEC61966_2_1)(fmin(linear, 1));
}

Picture picture_srgb(Picture pic)
{
    return picture_map(pic, encode_srgb);
}

float *picture_pack(Picture pic, int nb_channels)
{
    float *data = test_alloc(nb_values(pic) / 4 * nb_channels * sizeof(float));

    for (size_t i = 0; i < nb_values(pic) / 4; i++)
        memcpy(data + i * nb_channels, pic.data + i * 4, nb_channels * sizeof(float));
    return data;
}

Picture picture_unpack(const float *data, int w, int h, int nb_channels)
{
    const Picture pic = picture_gray(w, h, 0);

    for (size_t i = 0; i < nb_values(pic) / 4; i++)
        memcpy(pic.data + i * 4, data + i * nb_channels, nb_channels * sizeof(float));
    return nb_channels == 1 ? picture_channel(pic, 0) : pic;
}

int picture_is_finite(Picture pic)
{
    for (size_t i = 0; i < nb_values(pic); i++)
        if (!isfinite(pic.data[i]))
            return 0;
    return 1;
}

static int comparable(Picture a, Picture b)
{
    CHECK(a.w == b.w && a.h == b.h, "%dx%d against %dx%d", a.w, a.h, b.w, b.h);
    return picture_is_finite(a) && picture_is_finite(b);
}

double picture_psnr(Picture a, Picture b)
{
    double sum = 0;

    if (!comparable(a, b))
        return NAN;
    for (size_t i = 0; i < nb_values(a); i++) {
        const double diff = (double)a.data[i] - b.data[i];
        sum += i % 4 != 3 ? diff * diff : 0;
    }
    return -10 * log10(sum / (3.0 * a.w * a.h));
}

double picture_max_diff(Picture a, Picture b)
{
    double max = 0;

    if (!comparable(a, b))
        return NAN;
    for (size_t i = 0; i < nb_values(a); i++)
        max = fmax(max, fabs((double)a.data[i] - b.data[i]));
    return max;
}

double picture_mean(Picture pic, int channel)
{
    double sum = 0;

    for (size_t i = channel; i < nb_values(pic); i += 4)
        sum += pic.data[i];
    return sum / ((double)pic.w * pic.h);
}
