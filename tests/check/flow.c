/*
 * The optical flow of fsr2_vulkan and its confidence, against the true motion.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <string.h>

#include <libavutil/macros.h>

#include "tests/common/flow_world.h"
#include "tests/common/test.h"

typedef struct Area {
    int x, y, w, h;
} Area;

/* The last frame of a debug view, at the size of the input. */
static Picture view(Shot shot, const char *name, const char *options)
{
    const char *graph = test_format("fsr2_vulkan=lookahead=0:debug=%s%s", name, options);
    Clip *depth = strstr(options, "depth") ? shot.depth : NULL;
    const Picture shown = clip_picture(RUN(graph, .in = { shot.color, depth }).out[0], -1);
    const Picture small = clip_picture(shot.color, -1);

    for (int y = 0; y < small.h; y++) {
        for (int x = 0; x < small.w; x++) {
            memcpy(picture_at(small, x, y),
                   picture_at(shown, (2 * x + 1) * shown.w / (2 * small.w),
                              (2 * y + 1) * shown.h / (2 * small.h)),
                   4 * sizeof(float));
        }
    }
    return small;
}

/* The distance from the true vector in R, and in G whether that is under half a pixel. */
static Picture errors(Shot shot, const char *options)
{
    const Picture flow = view(shot, "flow", options), truth = clip_picture(shot.motion, -1);

    for (int i = 0; i < flow.w * flow.h * 4; i += 4) {
        float *f = flow.data + i;

        f[0] = hypotf(32 * (f[0] - 0.5f) - truth.data[i], 32 * (f[1] - 0.5f) - truth.data[i + 1]);
        f[1] = f[0] < 0.5f;
    }
    return flow;
}

static double mean_in(Picture pic, Area a, int channel)
{
    return picture_mean(picture_crop(pic, a.x, a.y, a.w, a.h), channel);
}

TEST(follows_the_test_scene)
{
    static const struct {
        const char *scene;
        double max_error, min_right;
    } cases[] = {
        { "view=wide", 0.42, 0.7 },
        { "view=wide:samples=4", 0.21, 0.92 },
        { "view=wide:camera_speed=8", 0.8, 0.5 },
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(cases); i++) {
        const GraphResult r = RUN(test_format("testscene_vulkan=size=256x144:start=10:frames=2:"
                                              "format=gbrpf32:outputs=color+motion:%s",
                                              cases[i].scene));
        const Shot shot = { .color = r.out[0], .motion = r.out[1] };
        const Picture error = errors(shot, ""), confidence = view(shot, "confidence", "");
        double weighted = 0;

        for (int at = 0; at < error.w * error.h * 4; at += 4)
            weighted += error.data[at] * confidence.data[at];
        weighted /= error.w * error.h * picture_mean(confidence, 0);

        test_context("%s", cases[i].scene);
        test_note("%.3f px off, %.3f by confidence, %.1f%% within 0.5", picture_mean(error, 0),
                  weighted, 100 * picture_mean(error, 1));
        CHECK_LE(picture_mean(error, 0), cases[i].max_error);
        CHECK_GE(picture_mean(error, 1), cases[i].min_right);
    }
}

TEST(is_exact_to_a_fraction_of_a_pixel_at_any_ratio)
{
    static const char *const sizes[] = { "", ":quality=quality", ":w=383:h=217" };
    const Area inside = { 4, 4, 120, 64 };

    for (int unjittered = 0; unjittered < 2; unjittered++) {
        const Shot shot = SHOT(flow_world_pan, .nb_frames = 2, .unjittered = unjittered);

        for (size_t i = 0; i < FF_ARRAY_ELEMS(sizes); i++) {
            const double error = mean_in(errors(shot, sizes[i]), inside, 0);

            test_context("unjittered %d%s", unjittered, sizes[i]);
            test_note("%.3f px off", error);
            CHECK_LE(error, 0.2);
        }
    }
}

TEST(is_not_misled_by_h264)
{
    Shot shot = SHOT(flow_world_pan, .nb_frames = 4, .unjittered = 1);

    shot.color = flow_through_h264(shot.color);
    const double error = mean_in(errors(shot, ":format=gbrpf32"), (Area){ 4, 4, 120, 64 }, 0);
    test_note("%.3f px off", error);
    CHECK_LE(error, 0.3);
}

static void whip(ShotSample *s, double x, double y, int n)
{
    flow_world(s, x - 27.5 * n, y + 9 * n);
    s->motion[0] = -27.5f;
    s->motion[1] = 9;
}

TEST(finds_a_tenth_of_the_width_and_distrusts_what_comes_in)
{
    const Shot shot = SHOT(whip, .w = 275, .h = 155, .nb_frames = 2, .unjittered = 1);
    const Area kept = { 36, 0, 239, 140 }, fresh = { 0, 0, 24, 155 };
    const Picture confidence = view(shot, "confidence", "");

    CHECK_GE(mean_in(errors(shot, ""), kept, 1), 0.95);
    CHECK_GE(mean_in(confidence, kept, 0), 0.5);
    CHECK_LE(mean_in(confidence, fresh, 0), 0.1);
}

/* The world at a third of its usual detail, so that the coarsest levels still see its tiles. */
static void wide_whip(ShotSample *s, double x, double y, int n)
{
    flow_world(s, (x - 100.5 * n) / 3, y / 3);
    s->motion[0] = -100.5f;
}

TEST(follows_a_hundred_pixels_through_every_level)
{
    const Shot shot = SHOT(wide_whip, .w = 1280, .h = 160, .nb_frames = 2, .unjittered = 1);
    const double right = mean_in(errors(shot, ""), (Area){ 128, 0, 1152, 160 }, 1);

    test_note("%.1f%% within 0.5", 100 * right);
    CHECK_GE(right, 0.8);
}

static void cut(ShotSample *s, double x, double y, int n)
{
    flow_world(s, x + 1000 * n, y);
}

TEST(trusts_no_first_frame_and_no_cut)
{
    for (int n = 1; n <= 2; n++) {
        const Shot shot = SHOT(cut, .nb_frames = n, .unjittered = 1);

        CHECK_LE(picture_mean(view(shot, "confidence", ""), 0), n == 1 ? 0 : 0.2);
    }
}

/* In frame 1 a box that looks like the wall behind it covers x from 48 to 88; it was 4 left. */
static void box(ShotSample *s, double x, double y, int n)
{
    const double box_x = x - 4 * n;

    if (box_x < 44 || box_x >= 84 || y < 16 || y >= 56) {
        flow_world_pan(s, x, y, n);
        return;
    }
    flow_world(s, box_x + 500, y);
    s->depth = 2;
    s->motion[0] = -4;
}

TEST(depth_sharpens_edges_and_finds_disocclusion)
{
    const Shot shot = SHOT(box, .nb_frames = 2, .unjittered = 1);
    const Area around = { 50, 10, 44, 52 }, uncovered = { 46, 18, 2, 36 },
               face = { 54, 22, 28, 28 };
    const double without = mean_in(errors(shot, ""), around, 0);
    const double with = mean_in(errors(shot, ":inputs=depth"), around, 0);
    const Picture confidence = view(shot, "confidence", ":inputs=depth");

    test_note("%.3f px off without depth, %.3f with", without, with);
    CHECK_LE(with, 0.85 * without);
    CHECK_LE(mean_in(confidence, uncovered, 0), 0.05);
    CHECK_GE(mean_in(confidence, face, 0), 0.6);
}
