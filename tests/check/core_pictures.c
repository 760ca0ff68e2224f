/*
 * What holds for the pictures of every filter, however they are stored.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <float.h>

#include "tests/common/subject.h"
#include "tests/common/test.h"

#define W      37
#define H      21
#define FRAMES 3

static Clip *stripes(enum AVPixelFormat format)
{
    return subject_clip(W, H, FRAMES, format);
}

TEST(flat_stays_flat_at_any_size)
{
    static const int sizes[][2] = { { 1, 1 },  { 2, 1 },  { 1, 2 },  { 3, 3 },
                                    { 1, 67 }, { 67, 1 }, { 65, 33 } };

    FOR_EACH_SUBJECT (s) {
        for (size_t i = 0; i < FF_ARRAY_ELEMS(sizes); i++) {
            const int w = sizes[i][0], h = sizes[i][1];
            const Picture in = picture_flat(w, h, 0.25F, 0.5F, 0.75F, 1);
            const Clip *out = subject_run(s, "", clip_still(in, AV_PIX_FMT_GBRPF32, FRAMES));

            test_context("%s %dx%d", s->name, w, h);
            for (int n = 0; n < FRAMES; n++)
                CHECK_LE(
                    picture_max_diff(clip_picture(out, n), picture_flat(w * s->scale, h * s->scale,
                                                                        0.25F, 0.5F, 0.75F, 1)),
                    1e-3);
        }
    }
}

TEST(negative_and_bright_colour_is_legal)
{
    const float rgb[3] = { -0.25F, 3, 20000 };

    FOR_EACH_SUBJECT (s) {
        const Picture in = picture_flat(W, H, rgb[0], rgb[1], rgb[2], 1);
        const Picture out =
            clip_picture(subject_run(s, "", clip_still(in, AV_PIX_FMT_GBRPF32, FRAMES)), -1);

        for (int c = 0; c < 3; c++)
            CHECK_LE(picture_max_diff(picture_channel(out, c), picture_gray(out.w, out.h, rgb[c])),
                     0.005 * fabsf(rgb[c]));
    }
}

TEST(repeatable)
{
    FOR_EACH_SUBJECT (s) {
        Clip *in = stripes(AV_PIX_FMT_GBRPF32);
        const Clip *out = subject_run(s, "", in);

        CHECK(!clip_equal(out, in), "the subject does nothing, so these tests show nothing");
        CHECK(clip_equal(out, subject_run(s, "", in)));
    }
}

TEST(formats_give_the_same_picture)
{
    static const enum AVPixelFormat formats[] = { AV_PIX_FMT_RGB24, AV_PIX_FMT_BGRA,
                                                  AV_PIX_FMT_YUV444P16 };

    FOR_EACH_SUBJECT (s) {
        Clip *planar = stripes(AV_PIX_FMT_GBRPF32);

        for (int n = 0; n < FRAMES; n++)
            planar->frames[n]->color_trc = AVCOL_TRC_IEC61966_2_1;
        const Picture expected =
            picture_srgb(clip_picture(subject_run(s, ":color_trc=linear", planar), -1));

        for (size_t i = 0; i < FF_ARRAY_ELEMS(formats); i++) {
            Clip *in = stripes(formats[i]);

            test_context("%s %s", s->name, av_get_pix_fmt_name(formats[i]));
            for (int n = 0; n < FRAMES; n++)
                in->frames[n]->color_trc = AVCOL_TRC_IEC61966_2_1;
            const Clip *out = subject_run(s, "", in);
            CHECK_EQ(clip_frame(out, -1)->format, formats[i]);
            CHECK_GE(picture_psnr(clip_picture(out, -1), expected), 55); /* 8 bits allow 59 */
        }
    }
}

TEST(flat_yuv_keeps_its_codes)
{
    FOR_EACH_SUBJECT (s) {
        const Picture in = picture_flat(W, H, 0.7F, 0.4F, 0.2F, 1);
        const Clip *out = subject_run(s, "", clip_still(in, AV_PIX_FMT_YUV420P, FRAMES));
        const Picture expected = picture_flat(W * s->scale, H * s->scale, 0.7F, 0.4F, 0.2F, 1);

        CHECK(clip_equal(out, clip_still(expected, AV_PIX_FMT_YUV420P, FRAMES)));
    }
}

