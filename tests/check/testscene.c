/*
 * testscene_vulkan against geometry and against itself. Other tests take it for
 * ground truth, so its depth, motion, jitter and supersampling are proved here.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <stdlib.h>

#include <libavutil/common.h>
#include <libavutil/mathematics.h>

#include "tests/common/scene.h"
#include "tests/common/test.h"

/* Bilinear, with whole numbers at the centres of the pixels. */
static float sample(Picture pic, double x, double y, int channel)
{
    const double left = floor(x), top = floor(y);
    double sum = 0;

    for (int j = 0; j < 2; j++)
        for (int i = 0; i < 2; i++)
            sum += picture_at(pic, av_clip((int)left + i, 0, pic.w - 1),
                              av_clip((int)top + j, 0, pic.h - 1))[channel] *
                   (1 - fabs(left + i - x)) * (1 - fabs(top + j - y));
    return (float)sum;
}

typedef struct FramePair {
    Picture color[2], depth[2], motion;
} FramePair;

/* The sum of absolute errors, over the pixels that have not just been uncovered. */
static double warp_error(const FramePair *pair, const double scale[2])
{
    double sum = 0;

    for (int y = 0; y < pair->motion.h; y++) {
        for (int x = 0; x < pair->motion.w; x++) {
            const float *step = picture_at(pair->motion, x, y);
            const double last_depth = sample(pair->depth[0], x + step[0], y + step[1], 0);

            if (fabs(last_depth / *picture_at(pair->depth[1], x, y) - 1) > 0.05)
                continue;
            for (int c = 0; c < 3; c++)
                sum += fabsf(
                    sample(pair->color[0], x + scale[0] * step[0], y + scale[1] * step[1], c) -
                    picture_at(pair->color[1], x, y)[c]);
        }
    }
    return sum;
}

/* As a display shows it, without the finest detail, which no bilinear warp can keep. */
static Picture soften(Picture pic)
{
    const Picture shown = picture_srgb(pic), soft = picture_gray(pic.w, pic.h, 0);

    for (int y = 0; y < soft.h; y++)
        for (int x = 0; x < soft.w; x++)
            for (int c = 0; c < 3; c++)
                for (int i = 0; i < 4; i++)
                    picture_at(soft, x, y)[c] +=
                        sample(shown, x + (i & 1) - 0.5, y + (i >> 1) - 0.5, c) / 4;
    return soft;
}

/* The point that a pixel shows, in view space. */
static void unproject(double point[3], Picture depth, int x, int y, double fov)
{
    const double focal = 0.5 * depth.h / tan(fov * M_PI / 360);

    point[2] = *picture_at(depth, x, y);
    point[0] = (x + 0.5 - 0.5 * depth.w) / focal * point[2];
    point[1] = (y + 0.5 - 0.5 * depth.h) / focal * point[2];
}

TEST(motion_explains_the_picture)
{
    static const char *const shots[] = {
        "camera_speed=8",
        "camera_speed=8:seed=5",
        "camera_speed=4:view=pan",
        /* Where only objects move, so does the light on them, which motion cannot explain. */
        "camera_speed=0:fov=20:r=10:s=240x135:outputs=albedo+depth+motion",
    };
    static const double wrong[][2] = { { 0, 0 }, { 0.5, 0.5 }, { 2, 2 }, { -1, -1 }, { 1, -1 } };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(shots); i++) {
        const GraphResult r = SCENE("frames=2:samples=16:outputs=color+depth+motion:%s", shots[i]);
        const FramePair pair = {
            .color = { soften(scene_picture(r, 0)), soften(clip_picture(r.out[0], 1)) },
            .depth = { scene_picture(r, 1), clip_picture(r.out[1], 1) },
            .motion = clip_picture(r.out[2], 1),
        };
        const double right = warp_error(&pair, (const double[]){ 1, 1 });

        for (size_t k = 0; k < FF_ARRAY_ELEMS(wrong); k++) {
            const double ratio = warp_error(&pair, wrong[k]) / right;

            test_context("%s, motion times (%g, %g)", shots[i], wrong[k][0], wrong[k][1]);
            test_note("%.2f times the error", ratio);
            CHECK_GE(ratio, 1.5);
        }
    }
}

