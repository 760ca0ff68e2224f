/*
 * check= names the options that mend a wrong declaration, and lets right input pass.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "tests/common/render.h"
#include "tests/common/shot.h"
#include "tests/common/test.h"

#define W RENDER_W
#define H RENDER_H

#define INPUTS(r) .in = { (r).color, (r).depth, (r).motion }

static void zero(float *v, int x, int y, int n)
{
    v[0] = v[1] = 0;
}

static void flat(float *v, int x, int y, int n)
{
    v[0] = 5;
}

static void grey(float *v, int x, int y, int n)
{
    v[1] = v[2] = v[0];
}

static void noise(float *v, int x, int y, int n)
{
    uint32_t seed = (n * H + y) * W + x;

    v[0] = v[1] = v[2] = random_float(&seed);
}

static void fade(float *v, int x, int y, int n)
{
    for (int c = 0; c < 3; c++)
        v[c] *= 1 - (float)n / RENDER_FRAMES;
}

/* Drifts over the surfaces, against the motion of the camera. */
static void animated_texture(float *v, int x, int y, int n)
{
    const float u = (float)(x + n) - render_jitter(n, 0), w = (float)(y - n) - render_jitter(n, 1);

    for (int c = 0; c < 3; c++)
        v[c] *= 1 + 0.9F * sinf(0.7F * u) * sinf(0.5F * w);
}

static void moving_shadow(float *v, int x, int y, int n)
{
    for (int c = 0; c < 3; c++)
        v[c] *= (x + 3 * n) / 12 % 2 ? 0.1F : 1;
}

static void appearing_wall(float *v, int x, int y, int n)
{
    v[0] = n >= 4 && x < W / 2 ? 1 : v[0];
}

TEST(wrong_declarations_get_the_right_advice)
{
    static const char *const cases[][2] = {
        { "motion_y_up=1", "set motion_y_up=0;" },
        { "motion_direction=negated", "set motion_direction=backward;" },
        { "motion_direction=negated:motion_y_up=1",
          "set motion_direction=backward:motion_y_up=0;" },
        { "motion_direction=forward", "set motion_direction=backward;" },
        { "motion_unit=uv", "set motion_unit=pixels;" },
        { "motion_unit=ndc", "set motion_unit=pixels;" },
        { "motion_scale=2", "set motion_scale=1;" },
        { "motion_scale=0.5", "set motion_scale=1;" },
        { "motion_jitter=1", "set motion_jitter=0;" },
        { "convention=unreal", "set motion_unit=pixels:motion_direction=backward:motion_y_up=0:"
                               "motion_scale=1:motion_offset=0;" },
        { "jitter=none", "set jitter=halton;" },
        { "start=1", "set start=0;" },
        { "jitter_scale_y=-1", "set jitter_scale_y=1;" },
        { "jitter=auto:jitter_scale_x=-1", "set jitter_scale_x=1;" },
    };
    const Render r = render_scene("camera_speed=3");

    for (size_t i = 0; i < FF_ARRAY_ELEMS(cases); i++) {
        test_context("%s", cases[i][0]);
        CHECK_REFUSED(cases[i][1], test_format(RENDER_FILTER ":%s", cases[i][0]), INPUTS(r));
    }
    RUN(RENDER_FILTER ":motion_unit=uv:check=0", INPUTS(r));
}

static void in_uv(float *v, int x, int y, int n)
{
    v[0] /= W;
    v[1] /= H;
}

TEST(undeclared_storage_gets_the_right_advice)
{
    const Render native = render_scene("camera_speed=3");
    Render r = native;

    r.motion = render_store(native.motion, in_uv, AV_PIX_FMT_GBRPF32);
    CHECK_REFUSED("set motion_unit=uv;", RENDER_FILTER, INPUTS(r));
    r.motion = render_store(native.motion, render_add_jitter, AV_PIX_FMT_GBRPF32);
    CHECK_REFUSED("set motion_jitter=1;", RENDER_FILTER, INPUTS(r));
    CHECK_REFUSED("set jitter=halton:motion_jitter=1;", RENDER_FILTER ":jitter=none", INPUTS(r));
    r.motion = render_store(native.motion, zero, AV_PIX_FMT_GBRPF32);
    CHECK_REFUSED("motion blur", RENDER_FILTER, INPUTS(r));
    r = render_scene("jitter=none");
    CHECK_REFUSED("set jitter=none;", RENDER_FILTER, INPUTS(r));
}

static void reversed(float *v, int x, int y, int n)
{
    v[0] = v[0] < 1e9F ? (float)RENDER_NEAR / v[0] : 0;
}

static void miniature(float *v, int x, int y, int n)
{
    v[0] = v[0] < 1e9F ? v[0] / 1000 : 0;
}

