/*
 * The commands that libplacebo records: where they go, and the barriers that it leaves out.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <string.h>

#include "core/recorder.h"

/* Vulkan's functions take no pointer of ours. */
static _Thread_local FFPostRecorder *recording; ///< records a pass of this thread

/* All that libplacebo records for a pass or to fill a buffer, and what it is given instead. */
#define COMMANDS(X)                                 \
    X(vkCmdResetQueryPool, reset_queries)           \
    X(vkCmdWriteTimestamp, hold_or_write_timestamp) \
    X(vkCmdPipelineBarrier2, add_barrier)           \
    X(vkCmdBindPipeline, bind_pipeline)             \
    X(vkCmdBindDescriptorSets, bind_descriptors)    \
    X(vkCmdPushDescriptorSetKHR, push_descriptors)  \
    X(vkCmdPushConstants, push_constants)           \
    X(vkCmdDispatch, dispatch)                      \
    X(vkCmdCopyBuffer, copy_buffer)

/* The loader's functions, which serve any device. */
#define DECLARE_COMMAND(name, ours) static _Atomic(PFN_##name) real_##name;
COMMANDS(DECLARE_COMMAND)

static VkCommandBuffer target(VkCommandBuffer buffer)
{
    return recording && buffer == recording->bypassed ? recording->target : buffer;
}

/* A timer of libplacebo starts with an even query, and stops with the next. */
static VKAPI_ATTR void VKAPI_CALL hold_or_write_timestamp(VkCommandBuffer buffer,
                                                          VkPipelineStageFlagBits stage,
                                                          VkQueryPool pool, uint32_t query)
{
    if (recording && recording->span && query % 2) {
        recording->stop_pool = pool;
        recording->stop_query = query;
    } else {
        real_vkCmdWriteTimestamp(target(buffer), stage, pool, query);
    }
}

static VKAPI_ATTR void VKAPI_CALL reset_queries(VkCommandBuffer buffer, VkQueryPool pool,
                                                uint32_t first, uint32_t count)
{
    real_vkCmdResetQueryPool(target(buffer), pool, first, count);
}

/* A pass need not read a buffer that it is given, and the next write gets no barrier of its own. */
static VKAPI_ATTR void VKAPI_CALL add_barrier(VkCommandBuffer buffer, const VkDependencyInfo *info)
{
    VkDependencyInfo wider = *info;
    VkBufferMemoryBarrier2 barrier;

    if (recording && info->bufferMemoryBarrierCount == 1) {
        barrier = *info->pBufferMemoryBarriers;
        barrier.dstAccessMask |= VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT;
        wider.pBufferMemoryBarriers = &barrier;
    }
    real_vkCmdPipelineBarrier2(target(buffer), &wider);
}

static VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer buffer, VkPipelineBindPoint point,
                                                VkPipeline pipeline)
{
    real_vkCmdBindPipeline(target(buffer), point, pipeline);
}

static VKAPI_ATTR void VKAPI_CALL bind_descriptors(VkCommandBuffer buffer,
                                                   VkPipelineBindPoint point,
                                                   VkPipelineLayout layout, uint32_t first,
                                                   uint32_t count, const VkDescriptorSet *sets,
                                                   uint32_t nb_offsets, const uint32_t *offsets)
{
    real_vkCmdBindDescriptorSets(target(buffer), point, layout, first, count, sets, nb_offsets,
                                 offsets);
}

static VKAPI_ATTR void VKAPI_CALL push_descriptors(VkCommandBuffer buffer,
                                                   VkPipelineBindPoint point,
                                                   VkPipelineLayout layout, uint32_t set,
                                                   uint32_t count,
                                                   const VkWriteDescriptorSet *writes)
{
    real_vkCmdPushDescriptorSetKHR(target(buffer), point, layout, set, count, writes);
}

static VKAPI_ATTR void VKAPI_CALL push_constants(VkCommandBuffer buffer, VkPipelineLayout layout,
                                                 VkShaderStageFlags stages, uint32_t offset,
                                                 uint32_t size, const void *values)
{
    real_vkCmdPushConstants(target(buffer), layout, stages, offset, size, values);
}

/*
 * libplacebo puts no barrier between a read of a buffer and the next write. That needs only an
 * order, and no cache flushed.
 */
static void keep_order(VkCommandBuffer buffer, VkPipelineStageFlags2 first,
                       VkPipelineStageFlags2 then)
{
    const VkMemoryBarrier2 barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
        .srcStageMask = first,
        .dstStageMask = then,
    };
    const VkDependencyInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
        .memoryBarrierCount = 1,
        .pMemoryBarriers = &barrier,
    };

    add_barrier(buffer, &info);
}

/* The GPU mostly has to wait after a pass anyway. A barrier that opens a frame costs 1 us. */
static VKAPI_ATTR void VKAPI_CALL dispatch(VkCommandBuffer buffer, uint32_t x, uint32_t y,
                                           uint32_t z)
{
    const VkPipelineStageFlags2 passes = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT;

    real_vkCmdDispatch(target(buffer), x, y, z);
    if (recording && recording->reads_buffer)
        keep_order(buffer, passes, passes);
}

static VKAPI_ATTR void VKAPI_CALL copy_buffer(VkCommandBuffer buffer, VkBuffer from, VkBuffer to,
                                              uint32_t count, const VkBufferCopy *regions)
{
    keep_order(buffer, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_2_COPY_BIT);
    real_vkCmdCopyBuffer(target(buffer), from, to, count, regions);
}

/* A later libplacebo may ask for the second version of a command, which target() would not see. */
static bool is_command(FFPostRecorder *r, const char *name, const char *command)
{
    const size_t stem = strlen(command) - (strstr(command, "KHR") ? strlen("KHR") : 0);

    if (strncmp(name, command, stem) != 0)
        return false;
    r->unknown_commands |= name[stem] == '2';
    return !name[stem] || !strcmp(name + stem, "KHR");
}

PFN_vkVoidFunction ff_post_recorder_command(FFPostRecorder *r, const char *name)
{
#define OUR_COMMAND(real, ours)     \
    if (is_command(r, name, #real)) \
        return (PFN_vkVoidFunction)(ours);
    COMMANDS(OUR_COMMAND)
    return NULL;
}

void ff_post_recorder_load(const AVVulkanDeviceContext *vk)
{
#define LOAD_COMMAND(name, ours) real_##name = (PFN_##name)vk->get_proc_addr(vk->inst, #name);
    COMMANDS(LOAD_COMMAND)
}

static bool reads_buffer(const struct pl_pass_params *pass)
{
    for (int i = 0; i < pass->num_descriptors; i++) {
        if (pass->descriptors[i].type == PL_DESC_BUF_STORAGE &&
            pass->descriptors[i].access == PL_DESC_ACCESS_READONLY)
            return true;
    }
    return false;
}

void ff_post_recorder_run(FFPostRecorder *r, pl_gpu pl, const struct pl_pass_run_params *params,
                          bool span)
{
    r->span = span;
    r->reads_buffer = reads_buffer(&params->pass->params);
    recording = r;
    pl_pass_run(pl, params);
    recording = NULL;
}

void ff_post_recorder_stop_timer(FFPostRecorder *r, VkCommandBuffer buffer)
{
    if (r->stop_pool)
        real_vkCmdWriteTimestamp(buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, r->stop_pool,
                                 r->stop_query);
    r->stop_pool = VK_NULL_HANDLE;
}
