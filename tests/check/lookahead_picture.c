/*
 * The picture of fsr2_vulkan's look-ahead: how good it is, and that nothing shows too early.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <libavutil/common.h>

#include "tests/common/shot.h"
#include "tests/common/test.h"

enum { OUT_W = 192, OUT_H = 108, NOW = 24, RECENT = NOW - 8, SETTLED = NOW - 12 };

/* Frames of the test scene up to NOW, upscaled from that height; the colour through a filter. */
static Clip *upscale_scene(int h, int first, const char *scene, const char *effect,
                           const char *options)
{
    return RUN(test_format("testscene_vulkan=size=%dx%d:start=%d:jitter=halton:phases=%d:"
                           "outputs=color+depth+motion%s[c][d][m];[c]%s[e];[e][d][m]"
                           "fsr2_vulkan=inputs=depth+motion:w=%d:h=%d:format=gbrpf32%s",
                           h * OUT_W / OUT_H, h, first, 8 * OUT_H * OUT_H / (h * h), scene, effect,
                           OUT_W, OUT_H, options),
               .max_frames = NOW - first + 1)
        .out[0];
}

static Picture truth(const char *scene)
{
    const char *graph = test_format("testscene_vulkan=size=%dx%d:start=%d:frames=1:samples=32%s",
                                    OUT_W, OUT_H, NOW, scene);

    return picture_srgb(clip_picture(RUN(graph).out[0], 0));
}

/* Frame NOW of a shot that starts at frame first. */
static double score(Picture expected, int h, int first, const char *scene, const char *options)
{
    const Clip *out = upscale_scene(h, first, scene, "null", options);

    return picture_psnr(picture_srgb(clip_picture(out, NOW - first)), expected);
}

TEST(it_beats_the_real_time_path)
{
    static const struct {
        int h;
        const char *scene;
    } cases[] = {
        { 108, "" },
        { 72, "" },
        { 54, "" },
        { 36, "" },
        { 54, ":camera_speed=0:object_speed=0" },
        { 54, ":camera_speed=4:object_speed=3:seed=1" },
        { 54, ":smoke=0.7" },
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(cases); i++) {
        const Picture expected = truth(cases[i].scene);
        const double ahead = score(expected, cases[i].h, 0, cases[i].scene, "");
        const double real_time = score(expected, cases[i].h, 0, cases[i].scene, ":lookahead=0");

        test_context("from %d rows%s", cases[i].h, cases[i].scene);
        test_note("%.2f dB, real time %.2f dB", ahead, real_time);
        CHECK_GE(ahead, real_time + 1.5);
    }
}

TEST(the_first_frames_are_within_a_decibel_of_any)
{
    const Picture expected = truth("");

    for (int h = 36; h <= 72; h += 18) {
        const double steady = score(expected, h, SETTLED, "", "");
        const Clip *cut = upscale_scene(h, NOW - 2, "", "vflip=enable=lt(n\\,2)", "");
        const double after_cut = picture_psnr(picture_srgb(clip_picture(cut, 2)), expected);

        test_context("from %d rows, after a cut", h);
        test_note("%.2f dB, steady state %.2f dB", after_cut, steady);
        CHECK_GE(after_cut, steady - 1);
        for (int age = 0; age < 4; age++) {
            const double early = score(expected, h, NOW - age, "", "");

            test_context("from %d rows, frame %d", h, age);
            test_note("%.2f dB", early);
            CHECK_GE(early, steady - 1);
        }
    }
}

TEST(the_shortest_window_beats_the_real_time_path)
{
    const Picture expected = truth("");

    for (int i = 0; i < 3 * 3; i++) {
        const int h = 36 + 18 * (i / 3), first = NOW - i % 3;
        const double ahead = score(expected, h, first, "", ":lookahead=1");
        const double real_time = score(expected, h, first, "", ":lookahead=0");

        test_context("from %d rows, frame %d", h, NOW - first);
        test_note("%.2f dB, real time %.2f dB", ahead, real_time);
        CHECK_GE(ahead, real_time);
    }
}

