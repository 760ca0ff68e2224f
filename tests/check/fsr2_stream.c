/*
 * How fsr2_vulkan follows a stream: exposure, cuts and changes of the render size.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <string.h>

#include <libavutil/macros.h>

#include "tests/common/shot.h"
#include "tests/common/test.h"

/* The shot with its colour multiplied, from a frame on. */
static Shot brightened(Shot shot, int first, double gain)
{
    const Clip *color = shot.color;

    shot.color = clip_new();
    for (int n = 0; n < color->nb_frames; n++) {
        AVFrame *frame = clip_add_picture(
            shot.color, picture_times(clip_picture(color, n), n < first ? 1 : gain),
            AV_PIX_FMT_GBRPF32);

        CHECK_AV(av_frame_copy_props(frame, clip_frame(color, n)));
    }
    return shot;
}

static void pan_with_glints(ShotSample *s, double x, double y, int n)
{
    shot_pan(s, x, y, n);
    if (fmod(x - 1.25 * n + 160, 16) < 0.7 && fmod(y + 0.5 * n, 16) < 0.7)
        shot_set_gray(s, 8);
}

static void check_gains(Shot shot, const double *gains, size_t nb_gains)
{
    FOR_EACH_PATH (path) {
        const Picture expected = clip_picture(shot_upscale(shot, path), -1);

        for (size_t i = 0; i < nb_gains; i++) {
            const Picture out = clip_picture(shot_upscale(brightened(shot, 0, gains[i]), path), -1);

            test_context("%s times %g", path, gains[i]);
            CHECK_GE(picture_psnr(picture_times(out, 1 / gains[i]), expected), 55);
        }
    }
}

TEST(brightness_does_not_matter)
{
    static const double gains[] = { 0x1p-12, 0x1p12, 1e-3, 1e3, 1e-20, 1e20 };

    check_gains(SHOT(shot_still), gains, 2);
    check_gains(SHOT(shot_pan, .nb_frames = 16), gains + 2, 4);
}

/* What debug=exposure makes of the last frame. */
static double exposed(Clip *color, const char *options, Clip *pad)
{
    const char *graph = test_format("fsr2_vulkan=debug=exposure:format=gbrpf32%s", options);

    return picture_mean(clip_picture(RUN(graph, .in = { color, pad }).out[0], -1), 0);
}

static Clip *gray_clip(float value, enum AVPixelFormat format, int nb_frames)
{
    return clip_still(picture_gray(16, 16, value), format, nb_frames);
}

TEST(each_source_of_exposure)
{
    Clip *color = gray_clip(40, AV_PIX_FMT_GBRPF32, 2),
         *tagged = gray_clip(40, AV_PIX_FMT_GBRPF32, 2);
    Clip *pad = clip_still(picture_gray(1, 1, 0.02f), AV_PIX_FMT_GRAYF32, 2);

    frame_set_number(clip_frame(tagged, 1), "ffpost.exposure", 0.005);
    CHECK_NEAR(exposed(color, "", NULL), 1, 1e-3);
    CHECK_NEAR(exposed(color, ":exposure=0.01", NULL), 0.4, 1e-3);
    CHECK_NEAR(exposed(color, ":exposure=0.01:pre_exposure=4", NULL), 0.1, 1e-3);
    CHECK_NEAR(exposed(tagged, "", NULL), 0.2, 1e-3);
    CHECK_NEAR(exposed(color, ":inputs=exposure", pad), 0.8, 1e-3);
    CHECK_NEAR(exposed(color, ":inputs=exposure:exposure=0.01", pad), 0.4, 1e-3);
    /* Display-encoded colour has been exposed already. */
    CHECK_NEAR(exposed(gray_clip(0.4f, AV_PIX_FMT_GBRP, 1), "", NULL), 0.1329, 1e-3);
}

