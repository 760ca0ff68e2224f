/*
 * What holds for the streams of every filter: pairing, timestamps, tags, commands and bad input.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <string.h>

#include "tests/common/compiled.h"
#include "tests/common/fault.h"
#include "tests/common/subject.h"
#include "tests/common/test.h"

#define W      24
#define H      14
#define FRAMES 6

static GraphParams stripes(const Subject *s, const char *more)
{
    return subject_graph(s, more, subject_clip(W, H, FRAMES, AV_PIX_FMT_GBRPF32));
}

static Clip *first_frames(const Clip *clip, int count)
{
    Clip *out = clip_new();

    for (int n = 0; n < count; n++)
        clip_add(out, clip->frames[n % clip->nb_frames])->pts = n;
    return out;
}

TEST(frames_pair_by_count_whatever_their_times)
{
    FOR_EACH_SUBJECT_WITH_DEPTH(s)
    {
        GraphParams params = stripes(s, "");
        const Clip *expected = OUTPUT_OF(params);

        params.in[1]->time_base = (AVRational){ 1, 1000 };
        for (int n = 0; n < FRAMES; n++)
            params.in[1]->frames[n]->pts = 5000 + 7 * n * n;
        CHECK_EQ(expected->nb_frames, FRAMES);
        CHECK(clip_equal(OUTPUT_OF(params), expected));

        params.in[1] = clip_repeat(params.in[1]->frames[0], FRAMES);
        CHECK(!clip_equal(OUTPUT_OF(params), expected), "depth has no effect");
    }
}

TEST(a_longer_extra_input_ends_with_the_colour)
{
    FOR_EACH_SUBJECT_WITH_DEPTH(s)
    {
        GraphParams params = stripes(s, "");
        const Clip *expected = OUTPUT_OF(params);

        params.in[1] = first_frames(params.in[1], 3 * FRAMES);
        CHECK(clip_equal(OUTPUT_OF(params), expected));
    }
}

TEST(a_shorter_extra_input_is_an_error)
{
    FOR_EACH_SUBJECT_WITH_DEPTH(s)
    {
        GraphParams params = stripes(s, "");

        params.in[1] = first_frames(params.in[1], FRAMES - 1);
        const GraphResult r = graph_expect(__FILE__, __LINE__, graph_run(&params), "depth");
        CHECK_LE(r.out[0]->nb_frames, FRAMES - 1);
    }
}

TEST(one_frame_gives_one_frame)
{
    FOR_EACH_SUBJECT (s)
        CHECK_EQ(subject_run(s, "", subject_clip(W, H, 1, AV_PIX_FMT_GBRPF32))->nb_frames, 1);
}

typedef struct Work {
    int nb_submissions, nb_commands;
} Work;

static Work count_work(int nb_frames)
{
    const int before = fault_submitted_commands();
    Clip *color = subject_clip(W, H, nb_frames, AV_PIX_FMT_GBRPF32);
    GraphParams params = { "fsr2_vulkan=lookahead=0", .device = fault_device() };

    params.in[0] = color;
    params.vulkan_out = params.keep_vulkan = 1;
    fault_arm(FAULT_SUBMIT, INT_MAX);
    CHECK_EQ(OUTPUT_OF(params)->nb_frames, nb_frames);
    return (Work){ fault_disarm(), fault_submitted_commands() - before };
}

/* A frame here has about ten passes. Its upload and its new Vulkan frame take submissions too. */
TEST(the_passes_of_a_frame_are_submitted_together)
{
    const Work fewer = count_work(4), more = count_work(6);

    CHECK_GE(more.nb_submissions - fewer.nb_submissions, 2);
    CHECK_LE(more.nb_submissions - fewer.nb_submissions, 2 * 3);
    CHECK_LE(more.nb_commands - fewer.nb_commands, 2 * 4);
}

/* Each frame copies a table over the last one's. A download would hide that from the validation. */
TEST(a_buffer_is_read_before_it_is_filled_again)
{
    const GraphResult r =
        RUN("testscene_vulkan=size=320x180:frames=8", .vulkan_out = 1, .keep_vulkan = 1);

    CHECK_EQ(r.out[0]->nb_frames, 8);
}