TEST(undeclared_reversed_depth)
{
    static const char *const scenes[] = { "", "camera_speed=3", "view=pan:seed=1" };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(scenes); i++) {
        const Render native = render_scene(scenes[i]);
        Render r = native;

        test_context("%s", scenes[i]);
        r.depth = render_store(native.depth, reversed, AV_PIX_FMT_GRAYF32);
        CHECK_REFUSED("set depth_type=reversed", RENDER_FILTER, INPUTS(r));
        RUN(RENDER_FILTER ":depth_type=inverse", INPUTS(r));
        r.depth = render_store(native.depth, miniature, AV_PIX_FMT_GRAYF32);
        RUN(RENDER_FILTER, INPUTS(r));
    }
}

TEST(swapped_pads)
{
    const Render r = render_scene("");
    Clip *rgb_depth = render_store(r.depth, grey, AV_PIX_FMT_GBRPF32);

    CHECK_REFUSED("order of inputs=", RENDER_FILTER, .in = { r.color, r.motion, r.depth });
    CHECK_REFUSED("Depth and motion", RENDER_FILTER, .in = { r.color, r.motion, rgb_depth });
    CHECK_REFUSED("Colour and motion", RENDER_FILTER, .in = { r.motion, r.depth, r.color });
    CHECK_REFUSED("Colour and depth", RENDER_FILTER, .in = { r.depth, r.color, r.motion });
}

/* Its red is below zero, as in a wide gamut or in saturated video. */
static void cyan(float *v, int x, int y, int n)
{
    v[0] *= -0.05F;
}

static void about_mid_grey(float *v, int x, int y, int n)
{
    v[0] = 0.5F + v[0] / 64;
    v[1] = 0.5F + v[1] / 64;
    v[2] = 0.5F;
}

TEST(negative_colour_and_offset_motion_are_not_swapped)
{
    Render r = render_scene("");

    r.color = render_store(r.color, cyan, AV_PIX_FMT_GBRPF32);
    r.motion = render_store(r.motion, about_mid_grey, AV_PIX_FMT_RGB48);
    CHECK_EQ(RUN(RENDER_FILTER ":motion_offset=-0.5:motion_scale=64", INPUTS(r)).out[0]->nb_frames,
             RENDER_FRAMES);
}

TEST(integer_motion_needs_its_offset)
{
    Render r = render_scene("");

    r.motion = render_store(r.motion, about_mid_grey, AV_PIX_FMT_RGB48);
    CHECK_REFUSED("motion_offset=-0.5", RENDER_FILTER, INPUTS(r));
    CHECK_REFUSED("motion_offset=-0.5", RENDER_FILTER ":motion_scale=64", INPUTS(r));
}

/* Twice the square's motion is the distance between the bars. */
static void square_behind_a_fence(ShotSample *s, double x, double y, int n)
{
    const int on_bar = fmod(x + 4.37, 4) < 1;

    shot_set_gray(s, on_bar ? 0.5 : 0.25);
    s->depth = on_bar ? 2 : 20;
    if (!on_bar && fabs(x - 8 - 2 * n) < 8 && fabs(y - 18) < 8)
        *s = (ShotSample){ { 1, 0, 0, 1 }, .depth = 10, .motion = { -2, 0 } };
}

TEST(a_fence_does_not_pass_for_another_scale)
{
    const Shot shot = SHOT(square_behind_a_fence, .w = 64, .h = 36, .nb_frames = 11);

    CHECK_EQ(shot_upscale(shot, ":lookahead=0")->nb_frames, 11);
}

static double bar_pitch, lamp_gain;

static void lamp_behind_bars(ShotSample *s, double x, double y, int n)
{
    shot_pan(s, x, y, n);
    if (n >= 1 && fabs(x - 32) < 6 && fabs(y - 18) < 6)
        shot_set_gray(s, s->color[0] * lamp_gain);
    if (fmod(x + 0.2 * y + 5, bar_pitch) < 1)
        *s = (ShotSample){ { 0.1F, 0.1F, 0.1F, 1 }, .depth = 1 };
}

TEST(a_pan_behind_bars_passes)
{
    for (int i = 0; i < 26; i++) {
        bar_pitch = 2 + 0.5 * (i >> 1);
        lamp_gain = i & 1 ? 5 : 1;
        test_context("bars %g apart, a lamp of %g", bar_pitch, lamp_gain);
        shot_upscale(SHOT(lamp_behind_bars, .w = 64, .h = 36, .nb_frames = 10),
                     ":lookahead=0:debug=depth");
    }
}

/* A wall that slides behind bars, under shadows that move in their own way. */
static struct {
    double speed[2], grain, contrast;
    double bar_pitch, bar_speed;
    double shadow_speed[2], shadow_size, shadow_light;
} world;