TEST(exposure_adapts_with_the_frame_time)
{
    for (int rate = 2; rate <= 50; rate *= 5) {
        Clip *color = gray_clip(1, AV_PIX_FMT_GBRPF32, 1);

        clip_add_picture(color, picture_gray(16, 16, 4), AV_PIX_FMT_GBRPF32);
        color->time_base = av_make_q(1, rate);
        CHECK_NEAR(exposed(color, "", NULL), pow(4, exp(-2.0 / rate)), 0.01);
    }
}

TEST(exposure_says_what_is_a_highlight)
{
    const Shot shot = SHOT(pan_with_glints, .nb_frames = 16);
    const Clip *bright = shot_upscale(shot, ":lookahead=0:exposure=1");
    const Clip *dim = shot_upscale(shot, ":lookahead=0:exposure=0.1");

    /* Glints above white are damped; below it they keep their energy. */
    CHECK_GE(picture_mean(clip_picture(dim, -1), 0),
             picture_mean(clip_picture(bright, -1), 0) + 0.002);
}

TEST(history_survives_a_change_of_pre_exposure)
{
    const Shot shot = SHOT(shot_pan, .nb_frames = 17), changed = brightened(shot, 16, 30);

    frame_set_number(clip_frame(changed.color, 16), "ffpost.pre_exposure", 30);
    FOR_EACH_PATH (path) {
        const Picture out = picture_times(clip_picture(shot_upscale(changed, path), -1), 1.0 / 30);

        CHECK_GE(picture_psnr(out, clip_picture(shot_upscale(shot, path), -1)), 60);
    }
}

/* The frames from first on. */
static Shot tail(Shot shot, int first)
{
    const Shot result = { clip_new(), clip_new(), clip_new() };

    result.color->time_base = shot.color->time_base;
    for (int n = first; n < shot.color->nb_frames; n++) {
        clip_add(result.color, clip_frame(shot.color, n));
        clip_add(result.depth, clip_frame(shot.depth, n));
        clip_add(result.motion, clip_frame(shot.motion, n));
    }
    return result;
}

static Shot joined(Shot a, Shot b)
{
    Clip *to[] = { a.color, a.depth, a.motion };
    const Clip *from[] = { b.color, b.depth, b.motion };

    for (int i = 0; i < 3; i++) {
        for (int n = 0; n < from[i]->nb_frames; n++)
            clip_add(to[i], clip_frame(from[i], n))->pts = to[i]->nb_frames;
    }
    return a;
}

/*
 * How far the frames from first on are from those of a filter that never saw the earlier ones.
 * Look-ahead's rounding depends on a frame's place in the window, so there a declared shot of as
 * many other frames comes first.
 */
static double memory_of(const Clip *out, Shot shot, int first, const char *path)
{
    const int lead = strstr(path, "lookahead=0") ? 0 : first;
    const Shot other =
        lead ? joined(SHOT(shot_still, .nb_frames = lead), tail(shot, first)) : tail(shot, first);
    const Clip *fresh;
    double worst = 0;

    if (lead)
        frame_set_number(clip_frame(other.color, lead), "ffpost.reset", 1);
    fresh = shot_upscale(other, path);
    for (int n = lead; n < fresh->nb_frames; n++)
        worst = fmax(worst,
                     picture_max_diff(clip_picture(out, first - lead + n), clip_picture(fresh, n)));
    return worst;
}

TEST(reset_by_metadata_and_by_command)
{
    FOR_EACH_PATH (path) {
        const Shot shot = SHOT(shot_pan, .nb_frames = 10);
        const GraphResult commanded = RUN(test_format("fsr2_vulkan=inputs=depth+motion%s", path),
                                          .in = { shot.color, shot.depth, shot.motion },
                                          .commands = { { 8, "fsr2_vulkan", "reset", "1" } });

        CHECK_GE(memory_of(shot_upscale(shot, path), shot, 8, path), 0.01);
        CHECK_EQ(memory_of(commanded.out[0], shot, 8, path), 0);
        frame_set_number(clip_frame(shot.color, 8), "ffpost.reset", 1);
        CHECK_EQ(memory_of(shot_upscale(shot, path), shot, 8, path), 0);
    }
}