static void give_properties(AVFrame *frame, int n)
{
    AVFrameSideData *side = av_frame_new_side_data(frame, AV_FRAME_DATA_A53_CC, 3);

    CHECK(side);
    memset(side->data, n, side->size);
    frame_set_number(frame, "user", n);
    frame->pts = -40 + 33 * n + n * n;
    frame->duration = 34 + 2 * n;
    frame->sample_aspect_ratio = (AVRational){ 4, 3 };
    frame->color_primaries = AVCOL_PRI_BT2020;
    frame->color_trc = AVCOL_TRC_SMPTE2084;
    frame->colorspace = AVCOL_SPC_BT2020_NCL;
    frame->color_range = AVCOL_RANGE_JPEG;
    frame->chroma_location = AVCHROMA_LOC_TOPLEFT;
}

static void check_properties(const AVFrame *out, const AVFrame *in, int n)
{
    const AVFrameSideData *side = av_frame_get_side_data(out, AV_FRAME_DATA_A53_CC);

    CHECK(side && side->size == 3 && side->data[2] == n);
    CHECK_EQ(frame_number(out, "user"), n);
    CHECK_EQ(out->pts, in->pts);
    CHECK_EQ(out->duration, in->duration);
    CHECK(!av_cmp_q(out->sample_aspect_ratio, in->sample_aspect_ratio));
    CHECK_EQ(out->color_primaries, in->color_primaries);
    CHECK_EQ(out->color_trc, in->color_trc);
    CHECK_EQ(out->colorspace, in->colorspace);
    CHECK_EQ(out->color_range, in->color_range);
    CHECK_EQ(out->chroma_location, in->chroma_location);
}

TEST(timestamps_side_data_and_tags_are_the_colours)
{
    FOR_EACH_SUBJECT (s) {
        Clip *in = subject_clip(W, H, FRAMES, AV_PIX_FMT_P010);

        in->time_base = (AVRational){ 1, 1000 };
        for (int n = 0; n < FRAMES; n++)
            give_properties(in->frames[n], n);
        for (int vulkan = 0; vulkan < 2; vulkan++) {
            const Clip *out = subject_run(s, "", vulkan ? clip_upload(in) : in);

            CHECK(!av_cmp_q(out->time_base, in->time_base));
            for (int n = 0; n < FRAMES; n++)
                check_properties(clip_frame(out, n), in->frames[n], n);
        }
    }
}

TEST(the_display_aspect_ratio_survives_unequal_scaling)
{
    FOR_EACH_SUBJECT (s) {
        if (s->scale == 1)
            continue;
        GraphParams params = stripes(s, ":w=3*iw:h=2*ih");

        for (int n = 0; n < FRAMES; n++)
            params.in[0]->frames[n]->sample_aspect_ratio = (AVRational){ 1, 1 };
        const AVFrame *out = clip_frame(OUTPUT_OF(params), -1);
        CHECK(!av_cmp_q(out->sample_aspect_ratio, (AVRational){ 2, 3 }));
    }
}

TEST(enable_passes_frames_through)
{
    FOR_EACH_SUBJECT (s) {
        if (s->scale != 1)
            continue;
        GraphParams params = stripes(s, ":enable='between(n,2,3)'");
        const Clip *in = params.in[0], *always = subject_run(s, "", params.in[0]);

        for (int vulkan = 0; vulkan < 2; vulkan++) {
            params.in[0] = vulkan ? clip_upload(params.in[0]) : params.in[0];
            const Clip *out = OUTPUT_OF(params);
            for (int n = 0; n < FRAMES; n++)
                CHECK(
                    frame_equal(clip_frame(out, n), clip_frame(n == 2 || n == 3 ? always : in, n)),
                    "frame %d", n);
        }
    }
}

TEST(a_command_acts_from_its_frame_on)
{
    FOR_EACH_SUBJECT (s) {
        GraphParams params = stripes(s, "");
        const Clip *before = OUTPUT_OF(params);
        const Clip *after =
            subject_run(s, test_format(":%s=%s", s->option, s->value), params.in[0]);

        params.commands[0] = (GraphCommand){ 3, s->name, s->option, s->value };
        const Clip *out = OUTPUT_OF(params);
        CHECK(!frame_equal(clip_frame(before, 3), clip_frame(after, 3)), "%s has no effect",
              s->option);
        for (int n = 0; n < FRAMES; n++)
            CHECK(frame_equal(clip_frame(out, n), clip_frame(n < 3 ? before : after, n)),
                  "frame %d", n);
    }
}

