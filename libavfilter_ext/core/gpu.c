/*
 * One filter's share of a device: its textures, buffers, pipelines and timers.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <string.h>

#include "libavfilter/filters.h"
#include "libavutil/hwcontext.h"
#include "libavutil/mem.h"

#include "core/gpu.h"

typedef struct FFPostResource {
    pl_tex tex;
    pl_buf buf;
    size_t size;
} FFPostResource;

static int find_hwdevice(AVFilterContext *ctx, AVBufferRef **hwdevice)
{
    *hwdevice = NULL;
    for (unsigned i = 0; i < ctx->nb_inputs; i++) {
        const AVBufferRef *frames = ff_filter_link(ctx->inputs[i])->hw_frames_ctx;
        AVBufferRef *device;

        if (ctx->inputs[i]->format != AV_PIX_FMT_VULKAN || !frames)
            continue;
        device = ((const AVHWFramesContext *)frames->data)->device_ref;
        if (*hwdevice && (*hwdevice)->data != device->data) {
            av_log(ctx, AV_LOG_ERROR,
                   "The frames on pad '%s' are on another Vulkan device: use one for all inputs\n",
                   ctx->input_pads[i].name);
            return AVERROR(EINVAL);
        }
        *hwdevice = device;
    }
    if (!*hwdevice && ctx->hw_device_ctx &&
        ((const AVHWDeviceContext *)ctx->hw_device_ctx->data)->type == AV_HWDEVICE_TYPE_VULKAN)
        *hwdevice = ctx->hw_device_ctx;
    return 0;
}

int ff_post_gpu_open(FFPostGPU **pgpu, AVFilterContext *ctx, bool stats)
{
    AVBufferRef *hwdevice;
    FFPostDevice *device;
    FFPostGPU *gpu;
    int ret;

    if (*pgpu)
        return 0;
    if ((ret = find_hwdevice(ctx, &hwdevice)) < 0 ||
        (ret = ff_post_device_open(&device, hwdevice, ctx)) < 0)
        return ret;

    *pgpu = gpu = av_mallocz(sizeof(*gpu));
    if (!gpu) {
        ff_post_device_unref(&device);
        return AVERROR(ENOMEM);
    }
    gpu->ctx = ctx;
    gpu->device = device;
    gpu->pl = device->pl;
    if (stats && !(gpu->stats = ff_post_stats_alloc(gpu->pl, gpu->device->queue)))
        return AVERROR(ENOMEM);
    return 0;
}

static void free_resource(FFPostGPU *gpu, FFPostResource *res)
{
    pl_tex_destroy(gpu->pl, &res->tex);
    pl_buf_destroy(gpu->pl, &res->buf);
    gpu->memory -= res->size;
    res->size = 0;
}

void ff_post_gpu_close(FFPostGPU **pgpu)
{
    FFPostGPU *gpu = *pgpu;

    if (!gpu)
        return;
    pl_gpu_finish(gpu->pl);
    if (gpu->stats) {
        ff_post_stats_finish(&gpu->stats, gpu->ctx);
        av_log(gpu->ctx, AV_LOG_INFO, "GPU memory: %.1f MiB\n",
               (double)gpu->peak_memory / (1 << 20));
    }
    for (int i = 0; i < gpu->nb_pipelines; i++)
        pl_pass_destroy(gpu->pl, &gpu->pipelines[i].pass);
    for (int i = 0; i < gpu->nb_resources; i++)
        free_resource(gpu, &gpu->resources[i]);
    av_free(gpu->pipelines);
    av_free(gpu->resources);
    ff_post_device_unref(&gpu->device);
    av_freep(pgpu);
    ff_post_device_take_error(); /* so that it is not blamed on the next filter */
}

int ff_post_gpu_failed(FFPostGPU *gpu, const char *action)
{
    const int ret = ff_post_gpu_check(gpu, action);

    return ret < 0 ? ret : ff_post_device_report(gpu->ctx, action, NULL);
}

int ff_post_gpu_check(FFPostGPU *gpu, const char *action)
{
    const char *cause = ff_post_device_take_error();

    if (cause)
        return ff_post_device_report(gpu->ctx, action, cause);
    return pl_gpu_is_failed(gpu->pl) ? ff_post_device_check(gpu->ctx, action, VK_ERROR_DEVICE_LOST)
                                     : 0;
}

/* libplacebo takes a wait that fails for one that is over. An empty submission tells them apart. */
int ff_post_gpu_confirm(FFPostGPU *gpu, const char *action)
{
    const int ret = ff_post_gpu_check(gpu, action);

    return ret < 0
               ? ret
               : ff_post_device_check(gpu->ctx, action, ff_post_queue_probe(gpu->device->queue));
}

int ff_post_gpu_submit(FFPostGPU *gpu)
{
    return ff_post_device_check(gpu->ctx, "run a shader",
                                ff_post_queue_submit(gpu->device->queue, NULL, 0));
}

int ff_post_gpu_end_frame(FFPostGPU *gpu, bool has_output)
{
    pl_gpu_flush(gpu->pl);
    if (gpu->stats && has_output)
        ff_post_stats_end_frame(gpu->stats);
    return ff_post_gpu_check(gpu, "finish the frame");
}

