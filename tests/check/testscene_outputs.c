/*
 * What testscene_vulkan offers besides geometry: its views, passes, formats and options.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <string.h>

#include "tests/common/scene.h"
#include "tests/common/test.h"

TEST(the_picture_has_highlights_and_wires)
{
    const GraphResult r = SCENE("s=640x360:outputs=color+depth");
    const Picture color = scene_picture(r, 0), depth = scene_picture(r, 1);
    int nb_lone = 0;

    CHECK_GE(scene_share(color, 8, 1000), 2e-4);
    CHECK_GE(scene_share(color, 0, 1), 0.95);

    /* What is thinner than a pixel shows against the sky in one row at a time. */
    for (int y = 1; y < depth.h - 1; y++)
        for (int x = 0; x < depth.w; x++)
            nb_lone += *picture_at(depth, x, y) < 10 && *picture_at(depth, x, y - 1) == SKY_DEPTH &&
                       *picture_at(depth, x, y + 1) == SKY_DEPTH;
    CHECK_GE(nb_lone, 300);
}

TEST(views_show_their_share_of_skin)
{
    for (int seed = 0; seed < 4; seed++) {
        const char *shot = test_format("s=64x36:r=1/2:frames=12:outputs=mask:seed=%d", seed);
        const Clip *portrait = SCENE("%s:view=portrait", shot).out[0];
        const Clip *closeup = SCENE("%s:view=closeup", shot).out[0];

        for (int n = 0; n < 12; n++) {
            test_context("seed %d, frame %d", seed, n);
            CHECK_NEAR(scene_share(clip_picture(portrait, n), 1, 1), 0.25, 0.1);
            CHECK_EQ(scene_share(clip_picture(closeup, n), 1, 1), 1);
        }
    }
}

/* Colour is albedo times light, plus specular; and the light, unlike the skin, has no freckles. */
TEST(albedo_and_specular_come_out_of_the_color)
{
    const GraphResult r = SCENE("view=closeup:outputs=color+albedo+specular");
    const Picture color = scene_picture(r, 0), albedo = scene_picture(r, 1),
                  specular = scene_picture(r, 2);
    const Picture light = picture_copy(color), bends = picture_gray(W - 2, H, 0);

    for (int y = 0; y < light.h; y++)
        for (int x = 0; x < light.w; x++)
            *picture_at(light, x, y) = (*picture_at(color, x, y) - *picture_at(specular, x, y)) /
                                       *picture_at(albedo, x, y);
    for (int y = 0; y < bends.h; y++)
        for (int x = 0; x < bends.w; x++)
            *picture_at(bends, x, y) = *picture_at(light, x, y) - 2 * *picture_at(light, x + 1, y) +
                                       *picture_at(light, x + 2, y);

    CHECK_GE(scene_share(bends, -1e-3, 1e-3), 0.95);
    CHECK_GE(scene_share(albedo, 0, 0.76), 0.01);
    CHECK_GE(picture_mean(specular, 0), 1e-3);
}

TEST(smoke_is_in_the_color_and_the_reactive_mask_alone)
{
    const GraphResult clear = SCENE("outputs=color+depth+motion+reactive");
    const GraphResult smoky = SCENE("outputs=opaque+depth+motion+reactive+color:smoke=0.6");
    const Picture opaque = scene_picture(smoky, 0), alpha = scene_picture(smoky, 3),
                  mixed = picture_copy(opaque);
    static const float smoke_light[3] = { 1.6f, 0.6f, 0.2f };

    CHECK_GE(scene_agreement(scene_picture(clear, 0), opaque, 2e-3), 0.995);
    CHECK(clip_equal(clear.out[1], smoky.out[1]) && clip_equal(clear.out[2], smoky.out[2]));
    CHECK_EQ(scene_share(scene_picture(clear, 3), 0, 0), 1);
    CHECK_EQ(scene_share(alpha, 0, 0.6001), 1);
    CHECK_GE(scene_share(alpha, 0.3, 1), 0.02);

    for (int y = 0; y < mixed.h; y++)
        for (int x = 0; x < mixed.w; x++)
            for (int c = 0; c < 3; c++)
                picture_at(mixed, x, y)[c] +=
                    (smoke_light[c] - picture_at(opaque, x, y)[c]) * *picture_at(alpha, x, y);
    CHECK_GE(scene_agreement(scene_picture(smoky, 4), mixed, 2e-3), 0.995);
}

