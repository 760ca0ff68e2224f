/*
 * The wide survey: every filter over sizes, pixel formats and kinds of frame, and every mode.
 *
 * These rows have no targets. Each belongs to a family whose members should cost about the same
 * for each pixel, so that one that does not stands out.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <stdio.h>
#include <string.h>

#include <libavutil/macros.h>

#include "bench.h"

#define RENDERED "fsr2_vulkan=inputs=depth+motion"
#define CAPTURED "fsr2_vulkan=jitter=none"
#define SKIN     "sss_vulkan=distance=20|10|5"
#define SPLIT    "split[a][b];"

/* Skin, then upscaling, then anti-aliasing. */
#define CHAIN                                                                                  \
    "null[color];split[a][b];null[motion];[color][a]" SKIN "[skin];[skin][b][motion]" RENDERED \
    ":lookahead=0,smaa_vulkan"

#define UHD_WIDTH 3840 /* the widest input that is upscaled: it becomes 8K */

typedef struct Job {
    const char *name, *filters;
    int nb_pads; /* of colour, depth and motion */
    int upscales;
} Job;

typedef struct Frames {
    const char *axis; /* what varies among neighbours */
    const char *format;
    int w, h, nb_frames, software;
} Frames;

static const Job jobs[] = {
    { "realtime", RENDERED ":lookahead=0", 3, 1 },
    { "lookahead", RENDERED, 3, 1 },
    { "capture0", CAPTURED ":lookahead=0", 1, 1 },
    { "capture", CAPTURED, 1, 1 },
    { "smaa", "smaa_vulkan", 1 },
    { "sss", SKIN, 2 },
    { "daf", "dafupsample_vulkan=blur=0.67", 2 },
    { "chain", CHAIN, 3, 1 },
};

/* Each is in the family of its name, up to the dash. */
static const Job modes[] = {
    { "realtime-1x", RENDERED ":lookahead=0:quality=native", 3 },
    { "realtime-1.5x", RENDERED ":lookahead=0:quality=quality", 3 },
    { "realtime-1.7x", RENDERED ":lookahead=0:quality=balanced", 3 },
    { "realtime-3x", RENDERED ":lookahead=0:quality=ultra_performance", 3 },
    { "realtime-unjittered", RENDERED ":lookahead=0:jitter=none:check=0", 3 },
    { "lookahead-1x", RENDERED ":quality=native", 3 },
    { "lookahead-1.5x", RENDERED ":quality=quality", 3 },
    { "lookahead-3x", RENDERED ":quality=ultra_performance", 3 },
    { "lookahead-unjittered", RENDERED ":jitter=none:check=0", 3 },
    { "capture0-1.5x", CAPTURED ":lookahead=0:quality=quality", 1 },
    { "capture0-3x", CAPTURED ":lookahead=0:quality=ultra_performance", 1 },
    { "capture0-depth", CAPTURED ":lookahead=0:inputs=depth", 2 },
    { "smaa-low", "smaa_vulkan=preset=low", 1 },
    { "smaa-medium", "smaa_vulkan=preset=medium", 1 },
    { "smaa-ultra", "smaa_vulkan=preset=ultra", 1 },
    { "smaa-color", "smaa_vulkan=edges=color", 1 },
    { "smaa-depth", "smaa_vulkan=edges=depth:inputs=depth", 2 },
    { "smaa-t2x", "smaa_vulkan=mode=t2x:inputs=depth+motion", 3 },
    { "smaa-s2x", SPLIT "[a][b]smaa_vulkan=mode=s2x:inputs=sample2", 1 },
    { "smaa-4x", SPLIT "[a][b]smaa_vulkan=mode=4x:inputs=sample2", 1 },
    { "sss-coarse", SKIN ":quality=0.25", 2 },
    { "daf-o3de", "dafupsample_vulkan=blur=0.67:mode=o3de", 2 },
};

/* Starting over is a cut, so a shot is as long as memory allows. The first serves the modes. */
static const Frames frames[] = {
    { "sizes", "rgbaf16", 1920, 1080, 48 },      { "sizes", "rgbaf16", 320, 180, 48 },
    { "sizes", "rgbaf16", 640, 360, 48 },        { "sizes", "rgbaf16", 1279, 717, 48 },
    { "sizes", "rgbaf16", 3840, 2160, 16 },      { "sizes", "rgbaf16", 7680, 4320, 3 },
    { "formats", "nv12", 1920, 1080, 48 },       { "formats", "yuv420p", 1920, 1080, 48 },
    { "formats", "p010", 1920, 1080, 48 },       { "formats", "rgba", 1920, 1080, 48 },
    { "formats", "gbrpf32", 1920, 1080, 48 },    { "software", "nv12", 1920, 1080, 8, 1 },
    { "software", "yuv420p", 1920, 1080, 8, 1 }, { "software", "p010", 1920, 1080, 8, 1 },
    { "software", "rgb24", 1920, 1080, 8, 1 },   { "software", "rgba", 1920, 1080, 8, 1 },
    { "software", "gbrpf16", 1920, 1080, 8, 1 }, { "software", "gbrpf32", 1920, 1080, 8, 1 },
};

typedef struct Input {
    BenchInput input;
    char source[128], formats[64];
} Input;

typedef struct Row {
    BenchRow row;
    char name[64], family[64];
} Row;

static const BenchInput *make_input(Input *in, const Frames *f)
{
    snprintf(in->source, sizeof(in->source),
             "testscene_vulkan=jitter=halton:outputs=color+depth+motion:size=%dx%d:format=%s", f->w,
             f->h, f->format);
    snprintf(in->formats, sizeof(in->formats), "%s+grayf32+gbrpf32", f->format);
    in->input = (BenchInput){ in->source, in->formats, f->software, .nb_frames = f->nb_frames };
    return &in->input;
}

/* The caller names the row and its family. */
static Row *add_row(const Job *job, const BenchInput *input)
{
    static Row rows[FF_ARRAY_ELEMS(jobs) * FF_ARRAY_ELEMS(frames) + FF_ARRAY_ELEMS(modes)];
    static int nb_rows;
    Row *r = &rows[nb_rows++];

    r->row =
        (BenchRow){ r->name, input, job->filters, .nb_pads = job->nb_pads, .family = r->family };
    bench_register(&r->row, 1);
    return r;
}

__attribute__((constructor)) static void register_survey(void)
{
    static Input inputs[FF_ARRAY_ELEMS(frames)];

    for (size_t i = 0; i < FF_ARRAY_ELEMS(frames); i++) {
        const Frames *f = &frames[i];
        const BenchInput *input = make_input(&inputs[i], f);

        for (const Job *job = jobs; job < jobs + FF_ARRAY_ELEMS(jobs); job++) {
            if (job->upscales && f->w > UHD_WIDTH)
                continue;
            Row *r = add_row(job, input);
            snprintf(r->name, sizeof(r->name), "survey-%s-%s%dp-%s", job->name,
                     f->software ? "sw-" : "", f->h, f->format);
            snprintf(r->family, sizeof(r->family), "%s %s", job->name, f->axis);
        }
    }
    for (const Job *mode = modes; mode < modes + FF_ARRAY_ELEMS(modes); mode++) {
        Row *r = add_row(mode, &inputs[0].input);
        snprintf(r->name, sizeof(r->name), "survey-%s", mode->name);
        snprintf(r->family, sizeof(r->family), "%.*s modes", (int)strcspn(mode->name, "-"),
                 mode->name);
    }
}
