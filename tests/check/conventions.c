/*
 * Each convention for depth and motion gives the picture of the native one.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <stdbool.h>
#include <stdlib.h>

#include "tests/common/render.h"
#include "tests/common/shot.h"
#include "tests/common/test.h"

#define W RENDER_W
#define H RENDER_H

#define SHOT_W 128
#define SHOT_H 72

#define PLANES   ":near=0.1:far=1000"
#define SKY      1e9F /* the scene's background is beyond this */
#define SAME_DB  50.0
#define WRONG_DB 45.0

static void centimetres(float *v, int x, int y, int n)
{
    v[0] = v[0] < SKY ? v[0] * 100 : v[0];
}

static void radial(float *v, int x, int y, int n)
{
    const double pixel = tan(RENDER_FOV * M_PI / 360) / (H / 2.0);
    const double dx = (x + 0.5 - render_jitter(n, 0) - W / 2.0) * pixel;
    const double dy = (y + 0.5 - render_jitter(n, 1) - H / 2.0) * pixel;

    v[0] *= (float)sqrt(1 + dx * dx + dy * dy);
}

static void inverse(float *v, int x, int y, int n)
{
    v[0] = v[0] < SKY ? 1 / v[0] : 0;
}

static void reversed(float *v, int x, int y, int n)
{
    v[0] = (float)fmax((1.0 / v[0] - 1 / RENDER_FAR) / (1 / RENDER_NEAR - 1 / RENDER_FAR), 0);
}

static void device(float *v, int x, int y, int n)
{
    reversed(v, x, y, n);
    v[0] = 1 - v[0];
}

static void reversed_infinite(float *v, int x, int y, int n)
{
    v[0] = v[0] < SKY ? (float)RENDER_NEAR / v[0] : 0;
}

static void device_infinite(float *v, int x, int y, int n)
{
    reversed_infinite(v, x, y, n);
    v[0] = 1 - v[0];
}

static void finite_sky(float *v, int x, int y, int n)
{
    v[0] = fminf(v[0], 10000);
}

static void zero_sky(float *v, int x, int y, int n)
{
    v[0] = v[0] < SKY ? v[0] : 0;
}

static void reshade(float *v, int x, int y, int n)
{
    v[0] = fminf((v[0] - 1) / 999, 1);
}

static void y_up(float *v, int x, int y, int n)
{
    v[1] = -v[1];
}

static void uv(float *v, int x, int y, int n)
{
    v[0] /= W;
    v[1] /= H;
}

static void ndc_y_up(float *v, int x, int y, int n)
{
    v[0] *= 2.0F / W;
    v[1] *= -2.0F / H;
}

static void unity(float *v, int x, int y, int n)
{
    v[0] /= -W;
    v[1] /= H;
}

static void unreal(float *v, int x, int y, int n)
{
    v[0] = 0.5F - v[0] / (2 * W);
    v[1] = 0.5F + v[1] / (2 * H);
}

static void half_shutter(float *v, int x, int y, int n)
{
    v[0] /= 2;
    v[1] /= 2;
}

static void unequal_scales(float *v, int x, int y, int n)
{
    v[0] /= 3;
    v[1] /= -5;
}

static void jittered_uv(float *v, int x, int y, int n)
{
    render_add_jitter(v, x, y, n);
    uv(v, x, y, n);
}

static void integer_motion(float *v, int x, int y, int n)
{
    v[0] = 0.5F + v[0] / 32;
    v[1] = 0.5F + v[1] / 32;
}

static void invalid(float *v, int x, int y, int n)
{
    v[0] = v[1] = -1;
}

static void not_a_number(float *v, int x, int y, int n)
{
    v[x & 1] = NAN;
}

static Picture run(Render r, const char *options)
{
    return clip_picture(
        RUN(test_format(RENDER_FILTER ":%s", options), .in = { r.color, r.depth, r.motion }).out[0],
        -1);
}

static double agreement(Picture a, Picture b)
{
    return picture_psnr(picture_srgb(a), picture_srgb(b));
}

static Picture truth(const char *options)
{
    return clip_picture(
        RUN(test_format("testscene_vulkan=size=%dx%d:start=%d:frames=1:samples=16:%s", 2 * W, 2 * H,
                        RENDER_FRAMES - 1, options))
            .out[0],
        0);
}