/* The same colours at the same depth: only the pattern tells. */
static void cut_in_colour(ShotSample *s, double x, double y, int n)
{
    shot_set_gray(s, n < 12 ? shot_texture(x, y) : shot_texture(y + 3, x));
}

static void cut_in_depth(ShotSample *s, double x, double y, int n)
{
    shot_set_gray(s, shot_texture(x + (n >= 12) * 0.3, y));
    s->depth = n < 12 ? 5 : 50;
}

static Shot scene_shot(int w, int h, int nb_frames, const char *options)
{
    const GraphResult r = RUN(test_format("testscene_vulkan=size=%dx%d:frames=%d:jitter=halton:"
                                          "format=gbrpf32:outputs=color+depth+motion:%s",
                                          w, h, nb_frames, options));

    return (Shot){ r.out[0], r.out[1], r.out[2] };
}

TEST(cuts_are_found_unasked)
{
    const Shot shots[] = {
        SHOT(cut_in_colour, .nb_frames = 14),
        SHOT(cut_in_depth, .nb_frames = 14),
        joined(scene_shot(128, 72, 12, "view=wide"), scene_shot(128, 72, 2, "view=portrait")),
        joined(scene_shot(128, 72, 12, "view=wide"), scene_shot(128, 72, 2, "start=150")),
        joined(scene_shot(128, 72, 12, "view=wide"), scene_shot(128, 72, 2, "seed=1")),
    };

    FOR_EACH_PATH (path) {
        for (size_t i = 0; i < FF_ARRAY_ELEMS(shots); i++) {
            test_context("%s, shot %zu", path, i);
            CHECK_LE(memory_of(shot_upscale(shots[i], path), shots[i], 12, path), 1e-4);
        }
    }
}

static void noisy(ShotSample *s, double x, double y, int n)
{
    uint32_t seed = shot_seed(x, y, n);

    for (int i = 0; i < 3; i++)
        s->color[i] = 2 * random_float(&seed) * shot_texture(x, y);
}

static void flame(ShotSample *s, double x, double y, int n)
{
    shot_still(s, x, y, n);
    if (x < 3 * n)
        s->color[0] = n % 2 ? 2 : 0;
}

/* Each bar is hit or missed together with all the others. */
static void fence(ShotSample *s, double x, double y, int n)
{
    shot_still(s, x, y, n);
    if (fmod(x, 4) < 0.6)
        *s = (ShotSample){ { 0, 0, 0, 1 }, .depth = 1 };
}

TEST(busy_shots_are_not_taken_for_cuts)
{
    const Shot shots[] = {
        SHOT(noisy, .nb_frames = 16),
        SHOT(flame, .nb_frames = 32),
        SHOT(fence, .nb_frames = 32),
        scene_shot(32, 18, 16, "view=wide"),
        scene_shot(128, 72, 16, "camera_speed=6:object_speed=4:smoke=0.8"),
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(shots); i++) {
        const Clip *out = shot_upscale(shots[i], ":lookahead=0:debug=disocclusion");

        CHECK_EQ(picture_mean(clip_picture(out, 0), 0), 1);
        for (int n = 1; n < out->nb_frames; n++) {
            test_context("shot %zu, frame %d", i, n);
            CHECK_LE(picture_mean(clip_picture(out, n), 0), 0.5);
        }
    }
}

enum { SHRINK_FRAME = 16, SMALL_W = 96, SMALL_H = 54 };

static void small_pan(ShotSample *s, double x, double y, int n)
{
    shot_pan(s, x * 128 / SMALL_W, y * 128 / SMALL_W, n);
    s->motion[0] *= SMALL_W / 128.0f;
    s->motion[1] *= SMALL_W / 128.0f;
}