static void shaded_wall(ShotSample *s, double x, double y, int n)
{
    const double u = (x - world.speed[0] * n) * world.grain,
                 v = (y - world.speed[1] * n) * world.grain;
    const double shade = sin((x - world.shadow_speed[0] * n) / world.shadow_size) +
                         sin((y - world.shadow_speed[1] * n) / world.shadow_size + 1);

    shot_set_gray(s, (0.5 + world.contrast * (shot_texture(u, v) - 0.5)) *
                         (shade > 0.3 ? world.shadow_light : 1));
    s->motion[0] = (float)-world.speed[0];
    s->motion[1] = (float)-world.speed[1];
    if (world.bar_pitch > 0 && fmod(x + 0.2 * y - world.bar_speed * n + 100, world.bar_pitch) < 1)
        *s = (ShotSample){ { 0, 0, 0, 1 }, .depth = 1, .motion = { (float)-world.bar_speed } };
}

/* Among a hundred rivals, one often moves just as the bars or the shadows do. */
TEST(shadows_and_bars_pass_at_any_speed)
{
    static const double shadow_ratios[] = { 0.5, 2, -1 };
    uint32_t seed = 1;

    for (int i = 0; i < 48; i++) {
        const double fastest = i & 1 ? 0.6 : 3;

        for (int axis = 0; axis < 2; axis++) {
            world.speed[axis] = random_between(&seed, -fastest, fastest);
            world.shadow_speed[axis] = shadow_ratios[i % 3] * world.speed[axis];
        }
        world.grain = random_between(&seed, 0.3, 1.5);
        world.contrast = random_between(&seed, 0.05, 0.3);
        world.bar_pitch = i & 2 ? random_between(&seed, 2.5, 9) : 0;
        world.bar_speed = i & 4 ? random_between(&seed, -2, 2) : 0;
        world.shadow_size = random_between(&seed, 3, 15);
        world.shadow_light = i & 2 && i & 8 ? 1 : random_between(&seed, 0.2, 0.7);
        test_context("draw %d", i);
        shot_upscale(SHOT(shaded_wall, .w = 64, .h = 36, .nb_frames = 10),
                     ":lookahead=0:debug=depth");
    }
}

static void plain_discs(ShotSample *s, double x, double y, int n)
{
    const int inside = hypot(remainder(x - 1.7 * n, 21), remainder(y - 1.2 * n, 18)) < 5;

    shot_set_gray(s, inside ? 0.8 : 0.1);
    s->depth = inside ? 2 : 20;
    s->motion[0] = inside ? -1.7F : 0;
    s->motion[1] = inside ? -1.2F : 0;
}

TEST(silhouettes_alone_tell_a_wrong_declaration)
{
    const Shot shot = SHOT(plain_discs, .w = 64, .h = 36, .nb_frames = 10);

    CHECK_REFUSED("set motion_y_up=0;",
                  "fsr2_vulkan=inputs=depth+motion:lookahead=0:debug=depth:motion_y_up=1",
                  .in = { shot.color, shot.depth, shot.motion });
}

TEST(motion_that_starts_late_is_checked)
{
    const Render still = render_scene("frames=32:camera_speed=0:object_speed=0");
    const Render moving = render_scene("frames=26:camera_speed=3");

    for (int n = 0; n < moving.color->nb_frames; n++) {
        clip_add(still.color, clip_frame(moving.color, n))->pts += 32;
        clip_add(still.depth, clip_frame(moving.depth, n));
        clip_add(still.motion, clip_frame(moving.motion, n));
    }
    RUN(RENDER_FILTER, INPUTS(still));
    CHECK_REFUSED("set motion_direction=backward;", RENDER_FILTER ":motion_direction=negated",
                  INPUTS(still));
}

TEST(right_input_passes)
{
    static const char *const scenes[] = {
        "camera_speed=0:object_speed=0",
        "camera_speed=0",
        "seed=1",
        "view=pan",
        "seed=2:camera_speed=8:object_speed=4:smoke=1",
    };
    static StoreFunc *const shadings[] = { NULL, noise, fade, animated_texture, moving_shadow };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(scenes); i++) {
        const Render scene = render_scene(scenes[i]);

        for (size_t j = 0; j < FF_ARRAY_ELEMS(shadings); j++) {
            Render r = scene;

            test_context("%s, shading %zu", scenes[i], j);
            r.color = render_store(scene.color, shadings[j], AV_PIX_FMT_GBRPF32);
            CHECK_EQ(RUN(RENDER_FILTER, INPUTS(r)).out[0]->nb_frames, RENDER_FRAMES);
        }
    }
}

TEST(still_motion_passes_while_nothing_travels)
{
    const Render scene = render_scene("camera_speed=0:object_speed=0");
    Render r = scene;

    r.depth = render_store(scene.depth, appearing_wall, AV_PIX_FMT_GRAYF32);
    CHECK_EQ(RUN(RENDER_FILTER, INPUTS(r)).out[0]->nb_frames, RENDER_FRAMES);
    r.depth = render_store(scene.depth, flat, AV_PIX_FMT_GRAYF32);
    r.color = render_store(scene.color, animated_texture, AV_PIX_FMT_GBRPF32);
    CHECK_EQ(RUN(RENDER_FILTER, INPUTS(r)).out[0]->nb_frames, RENDER_FRAMES);
}