TEST(each_gives_the_native_result)
{
    static const struct {
        const char *options;
        StoreFunc *depth, *motion;
        enum AVPixelFormat depth_format, motion_format;
    } cases[] = {
        { "depth_unit=0.01", centimetres },
        { "depth_type=radial", radial },
        { "depth_type=inverse", inverse },
        { "depth_type=device" PLANES, device },
        { "depth_type=reversed" PLANES, reversed },
        { "depth_type=device:near=0.1:far=inf", device_infinite },
        { "depth_type=reversed:near=0.1:far=inf", reversed_infinite },
        { "depth_type=reversed:near=10:far=100000:depth_unit=0.01", reversed },
        { "sky=10000", finite_sky },
        { "motion_unit=ndc:motion_y_up=1", NULL, ndc_y_up },
        { "shutter=0.5", NULL, half_shutter },
        { "motion_scale_x=3:motion_scale_y=-5", NULL, unequal_scales },
        { "motion_unit=uv:motion_jitter=1", NULL, jittered_uv },
        { "convention=blender", NULL, y_up },
        { "convention=unreal", centimetres, unreal },
        { "convention=unity" PLANES, reversed, unity },
        { "convention=unity_perception", zero_sky },
        { "convention=godot" PLANES, reversed, uv },
        { "convention=nuke:motion_direction=backward", inverse, y_up },
        { "convention=reshade", reshade },
        { "convention=hypersim", radial },
        { "convention=tartanair:motion_direction=backward", finite_sky },
        { "depth_scale=999:depth_offset=1:sky=1000:motion_offset=-0.5:motion_scale=32", reshade,
          integer_motion, AV_PIX_FMT_GRAY16BE, AV_PIX_FMT_RGB48BE },
    };
    const Render native = render_scene("");
    const Picture target = truth(""), depth = run(native, "debug=depth");
    const Picture motion = run(native, "debug=motion");
    const double native_db = agreement(run(native, ""), target);

    for (size_t i = 0; i < FF_ARRAY_ELEMS(cases); i++) {
        const char *options = cases[i].options;
        const bool integer = cases[i].depth_format != 0;
        const Render stored = {
            native.color,
            render_store(native.depth, cases[i].depth,
                         integer ? cases[i].depth_format : AV_PIX_FMT_GRAYF32),
            render_store(native.motion, cases[i].motion,
                         integer ? cases[i].motion_format : AV_PIX_FMT_GBRPF32),
        };

        test_context("%s", options);
        CHECK_NEAR(agreement(run(stored, options), target), native_db, 0.1);
        if (cases[i].depth)
            CHECK_LE(picture_max_diff(run(stored, test_format("debug=depth:%s", options)), depth),
                     1.1e-3); /* the far plane cuts the scene off at 1 / 1001 */
        if (cases[i].motion)
            CHECK_LE(picture_max_diff(run(stored, test_format("debug=motion:%s", options)), motion),
                     1e-4);
    }
}

static void shot_uv(float *v, int x, int y, int n)
{
    v[0] /= SHOT_W;
    v[1] /= SHOT_H;
}

static void jittered_shot_uv(float *v, int x, int y, int n)
{
    render_add_jitter(v, x, y, n);
    shot_uv(v, x, y, n);
}

static double shot_agreement(Shot shot, const char *path, const char *options, Picture expected)
{
    return picture_psnr(clip_picture(shot_upscale(shot, test_format("%s%s", path, options)), -1),
                        expected);
}

TEST(jittered_uv_motion_matches_to_50_db)
{
    const Shot native = SHOT(shot_pan);
    Shot stored = native;

    stored.motion = render_store(native.motion, jittered_shot_uv, AV_PIX_FMT_GBRPF32);
    FOR_EACH_PATH (path) {
        const Picture expected = clip_picture(shot_upscale(native, path), -1);

        CHECK_GE(shot_agreement(stored, path, ":motion_unit=uv:motion_jitter=1", expected),
                 SAME_DB);
        CHECK_LE(shot_agreement(stored, path, ":motion_unit=uv:check=0", expected), WRONG_DB);
    }
}

/* The pan of (1.25, -0.5) pixels is a shift of clip space. */
TEST(godots_invalid_vectors)
{
    for (int pans = 0; pans < 2; pans++) {
        const Shot native = SHOT(pans ? shot_pan : shot_still);
        const char *options =
            test_format(":convention=godot" PLANES "%s",
                        pans ? test_format(":reprojection=1|0|0|%.9f|0|1|0|%.9f|0|0|1|0|0|0|0|1",
                                           -2.5 / SHOT_W, 1.0 / SHOT_H)
                             : "");
        const Shot godot = { native.color, render_store(native.depth, reversed, AV_PIX_FMT_GRAYF32),
                             render_store(native.motion, invalid, AV_PIX_FMT_GBRPF32) };

        FOR_EACH_PATH (path) {
            const Picture expected = clip_picture(shot_upscale(native, path), -1);

            CHECK_GE(shot_agreement(godot, path, options, expected), SAME_DB);
        }
    }
}

TEST(motion_at_display_size)
{
    Render r = render_scene("");
    const Picture target = truth("");
    const double native_db = agreement(run(r, ""), target);

    r.motion = render_scene(test_format("size=%dx%d:jitter=none", 2 * W, 2 * H)).motion;
    CHECK_NEAR(agreement(run(r, ""), target), native_db, 0.1);
}

TEST(forward_motion)
{
    const Render r = render_scene("start=30"), forward = render_scene("start=30:forward=1");
    const Picture target = truth("start=41");

    CHECK_NEAR(agreement(run(forward, "start=30:motion_direction=forward"), target),
               agreement(run(r, "start=30"), target), 0.1);
}