/* The frame as it is, or else in the corner of a larger picture. */
static void add_small(Clip *clip, const AVFrame *frame, const Picture *margin)
{
    const Picture small = frame_picture(frame), large = margin ? picture_copy(*margin) : small;
    AVFrame *added;

    for (int i = 0; i < 4 * SMALL_W * SMALL_H; i++)
        picture_at(large, 0, i / (4 * SMALL_W))[i % (4 * SMALL_W)] = small.data[i];
    added = clip_add_picture(clip, large, frame->format);
    CHECK_AV(av_frame_copy_props(added, frame));
    if (margin) {
        frame_set_number(added, "ffpost.render_w", SMALL_W);
        frame_set_number(added, "ffpost.render_h", SMALL_H);
    }
}

/* Eight frames are rendered at three quarters of the size. */
static Shot shrinking(const Picture *margin)
{
    const Shot large = SHOT(shot_pan, .nb_frames = 26);
    const Shot small = SHOT(small_pan, .w = SMALL_W, .h = SMALL_H, .nb_frames = 26);
    const Clip *from[2][3] = { { large.color, large.depth, large.motion },
                               { small.color, small.depth, small.motion } };
    Clip *to[] = { clip_new(), clip_new(), clip_new() };

    for (int i = 0; i < 3; i++) {
        for (int n = 0; n < 26; n++) {
            if (n >= SHRINK_FRAME && n < SHRINK_FRAME + 8)
                add_small(to[i], clip_frame(from[1][i], n), margin);
            else
                clip_add(to[i], clip_frame(from[0][i], n));
        }
    }
    return (Shot){ to[0], to[1], to[2] };
}

static double pan_psnr(Picture pic, int n)
{
    return picture_psnr(picture_crop(pic, 16, 16, 224, 112),
                        picture_crop(shot_truth(shot_pan, n, 256, 144), 16, 16, 224, 112));
}

TEST(history_survives_a_change_of_render_size)
{
    const Picture black = picture_gray(128, 72, 0), noise = picture_random(128, 72, 1);
    const Clip *trust = shot_upscale(shrinking(NULL), ":lookahead=0:debug=trust");

    FOR_EACH_PATH (path) {
        const Clip *out = shot_upscale(shrinking(&black), path);

        CHECK_EQ(out->nb_frames, 26);
        CHECK(clip_equal(out, shot_upscale(shrinking(&noise), path)));
        CHECK(clip_equal(out, shot_upscale(shrinking(NULL), path)));
        for (int n = SHRINK_FRAME; n < out->nb_frames; n++)
            CHECK_GE(pan_psnr(clip_picture(out, n), n), 38.5);
    }
    for (int n = SHRINK_FRAME; n < trust->nb_frames; n++)
        CHECK_GE(picture_mean(clip_picture(trust, n), 0), 0.9);
}

TEST(frames_may_grow_up_to_the_output)
{
    const Shot shot = tail(shrinking(NULL), SHRINK_FRAME);

    FOR_EACH_PATH (path) {
        const Clip *out = shot_upscale(shot, test_format("%s:w=256:h=144", path));

        CHECK_GE(pan_psnr(clip_picture(out, -1), 25), 38.5);
    }
    CHECK_REFUSED("raise w and h", "fsr2_vulkan=inputs=depth+motion:quality=native",
                  .in = { shot.color, shot.depth, shot.motion });
}

TEST(a_crop_mark_is_scaled_with_the_picture)
{
    Clip *color = clip_new();

    clip_add_picture(color, picture_gray(32, 20, 0.5f), AV_PIX_FMT_RGBA);
    color = clip_upload(color);
    color->frames[0]->crop_left = 2;
    color->frames[0]->crop_right = 4;
    color->frames[0]->crop_top = 1;
    color->frames[0]->crop_bottom = 5;

    const AVFrame *out = clip_frame(
        RUN("fsr2_vulkan=w=48:h=60:debug=input", .in = { color }, .keep_vulkan = 1).out[0], 0);
    CHECK_EQ(out->crop_left, 3);
    CHECK_EQ(out->crop_right, 6);
    CHECK_EQ(out->crop_top, 3);
    CHECK_EQ(out->crop_bottom, 15);
}