/* Exactness: the previous frame, shifted by a pixel's motion, shows that very point again. */
TEST(motion_leads_to_the_same_point)
{
    static const struct {
        const char *name;
        int x, y;
    } spots[] = {
        { "floor", 30, 80 }, { "wall", 148, 22 }, { "cube", 112, 37 }, { "ball", 101, 75 }
    };
    const GraphResult r = SCENE("r=5:frames=2:outputs=albedo+motion");
    const Picture now = clip_picture(r.out[0], 1), motion = clip_picture(r.out[1], 1);

    for (size_t i = 0; i < FF_ARRAY_ELEMS(spots); i++) {
        const int left = spots[i].x, y = spots[i].y, length = 6;
        const Picture run = picture_crop(now, left, y, length, 1);

        test_context("%s", spots[i].name);
        CHECK_GE(picture_max_diff(run, picture_crop(scene_picture(r, 0), left, y, length, 1)),
                 0.015);
        for (int x = left; x < left + length; x++) {
            const float *step = picture_at(motion, x, y);
            const GraphResult before =
                SCENE("outputs=albedo:jitter_x=%.9g:jitter_y=%.9g", -step[0], -step[1]);

            /* Not 0: fine texture fades with depth, which changes by about 1%. */
            CHECK_LE(picture_max_diff(picture_crop(scene_picture(before, 0), x, y, 1, 1),
                                      picture_crop(now, x, y, 1, 1)),
                     3e-3);
        }
    }
}

TEST(reprojection_gives_the_cameras_motion)
{
    const GraphResult r = SCENE("object_speed=0:start=40:reprojection=1:outputs=depth+motion");
    const Picture depth = scene_picture(r, 0), motion = scene_picture(r, 1),
                  expected = picture_gray(W, H, 0);
    const AVDictionaryEntry *entry =
        av_dict_get(clip_frame(r.out[0], 0)->metadata, "ffpost.reprojection", NULL, 0);
    double m[16];
    char *text;

    CHECK(entry);
    text = entry->value;
    for (int i = 0; i < 16; i++)
        m[i] = strtod(text, &text);

    for (int y = 0; y < depth.h; y++)
        for (int x = 0; x < depth.w; x++) {
            const double in[4] = { (2.0 * x + 1) / W - 1, (2.0 * y + 1) / H - 1,
                                   1 / *picture_at(depth, x, y), 1 };
            double out[4] = { 0 };

            for (int i = 0; i < 16; i++)
                out[i / 4] += m[i] * in[i % 4];
            picture_at(expected, x, y)[0] = (float)((out[0] / out[3] - in[0]) * W / 2);
            picture_at(expected, x, y)[1] = (float)((out[1] / out[3] - in[1]) * H / 2);
        }
    CHECK_LE(picture_max_diff(motion, expected), 1e-4);
    CHECK(*picture_at(depth, W / 2, 0) == SKY_DEPTH);
    CHECK_GE(fabsf(*picture_at(motion, W / 2, 0)), 0.1);
}

TEST(a_still_scene_is_still)
{
    const GraphResult r =
        SCENE("camera_speed=0:object_speed=0:smoke=1:frames=2:outputs=color+motion");

    CHECK(frame_equal(clip_frame(r.out[0], 0), clip_frame(r.out[0], 1)));
    CHECK_EQ(picture_max_diff(clip_picture(r.out[1], 1), picture_gray(W, H, 0)), 0);
}

/* The camera starts 4.6 m from a point 1.2 m above the floor, and looks down at it by 0.04 rad. */
TEST(depth_matches_the_geometry)
{
    const double pitch = 0.04, eye_height = 1.2 + 4.6 * sin(pitch);

    for (int fov = 40; fov <= 80; fov += 40) {
        const GraphResult r = SCENE("fov=%d:outputs=depth", fov);
        const Picture depth = scene_picture(r, 0), height = picture_copy(depth);

        for (int y = 0; y < depth.h; y++)
            for (int x = 0; x < depth.w; x++) {
                double p[3];

                unproject(p, depth, x, y, fov);
                *picture_at(height, x, y) =
                    (float)(eye_height - p[1] * cos(pitch) - p[2] * sin(pitch));
            }
        test_context("fov %d", fov);
        CHECK_EQ(frame_number(clip_frame(r.out[0], 0), "ffpost.fov"), fov);
        CHECK_EQ(scene_share(picture_crop(height, 0, H - 5, W, 5), -1e-4, 1e-4), 1);
        CHECK_GE(scene_share(height, -1.001, -0.999), 0.02); /* the sea */
        CHECK_GE(scene_share(depth, SKY_DEPTH, SKY_DEPTH), 0.1);
        CHECK_EQ(scene_share(depth, 1, SKY_DEPTH), 1);
    }
}

