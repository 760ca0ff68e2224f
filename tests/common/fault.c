/*
 * A Vulkan device whose calls can be made to fail. FFmpeg and libplacebo find every function
 * through the get_proc_addr of the device that they are given, so that hands out wrappers.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fault.h"

#include <stdatomic.h>
#include <string.h>

#include "case.h"
#include "device.h"
#include "vulkan.h"

static const AVVulkanDeviceContext *real;
static Fault armed;
static int failing_index, lost;
static atomic_int nb_calls, nb_live, nb_commands;

#define REAL(name) VULKAN_FUNCTION(real, name)

void fault_arm(Fault fault, int index)
{
    armed = fault;
    failing_index = index;
    nb_calls = lost = 0;
}

int fault_disarm(void)
{
    const int count = nb_calls;

    fault_arm(FAULT_NONE, 0);
    return count;
}

int fault_live_objects(void)
{
    return nb_live;
}

int fault_submitted_commands(void)
{
    return nb_commands;
}

static int strikes(Fault fault)
{
    if (fault != armed)
        return 0;
    return fault == FAULT_MEMORY_FULL ? nb_calls++ >= failing_index : nb_calls++ == failing_index;
}

static VkResult count_object(VkResult result)
{
    nb_live += result == VK_SUCCESS;
    return result;
}

/* The type, its pair of functions, and what the first of them takes. */
#define OBJECTS(X)                                                                           \
    X(VkDeviceMemory, vkAllocateMemory, vkFreeMemory, VkMemoryAllocateInfo)                  \
    X(VkBuffer, vkCreateBuffer, vkDestroyBuffer, VkBufferCreateInfo)                         \
    X(VkImage, vkCreateImage, vkDestroyImage, VkImageCreateInfo)                             \
    X(VkImageView, vkCreateImageView, vkDestroyImageView, VkImageViewCreateInfo)             \
    X(VkSampler, vkCreateSampler, vkDestroySampler, VkSamplerCreateInfo)                     \
    X(VkSemaphore, vkCreateSemaphore, vkDestroySemaphore, VkSemaphoreCreateInfo)             \
    X(VkQueryPool, vkCreateQueryPool, vkDestroyQueryPool, VkQueryPoolCreateInfo)             \
    X(VkCommandPool, vkCreateCommandPool, vkDestroyCommandPool, VkCommandPoolCreateInfo)     \
    X(VkShaderModule, vkCreateShaderModule, vkDestroyShaderModule, VkShaderModuleCreateInfo) \
    X(VkPipelineLayout, vkCreatePipelineLayout, vkDestroyPipelineLayout, VkPipelineLayoutCreateInfo)

#define WRAP_DESTROY(Type, destroy)                                                           \
    static void wrap_##destroy(VkDevice dev, Type object, const VkAllocationCallbacks *alloc) \
    {                                                                                         \
        nb_live -= object != VK_NULL_HANDLE;                                                  \
        REAL(destroy)(dev, object, alloc);                                                    \
    }

#define WRAP_OBJECT(Type, create, destroy, Info)                                                   \
    static VkResult wrap_##create(VkDevice dev, const Info *info,                                  \
                                  const VkAllocationCallbacks *alloc, Type *object)                \
    {                                                                                              \
        if (strikes(FAULT_OBJECT) ||                                                               \
            (info->sType == VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO && strikes(FAULT_MEMORY_FULL))) \
            return VK_ERROR_OUT_OF_DEVICE_MEMORY;                                                  \
        return count_object(REAL(create)(dev, info, alloc, object));                               \
    }                                                                                              \
    WRAP_DESTROY(Type, destroy)

OBJECTS(WRAP_OBJECT)
WRAP_DESTROY(VkPipeline, vkDestroyPipeline)

static VkResult wrap_vkCreateComputePipelines(VkDevice dev, VkPipelineCache cache, uint32_t count,
                                              const VkComputePipelineCreateInfo *infos,
                                              const VkAllocationCallbacks *alloc, VkPipeline *out)
{
    *out = VK_NULL_HANDLE;
    if (strikes(FAULT_OBJECT))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    return count_object(REAL(vkCreateComputePipelines)(dev, cache, count, infos, alloc, out));
}

