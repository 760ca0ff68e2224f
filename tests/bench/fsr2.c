/*
 * Benchmark rows of fsr2_vulkan. The peer is AMD FSR 2.2.1 in its fastest variant.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "bench.h"

#define REAL_TIME "fsr2_vulkan=inputs=depth+motion:lookahead=0"
#define TO_4K     ":w=3840:h=2160"

/* Every pad, and depth and motion that need converting. Together they may add a quarter. */
#define ALL_FEATURES                                                                        \
    "fsr2_vulkan=inputs=depth+motion+reactive+composition+opaque+exposure:lookahead=0:pre_" \
    "exposure=2:depth_unit=0.5:motion_scale=1.001"

/* An engine's buffers: half colour, float depth, half motion. */
#define RENDER_FORMATS "rgbaf16+grayf32+gbrpf16"
#define RENDER(size)                                               \
    "testscene_vulkan=jitter=halton:size=" size ":format=rgbaf16;" \
    "testscene_vulkan=jitter=halton:size=" size ":outputs=depth;"  \
    "testscene_vulkan=jitter=halton:size=" size ":outputs=motion:format=gbrpf16"
#define SMOKE   "testscene_vulkan=jitter=halton:size=1920x1080:smoke=0.5:outputs="
#define CAPTURE "testscene_vulkan=size=1920x1080:format="

/* Starting over is a cut, which costs the real-time path work and spares look-ahead some. */
#define SHOT(size) RENDER(size), RENDER_FORMATS, .nb_frames = 72

static const BenchInput render_540p = { SHOT("960x540") };
static const BenchInput render_720p = { SHOT("1280x720") };
static const BenchInput render_1080p = { SHOT("1920x1080") };
static const BenchInput render_1270p = { SHOT("2258x1270") };
static const BenchInput render_1440p = { SHOT("2560x1440") };
static const BenchInput all_pads = {
    RENDER("1920x1080") ";" SMOKE "reactive:format=gray;" SMOKE "mask:format=gray;" SMOKE
                        "opaque:format=rgbaf16;color=white:size=2x2",
    RENDER_FORMATS "+gray+gray+rgbaf16+gray"
};
static const BenchInput render_rgba = {
    "testscene_vulkan=jitter=halton:size=1920x1080:outputs=color+depth+motion:format=rgba",
    "rgba+grayf32+gbrpf32", .nb_frames = 72
};
static const BenchInput software_rgba = { CAPTURE "rgba", "rgba", .software = 1 };
static const BenchInput software_nv12 = { CAPTURE "nv12", "nv12", .software = 1 };

BENCH_ROWS({ "fsr2-1080p-4k", &render_1080p, REAL_TIME TO_4K, .target_ms = 0.278, .peer_ms = 0.556,
             .target_mib = 181, .target_speedup = 2 },
           { "fsr2-1080p-4k-rgba", &render_rgba, REAL_TIME TO_4K, .target_speedup = 2 },
           { "fsr2-1080p-4k-sharp", &render_1080p, REAL_TIME TO_4K ":sharpness=0.5",
             .target_ms = 0.306, .peer_ms = 0.612 },
           { "fsr2-1080p-4k-features", &all_pads, ALL_FEATURES TO_4K, .target_ms = 1.25 * 0.278 },
           { "fsr2-1270p-4k", &render_1270p, REAL_TIME TO_4K },
           { "fsr2-1440p-4k", &render_1440p, REAL_TIME TO_4K, .target_ms = 0.342,
             .peer_ms = 0.683 },
           { "fsr2-720p-4k", &render_720p, REAL_TIME TO_4K, .target_ms = 0.235, .peer_ms = 0.469 },
           { "fsr2-540p-1080p", &render_540p, REAL_TIME, .target_ms = 0.083, .peer_ms = 0.165 },
           { "fsr2-lookahead-1080p-4k", &render_1080p, "fsr2_vulkan=inputs=depth+motion" TO_4K,
             .target_ms = 2.0, .target_mib = 1024 },
           { "fsr2-software-rgba", &software_rgba, "fsr2_vulkan=lookahead=0", .target_speedup = 2 },
           { "fsr2-software-nv12", &software_nv12, "fsr2_vulkan=lookahead=0", .target_speedup = 2 })