TEST(software_and_vulkan_pads_mix)
{
    FOR_EACH_SUBJECT (s) {
        const GraphParams software = subject_graph(s, "", stripes(AV_PIX_FMT_GBRPF32));
        const Clip *expected = OUTPUT_OF(software);

        CHECK(!expected->was_vulkan);
        for (int uploaded = 1; uploaded < 1 << s->nb_pads; uploaded++) {
            GraphParams mixed = software;

            test_context("%s, Vulkan frames on the pads in mask %d", s->name, uploaded);
            for (int i = 0; i < s->nb_pads; i++)
                if (uploaded >> i & 1)
                    mixed.in[i] = clip_upload(mixed.in[i]);
            mixed.no_device = 1; /* the frames bring it */
            const Clip *out = OUTPUT_OF(mixed);
            CHECK_EQ(out->was_vulkan, uploaded & 1);
            CHECK(clip_equal(out, expected));
        }
    }
}

/* The numbers of a clip in another format, tagged as if they were colour with straight alpha. */
static Clip *restored_as(const Clip *clip, enum AVPixelFormat format)
{
    Clip *out = clip_new();

    for (int n = 0; n < clip->nb_frames; n++) {
        const Picture pic = clip_picture(clip, n);

        for (int i = 0; i < W * H; i++)
            pic.data[4 * i + 3] = 0.25F;
        AVFrame *frame = clip_add_picture(out, pic, format);
        frame->color_trc = AVCOL_TRC_IEC61966_2_1;
        frame->alpha_mode = AVALPHA_MODE_STRAIGHT;
    }
    return out;
}

TEST(depth_and_motion_are_numbers_whatever_their_tags)
{
    FOR_EACH_SUBJECT_WITH_DEPTH(s)
    {
        GraphParams params = subject_graph(s, "", stripes(AV_PIX_FMT_GBRPF32));

        if (s->nb_pads > 2)
            params.in[2] =
                clip_still(picture_flat(W, H, 1.5F, -0.25F, 0, 1), AV_PIX_FMT_GBRPF32, FRAMES);
        const Clip *expected = OUTPUT_OF(params);
        for (int pad = 1; params.in[pad]; pad++)
            params.in[pad] = restored_as(params.in[pad], AV_PIX_FMT_RGBAF16);
        CHECK_GE(picture_psnr(clip_picture(OUTPUT_OF(params), -1), clip_picture(expected, -1)), 80);
    }
}

static Clip *depth_with_background(float background)
{
    Clip *clip = clip_new();

    for (int n = 0; n < FRAMES; n++) {
        const Picture depth = subject_depth(W, H, n);

        for (int i = 0; i < W * H; i++)
            depth.data[4 * i] = depth.data[4 * i] > 1 ? background : 1;
        clip_add_picture(clip, depth, AV_PIX_FMT_GRAYF32);
    }
    return clip;
}

TEST(every_background_depth_gives_the_same_picture)
{
    static const float backgrounds[] = { 0, 3e12F, INFINITY, NAN };

    FOR_EACH_SUBJECT_WITH_DEPTH(s)
    {
        GraphParams params = subject_graph(s, "", stripes(AV_PIX_FMT_GBRPF32));

        params.in[1] = depth_with_background(1e10F);
        const Clip *expected = OUTPUT_OF(params);
        for (size_t i = 0; i < FF_ARRAY_ELEMS(backgrounds); i++) {
            params.in[1] = depth_with_background(backgrounds[i]);
            CHECK(clip_equal(OUTPUT_OF(params), expected), "with %g", backgrounds[i]);
        }
    }
}

/* Locking a Vulkan frame once for each pad would deadlock. */
TEST(one_frame_on_every_pad)
{
    FOR_EACH_SUBJECT_WITH_DEPTH(s)
    {
        GraphParams params = subject_graph(s, "", stripes(AV_PIX_FMT_GBRPF32));

        params.in[1] = params.in[2] = params.in[0];
        const Clip *expected = OUTPUT_OF(params);
        params.in[0] = params.in[1] = params.in[2] = clip_upload(params.in[0]);
        CHECK(clip_equal(OUTPUT_OF(params), expected));
    }
}