static VkResult wrap_vkBeginCommandBuffer(VkCommandBuffer buffer,
                                          const VkCommandBufferBeginInfo *info)
{
    return strikes(FAULT_RECORD) ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                 : REAL(vkBeginCommandBuffer)(buffer, info);
}

static VkResult wrap_vkEndCommandBuffer(VkCommandBuffer buffer)
{
    const VkResult result = REAL(vkEndCommandBuffer)(buffer);

    return strikes(FAULT_RECORD) ? VK_ERROR_OUT_OF_DEVICE_MEMORY : result;
}

static VkResult wrap_vkQueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos,
                                    VkFence fence)
{
    nb_commands += (int)infos->commandBufferInfoCount;
    if (lost)
        return VK_ERROR_DEVICE_LOST;
    if (strikes(FAULT_SUBMIT))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (!infos->commandBufferInfoCount || !strikes(FAULT_LOST))
        return REAL(vkQueueSubmit2)(queue, count, infos, fence);

    /* The work is dropped. The real device must be idle, as nothing will wait for it again. */
    lost = 1;
    return REAL(vkDeviceWaitIdle)(real->act_dev);
}

static VkResult wrap_vkWaitSemaphores(VkDevice dev, const VkSemaphoreWaitInfo *info,
                                      uint64_t timeout)
{
    return lost ? VK_ERROR_DEVICE_LOST : REAL(vkWaitSemaphores)(dev, info, timeout);
}

static PFN_vkVoidFunction wrap_vkGetDeviceProcAddr(VkDevice dev, const char *name);

static PFN_vkVoidFunction choose(const char *name, PFN_vkVoidFunction function)
{
#define ENTRY(name)                          { #name, (PFN_vkVoidFunction)wrap_##name },
#define ENTRIES(Type, create, destroy, Info) ENTRY(create) ENTRY(destroy)
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } wrappers[] = {
        /* clang-format off */
        OBJECTS(ENTRIES)
        ENTRIES(, vkCreateComputePipelines, vkDestroyPipeline, )
        ENTRY(vkBeginCommandBuffer)
        ENTRY(vkEndCommandBuffer)
        ENTRY(vkQueueSubmit2)
        ENTRY(vkWaitSemaphores)
        ENTRY(vkGetDeviceProcAddr)
        /* clang-format on */
    };

    for (size_t i = 0; function && i < sizeof(wrappers) / sizeof(*wrappers); i++) {
        const size_t length = strlen(wrappers[i].name);

        if (!strncmp(name, wrappers[i].name, length) &&
            (!name[length] || !strcmp(name + length, "KHR")))
            return wrappers[i].function;
    }
    return function;
}

static PFN_vkVoidFunction wrap_vkGetDeviceProcAddr(VkDevice dev, const char *name)
{
    return choose(name, REAL(vkGetDeviceProcAddr)(dev, name));
}

static PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char *name)
{
    return choose(name, real->get_proc_addr(instance, name));
}

static void release_device(void *object)
{
    AVBufferRef *device = object;

    fault_disarm();
    av_buffer_unref(&device);
}

static void release_shared_device(AVHWDeviceContext *wrapper)
{
    av_buffer_unref((AVBufferRef **)&wrapper->user_opaque);
}

AVBufferRef *fault_device(void)
{
    AVBufferRef *device =
        test_defer(release_device, av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_VULKAN));
    AVHWDeviceContext *wrapper = (AVHWDeviceContext *)device->data;
    AVVulkanDeviceContext *vk = wrapper->hwctx;

    wrapper->user_opaque = av_buffer_ref(device_get());
    wrapper->free = release_shared_device;
    real = vulkan_context(device_get());
    *vk = *real;
    vk->get_proc_addr = get_instance_proc_addr;
    CHECK_AV(av_hwdevice_ctx_init(device));
    return device;
}
