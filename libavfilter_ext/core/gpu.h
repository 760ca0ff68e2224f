/*
 * One filter's share of a device: its textures, buffers, pipelines and timers.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_CORE_GPU_H
#define FFPOST_CORE_GPU_H

#include <stdbool.h>

#include "libavfilter/avfilter.h"

#include "core/device.h"
#include "core/shader.h"
#include "core/stats.h"

/** A shader as built for one set of formats and constants. */
typedef struct FFPostPipeline {
    const FFPostShader *shader;
    FFPostVariant variant;
    uint32_t constants[FF_POST_MAX_PARAMS];
    pl_pass pass;
    const void *dummies[FF_POST_MAX_BINDINGS];
} FFPostPipeline;

typedef struct FFPostGPU {
    AVFilterContext *ctx;
    FFPostDevice *device;
    pl_gpu pl;
    FFPostStats *stats;           ///< NULL unless asked for
    struct FFPostFrame *borrowed; ///< the first of the Vulkan frames that are mapped

    struct FFPostResource *resources;
    int nb_resources;
    size_t memory, peak_memory; ///< bytes

    FFPostPipeline *pipelines;
    int nb_pipelines;
} FFPostGPU;

/**
 * Open the device of the first Vulkan input of ctx, or else the Vulkan device that the user gave
 * it, or else the default one. Call it once the input links are configured; it does nothing if
 * *gpu is open.
 *
 * @param stats time the passes, and log the times and the memory on closing
 */
int ff_post_gpu_open(FFPostGPU **gpu, AVFilterContext *ctx, bool stats);

/** Free everything that was made through *gpu. */
void ff_post_gpu_close(FFPostGPU **gpu);

/**
 * Submit the passes so far, without waiting for the end of the frame. Call it between long passes:
 * a driver may take a long submission for a hang.
 */
int ff_post_gpu_submit(FFPostGPU *gpu);

/**
 * Call it after the last pass of each frame.
 *
 * @param has_output false if a delay held it back; the statistics count frames that come out
 */
int ff_post_gpu_end_frame(FFPostGPU *gpu, bool has_output);

/**
 * Make *tex a texture to sample and store to, unless it already has that format and size.
 * It lives until the GPU is closed or *tex is replaced; pointers to it may be swapped around.
 *
 * @param format libplacebo's name: r8, rg16, rgba16hf (half), r32f, r32u, rgb10a2...
 * @param data   what a new texture holds, tightly packed; undefined if NULL
 * @return 1 if it is new, 0 if it was kept, or an AVERROR
 */
int ff_post_texture(FFPostGPU *gpu, pl_tex *tex, const char *format, int w, int h,
                    const void *data);

/** The same for a storage buffer. */
int ff_post_buffer(FFPostGPU *gpu, pl_buf *buf, size_t size, const void *data);

/** Replace all that buf holds, for the passes from here on. */
int ff_post_buffer_write(FFPostGPU *gpu, pl_buf buf, const void *data);

/** Wait for the passes that write buf, and copy it to host memory. It stalls the pipeline. */
int ff_post_buffer_read(FFPostGPU *gpu, pl_buf buf, void *data);

/** Log the failure of a libplacebo call, with its cause, and return an AVERROR. */
int ff_post_gpu_failed(FFPostGPU *gpu, const char *action);

/** The same if libplacebo has logged an error on this thread since the last check; otherwise 0. */
int ff_post_gpu_check(FFPostGPU *gpu, const char *action);

/** The same, and ask the device whether it is alive. Call it between a wait and the use of its
 * data. */
int ff_post_gpu_confirm(FFPostGPU *gpu, const char *action);

/** Find a texture format that can be sampled and stored to, or log that the device lacks it. */
pl_fmt ff_post_gpu_format(FFPostGPU *gpu, const char *name);

#endif /* FFPOST_CORE_GPU_H */
