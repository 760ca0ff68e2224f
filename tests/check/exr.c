/*
 * The exr_passes demuxer through libavformat: pixels, the choice of passes, and tags.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <string.h>

#include <libavutil/avstring.h>
#include <openexr.h>

#include "tests/common/exr_demux.h"
#include "tests/common/exr_writer.h"
#include "tests/common/log.h"
#include "tests/common/test.h"

#define UNREAL "FinalImageMovieRenderQueue_"

static const Demuxed *write_and_demux(const char *description, const char *options)
{
    test_context("%s [%s]", description, options);
    exr_write(FILE_NAME, description);
    return exr_demux(FILE_NAME, options);
}

typedef struct Window {
    int x, y, w, h;
} Window;

typedef struct Expected {
    const char *channels; /* R, G, B and A, joined by commas; "0" is a plane of zeros */
    Window display, data;
    int frame;
    float gain, tolerance;
} Expected;

static int contains(Window window, int x, int y)
{
    return x >= window.x && x < window.x + window.w && y >= window.y && y < window.y + window.h;
}

static void check_frame(const AVFrame *frame, Expected e)
{
    const Picture picture = frame_picture(frame);
    char *rest = NULL;
    int place = 0;

    if (!e.display.w)
        e.display = e.data = (Window){ 0, 0, frame->width, frame->height };
    CHECK(frame->width == e.display.w && frame->height == e.display.h);

    for (const char *name = av_strtok(test_format("%s", e.channels), ",", &rest); name;
         name = av_strtok(NULL, ",", &rest), place++) {
        for (int i = 0; i < picture.w * picture.h; i++) {
            const int x = e.display.x + i % picture.w, y = e.display.y + i / picture.w;
            const int stored = contains(e.data, x, y) && strcmp(name, "0") != 0;
            const float expected = stored ? exr_sample(name, x, y, e.frame) : 0;

            CHECK_NEAR(picture.data[4 * i + place] / (e.gain ? e.gain : 1), expected, e.tolerance);
        }
    }
    CHECK_EQ(av_pix_fmt_desc_get(frame->format)->nb_components, place);
}

/* The streams hold these channels: one list for each, joined by bars. */
static void check_streams(const Demuxed *d, const char *streams, Expected e)
{
    char *rest = NULL;
    int i = 0;

    for (e.channels = av_strtok(test_format("%s", streams), "|", &rest); e.channels;
         e.channels = av_strtok(NULL, "|", &rest))
        check_frame(clip_frame(d->streams[i++], e.frame), e);
    CHECK_EQ(d->nb_streams, i);
}

#define BLENDER_COLOR   "V.Combined.R,V.Combined.G,V.Combined.B,V.Combined.A"
#define BLENDER_STREAMS BLENDER_COLOR "|V.Depth.Z|V.Vector.X,V.Vector.Y,0"

static int is_lossy(int compression)
{
    return compression >= EXR_COMPRESSION_B44 && compression <= EXR_COMPRESSION_DWAB;
}

/* The unused pass is half, because the library writes B44 wrongly if no channel shrinks. */
TEST(every_compression_type_and_storage)
{
    static const char *const types[] = { "half", "float", "uint" };
    static const char *const storages[] = { "", "tile=16,24", "tile=32,32 mipmap=1" };

    for (int compression = 0; compression < EXR_COMPRESSION_LAST_TYPE; compression++) {
        for (int i = 0; i < 9; i++) {
            const int half = i % 3 == 0, integer = i % 3 == 2;
            const Demuxed *d = write_and_demux(
                test_format("size=45,37 compression=%d type=half V.Mist.Z type=%s %s " BLENDER,
                            compression, types[i % 3], storages[i / 3]),
                "");

            CHECK_EQ(clip_frame(d->streams[1], 0)->format,
                     half ? AV_PIX_FMT_GRAYF16 : AV_PIX_FMT_GRAYF32);
            check_streams(d, BLENDER_STREAMS,
                          (Expected){ .gain = integer ? EXR_SAMPLE_STEPS : 1,
                                      .tolerance = is_lossy(compression) && !integer ? 0.02F : 0 });
        }
    }
}

static Window random_window(uint32_t *seed)
{
    Window window;

    window.x = random_below(seed, 40) - 20;
    window.y = random_below(seed, 40) - 20;
    window.w = 1 + random_below(seed, 60);
    window.h = 1 + random_below(seed, 60);
    return window;
}