TEST(a_bad_command_is_refused)
{
    FOR_EACH_SUBJECT (s) {
        GraphParams params = stripes(s, "");

        params.commands[0] = (GraphCommand){ 1, s->name, s->option, "1e9" };
        CHECK_EQ(graph_run(&params).ret, AVERROR(ERANGE));
        params.commands[0] = (GraphCommand){ 1, s->name, "format", "gray" };
        CHECK_EQ(graph_run(&params).ret, AVERROR(ENOSYS));
    }
}

TEST(stats_change_no_pixel)
{
    FOR_EACH_SUBJECT (s) {
        const GraphParams plain = stripes(s, ""), timed = stripes(s, ":stats=1");
        const GraphResult r = graph_expect(__FILE__, __LINE__, graph_run(&timed), NULL);

        CHECK(clip_equal(r.out[0], OUTPUT_OF(plain)));
        CHECK(strstr(r.log, "pass ") && strstr(r.log, "\nGPU memory: "), "%s", r.log);
        CHECK(strstr(r.log, test_format(" ms, median of %d frames\n", FRAMES / 2)), "%s", r.log);
        CHECK(!strstr(r.log, "frame: 0.0000 ms"), "%s", r.log);
    }
}

static void check_refused(int line, const char *text, GraphParams params)
{
    graph_expect(__FILE__, line, graph_run(&params), text);
}

TEST(bad_pads_are_refused)
{
    FOR_EACH_SUBJECT_WITH_DEPTH(s)
    {
        GraphParams params = stripes(s, "");

        params.in[1] = clip_still(picture_gray(W - 5, H - 3, 1), AV_PIX_FMT_GRAYF32, FRAMES);
        check_refused(__LINE__, test_format("%dx%d", W - 5, H - 3), params);
        params.in[1] = clip_repeat(frame_new(W, H, AV_PIX_FMT_GRAY32), FRAMES);
        check_refused(__LINE__, "gray32", params);
        check_refused(__LINE__, "normals", stripes(s, ":inputs=depth+normals"));
        check_refused(__LINE__, "depth", stripes(s, ":inputs=depth+depth"));
    }
}

/* As under -reinit_filter 0. The filter may follow the change or stop, but not read past a frame.
 */
TEST(a_frame_of_another_size_or_format_is_noticed)
{
    FOR_EACH_SUBJECT (s) {
        GraphParams params = stripes(s, "");

        CHECK_AV(
            av_frame_replace(params.in[0]->frames[2], frame_new(W, H, AV_PIX_FMT_BAYER_RGGB8)));
        check_refused(__LINE__, "bayer_rggb8", params);
    }
    FOR_EACH_SUBJECT_WITH_DEPTH(s)
    {
        const GraphParams params = stripes(s, "");

        CHECK_AV(av_frame_replace(params.in[1]->frames[2],
                                  frame_from_picture(subject_depth(5, 3, 0), AV_PIX_FMT_GRAYF32)));
        check_refused(__LINE__, "5x3", params);
    }
}

TEST(a_picture_past_the_size_limit_is_refused)
{
    CHECK_REFUSED("70000x2", COPY_FILTER,
                  .in = { clip_repeat(frame_new(70000, 2, AV_PIX_FMT_GRAY8), 1) });
}

static AVBufferRef *device_without(const char *extension)
{
    AVBufferRef *device = fault_device();
    AVVulkanDeviceContext *vk = ((AVHWDeviceContext *)device->data)->hwctx;
    const char **others = test_alloc(vk->nb_enabled_dev_extensions * sizeof(*others));
    int count = 0;

    for (int i = 0; i < vk->nb_enabled_dev_extensions; i++) {
        if (strcmp(vk->enabled_dev_extensions[i], extension) != 0)
            others[count++] = vk->enabled_dev_extensions[i];
    }
    vk->enabled_dev_extensions = others;
    vk->nb_enabled_dev_extensions = count;
    return device;
}

/* libplacebo then binds descriptor sets, of which it has 16 for a pass. */
TEST(a_driver_needs_no_push_descriptors)
{
    GraphParams params = { "smaa_vulkan", .in = { subject_clip(W, H, 20, AV_PIX_FMT_GBRPF32) } };
    const Clip *expected = OUTPUT_OF(params), *out;

    /* A pipeline that was kept suits only one kind of descriptors. */
    compiled_release();
    params.device = device_without(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
    out = OUTPUT_OF(params);
    compiled_release();
    CHECK(clip_equal(out, expected));
}
