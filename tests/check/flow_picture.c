/*
 * What neighbouring frames add to the picture of fsr2_vulkan on colour alone, and what they must
 * not. Each case compares with the same filter when every frame is a reset, and so stands alone.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <stdlib.h>

#include <libavutil/macros.h>

#include "tests/common/flow_world.h"
#include "tests/common/test.h"

enum { W = 96, H = 54, NB_FRAMES = 8, EVENT = 4 };

typedef struct Results {
    Clip *blended, *alone;
} Results;

static Results upscale(Clip *color, const char *options)
{
    const char *graph = test_format("fsr2_vulkan=sharpness=0%s", options);
    Clip *resets = clip_new();

    for (int n = 0; n < color->nb_frames; n++)
        frame_set_number(clip_add(resets, color->frames[n]), "ffpost.reset", 1);
    return (Results){ RUN(graph, .in = { color }).out[0], RUN(graph, .in = { resets }).out[0] };
}

static Clip *record(ShotScene *scene)
{
    return SHOT(scene, .w = W, .h = H, .nb_frames = NB_FRAMES, .unjittered = 1).color;
}

/* The most that other frames change in a rectangle of input pixels. */
static double change(Results r, int n, int x, int y, int w, int h)
{
    return picture_max_diff(picture_crop(clip_picture(r.blended, n), 2 * x, 2 * y, 2 * w, 2 * h),
                            picture_crop(clip_picture(r.alone, n), 2 * x, 2 * y, 2 * w, 2 * h));
}

/* Frame n's PSNR, or its steadiness: the PSNR of its change from the frame before. */
static double score(const Clip *out, const Picture truth[2], int n, int steadiness)
{
    if (!steadiness)
        return picture_psnr(clip_picture(out, n), truth[1]);
    return picture_psnr(picture_minus(clip_picture(out, n), truth[1]),
                        picture_minus(clip_picture(out, n - 1), truth[0]));
}

static double gain(Results r, const Picture truth[2], int n, int steadiness)
{
    return score(r.blended, truth, n, steadiness) - score(r.alone, truth, n, steadiness);
}

static void check_gain(const char *scene, int w, int h, const char *footage, int coded,
                       double min_real_time, double min_ahead)
{
    enum { JUDGED = 5 };
    const char *source = test_format("testscene_vulkan=%s", scene);
    Clip *color =
        RUN(test_format("%s:size=%dx%d:frames=%d:%s", source, w, h, NB_FRAMES, footage)).out[0];
    const Clip *fine = RUN(test_format("%s:size=%dx%d:start=%d:frames=2:samples=16:format=gbrp",
                                       source, 2 * w, 2 * h, JUDGED - 1))
                           .out[0];
    const Picture truth[2] = { clip_picture(fine, 0), clip_picture(fine, 1) };

    color = coded ? flow_through_h264(color) : color;
    FOR_EACH_PATH (path) {
        const Results r = upscale(color, test_format(":format=gbrp%s", path));
        const double psnr = gain(r, truth, JUDGED, 0), steadiness = gain(r, truth, JUDGED, 1);
        const double min_gain = *path ? min_real_time : min_ahead;

        test_context("%s:%s%s", scene, footage, path);
        test_note("%+.2f dB, %+.2f dB steadier", psnr, steadiness);
        CHECK_GE(psnr, min_gain);
        CHECK_GE(steadiness, min_gain);
    }
}

TEST(a_slow_pan_gains_a_decibel)
{
    check_gain("view=pan:object_speed=0", 256, 144, "format=gbrp", 0, 0.85, 1.3);
}

TEST(other_footage_gets_no_worse)
{
    check_gain("view=pan", W, H, "format=gbrp:samples=16", 0, 0, 0);
    check_gain("view=wide", W, H, "format=yuv420p", 0, 0, 0);
    check_gain("view=wide:camera_speed=8:smoke=0.5", W, H, "format=gbrp", 0, 0, 0);
}

TEST(h264_gains_too)
{
    check_gain("view=pan", W, H, "format=gbrp", 1, 0.1, 0.2);
    check_gain("view=pan", W, H, "format=gbrp:samples=16", 1, 0, 0);
}

static void fade(ShotSample *s, double x, double y, int n)
{
    flow_world(s, x, y);
    for (int c = 0; c < 3; c++)
        s->color[c] *= n < EVENT ? 1 : powf(0.9f, (float)(n - EVENT));
}