/* Crops, overscan and windows that do not meet, with types mixed and a window for each part. */
TEST(random_layouts)
{
    static const char *const channels[] = { "R", "G", "B", "A", "Z", "motion.u", "motion.v" };
    static const char *const streams[] = { "R,G,B,A", "Z", "motion.u,motion.v,0" };
    uint32_t seed = 1;

    for (int round = 0; round < 300; round++) {
        const Window display = random_window(&seed);
        const char *text =
            test_format("display=%d,%d,%d,%d", display.x, display.y, display.w, display.h);
        Window data[3];
        const Demuxed *d;

        for (int i = 0; i < 7; i++) {
            const int stream = i < 4 ? 0 : i < 5 ? 1 : 2;

            if (!i || ((i == 4 || i == 5) && random_below(&seed, 2))) {
                const Window w = data[stream] = random_window(&seed);
                const int tile = random_below(&seed, 2) * (1 + random_below(&seed, 40));

                text = test_format("%s part=subimage%d data=%d,%d,%d,%d tile=%d,%d compression=%d",
                                   text, i, w.x, w.y, w.w, w.h, tile, tile / 2 + 1,
                                   random_below(&seed, EXR_COMPRESSION_PXR24));
            } else if (i == 4 || i == 5) {
                data[stream] = data[stream - 1];
            }
            text = test_format("%s type=%s %s", text, random_below(&seed, 2) ? "half" : "float",
                               channels[i]);
            if (!random_below(&seed, 4))
                text = test_format("%s other%d.Y", text, i);
        }

        d = write_and_demux(text, test_format("read_threads=%d", 1 + round % 3));
        for (int i = 0; i < 3; i++)
            check_frame(clip_frame(d->streams[i], 0), (Expected){ streams[i], display, data[i] });
    }
}

/* Files with few chunks are decoded several at a time, and their planes are reused. */
TEST(sequences_keep_their_order)
{
    const Window display = { 0, 0, 16, 8 };

    for (int n = 0; n < 11; n++)
        exr_write(test_format("s%d.exr", n),
                  test_format("frame=%d data=%d,0,16,8 " BLENDER, n, n % 3 * 2));

    for (int threads = 1; threads <= 16; threads *= 4) {
        const Demuxed *d = exr_demux("s%d.exr", test_format("read_threads=%d", threads));

        CHECK_EQ(d->streams[2]->nb_frames, 11);
        for (int n = 0; n < 11; n++)
            check_streams(d, BLENDER_STREAMS,
                          (Expected){ NULL, display, { n % 3 * 2, 0, 16, 8 }, n });
    }
}

static const char *metadata(const AVFrame *frame, const char *name)
{
    const AVDictionaryEntry *entry =
        av_dict_get(frame->metadata, test_format("ffpost.%s", name), NULL, 0);

    return entry ? entry->value : "";
}

