/*
 * Benchmark rows of dafupsample_vulkan. The peer is O3DE's shaders, ported to Vulkan compute.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "bench.h"

#define DERIVED "dafupsample_vulkan"
#define GIVEN   "dafupsample_vulkan=inputs=depth+lowdepth"
#define BLUR    "blur=0.67"

#define SCENE(size, options)     "testscene_vulkan=size=" size ":" options
#define OCCLUSION                "outputs=occlusion:format=grayf32"
#define TO_4K(size, low)         SCENE(size, low) ";" SCENE("3840x2160", "outputs=depth")
#define WITH_LOWDEPTH(size, low) TO_4K(size, low) ";" SCENE(size, "outputs=depth")
#define TILED(size, options)     SCENE(size, options) ",split=8,hstack=8,split=8,vstack=8"
#define THREE_FLOATS             "grayf32+grayf32+grayf32"

static const BenchInput full = { TO_4K("3840x2160", OCCLUSION), "grayf32+grayf32" };
static const BenchInput half = { WITH_LOWDEPTH("1920x1080", OCCLUSION), THREE_FLOATS };
static const BenchInput half_alone = { TO_4K("1920x1080", OCCLUSION), "grayf32+grayf32" };
static const BenchInput quarter = { WITH_LOWDEPTH("960x540", OCCLUSION), THREE_FLOATS };
static const BenchInput similar = { WITH_LOWDEPTH("2256x1269", OCCLUSION), THREE_FLOATS };
/* Not quite 16:9, so its view is a little narrower, and steep surfaces pass for rough ones. */
static const BenchInput uneven = { WITH_LOWDEPTH("2259x1271", OCCLUSION), THREE_FLOATS };
/* 64 small copies of the scene, with several times its share of edges. */
static const BenchInput busy = { TILED("240x135", OCCLUSION) ";" TILED(
                                     "480x270", "outputs=depth") ";" TILED("240x135",
                                                                           "outputs=depth"),
                                 THREE_FLOATS };
static const BenchInput color = { WITH_LOWDEPTH("1920x1080", "format=rgbaf16"),
                                  "rgbaf16+grayf32+grayf32" };

BENCH_ROWS({ "daf-blur-4k", &full, DERIVED "=" BLUR, .target_ms = 0.064, .peer_ms = 0.129 },
           { "daf-blur-1080p-4k", &half, GIVEN ":" BLUR, .target_ms = 0.045, .peer_ms = 0.089 },
           { "daf-1080p-4k", &half, GIVEN, .target_ms = 0.046, .peer_ms = 0.046 },
           { "daf-1080p-4k-o3de", &half, GIVEN ":mode=o3de", .peer_ms = 0.046 },
           { "daf-1080p-4k-derived", &half_alone, DERIVED },
           { "daf-blur-1080p-4k-derived", &half_alone, DERIVED "=" BLUR },
           { "daf-540p-4k", &quarter, GIVEN }, { "daf-1269p-4k", &similar, GIVEN },
           { "daf-uneven-4k", &uneven, GIVEN }, { "daf-1080p-4k-busy", &busy, GIVEN },
           { "daf-blur-1080p-4k-busy", &busy, GIVEN ":" BLUR },
           { "daf-1080p-4k-rgba", &color, GIVEN },
           { "daf-blur-1080p-4k-rgba", &color, GIVEN ":" BLUR })
