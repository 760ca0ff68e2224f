/*
 * The queue that passes run on. It gathers the passes of a frame into one command buffer.
 *
 * libplacebo submits each pass alone, and a submission costs the host and the GPU more than a
 * small pass does. So libplacebo is given our own vkQueueSubmit2(), which holds passes back. They
 * go out with ff_post_queue_submit(), or before libplacebo waits or submits anything else. For that
 * it is also given our vkWaitSemaphores(). Our vkEndCommandBuffer() puts off the end of a command
 * buffer until then. Each costs the GPU over a microsecond too, so later passes are recorded into
 * that of the first: see recorder.h. On an upgrade of libplacebo, check these against its
 * vulkan/command.c and vulkan/gpu.c.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_CORE_QUEUE_H
#define FFPOST_CORE_QUEUE_H

#include <stdbool.h>

#include <libplacebo/vulkan.h>

#include "libavutil/hwcontext.h"

/** The most images of Vulkan frames in one submission. */
#define FF_POST_MAX_SHARED 40

typedef struct FFPostQueue FFPostQueue;

/**
 * Fill in how libplacebo reaches the queues of a Vulkan device. Import the device next, on the
 * same thread.
 *
 * @return NULL without memory. av_free() it once libplacebo is closed.
 */
FFPostQueue *ff_post_queue_alloc(AVHWDeviceContext *device, struct pl_vulkan_import_params *params);

/**
 * Record a pass. The same thread must call ff_post_queue_submit() before it leaves the filter.
 *
 * @param span let its timer run to the end of the submission. No other such timer may be running.
 */
void ff_post_queue_run(FFPostQueue *q, pl_gpu pl, const struct pl_pass_run_params *params,
                       bool span);

/** Whether a timer runs to the end of the next submission. */
bool ff_post_queue_is_timing(const FFPostQueue *q);

/** Set *where once the last pass has been submitted, and not if that fails. */
void ff_post_queue_set_layout(FFPostQueue *q, VkImageLayout *where, VkImageLayout layout);

/**
 * Submit the passes that are held, if any. They wait for count timeline semaphores to reach their
 * values, and raise each by one. After a failure, every later submission fails too.
 */
VkResult ff_post_queue_submit(FFPostQueue *q, const pl_vulkan_sem *semaphores, int count);

/** Submit even if nothing is held, to learn whether the device is lost. */
VkResult ff_post_queue_probe(FFPostQueue *q);

#endif /* FFPOST_CORE_QUEUE_H */
