/*
 * The queue that passes run on. It gathers the passes of a frame into one submission.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <stdbool.h>
#include <string.h>

#include "libavutil/avassert.h"
#include "libavutil/avstring.h"
#include "libavutil/hwcontext_vulkan.h"
#include "libavutil/internal.h"
#include "libavutil/mem.h"

#include "core/queue.h"
#include "core/recorder.h"

#define MAX_PASSES 32
#define MAX_WAITS  (FF_POST_MAX_SHARED + 3) /* the semaphores of frames, and one for each queue */

struct FFPostQueue {
    AVHWDeviceContext *device;
    const AVVulkanDeviceContext *vk;
    VkQueue queue;
    uint32_t family;
    PFN_vkQueueSubmit2 submit;
    PFN_vkEndCommandBuffer end_command;
    PFN_vkGetSemaphoreCounterValue get_value;
    FFPostRecorder recorder;
    VkResult failure;

    /* What is held. The first signal is libplacebo's timeline, at the value of the last pass. */
    VkCommandBufferSubmitInfo commands[MAX_PASSES];
    VkSemaphoreSubmitInfo waits[MAX_WAITS + FF_POST_MAX_SHARED], signals[1 + FF_POST_MAX_SHARED];
    struct {
        VkImageLayout *where, layout;
    } layouts[FF_POST_MAX_SHARED];
    int nb_passes, nb_commands, nb_waits, nb_layouts;
};

#define FUNCTION(q, name) ((PFN_##name)(q)->vk->get_proc_addr((q)->vk->inst, #name))

/* Vulkan's functions take no pointer of ours. */
static _Thread_local FFPostQueue *current;   ///< being imported, or locked by libplacebo
static _Thread_local FFPostQueue *holding;   ///< has passes of this thread
static _Thread_local FFPostQueue *recording; ///< records a pass of this thread

/* The loader's functions, which serve any device. */
static _Atomic(PFN_vkBeginCommandBuffer) begin_command;
static _Atomic(PFN_vkWaitSemaphores) wait_semaphores;

FF_DISABLE_DEPRECATION_WARNINGS
static void lock_queue(void *opaque, uint32_t family, uint32_t index)
{
    current = opaque;
    current->vk->lock_queue(current->device, family, index);
}

static void unlock_queue(void *opaque, uint32_t family, uint32_t index)
{
    const FFPostQueue *q = opaque;

    q->vk->unlock_queue(q->device, family, index);
}
FF_ENABLE_DEPRECATION_WARNINGS

static void end_command(FFPostQueue *q, VkCommandBuffer buffer)
{
    const VkResult result = q->end_command(buffer);

    if (q->failure == VK_SUCCESS)
        q->failure = result;
}

static void end_commands(FFPostQueue *q, const VkCommandBufferSubmitInfo *commands, uint32_t count)
{
    if (count)
        ff_post_recorder_stop_timer(&q->recorder, commands[count - 1].commandBuffer);
    for (uint32_t i = 0; i < count; i++)
        end_command(q, commands[i].commandBuffer);
}

/* libplacebo waits even for what could not be submitted, so the host signals its timeline. */
static VkResult submit_now(FFPostQueue *q, VkQueue queue, const VkSubmitInfo2 *info, VkFence fence,
                           const VkSemaphoreSubmitInfo *timeline)
{
    end_commands(q, info->pCommandBufferInfos, info->commandBufferInfoCount);
    if (q->failure == VK_SUCCESS)
        q->failure = q->submit(queue, 1, info, fence);
    if (q->failure != VK_SUCCESS && timeline) {
        const VkSemaphoreSignalInfo signal = {
            .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
            .semaphore = timeline->semaphore,
            .value = timeline->value,
        };

        FUNCTION(q, vkQueueWaitIdle)(queue);
        FUNCTION(q, vkSignalSemaphore)(q->vk->act_dev, &signal);
    }
    return q->failure;
}

/* The GPU takes over a microsecond for each wait, even one that is long over. */
static int keep_pending_waits(FFPostQueue *q)
{
    int count = 0;

    for (int i = 0; i < q->nb_waits; i++) {
        uint64_t value;

        if (q->get_value(q->vk->act_dev, q->waits[i].semaphore, &value) != VK_SUCCESS ||
            value < q->waits[i].value)
            q->waits[count++] = q->waits[i];
    }
    return count;
}