TEST(a_lone_frame_beats_the_real_time_path)
{
    const Picture expected = truth("");

    for (int h = 36; h <= 72; h += 18) {
        const double ahead = score(expected, h, NOW, ":frames=1", "");
        const double real_time = score(expected, h, NOW, ":frames=1", ":lookahead=0");

        test_context("from %d rows", h);
        test_note("%.2f dB, real time %.2f dB", ahead, real_time);
        CHECK_GE(ahead, real_time);
    }
}

TEST(the_last_frame_before_a_cut_beats_the_real_time_path)
{
    const Picture expected = truth("");
    const char *cut = test_format("vflip=enable=gt(n\\,%d)", NOW);

    for (int h = 36; h <= 72; h += 18) {
        const Picture last = clip_picture(upscale_scene(h, 0, "", cut, ""), NOW);
        const double ahead = picture_psnr(picture_srgb(last), expected);
        const double real_time = score(expected, h, 0, "", ":lookahead=0");

        test_context("from %d rows", h);
        test_note("%.2f dB, real time %.2f dB", ahead, real_time);
        CHECK_GE(ahead, real_time);
    }
}

TEST(a_fade_of_the_scene_starts_on_time)
{
    static const char *const fades[] = { "nb_frames=60", "nb_frames=15",
                                         "nb_frames=30:color=white" };
    const Clip *plain = upscale_scene(54, RECENT, ":format=rgb24", "null", "");
    const Picture expected = picture_srgb(clip_picture(plain, 8));

    for (size_t i = 0; i < FF_ARRAY_ELEMS(fades); i++) {
        const Clip *out = upscale_scene(54, RECENT, ":format=rgb24",
                                        test_format("fade=out:start_frame=8:%s", fades[i]), "");
        const double shift =
            picture_mean(picture_srgb(clip_picture(out, 8)), 1) - picture_mean(expected, 1);

        test_context("%s", fades[i]);
        test_note("the last whole frame is off by %.2f codes", 255 * shift);
        CHECK_NEAR(shift, 0, 1.0 / 255);
    }
}

enum { EVENT = 12, EVENT_W = 64, EVENT_H = 36 };

static int in_square(double x, double y)
{
    return fabs(x - 32) < 6 && fabs(y - 18) < 6;
}

static void scale_color(ShotSample *s, double gain)
{
    shot_set_gray(s, s->color[0] * gain);
}

static void flash(ShotSample *s, double x, double y, int n)
{
    shot_pan(s, x, y, n);
    scale_color(s, n == EVENT ? 50 : 1);
}

static void local_flash(ShotSample *s, double x, double y, int n)
{
    shot_pan(s, x, y, n);
    scale_color(s, n == EVENT && in_square(x, y) ? 1000 : 1);
}

static void slow_fade(ShotSample *s, double x, double y, int n)
{
    shot_pan(s, x, y, n);
    scale_color(s, 1 - 0.01 * FFMAX(n - EVENT + 1, 0));
}

static void local_fade(ShotSample *s, double x, double y, int n)
{
    shot_pan(s, x, y, n);
    scale_color(s, 1 - 0.08 * FFMAX(n - EVENT + 1, 0) * in_square(x, y));
}

static void object(ShotSample *s, double x, double y, int n)
{
    shot_pan(s, x, y, n);
    if (n >= EVENT && in_square(x, y))
        *s = (ShotSample){ { 0.5f, 0.5f, 0.5f, 1 }, .depth = 2 };
}

/* As bright as the texture, and in neither depth nor motion. */
static void decal(ShotSample *s, double x, double y, int n)
{
    shot_pan(s, x, y, n);
    if (n >= EVENT && in_square(x, y)) {
        s->color[0] *= 1.5f;
        s->color[2] *= 0.5f;
    }
}