pl_fmt ff_post_gpu_format(FFPostGPU *gpu, const char *name)
{
    const enum pl_fmt_caps caps = PL_FMT_CAP_SAMPLEABLE | PL_FMT_CAP_STORABLE;
    pl_fmt format = pl_find_named_fmt(gpu->pl, name);

    if (format && (format->caps & caps) == caps)
        return format;
    av_log(gpu->ctx, AV_LOG_ERROR, "The GPU lacks the texture format %s\n", name);
    return NULL;
}

/* The emptied entry of an old texture or buffer, or a new entry. */
static FFPostResource *take_resource(FFPostGPU *gpu, const void *old)
{
    FFPostResource *grown;

    for (int i = 0; old && i < gpu->nb_resources; i++) {
        FFPostResource *res = &gpu->resources[i];
        if (res->tex == old || res->buf == old) {
            free_resource(gpu, res);
            return res;
        }
    }
    /* If av_dynarray2_add() failed, it would drop the entries that are still to be freed. */
    if (!(grown = av_realloc_array(gpu->resources, gpu->nb_resources + 1, sizeof(*grown))))
        return NULL;
    gpu->resources = grown;
    return memset(&grown[gpu->nb_resources++], 0, sizeof(*grown));
}

static int count_resource(FFPostGPU *gpu, FFPostResource *res, size_t size)
{
    if (!res->tex && !res->buf)
        return ff_post_gpu_failed(gpu, "allocate GPU memory");
    res->size = size;
    gpu->memory += size;
    gpu->peak_memory = FFMAX(gpu->peak_memory, gpu->memory);
    return 1;
}

static int too_large(FFPostGPU *gpu, const char *what, size_t needed, size_t limit)
{
    av_log(gpu->ctx, AV_LOG_ERROR,
           "The picture needs %zu %s, and this GPU allows %zu: use a smaller one\n", needed, what,
           limit);
    return AVERROR(ERANGE);
}

int ff_post_texture(FFPostGPU *gpu, pl_tex *tex, const char *format, int w, int h, const void *data)
{
    FFPostResource *res;
    pl_fmt fmt;

    if (*tex && (*tex)->params.w == w && (*tex)->params.h == h &&
        !strcmp((*tex)->params.format->name, format))
        return 0;
    if (FFMAX(w, h) > (int)gpu->pl->limits.max_tex_2d_dim)
        return too_large(gpu, "texels a side", FFMAX(w, h), gpu->pl->limits.max_tex_2d_dim);
    if (!(fmt = ff_post_gpu_format(gpu, format)))
        return AVERROR(ENOSYS);
    if (!(res = take_resource(gpu, *tex)))
        return AVERROR(ENOMEM);

    *tex = res->tex =
        pl_tex_create(gpu->pl, pl_tex_params(.w = w, .h = h, .format = fmt, .sampleable = true,
                                             .storable = true, .initial_data = data));
    return count_resource(gpu, res, (size_t)w * h * fmt->internal_size);
}

int ff_post_buffer(FFPostGPU *gpu, pl_buf *buf, size_t size, const void *data)
{
    FFPostResource *res;
    int ret;

    if (*buf && (*buf)->params.size == size)
        return 0;
    if (size > gpu->pl->limits.max_ssbo_size)
        return too_large(gpu, "bytes in a buffer", size, gpu->pl->limits.max_ssbo_size);
    if (!(res = take_resource(gpu, *buf)))
        return AVERROR(ENOMEM);

    *buf = res->buf = pl_buf_create(gpu->pl, pl_buf_params(.size = size, .storable = true));
    if (*buf && data && (ret = ff_post_buffer_write(gpu, *buf, data)) < 0)
        return ret;
    return count_resource(gpu, res, size);
}

/* If the host could write buf itself, libplacebo would end each pass with a barrier for it. */
int ff_post_buffer_write(FFPostGPU *gpu, pl_buf buf, const void *data)
{
    const size_t size = buf->params.size;
    pl_buf staging = pl_buf_create(
        gpu->pl, pl_buf_params(.size = size, .initial_data = data, .memory_type = PL_BUF_MEM_HOST));

    if (!staging)
        return ff_post_gpu_failed(gpu, "write to the GPU");
    pl_buf_copy(gpu->pl, buf, 0, staging, 0, size);
    pl_buf_destroy(gpu->pl, &staging);
    return ff_post_gpu_check(gpu, "write to the GPU");
}

int ff_post_buffer_read(FFPostGPU *gpu, pl_buf buf, void *data)
{
    const size_t size = buf->params.size;
    pl_buf staging = pl_buf_create(gpu->pl, pl_buf_params(.size = size, .host_readable = true,
                                                          .memory_type = PL_BUF_MEM_HOST));
    bool ok = staging;

    if (ok) {
        pl_buf_copy(gpu->pl, staging, 0, buf, 0, size);
        ok = pl_buf_read(gpu->pl, staging, 0, data, size);
    }
    pl_buf_destroy(gpu->pl, &staging);
    return (ok ? ff_post_gpu_confirm : ff_post_gpu_failed)(gpu, "read from the GPU");
}
