/*
 * The commands that libplacebo records: where they go, and the barriers that it leaves out.
 *
 * libplacebo is given our own vkCmd*(). They can record a pass into another command buffer than
 * its own, and put off the end of a timer. They also keep a read of a buffer before the next write.
 * On an upgrade of libplacebo, check them against its vulkan/gpu_pass.c and vulkan/gpu_buf.c.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_CORE_RECORDER_H
#define FFPOST_CORE_RECORDER_H

#include <stdbool.h>

#include <libplacebo/gpu.h>

#include "libavutil/hwcontext_vulkan.h"

typedef struct FFPostRecorder {
    /** What a pass records into bypassed goes into target. The queue sets both. */
    VkCommandBuffer bypassed, target;
    bool unknown_commands; ///< libplacebo has some that are not ours, so nothing may be bypassed

    bool span, reads_buffer; ///< of the pass that is being recorded

    /* The timestamp that was put off, if any. */
    VkQueryPool stop_pool;
    uint32_t stop_query;
} FFPostRecorder;

/** Look up Vulkan's own commands, before any of ours runs. */
void ff_post_recorder_load(const AVVulkanDeviceContext *vk);

/** Our version of the Vulkan command of that name, or NULL. */
PFN_vkVoidFunction ff_post_recorder_command(FFPostRecorder *r, const char *name);

/**
 * Have libplacebo record a pass.
 *
 * @param span leave its timer running until ff_post_recorder_stop_timer()
 */
void ff_post_recorder_run(FFPostRecorder *r, pl_gpu pl, const struct pl_pass_run_params *params,
                          bool span);

/** Stop the timer that was left running, if any, at the end of a command buffer. */
void ff_post_recorder_stop_timer(FFPostRecorder *r, VkCommandBuffer buffer);

#endif /* FFPOST_CORE_RECORDER_H */