/* The queue must be locked. */
static VkResult submit_held(FFPostQueue *q, int nb_raised)
{
    const VkSubmitInfo2 info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
        .waitSemaphoreInfoCount = keep_pending_waits(q),
        .pWaitSemaphoreInfos = q->waits,
        .commandBufferInfoCount = q->nb_commands,
        .pCommandBufferInfos = q->commands,
        .signalSemaphoreInfoCount = nb_raised + !!q->nb_passes,
        .pSignalSemaphoreInfos = q->signals + !q->nb_passes,
    };

    if (submit_now(q, q->queue, &info, VK_NULL_HANDLE, q->nb_passes ? q->signals : NULL) >= 0) {
        for (int i = 0; i < q->nb_layouts; i++)
            *q->layouts[i].where = q->layouts[i].layout;
    }
    q->nb_passes = q->nb_commands = q->nb_waits = q->nb_layouts = 0;
    q->recorder.bypassed = VK_NULL_HANDLE;
    holding = NULL;
    return q->failure;
}

static VkResult lock_and_submit(FFPostQueue *q, int nb_raised)
{
    VkResult result;

    lock_queue(q, q->family, 0);
    result = submit_held(q, nb_raised);
    unlock_queue(q, q->family, 0);
    return result;
}

static void add_wait(FFPostQueue *q, const VkSemaphoreSubmitInfo *wait)
{
    VkSemaphoreSubmitInfo *same = q->waits;

    while (same < q->waits + q->nb_waits && same->semaphore != wait->semaphore)
        same++;
    av_assert0(same < q->waits + FF_ARRAY_ELEMS(q->waits));
    if (same == q->waits + q->nb_waits)
        q->waits[q->nb_waits++] = *wait;
    same->value = FFMAX(same->value, wait->value);
    same->stageMask |= wait->stageMask;
}

static bool can_hold(const FFPostQueue *q, VkQueue queue, const VkSubmitInfo2 *info, VkFence fence)
{
    return q == recording && q->failure == VK_SUCCESS && queue == q->queue && !fence &&
           info->signalSemaphoreInfoCount == 1 && q->nb_passes < MAX_PASSES;
}

static void hold(FFPostQueue *q, const VkSubmitInfo2 *info)
{
    for (uint32_t i = 0; i < info->waitSemaphoreInfoCount; i++)
        add_wait(q, &info->pWaitSemaphoreInfos[i]);
    if (q->recorder.bypassed)
        end_command(q, q->recorder.bypassed);
    else
        q->commands[q->nb_commands++] = *info->pCommandBufferInfos;
    q->recorder.bypassed = VK_NULL_HANDLE;
    q->signals[0] = *info->pSignalSemaphoreInfos;
    q->nb_passes++;
    holding = q;
}

/* A buffer that was begun before its pass has other commands too, so it cannot be bypassed. */
static VKAPI_ATTR VkResult VKAPI_CALL begin_or_bypass(VkCommandBuffer buffer,
                                                      const VkCommandBufferBeginInfo *info)
{
    const VkResult result = begin_command(buffer, info);
    FFPostQueue *q = recording;

    if (result == VK_SUCCESS && q && q->nb_passes && q->nb_passes < MAX_PASSES &&
        !q->recorder.unknown_commands) {
        q->recorder.bypassed = buffer;
        q->recorder.target = q->commands[q->nb_commands - 1].commandBuffer;
    }
    return result;
}

/* libplacebo would wait for ever for a command that it could not end. */
static VKAPI_ATTR VkResult VKAPI_CALL end_on_submission(VkCommandBuffer buffer)
{
    return VK_SUCCESS;
}

/* libplacebo submits one command buffer at a time, whose first signal is its timeline. */
static VKAPI_ATTR VkResult VKAPI_CALL hold_or_submit(VkQueue queue, uint32_t count,
                                                     const VkSubmitInfo2 *info, VkFence fence)
{
    FFPostQueue *q = current;

    av_assert0(count == 1 && info->commandBufferInfoCount == 1);
    if (can_hold(q, queue, info, fence)) {
        hold(q, info);
        return VK_SUCCESS;
    }
    av_assert0(!q->recorder.bypassed || q->failure != VK_SUCCESS);
    if (q->nb_passes)
        (queue == q->queue ? submit_held : lock_and_submit)(q, 0);
    return submit_now(q, queue, info, fence, info->pSignalSemaphoreInfos);
}

