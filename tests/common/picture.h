/*
 * Float pictures: making them and comparing them.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef TESTS_COMMON_PICTURE_H
#define TESTS_COMMON_PICTURE_H

#include <stddef.h>
#include <stdint.h>

/** R, G, B and A, interleaved, top row first. Grey is R = G = B. Copies share the pixels. */
typedef struct Picture {
    int w, h;
    float *data;
} Picture;

/** Sets a pixel, which comes in as opaque black. */
typedef void PixelFunc(float rgba[4], int x, int y, const void *opaque);

static inline float *picture_at(Picture pic, int x, int y)
{
    return pic.data + 4 * ((ptrdiff_t)y * pic.w + x);
}

/** The next number in [0, 1) of the sequence that *seed stands in. Any seed will do. */
float random_float(uint32_t *seed);
/** The same as a whole number from 0 to limit - 1. */
int random_below(uint32_t *seed, int limit);
/** The same from low up to high. */
double random_between(uint32_t *seed, double low, double high);

Picture picture_flat(int w, int h, float r, float g, float b, float a);
Picture picture_gray(int w, int h, float value);
/** Opaque, with R, G and B uniform in [0, 1). */
Picture picture_random(int w, int h, uint32_t seed);
Picture picture_from(int w, int h, PixelFunc *func, const void *opaque);

/** A copy of a rectangle, which must lie inside the picture. */
Picture picture_crop(Picture pic, int x, int y, int w, int h);
Picture picture_copy(Picture pic);
/** One channel as an opaque grey picture. */
Picture picture_channel(Picture pic, int channel);
/** A copy with func applied to R, G and B, such as an av_csp_trc_function. */
Picture picture_map(Picture pic, double (*func)(double));
/** A copy with R, G and B multiplied. */
Picture picture_times(Picture pic, double factor);
/** A new picture, with all four channels subtracted. */
Picture picture_minus(Picture a, Picture b);
/** Linear light as a display shows it: clamped to [0, 1] and sRGB-encoded. NaN stays. */
Picture picture_srgb(Picture pic);

/** To and from the plain arrays of tests/ref, with the first 1 to 4 channels interleaved. */
float *picture_pack(Picture pic, int nb_channels);
Picture picture_unpack(const float *data, int w, int h, int nb_channels);

/*
 * Pictures of different sizes fail the case. A NaN or an infinity in either
 * picture gives NaN, which fails every comparison.
 */

/** In dB, over R, G and B, with a peak of 1; infinite for equal pictures. */
double picture_psnr(Picture a, Picture b);
/** The largest difference in any of the four channels. */
double picture_max_diff(Picture a, Picture b);

double picture_mean(Picture pic, int channel);
int picture_is_finite(Picture pic);

#endif /* TESTS_COMMON_PICTURE_H */
