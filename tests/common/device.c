/*
 * The shared Vulkan device, and frames on it.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "device.h"

#include <stdlib.h>

#include "case.h"
#include "compiled.h"
#include "log.h"
#include "vulkan.h"

static AVBufferRef *device;

static void close_device(void)
{
    compiled_release();
    av_buffer_unref(&device);
}

static VkPhysicalDeviceProperties properties(void)
{
    const AVVulkanDeviceContext *vk = vulkan_context(device);
    VkPhysicalDeviceProperties props;

    VULKAN_FUNCTION(vk, vkGetPhysicalDeviceProperties)(vk->phys_dev, &props);
    return props;
}

AVBufferRef *device_get(void)
{
    if (!device) {
        log_start();
        if (av_hwdevice_ctx_create(&device, AV_HWDEVICE_TYPE_VULKAN, NULL, NULL, 0) < 0)
            FAIL("no Vulkan device: %s", log_text(AV_LOG_ERROR));
        CHECK(!atexit(close_device));
        if (properties().deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
            compiled_keep(((AVHWDeviceContext *)device->data)->hwctx);
    }
    return device;
}

const char *device_name(void)
{
    device_get();
    return test_format("%s", properties().deviceName);
}

static AVHWFramesContext *frames_context(const AVFrame *frame)
{
    return (AVHWFramesContext *)frame->hw_frames_ctx->data;
}

enum AVPixelFormat frame_sw_format(const AVFrame *frame)
{
    return frame->hw_frames_ctx ? frames_context(frame)->sw_format : frame->format;
}

static void release_buffer(void *object)
{
    AVBufferRef *ref = object;
    av_buffer_unref(&ref);
}

static AVBufferRef *pool_for(const AVFrame *frame)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(frame->format);
    AVBufferRef *ref = test_defer(release_buffer, av_hwframe_ctx_alloc(device_get()));
    AVHWFramesContext *pool = (AVHWFramesContext *)ref->data;

    pool->format = AV_PIX_FMT_VULKAN;
    pool->sw_format = frame->format;
    pool->width = frame->width;
    pool->height = frame->height;
    /* A subsampled multi-plane image must be even. On other formats the flag spoils the usage. */
    if ((frame->width | frame->height) & 1 && desc->log2_chroma_w && desc->nb_components == 3)
        ((AVVulkanFramesContext *)pool->hwctx)->flags = AV_VK_FRAME_FLAG_DISABLE_MULTIPLANE;
    CHECK(av_hwframe_ctx_init(ref) >= 0, "no Vulkan frames in %s",
          av_get_pix_fmt_name(frame->format));
    return ref;
}

static AVFrame *transfer(AVFrame *dst, const AVFrame *src)
{
    CHECK_AV(av_hwframe_transfer_data(dst, src, 0));
    CHECK_AV(av_frame_copy_props(dst, src));
    return dst;
}

Clip *clip_upload(Clip *clip)
{
    if (clip_frame(clip, 0)->hw_frames_ctx)
        return clip;

    Clip *uploaded = clip_new();
    AVBufferRef *pool = pool_for(clip->frames[0]);

    uploaded->time_base = clip->time_base;
    for (int n = 0; n < clip->nb_frames; n++) {
        AVFrame *frame = frame_empty();
        CHECK_AV(av_hwframe_get_buffer(pool, frame, 0));
        clip_add(uploaded, transfer(frame, clip->frames[n]));
    }
    return uploaded;
}

AVFrame *frame_download(AVFrame *frame)
{
    if (!frame->hw_frames_ctx)
        return frame;
    return transfer(frame_new(frame->width, frame->height, frame_sw_format(frame)), frame);
}

void frame_wait(const AVFrame *frame)
{
    if (!frame->hw_frames_ctx)
        return;

    const AVVulkanDeviceContext *vk = vulkan_context(frames_context(frame)->device_ref);
    const AVVkFrame *image = (const AVVkFrame *)frame->data[0];
    VkSemaphoreWaitInfo wait = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
        .pSemaphores = image->sem,
        .pValues = image->sem_value,
    };

    while (image->img[wait.semaphoreCount])
        wait.semaphoreCount++;
    CHECK(VULKAN_FUNCTION(vk, vkWaitSemaphores)(vk->act_dev, &wait, UINT64_MAX) == VK_SUCCESS);
}