TEST(a_still_picture_is_the_single_frame_one_even_as_it_fades)
{
    FOR_EACH_PATH (path) {
        const Results r = upscale(record(fade), path);

        for (int n = 0; n < NB_FRAMES; n++)
            CHECK_LE(change(r, n, 0, 0, W, H), n < EVENT ? 0 : 0.01);
    }
}

/* A game that stutters, recorded at a steady rate. */
static const int game_frames[NB_FRAMES] = { 0, 0, 1, 1, 1, 4, 5, 5 };

static void stutter(ShotSample *s, double x, double y, int n)
{
    flow_world_pan(s, x, y, game_frames[n]);
}

TEST(a_repeated_frame_repeats_whatever_its_timestamp)
{
    Clip *color = record(stutter), *uneven = record(stutter);

    for (int n = 0; n < NB_FRAMES; n++)
        uneven->frames[n]->pts = (int64_t)n * n;
    FOR_EACH_PATH (path) {
        const Results r = upscale(color, path);
        const Clip *out = upscale(uneven, path).blended;

        CHECK_GE(change(r, NB_FRAMES - 1, 0, 0, W, H), 0.02);
        for (int n = 1; n < NB_FRAMES; n++) {
            const Picture now = clip_picture(r.blended, n);

            if (game_frames[n] == game_frames[n - 1])
                CHECK_LE(picture_max_diff(now, clip_picture(r.blended, n - 1)), 0.002);
            CHECK_GE(picture_psnr(now, clip_picture(out, n)), 50);
        }
    }
}

/* A codec refines a repeated frame a little. The blend must not make more of that. */
TEST(a_repeated_frame_does_not_pump_after_h264)
{
    Clip *color = flow_through_h264(record(stutter));

    FOR_EACH_PATH (path) {
        const Results r = upscale(color, test_format(":format=gbrp%s", path));

        for (int n = 1; n < NB_FRAMES; n++) {
            const double blended =
                picture_psnr(clip_picture(r.blended, n), clip_picture(r.blended, n - 1));
            const double alone =
                picture_psnr(clip_picture(r.alone, n), clip_picture(r.alone, n - 1));

            test_note("frame %d: %.1f dB from the last, %.1f alone", n, blended, alone);
            if (game_frames[n] == game_frames[n - 1])
                CHECK_GE(blended, FFMIN(alone - 1, 50));
        }
    }
}

/* A crosshair at (48, 20) with lines one pixel wide, a panel of text, and a flat bar. */
static void hud(ShotSample *s, double x, double y, int n)
{
    const int column = (int)x, row = (int)y;

    flow_world_pan(s, x, y, 3 * n);
    if ((column == 48 && abs(row - 20) <= 6) || (row == 20 && abs(column - 48) <= 6))
        shot_set_gray(s, 1);
    else if (row >= 38 && column < 40)
        shot_set_gray(s, (column * column + 3 * row) % 5 < 2);
    else if (row >= 38 && column >= 56)
        shot_set_gray(s, 0.25);
}

static double crosshair(const Clip *out, int n)
{
    const Picture pic = clip_picture(out, n);

    return 0.5 * (picture_mean(picture_crop(pic, 96, 28, 2, 26), 1) +
                  picture_mean(picture_crop(pic, 84, 40, 26, 2), 1));
}

TEST(a_hud_stays_crisp_over_a_moving_world)
{
    FOR_EACH_PATH (path) {
        const Results r = upscale(record(hud), path);

        for (int n = 0; n < NB_FRAMES; n++) {
            CHECK_LE(change(r, n, 0, 41, 37, 13), 0.02);
            CHECK_GE(crosshair(r.blended, n), 0.97 * crosshair(r.alone, n));
        }
    }
}

TEST(flat_yuv_keeps_its_codes_beside_motion)
{
    static const enum AVPixelFormat formats[] = { AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV420P10 };
    const Clip *linear = record(hud);

    for (size_t i = 0; i < FF_ARRAY_ELEMS(formats); i++) {
        Clip *color = clip_new();
        Picture expected;
        const Clip *out;

        for (int n = 0; n < NB_FRAMES; n++)
            clip_add_picture(color, clip_picture(linear, n), formats[i]);
        expected = picture_crop(frame_codes(color->frames[0]), 64, 44, 32, 10);
        out = RUN("fsr2_vulkan=lookahead=0", .in = { color }).out[0];
        for (int n = 0; n < NB_FRAMES; n++) {
            const Picture bar = picture_crop(frame_codes(clip_frame(out, n)), 128, 88, 32, 10);

            CHECK_LE(picture_max_diff(bar, expected), 0);
        }
    }
}