TEST(the_reprojection_matrix_stands_in_for_motion)
{
    const Render plain = render_scene("object_speed=0");
    const Picture native = run(plain, "");
    Render r = render_scene("object_speed=0:reprojection=1");
    const GraphResult alone = RUN(RENDER_FILTER ":inputs=depth", .in = { r.color, r.depth });

    CHECK_GE(agreement(clip_picture(alone.out[0], -1), native), SAME_DB);
    r.motion = render_store(r.motion, not_a_number, AV_PIX_FMT_GBRPF32);
    CHECK_GE(agreement(run(r, ""), native), SAME_DB);
    r.motion = render_store(r.motion, invalid, AV_PIX_FMT_GBRPF32);
    CHECK_GE(agreement(run(r, "motion_invalid=-1"), native), SAME_DB);
    CHECK_LE(agreement(run(r, "check=0"), native), WRONG_DB);
}

/* Godot's matrix takes 2 d - 1, for reversed depth d, where the scene's takes 1 / depth. */
static void tag_godot_matrix(Clip *clip, const Clip *scene)
{
    const double gain = (1 / RENDER_NEAR - 1 / RENDER_FAR) / 2, bias = gain + 1 / RENDER_FAR;

    for (int n = 0; n < clip->nb_frames; n++) {
        char *text =
            av_dict_get(clip_frame(scene, n)->metadata, "ffpost.reprojection", NULL, 0)->value;

        for (int row = 0; row < 4; row++) {
            double m[4];

            for (int i = 0; i < 4; i++)
                m[i] = strtod(text, &text);
            m[3] += m[2] * bias;
            m[2] *= gain;
            for (int i = 0; i < 4; i++)
                frame_set_number(clip_frame(clip, n), test_format("ffpost.m%d%d", row, i), m[i]);
        }
    }
}

TEST(godots_matrix_takes_its_own_depth)
{
    for (int speed = 0; speed < 2; speed++) {
        const Render scene =
            render_scene(test_format("object_speed=0:camera_speed=%d:reprojection=1", speed));
        const Render godot = { render_store(scene.color, NULL, AV_PIX_FMT_GBRPF32),
                               render_store(scene.depth, reversed, AV_PIX_FMT_GRAYF32),
                               render_store(scene.motion, invalid, AV_PIX_FMT_GBRPF32) };
        const Render true_vectors = { godot.color, godot.depth,
                                      render_store(scene.motion, uv, AV_PIX_FMT_GBRPF32) };
        const Picture expected = run(true_vectors, "convention=godot" PLANES);

        if (speed)
            tag_godot_matrix(godot.depth, scene.depth);
        CHECK_GE(agreement(run(godot, "convention=godot" PLANES), expected), SAME_DB);
    }
}

TEST(an_option_wins_over_metadata)
{
    Render r = render_scene("");
    const Picture native = run(r, "");

    r.motion = render_store(r.motion, y_up, AV_PIX_FMT_GBRPF32);
    for (int n = 0; n < RENDER_FRAMES; n++)
        av_dict_set(&clip_frame(r.motion, n)->metadata, "ffpost.convention", "blender", 0);
    CHECK_GE(agreement(run(r, ""), native), SAME_DB);
    CHECK_LE(agreement(run(r, "motion_y_up=0:check=0"), native), WRONG_DB);
}

/* With pixels twice as wide as high, a square frame of 90 degrees spans 4 by 2 at a depth of 1. */
TEST(radial_depth_follows_the_pixel_aspect)
{
    Clip *color = clip_still(picture_gray(8, 8, 0.5F), AV_PIX_FMT_GBRPF32, 1);
    Clip *depth = clip_still(picture_gray(8, 8, 3), AV_PIX_FMT_GRAYF32, 1);
    const double corner = 3 / sqrt(1 + 1.75 * 1.75 + 0.875 * 0.875);

    clip_frame(color, 0)->sample_aspect_ratio = (AVRational){ 2, 1 };
    const GraphResult r = RUN("fsr2_vulkan=inputs=depth:depth_type=radial:fov=90:debug=depth",
                              .in = { color, depth });
    CHECK_NEAR(*picture_at(clip_picture(r.out[0], 0), 0, 0), 1 / (1 + corner), 1e-5);
}

TEST(what_is_missing_is_named)
{
    const Render r = render_scene("frames=1");
    Clip *color = render_store(r.color, NULL, AV_PIX_FMT_GBRPF32);
    Clip *depth = render_store(r.depth, NULL, AV_PIX_FMT_GRAYF32);

#define REFUSED(text, options) \
    CHECK_REFUSED(text, "fsr2_vulkan=inputs=depth:" options, .in = { color, depth })
    REFUSED("fov=", "depth_type=radial");
    REFUSED("near= and far=", "convention=godot");
    REFUSED("less than far", "depth_type=reversed:near=1000:far=0.1");
    REFUSED("16 numbers", "reprojection=1|0|0|0");
    REFUSED("lower jitter_scale_x", "jitter=halton:jitter_scale_y=1e30");
    REFUSED("must fit", "render_w=97");
    frame_set_number(clip_frame(depth, 0), "ffpost.m00", 1);
    REFUSED("incomplete", "check=1");
    av_dict_set(&clip_frame(depth, 0)->metadata, "ffpost.fov", "wide", 0);
    REFUSED("ffpost.fov=wide", "check=1");
}