static void cut(ShotSample *s, double x, double y, int n)
{
    shot_pan(s, n < EVENT ? x : x + 3, y, n);
}

static Clip *upscale_event(ShotScene *scene, int nb_frames)
{
    return shot_upscale(SHOT(scene, .w = EVENT_W, .h = EVENT_H, .nb_frames = nb_frames), "");
}

/* At the edges, what has just come into the picture has only the future to go by. */
static Picture inside(Picture pic)
{
    return picture_crop(pic, 8, 8, 2 * EVENT_W - 16, 2 * EVENT_H - 16);
}

static double mean_of_square(Picture pic)
{
    return picture_mean(picture_crop(pic, EVENT_W - 12, EVENT_H - 12, 24, 24), 0);
}

/* An event may cost the frames before it their future, as the end of the stream does; no more. */
TEST(nothing_shows_before_it_happens)
{
    ShotScene *const scenes[] = { flash, local_flash, slow_fade, local_fade, object, decal };
    const Clip *plain = upscale_event(shot_pan, EVENT + 12),
               *ended = upscale_event(shot_pan, EVENT);
    const double without_future =
        picture_max_diff(inside(clip_picture(ended, -1)), inside(clip_picture(plain, EVENT - 1)));

    for (size_t i = 0; i < FF_ARRAY_ELEMS(scenes); i++) {
        const Clip *out = upscale_event(scenes[i], EVENT + 12);
        double largest = 0, mean = 0;

        for (int n = 0; n < EVENT; n++) {
            const Picture a = clip_picture(out, n), b = clip_picture(plain, n);

            largest = fmax(largest, picture_max_diff(inside(a), inside(b)));
            mean = fmax(mean, fabs(mean_of_square(a) - mean_of_square(b)));
        }
        test_context("scene %zu", i);
        test_note("%.4f at most (%.4f at the end of a stream), %.4f over the square", largest,
                  without_future, mean);
        CHECK_LE(largest, without_future + 0.02);
        CHECK_LE(mean, 1.0 / 255);
        CHECK_GE(picture_max_diff(clip_picture(out, EVENT), clip_picture(plain, EVENT)), 0.005);
    }
}

static ShotScene *behind_bars;

/* A shot that starts four frames before the event of that scene. */
static void through_bars(ShotSample *s, double x, double y, int n)
{
    behind_bars(s, x, y, n + EVENT - 4);
    if (fmod(x + 0.2 * y + 5, 5) < 1)
        *s = (ShotSample){ { 0.1f, 0.1f, 0.1f, 1 }, .depth = 1 };
}

static Picture first_through_bars(ShotScene *scene, int nb_frames)
{
    Shot shot;

    behind_bars = scene;
    shot = SHOT(through_bars, .w = EVENT_W, .h = EVENT_H, .nb_frames = nb_frames);
    return clip_picture(shot_upscale(shot, ""), 0);
}

/* There the refiner takes samples by their depth, from frames that the judge has dropped. */
TEST(nothing_shows_early_in_a_first_frame)
{
    ShotScene *const scenes[] = { local_flash, local_fade, object, decal };
    const Picture plain = first_through_bars(shot_pan, 12);
    const double without_future =
        picture_max_diff(inside(first_through_bars(shot_pan, 4)), inside(plain));

    for (size_t i = 0; i < FF_ARRAY_ELEMS(scenes); i++) {
        const Picture out = first_through_bars(scenes[i], 12);
        const double largest = picture_max_diff(inside(out), inside(plain));
        const double mean = fabs(mean_of_square(out) - mean_of_square(plain));

        test_context("scene %zu", i);
        test_note("%.4f at most (%.4f at the end of a stream), %.4f over the square", largest,
                  without_future, mean);
        CHECK_LE(largest, without_future);
        CHECK_LE(mean, 1.5 / 255);
    }
}