/* At three times the size, a pixel's centre is that of the middle one of nine. */
static Picture every_third(Picture large, int first_x, int first_y)
{
    const Picture small = picture_gray(large.w / 3, large.h / 3, 0);

    for (int y = 0; y < small.h; y++)
        for (int x = 0; x < small.w; x++)
            for (int c = 0; c < 3; c++)
                picture_at(small, x, y)[c] = picture_at(large, 3 * x + first_x, 3 * y + first_y)[c];
    return small;
}

static double third(double value)
{
    return value / 3;
}

TEST(sizes_agree_and_jitter_moves_right_and_down)
{
    const GraphResult large = SCENE("s=480x270:outputs=color+depth+motion");
    const GraphResult plain = SCENE("outputs=color+depth+motion");
    const GraphResult moved = SCENE("outputs=color+depth+motion:jitter_x=1/3:jitter_y=-1/3");

    for (int pad = 0; pad < 3; pad++) {
        const Picture expected =
            pad == 2 ? picture_map(scene_picture(large, pad), third) : scene_picture(large, pad);

        test_context("pad %d", pad);
        CHECK_GE(scene_agreement(scene_picture(plain, pad), every_third(expected, 1, 1), 2e-3),
                 0.995);
        CHECK_GE(scene_agreement(scene_picture(moved, pad), every_third(expected, 0, 2), 2e-3),
                 0.995);
        CHECK_LE(scene_agreement(scene_picture(moved, pad), every_third(expected, 2, 0), 2e-3),
                 0.9);
    }
}

TEST(jitter_sequences_are_rendered_and_tagged)
{
    static const struct {
        const char *options;
        double jitter[3][2];
    } sequences[] = {
        { "jitter=halton", { { 0, -1 / 6.0 }, { -0.25, 1 / 6.0 }, { 0.25, -7 / 18.0 } } },
        { "jitter=halton:phases=2", { { 0, -1 / 6.0 }, { -0.25, 1 / 6.0 }, { 0, -1 / 6.0 } } },
        { "jitter=t2x", { { -0.25, -0.25 }, { 0.25, 0.25 }, { -0.25, -0.25 } } },
        { "jitter=s2x:outputs=sample2", { { 0.25, 0.25 }, { 0.25, 0.25 }, { 0.25, 0.25 } } },
        { "jitter=4x", { { -0.375, -0.125 }, { -0.125, -0.375 }, { -0.375, -0.125 } } },
        { "jitter=4x:outputs=sample2", { { 0.125, 0.375 }, { 0.375, 0.125 }, { 0.125, 0.375 } } },
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(sequences); i++) {
        const double(*jitter)[2] = sequences[i].jitter;
        const Clip *clip = SCENE("frames=3:%s", sequences[i].options).out[0];
        const GraphResult fixed =
            SCENE("start=1:jitter_x=%.9g:jitter_y=%.9g", jitter[1][0], jitter[1][1]);

        test_context("%s", sequences[i].options);
        for (int n = 0; n < 3; n++) {
            CHECK_NEAR(frame_number(clip_frame(clip, n), "ffpost.jitter_x"), jitter[n][0], 1e-6);
            CHECK_NEAR(frame_number(clip_frame(clip, n), "ffpost.jitter_y"), jitter[n][1], 1e-6);
        }
        CHECK_GE(scene_agreement(clip_picture(clip, 1), scene_picture(fixed, 0), 2e-3), 0.995);
    }
}

TEST(supersampling_converges_on_the_box_filter)
{
    const Picture large = scene_picture(SCENE("s=288x162:samples=28"), 0),
                  mean = picture_gray(96, 54, 0);
    double last = 0;

    for (int y = 0; y < large.h; y++)
        for (int x = 0; x < large.w; x++)
            for (int c = 0; c < 3; c++)
                picture_at(mean, x / 3, y / 3)[c] += picture_at(large, x, y)[c] / 9;

    for (int samples = 1; samples <= 256; samples *= 4) {
        const double psnr =
            scene_psnr(scene_picture(SCENE("s=96x54:samples=%d", samples), 0), mean);

        test_note("%d samples: %.1f dB", samples, psnr);
        CHECK_GE(psnr, last + 4);
        last = psnr;
    }
    CHECK_GE(last, 45);
}

/* So many rays take two passes, and the second starts at row 128. */
TEST(a_costly_frame_is_rendered_in_bands)
{
    const Picture banded = scene_picture(SCENE("s=512x136:samples=256"), 0);
    const Picture whole = scene_picture(SCENE("s=512x136:samples=16"), 0);

    CHECK_GE(
        scene_psnr(picture_crop(banded, 0, 120, 512, 16), picture_crop(whole, 0, 120, 512, 16)),
        35);
}