TEST(producers_are_recognised)
{
    static const struct {
        const char *file, *streams, *convention;
    } cases[] = {
        { BLENDER "V.Mist.Z 'V.Denoising Depth.Z' Composite.Combined.R", BLENDER_STREAMS,
          "blender" },
        { "part=a " VECTOR "part=b V.Depth.Z part=c " COMBINED, BLENDER_STREAMS, "blender" },
        { "v.COMBINED.r v.COMBINED.g v.COMBINED.b v.depth.z v.vector.x v.vector.y",
          "v.COMBINED.r,v.COMBINED.g,v.COMBINED.b|v.depth.z|v.vector.x,v.vector.y,0", "blender" },
        { "V @Software='Blender 5.2'", "V", "blender" },
        { "R G B A @Software='Blender 5.2'", "R,G,B,A", "blender" },
        { "Image.R Image.G Image.B Depth.V @BlenderMultiChannel=x",
          "Image.R,Image.G,Image.B|Depth.V", "blender" },
        { "R G B A " UNREAL "WorldDepth.R " UNREAL "WorldDepth.G " UNREAL "MotionVectors.R " UNREAL
          "MotionVectors.G " UNREAL "MotionVectors.B",
          "R,G,B,A|" UNREAL "WorldDepth.R|" UNREAL "MotionVectors.R," UNREAL "MotionVectors.G,0",
          "unreal" },
        { "type=half part=rgba R G B A part=Depth Y part=MotionVectors R G B", "R,G,B,A|Y|R,G,0",
          "unity" },
        { "R G B A depth.Z forward.u forward.v", "R,G,B,A|depth.Z|forward.u,forward.v,0", "nuke" },
        { "R G B depth.Z forward.u forward.v backward.u backward.v",
          "R,G,B|depth.Z|backward.u,backward.v,0", "nuke" },
        { "part=rgba.main @view=main R G B part=depth.main @view=main Z", "R,G,B|Z", "" },
        { "R G B A Z N.X N.Y N.Z motionvector.R motionvector.G",
          "R,G,B,A|Z|motionvector.R,motionvector.G,0", "" },
        { "R G B VRayZDepth VRayVelocity.X VRayVelocity.Y VRayVelocity.Z",
          "R,G,B|VRayZDepth|VRayVelocity.X,VRayVelocity.Y,0", "" },
        { "part=Beauty R G B part=Z Y part=MotionVectors R G", "R,G,B|Y|R,G,0", "" },
        { "part=C R G B A part=depth Z part=motionvectors x y z", "R,G,B,A|Z|x,y,0", "" },
        /* Nuke without motion */
        { "rgba.R rgba.G rgba.B rgba.A depth.Z", "rgba.R,rgba.G,rgba.B,rgba.A|depth.Z", "" },
        { "part=depth depth.Z part=rgba rgba.R rgba.G rgba.B rgba.A",
          "rgba.R,rgba.G,rgba.B,rgba.A|depth.Z", "" },
        /* No producer in particular */
        { "Z", "Z", "" },
        { "Y A", "Y,Y,Y,A", "" },
        { "R G", "R,G,0", "" },
        { "occlusion.X", "occlusion.X", "" },
        { "depth.Z motion.X motion.Y", "depth.Z|motion.X,motion.Y,0", "" },
        { "part=first R G B part=second Z", "R,G,B|Z", "" },
        { "part=left R G B Z part=right R G B Z A", "R,G,B|Z", "" },
        { "R G B Z right.R right.G right.B right.depth.Z", "R,G,B|Z", "" },
        { "R G B sampling=2 unused.RY", "R,G,B", "" },
        { "part=flat R G B part=deep deep=1 compression=0 samples.A", "R,G,B", "" },
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(cases); i++) {
        const Demuxed *d = write_and_demux(cases[i].file, "");

        check_streams(d, cases[i].streams, (Expected){ 0 });
        for (int s = 0; s < d->nb_streams; s++) {
            const char *convention = metadata(clip_frame(d->streams[s], 0), "convention");

            CHECK(!strcmp(convention, cases[i].convention), "got '%s'", convention);
        }
    }
}

TEST(options_choose_passes)
{
    static const char file[] = BLENDER "V.Mist.Z V.Normal.X V.Normal.Y V.Normal.Z W.Combined.Y "
                                       "W.Depth.Z W.Mist.Z Composite.Combined.Y";
    static const char *const cases[][2] = {
        { "view_layer=v", BLENDER_STREAMS },
        { "view_layer=W:passes=mist", "W.Combined.Y|W.Depth.Z|W.Mist.Z" },
        { "view_layer=W:passes=V.Normal+V.Vector.W+Depth",
          "W.Combined.Y|W.Depth.Z|V.Normal.X,V.Normal.Y,V.Normal.Z|V.Vector.W|W.Depth.Z" },
        { "view_layer=Composite", "Composite.Combined.Y" },
        { "view_layer=V:color_pass=Composite.Combined:depth_pass=Mist:motion_pass=none",
          "Composite.Combined.Y|V.Mist.Z" },
        { "view_layer=V:depth_pass=none:passes=Vector",
          BLENDER_COLOR "|V.Vector.X,V.Vector.Y,0|V.Vector.X,V.Vector.Y,V.Vector.Z,V.Vector.W" },
        { "color_pass=none:depth_pass=W.Depth:motion_pass=none", "W.Depth.Z" },
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(cases); i++)
        check_streams(write_and_demux(file, cases[i][0]), cases[i][1], (Expected){ 0 });
}

/* The library has special routines for parts of three and of four channels. */
TEST(one_half_channel_of_a_float_pass)
{
    check_streams(write_and_demux("type=half Depth.R Depth.G Depth.B type=float Depth.A", ""),
                  "Depth.R", (Expected){ 0 });
    check_streams(write_and_demux("type=half Vector.X Vector.Y type=float Vector.Z", ""),
                  "Vector.X,Vector.Y,0", (Expected){ 0 });
}