/* vflip only negates the strides, so each pad gets its own picture, stored bottom row first. */
TEST(negative_strides)
{
    FOR_EACH_SUBJECT (s) {
        GraphParams params = subject_graph(s, "", stripes(AV_PIX_FMT_YUV420P));
        const Clip *expected = OUTPUT_OF(params);

        for (int i = 0; params.in[i]; i++) {
            Clip *flipped = RUN("vflip,copy", .in = { params.in[i] }).out[0];

            params.in[i] = RUN("vflip", .in = { flipped }).out[0];
            for (int n = 0; n < FRAMES; n++)
                CHECK(clip_frame(params.in[i], n)->linesize[0] < 0);
        }
        CHECK(clip_equal(OUTPUT_OF(params), expected));
    }
}

/* Green with no coverage between opaque red stripes. */
static Clip *stripes_with_alpha(enum AVAlphaMode mode)
{
    Clip *clip = clip_new();

    for (int n = 0; n < FRAMES; n++) {
        const Picture pic = subject_depth(W, H, n);

        for (float *px = pic.data; px < pic.data + 4 * W * H; px += 4) {
            px[0] = px[3] = px[0] > 1 ? 0 : 1;
            px[1] = mode == AVALPHA_MODE_STRAIGHT ? 1 - px[3] : 0;
            px[2] = 0;
        }
        clip_add_picture(clip, pic, AV_PIX_FMT_GBRAPF32)->alpha_mode = mode;
    }
    return clip;
}

TEST(alpha_is_filtered_with_the_colour)
{
    FOR_EACH_SUBJECT (s) {
        const char *multiplied = ",format=alpha_modes=premultiplied";
        const Picture a = clip_picture(
            subject_run(s, multiplied, stripes_with_alpha(AVALPHA_MODE_PREMULTIPLIED)), -1);
        const Picture b =
            clip_picture(subject_run(s, multiplied, stripes_with_alpha(AVALPHA_MODE_STRAIGHT)), -1);

        CHECK_NEAR(picture_mean(a, 3), 0.5, 0.05);
        CHECK_LE(picture_max_diff(picture_channel(b, 1), picture_gray(b.w, b.h, 0)), 2e-3);
        CHECK_GE(picture_psnr(picture_channel(a, 0), picture_channel(a, 3)), 30);
        CHECK_GE(picture_psnr(a, b), 50);
    }
}

static int count_differing(Picture pic, float value)
{
    int count = 0;

    for (const float *px = pic.data; px < pic.data + 4 * pic.w * pic.h; px += 4)
        count += !(fabsf(px[1] - value) < 0.05F);
    return count;
}

static Clip *with_bad_pixel(const Clip *clip, float bad)
{
    const Picture pic = clip_picture(clip, 1);
    Clip *out = clip_new();

    for (int c = 0; c < 4; c++)
        picture_at(pic, W / 2, H / 2)[c] = bad;
    for (int n = 0; n < clip->nb_frames; n++)
        clip_add(out, n == 1 ? frame_from_picture(pic, clip->frames[n]->format) : clip->frames[n]);
    return out;
}

/* On a flat picture, one bad pixel of frame 1 may leave a speck in that frame. */
TEST(bad_pixels_do_not_spread)
{
    static const float bad[] = { NAN, INFINITY, -INFINITY };

    FOR_EACH_SUBJECT (s) {
        const GraphParams clean =
            subject_graph(s, "", clip_still(picture_gray(W, H, 0.5F), AV_PIX_FMT_GBRPF32, 4));

        for (int pad = 0; clean.in[pad]; pad++) {
            for (size_t i = 0; i < FF_ARRAY_ELEMS(bad); i++) {
                GraphParams params = clean;

                params.in[pad] = with_bad_pixel(clean.in[pad], bad[i]);
                const Clip *out = OUTPUT_OF(params);
                for (int n = 0; n < 4; n++) {
                    test_context("%s, %g on pad %d, frame %d", s->name, bad[i], pad, n);
                    CHECK(picture_is_finite(clip_picture(out, n)));
                    CHECK_LE(count_differing(clip_picture(out, n), 0.5F),
                             n == 1 && !pad ? 9 * s->scale * s->scale : 0);
                }
            }
        }
    }
}

TEST(the_largest_floats_give_finite_output)
{
    FOR_EACH_SUBJECT (s) {
        GraphParams params = subject_graph(s, "", stripes(AV_PIX_FMT_GBRPF32));

        for (int pad = 0; params.in[pad]; pad++)
            params.in[pad] = with_bad_pixel(params.in[pad], FLT_MAX);
        const Clip *out = OUTPUT_OF(params);
        for (int n = 0; n < FRAMES; n++)
            CHECK(picture_is_finite(clip_picture(out, n)));
    }
}