static VKAPI_ATTR VkResult VKAPI_CALL submit_and_wait(VkDevice device,
                                                      const VkSemaphoreWaitInfo *info,
                                                      uint64_t timeout)
{
    VkResult result;

    /* libplacebo also waits for a new command that it could not begin, which has no semaphore. */
    if (!info->pSemaphores[0])
        return VK_SUCCESS;
    if (timeout && holding)
        lock_and_submit(holding, 0);

    /* After a failed wait libplacebo reuses its commands, so those that are held must not run. */
    if ((result = wait_semaphores(device, info, timeout)) < 0 && holding) {
        holding->failure = result;
        lock_and_submit(holding, 0);
    }
    return result;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc(VkDevice device, const char *name)
{
    const PFN_vkVoidFunction command = ff_post_recorder_command(&current->recorder, name);

    if (command)
        return command;
    if (av_match_name(name, "vkQueueSubmit2,vkQueueSubmit2KHR"))
        return (PFN_vkVoidFunction)hold_or_submit;
    if (!strcmp(name, "vkEndCommandBuffer"))
        return (PFN_vkVoidFunction)end_on_submission;
    if (!strcmp(name, "vkBeginCommandBuffer"))
        return (PFN_vkVoidFunction)begin_or_bypass;
    if (!strcmp(name, "vkWaitSemaphores"))
        return (PFN_vkVoidFunction)submit_and_wait;
    return FUNCTION(current, vkGetDeviceProcAddr)(device, name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_proc(VkInstance instance, const char *name)
{
    return strcmp(name, "vkGetDeviceProcAddr") ? current->vk->get_proc_addr(instance, name)
                                               : (PFN_vkVoidFunction)get_device_proc;
}

FFPostQueue *ff_post_queue_alloc(AVHWDeviceContext *device, struct pl_vulkan_import_params *params)
{
    const AVVulkanDeviceContext *vk = device->hwctx;
    const VkDeviceQueueInfo2 info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2,
        .flags = vk->queue_flags,
        .queueFamilyIndex = params->queue_compute.index,
    };
    FFPostQueue *q = av_mallocz(sizeof(*q));

    if (!q)
        return NULL;
    q->device = device;
    q->vk = vk;
    q->family = info.queueFamilyIndex;
    q->submit = FUNCTION(q, vkQueueSubmit2);
    q->end_command = FUNCTION(q, vkEndCommandBuffer);
    q->get_value = FUNCTION(q, vkGetSemaphoreCounterValue);
    FUNCTION(q, vkGetDeviceQueue2)(vk->act_dev, &info, &q->queue);
    begin_command = FUNCTION(q, vkBeginCommandBuffer);
    wait_semaphores = FUNCTION(q, vkWaitSemaphores);
    ff_post_recorder_load(vk);

    params->get_proc_addr = get_proc;
    params->lock_queue = lock_queue;
    params->unlock_queue = unlock_queue;
    params->queue_ctx = current = q;
    return q;
}

void ff_post_queue_run(FFPostQueue *q, pl_gpu pl, const struct pl_pass_run_params *params,
                       bool span)
{
    recording = q;
    ff_post_recorder_run(&q->recorder, pl, params, span);
    recording = NULL;
}

bool ff_post_queue_is_timing(const FFPostQueue *q)
{
    return q->recorder.stop_pool;
}

void ff_post_queue_set_layout(FFPostQueue *q, VkImageLayout *where, VkImageLayout layout)
{
    int i = 0;

    if (!q->nb_passes) {
        *where = layout;
        return;
    }
    while (i < q->nb_layouts && q->layouts[i].where != where)
        i++;
    av_assert0(i < FF_POST_MAX_SHARED);
    q->layouts[i].where = where;
    q->layouts[i].layout = layout;
    q->nb_layouts += i == q->nb_layouts;
}

VkResult ff_post_queue_submit(FFPostQueue *q, const pl_vulkan_sem *semaphores, int count)
{
    av_assert0(count <= FF_POST_MAX_SHARED);
    for (int i = 0; i < count; i++) {
        q->signals[1 + i] = (VkSemaphoreSubmitInfo){
            .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
            .semaphore = semaphores[i].sem,
            .value = semaphores[i].value,
            .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
        };
        add_wait(q, &q->signals[1 + i]);
        q->signals[1 + i].value++;
    }
    return count || q->nb_passes ? lock_and_submit(q, count) : q->failure;
}

VkResult ff_post_queue_probe(FFPostQueue *q)
{
    return lock_and_submit(q, 0);
}