/* A lamp goes on or off behind a fence, whose flicker is as large as the change. */
typedef struct Lamp {
    int frame;
    double wall_speed, bar_speed;
    double most_early; /* of the change */
} Lamp;

static Lamp lamp;
static double lamp_gain;

static void lamp_behind_bars(ShotSample *s, double x, double y, int n)
{
    shot_set_gray(s, shot_texture(0.5 * (x - lamp.wall_speed * n), 0.5 * y));
    s->motion[0] = (float)-lamp.wall_speed;
    scale_color(s, n >= lamp.frame && fabs(x - 32) < 10 && fabs(y - 18) < 10 ? lamp_gain : 1);
    if (fmod(x + 0.2 * y - lamp.bar_speed * n + 100, 5) < 1)
        *s = (ShotSample){ { 0, 0, 0, 1 }, .depth = 1, .motion = { (float)-lamp.bar_speed } };
}

static Clip *upscale_lamp(double gain)
{
    lamp_gain = gain;
    return shot_upscale(
        SHOT(lamp_behind_bars, .w = EVENT_W, .h = EVENT_H, .nb_frames = lamp.frame + 12), "");
}

TEST(light_behind_bars_changes_on_time)
{
    static const Lamp lamps[] = {
        { EVENT, 0, 0, 0.08 },      { EVENT, 0.37, 0.37, 0.08 }, { EVENT, 0.37, 0, 0.11 },
        { EVENT, 0.37, 0.6, 0.08 }, { EVENT, 1.25, 0, 0.17 },    { 1, 0, 0, 0.17 },
        { 1, 0.37, 0.37, 0.17 },    { 1, 0.37, 0, 0.17 },
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(lamps); i++) {
        const Clip *plain;
        double early = 0, late = 0;

        lamp = lamps[i];
        plain = upscale_lamp(1);
        for (int sign = -1; sign <= 1; sign += 2) {
            const Clip *out = upscale_lamp(1 + 0.3 * sign);

            for (int n = FFMAX(lamp.frame - 4, 0); n < lamp.frame + 4; n++) {
                const double gain =
                    mean_of_square(clip_picture(out, n)) / mean_of_square(clip_picture(plain, n));
                const double part = (gain - 1) / (lamp_gain - 1);

                if (n < lamp.frame)
                    early = fmax(early, fabs(part));
                else
                    late = fmax(late, fabs(1 - part));
            }
        }
        test_context("frame %d, speeds %g and %g", lamp.frame, lamp.wall_speed, lamp.bar_speed);
        test_note("%.2f of it is early, and %.2f late", early, late);
        CHECK_LE(early, lamp.most_early);
        CHECK_LE(late, 0.12);
    }
}

static void gravel(ShotSample *s, double x, double y, int n)
{
    uint32_t seed = (uint32_t)(1.3 * (x - 0.37 * n) + 100) * 997 + (uint32_t)(1.3 * y + 100);

    random_float(&seed);
    shot_set_gray(s, 0.3 + 0.3 * random_float(&seed));
    s->motion[0] = -0.37f;
}

/* How far inside a shadow that moves by 4 pixels a frame. */
static double into_shadow(double x, double y, int n)
{
    return 8 - fabs(x - 32 - 4 * (n - EVENT) + 0.4 * (y - 18));
}

static void fast_shadow(ShotSample *s, double x, double y, int n)
{
    gravel(s, x, y, n);
    scale_color(s, into_shadow(x, y, n) > 0 ? 0.35 : 1);
}