static void cut(ShotSample *s, double x, double y, int n)
{
    flow_world_pan(s, x + (n >= EVENT ? 1000 : 0), y, n);
}

static void flash(ShotSample *s, double x, double y, int n)
{
    flow_world_pan(s, x, y, n);
    for (int c = 0; c < 3 && n == EVENT; c++)
        s->color[c] += 2;
}

static void menu(ShotSample *s, double x, double y, int n)
{
    flow_world_pan(s, x, y, n);
    if (n == EVENT && fabs(x - 48) < 30 && fabs(y - 27) < 18)
        shot_set_gray(s, (int)y % 6 < 2 && (int)x % 3);
}

static void sparks(ShotSample *s, double x, double y, int n)
{
    flow_world_pan(s, x, y, n);
    if (n == EVENT && (int)x % 16 < 2 && (int)y % 16 < 2)
        shot_set_gray(s, 1);
}

/* How much of the difference between two pictures shows in the difference between two others. */
static double share_of(Picture pattern, Picture difference)
{
    double product = 0, square = 0;

    for (int i = 0; i < pattern.w * pattern.h * 4; i++) {
        product += pattern.data[i] * difference.data[i];
        square += pattern.data[i] * pattern.data[i];
    }
    return product / square;
}

TEST(cuts_flashes_menus_and_sparks_leave_no_ghost)
{
    static ShotScene *const events[] = { cut, flash, menu, sparks };

    FOR_EACH_PATH (path) {
        const Picture plain = clip_picture(upscale(record(flow_world_pan), path).alone, EVENT);

        for (size_t i = 0; i < FF_ARRAY_ELEMS(events); i++) {
            const Results r = upscale(record(events[i]), path);
            const Picture event = picture_minus(clip_picture(r.alone, EVENT), plain);

            test_context("event %zu%s", i, path);
            for (int n = EVENT - 1; n <= EVENT + 1; n++) {
                const Picture added =
                    picture_minus(clip_picture(r.blended, n), clip_picture(r.alone, n));
                const double share = share_of(event, added);

                test_note("frame %d: %+.3f of the event", n, share);
                CHECK_LE(fabs(share), events[i] == sparks && n == EVENT ? 0.04 : 0.03);
            }
        }
    }
}

/* Digits of 3x5 dots, of which the last is another in every frame and starts at (52, 24). */
static struct Timer {
    int nb_digits, dot, margin; /* of a panel, in dots */
} shown;

static void timer(ShotSample *s, double x, double y, int n)
{
    static const int digits[] = { 075557, 071747, 071717, 055711, 074717, 074757, 075757, 075717 };
    const int width = 4 * shown.nb_digits, margin = shown.margin;
    const int column = (int)floor((x - 52) / shown.dot) + width - 4;
    const int row = (int)floor((y - 24) / shown.dot), place = column / 4;

    flow_world_pan(s, x, y, n);
    if (margin && column >= -margin && column < width + margin && row >= -margin &&
        row < 5 + margin)
        shot_set_gray(s, 0.02);
    if (column >= 0 && column < width && column % 4 < 3 && row >= 0 && row < 5 &&
        digits[place < shown.nb_digits - 1 ? place : n] >> (14 - 3 * row - column % 4) & 1)
        shot_set_gray(s, 1);
}

static Picture last_digit(const Clip *out, int n)
{
    return picture_crop(clip_picture(out, n), 104, 48, 6 * shown.dot, 10 * shown.dot);
}

TEST(the_digits_of_a_timer_do_not_mix)
{
    static const struct Timer timers[] = { { 5, 1, 4 }, { 1, 1, 16 }, { 5, 1, 0 }, { 2, 1, 0 },
                                           { 1, 1, 0 }, { 1, 2, 0 },  { 1, 3, 0 } };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(timers); i++) {
        shown = timers[i];
        FOR_EACH_PATH (path) {
            const Results r = upscale(record(timer), path);
            double sum = 0;

            for (int n = 1; n < NB_FRAMES; n++) {
                sum += share_of(picture_minus(last_digit(r.alone, n - 1), last_digit(r.alone, n)),
                                picture_minus(last_digit(r.blended, n), last_digit(r.alone, n)));
            }
            test_context("timer %zu%s", i, path);
            test_note("%.3f of the digit before", sum / (NB_FRAMES - 1));
            CHECK_LE(sum / (NB_FRAMES - 1), 0.04);
        }
    }
}