TEST(camera_and_jitter_are_tagged)
{
    const Demuxed *d = write_and_demux(
        BLENDER "@Note='take 2 ffpost.jitter_x=0.25 framesPerSecond=30000/1001 a=b ffpost.fov=30' "
                "@@ffpost.jitter_y=-0.125 @@ffpost.reset=1 @ffpost.convention=native",
        "");
    const AVFrame *frame;

    for (int i = 0; i < d->nb_streams; i++) {
        frame = clip_frame(d->streams[i], 0);
        CHECK_EQ(frame_number(frame, "ffpost.jitter_x"), 0.25);
        CHECK_EQ(frame_number(frame, "ffpost.jitter_y"), -0.125);
        CHECK_EQ(frame_number(frame, "ffpost.fov"), 30);
        CHECK_EQ(frame_number(frame, "ffpost.reset"), 1);
        CHECK(!strcmp(metadata(frame, "convention"), "native"));
        CHECK_EQ(av_dict_count(frame->metadata), 6); /* with the role */
        CHECK_EQ(av_q2d(d->demuxer->streams[i]->r_frame_rate), 30000 / 1001.0);
    }

    /* 90 degrees across a picture twice as wide as high */
    d = write_and_demux("R G B @unreal/camera/FinalImage/fov=90.0 @@framesPerSecond=48/1", "");
    frame = clip_frame(d->streams[0], 0);
    CHECK_NEAR(frame_number(frame, "ffpost.fov"), 53.1301, 1e-4);
    CHECK(!strcmp(metadata(frame, "convention"), "unreal"));
    CHECK_EQ(av_q2d(d->demuxer->streams[0]->r_frame_rate), 48);

    d = write_and_demux("Z backward.u backward.v", "");
    CHECK(!strcmp(metadata(clip_frame(d->streams[1], 0), "motion_direction"), "backward"));
    d = write_and_demux("Z motionvector.R motionvector.G", "");
    CHECK(!strcmp(metadata(clip_frame(d->streams[1], 0), "motion_direction"), "forward"));
    CHECK(strstr(log_text(AV_LOG_WARNING), "shutter="));
}

TEST(light_is_tagged_and_data_is_not)
{
    static const struct {
        const char *attribute;
        enum AVColorPrimaries primaries;
    } cases[] = {
        { "", AVCOL_PRI_BT709 },
        { "@colorInteropID=lin_p3d65_scene", AVCOL_PRI_SMPTE432 },
        { "@@chromaticities=.708,.292,.17,.797,.131,.046,.3127,.329", AVCOL_PRI_BT2020 },
        { "@colorInteropID=lin_rec2020_scene", AVCOL_PRI_BT2020 },
        { "@colorInteropID=lin_other_scene", AVCOL_PRI_UNSPECIFIED },
    };
    const Demuxed *d;

    for (size_t i = 0; i < FF_ARRAY_ELEMS(cases); i++) {
        const AVFrame *color;

        d = write_and_demux(test_format(BLENDER "%s", cases[i].attribute), "");
        color = clip_frame(d->streams[0], 0);
        CHECK_EQ(color->color_primaries, cases[i].primaries);
        CHECK_EQ(color->color_trc, AVCOL_TRC_LINEAR);
        CHECK_EQ(color->alpha_mode, AVALPHA_MODE_PREMULTIPLIED);
        CHECK_EQ(clip_frame(d->streams[2], 0)->color_trc, AVCOL_TRC_UNSPECIFIED);
        CHECK_EQ(!!*log_text(AV_LOG_WARNING), cases[i].primaries == AVCOL_PRI_UNSPECIFIED);
    }
    d = write_and_demux("R G B A @colorInteropID=data", "");
    CHECK_EQ(clip_frame(d->streams[0], 0)->color_trc, AVCOL_TRC_UNSPECIFIED);

    write_and_demux(test_format("compression=%d " BLENDER, EXR_COMPRESSION_DWAA), "");
    CHECK(strstr(log_text(AV_LOG_WARNING), "rounded the motion"));
    CHECK(!strstr(log_text(AV_LOG_WARNING), "rounded the depth"));
}