/* The error in frame EVENT over the level: within a pixel of the shadow's edge, and inside it. */
static void shadow_errors(Picture out, double errors[2])
{
    double squares[2] = { 0 }, levels[2] = { 0 };

    for (int i = 0; i < out.w * out.h; i++) {
        const int x = i % out.w, y = i / out.w;
        const double depth = into_shadow((x + 0.5) / 2, (y + 0.5) / 2, EVENT);
        double expected = 0;

        for (int k = 0; k < 16 && depth > -1; k++) {
            const int column = k % 4, row = k / 4;
            ShotSample s;

            fast_shadow(&s, (x + (column + 0.5) / 4) / 2, (y + (row + 0.5) / 4) / 2, EVENT);
            expected += s.color[0] / 16;
        }
        if (depth > -1) {
            squares[depth > 1] += pow(*picture_at(out, x, y) - expected, 2);
            levels[depth > 1] += expected * expected;
        }
    }
    for (int i = 0; i < 2; i++)
        errors[i] = sqrt(squares[i] / levels[i]);
}

/* Only the present shows where the edge is, but the other frames still show the texture. */
TEST(a_fast_shadow_keeps_its_edge_and_its_texture)
{
    const Shot shot = SHOT(fast_shadow, .w = EVENT_W, .h = EVENT_H, .nb_frames = EVENT + 12);
    double ahead[2], alone[2];

    shadow_errors(clip_picture(shot_upscale(shot, ""), EVENT), ahead);
    frame_set_number(clip_frame(shot.color, EVENT), "ffpost.reset", 1);
    frame_set_number(clip_frame(shot.color, EVENT + 1), "ffpost.reset", 1);
    shadow_errors(clip_picture(shot_upscale(shot, ""), EVENT), alone);

    test_note("off by %.3f at the edge and %.3f inside; from one frame %.3f and %.3f", ahead[0],
              ahead[1], alone[0], alone[1]);
    CHECK_LE(ahead[0], 1.1 * alone[0]);
    CHECK_LE(ahead[1], 0.8 * alone[1]);
}

TEST(a_shot_ends_at_a_cut_as_at_the_end_of_the_stream)
{
    const Shot declared = SHOT(shot_pan, .w = EVENT_W, .h = EVENT_H, .nb_frames = EVENT + 8);
    const Clip *ended = upscale_event(shot_pan, EVENT), *found = upscale_event(cut, EVENT + 8),
               *told;

    frame_set_number(clip_frame(declared.color, EVENT), "ffpost.reset", 1);
    told = shot_upscale(declared, "");
    for (int n = 0; n < EVENT; n++) {
        CHECK(frame_equal(clip_frame(told, n), clip_frame(ended, n)), "frame %d", n);
        CHECK(frame_equal(clip_frame(found, n), clip_frame(ended, n)), "frame %d", n);
    }
}

static Clip *first_of_busy_shot(int nb_frames)
{
    return RUN(test_format("testscene_vulkan=size=64x36:jitter=halton:outputs=color+depth+motion:"
                           "camera_speed=6:object_speed=4:smoke=0.8:frames=%d,"
                           "fsr2_vulkan=inputs=depth+motion:format=gbrpf32",
                           nb_frames),
               .max_frames = 1)
        .out[0];
}

/* A cut anywhere in it would hide its last frame from its first. */
TEST(a_busy_shot_is_not_taken_for_cuts)
{
    CHECK(
        !frame_equal(clip_frame(first_of_busy_shot(16), 0), clip_frame(first_of_busy_shot(15), 0)));
}

static void noisy_pan(ShotSample *s, double x, double y, int n)
{
    uint32_t seed = shot_seed(x, y, n);

    shot_pan(s, x, y, n);
    scale_color(s, 0.5 + random_float(&seed));
}

TEST(noise_is_averaged_away)
{
    const Shot shot = SHOT(noisy_pan, .nb_frames = 24);
    const Picture expected = shot_truth(shot_pan, 5, 128, 72);
    const double ahead =
        picture_psnr(clip_picture(shot_upscale(shot, ":quality=native"), 5), expected);
    const double noisy = picture_psnr(clip_picture(shot.color, 5), expected);

    test_note("%.2f dB, from %.2f dB", ahead, noisy);
    CHECK_GE(ahead, noisy + 10); /* as the mean of ten frames */
}