/* Independent rays: four times as many halve the noise. */
TEST(occlusion_is_noisy_and_converges)
{
    const char *shot = "s=96x54:outputs=occlusion:camera_speed=0:object_speed=0";
    const Picture truth = scene_picture(SCENE("%s:start=1:rays=256", shot), 0);
    const Picture noisy = scene_picture(SCENE("%s", shot), 0),
                  finer = scene_picture(SCENE("%s:rays=16", shot), 0);

    CHECK_NEAR(picture_psnr(finer, truth) - picture_psnr(noisy, truth), 6, 1.5);
    CHECK_NEAR(picture_mean(noisy, 0), picture_mean(truth, 0), 0.01);
    CHECK_GE(scene_share(truth, 1, 1), 0.3);
    CHECK_GE(scene_share(truth, 0, 0.7), 0.02);
}

TEST(seeds_give_other_scenes)
{
    Picture scenes[4];

    for (int i = 0; i < 4; i++) {
        scenes[i] = scene_picture(SCENE("seed=%d:samples=4", i), 0);
        for (int k = 0; k < i; k++)
            CHECK_LE(scene_psnr(scenes[i], scenes[k]), 18);
    }
}

TEST(start_and_length)
{
    const Clip *whole = SCENE("jitter=halton:frames=-1:r=25:d=0.2").out[0];
    const Clip *tail = SCENE("jitter=halton:frames=2:r=25:d=0.2:start=3").out[0];

    CHECK_EQ(whole->nb_frames, 5);
    CHECK_EQ(tail->nb_frames, 2);
    CHECK_EQ(clip_frame(tail, 1)->pts, 1);
    CHECK(frame_equal(clip_frame(whole, 4), clip_frame(tail, 1)));
}

/* concat reads its inputs in turn, so all of one output must be made before any of the other. */
TEST(outputs_run_at_their_own_pace)
{
    const GraphResult r = RUN("testscene_vulkan=s=16x9:frames=5:outputs=color+albedo[c][a];"
                              "[c]showinfo=checksum=0[first];[a]showinfo=checksum=0[second];"
                              "[first][second]concat");
    const char *end_of_first = strstr(r.log, "n:   4");

    CHECK_EQ(r.out[0]->nb_frames, 10);
    CHECK(end_of_first && strstr(end_of_first, "n:   0"), "%s", r.log);
}

TEST(odd_sizes_and_vulkan_frames)
{
    static const char *const sizes[] = { "1x1", "3x1", "1x5", "37x21" };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(sizes); i++) {
        const char *shot = test_format("s=%s:outputs=color+depth+motion", sizes[i]);
        const GraphResult software = SCENE("%s", shot), vulkan = SCENE("%s:vulkan=1", shot);

        for (int pad = 0; pad < 3; pad++) {
            test_context("%s, pad %d", sizes[i], pad);
            CHECK(vulkan.out[pad]->was_vulkan && !software.out[pad]->was_vulkan);
            CHECK(clip_equal(software.out[pad], vulkan.out[pad]));
        }
        CHECK_EQ(scene_share(scene_picture(software, 0), 1e-3, 1e3), 1);
    }
    CHECK(RUN("testscene_vulkan=s=8x8:frames=1,format=vulkan").out[0]->was_vulkan);
}

TEST(integer_formats_get_a_display_transfer)
{
    const GraphResult linear = SCENE("outputs=color");
    const GraphResult encoded = RUN("testscene_vulkan=s=160x90:frames=1,format=rgba");

    CHECK_EQ(clip_frame(linear.out[0], 0)->color_trc, AVCOL_TRC_LINEAR);
    CHECK_EQ(clip_frame(encoded.out[0], 0)->color_trc, AVCOL_TRC_IEC61966_2_1);
    CHECK_GE(scene_agreement(scene_picture(encoded, 0), picture_srgb(scene_picture(linear, 0)),
                             1 / 255.0),
             0.995);
}

TEST(bad_options_are_refused)
{
    CHECK_REFUSED("Unknown output 'normal'", "testscene_vulkan=outputs=color+normal");
    CHECK_REFUSED("Unknown output ''", "testscene_vulkan=outputs=color+");
    CHECK_REFUSED("listed twice", "testscene_vulkan=outputs=depth+depth");
    CHECK_REFUSED("needs jitter=s2x", "testscene_vulkan=outputs=sample2");
    CHECK_REFUSED("from 1 to 16384", "testscene_vulkan=s=20000x8");
    CHECK_REFUSED("format=pal8", "testscene_vulkan=format=pal8");
    CHECK_REFUSED("cannot hold it", "testscene_vulkan=outputs=depth,format=gray");
    CHECK_REFUSED("cannot hold it", "testscene_vulkan=outputs=motion,format=grayf32");
}
