/*
 * Shader modules and pipelines that are made once and handed out again.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "compiled.h"

#include <stdlib.h>
#include <string.h>

#include "case.h"

/** A module and its code, or a pipeline, its module and its constants. */
typedef struct Entry {
    struct Entry *next;
    VkShaderModule module;
    VkPipeline pipeline;
    size_t size;
    char key[];
} Entry;

static AVVulkanDeviceContext real;
static Entry *entries;

#define REAL(name) VULKAN_FUNCTION(&real, name)

static const Entry *find(VkShaderModule pipeline_of, const void *key, size_t size)
{
    const Entry *e = entries;

    while (e && ((e->pipeline ? e->module : VK_NULL_HANDLE) != pipeline_of || e->size != size ||
                 memcmp(e->key, key, size) != 0))
        e = e->next;
    return e;
}

/* Not av_malloc(), which a test of faults makes fail. */
static void add(VkShaderModule module, VkPipeline pipeline, const void *key, size_t size)
{
    Entry *e = malloc(sizeof(*e) + size);

    CHECK(e);
    *e = (Entry){ entries, module, pipeline, size };
    memcpy(e->key, key, size);
    entries = e;
}

static VkResult create_module(VkDevice dev, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *alloc, VkShaderModule *module)
{
    const Entry *known = find(VK_NULL_HANDLE, info->pCode, info->codeSize);
    VkResult result = VK_SUCCESS;

    if (known)
        *module = known->module;
    else if ((result = REAL(vkCreateShaderModule)(dev, info, NULL, module)) == VK_SUCCESS)
        add(*module, VK_NULL_HANDLE, info->pCode, info->codeSize);
    return result;
}

/* The layout follows from the module, so a later one is compatible with the first. */
static VkResult create_pipeline(VkDevice dev, VkPipelineCache cache, uint32_t count,
                                const VkComputePipelineCreateInfo *info,
                                const VkAllocationCallbacks *alloc, VkPipeline *pipeline)
{
    const VkSpecializationInfo *constants = info->stage.pSpecializationInfo;
    const size_t size = constants ? constants->dataSize : 0;
    const void *key = size ? constants->pData : "";
    const Entry *known = find(info->stage.module, key, size);
    VkResult result = VK_SUCCESS;

    CHECK_EQ(count, 1);
    if (known)
        *pipeline = known->pipeline;
    else if ((result = REAL(vkCreateComputePipelines)(dev, cache, 1, info, NULL, pipeline)) ==
             VK_SUCCESS)
        add(info->stage.module, *pipeline, key, size);
    return result;
}

static void spare_module(VkDevice dev, VkShaderModule module, const VkAllocationCallbacks *alloc)
{
}

/* Graphics pipelines, of the stock libplacebo filter, are not kept. */
static void spare_pipeline(VkDevice dev, VkPipeline pipeline, const VkAllocationCallbacks *alloc)
{
    for (const Entry *e = entries; e; e = e->next) {
        if (e->pipeline == pipeline)
            return;
    }
    REAL(vkDestroyPipeline)(dev, pipeline, alloc);
}

static PFN_vkVoidFunction get_device_proc_addr(VkDevice dev, const char *name);

static PFN_vkVoidFunction choose(const char *name, PFN_vkVoidFunction function)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } own[] = {
        { "vkCreateShaderModule", (PFN_vkVoidFunction)create_module },
        { "vkCreateComputePipelines", (PFN_vkVoidFunction)create_pipeline },
        { "vkDestroyShaderModule", (PFN_vkVoidFunction)spare_module },
        { "vkDestroyPipeline", (PFN_vkVoidFunction)spare_pipeline },
        { "vkGetDeviceProcAddr", (PFN_vkVoidFunction)get_device_proc_addr },
    };

    for (size_t i = 0; i < sizeof(own) / sizeof(*own); i++) {
        if (!strcmp(name, own[i].name))
            return own[i].function;
    }
    return function;
}

static PFN_vkVoidFunction get_device_proc_addr(VkDevice dev, const char *name)
{
    return choose(name, REAL(vkGetDeviceProcAddr)(dev, name));
}

static PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char *name)
{
    return choose(name, real.get_proc_addr(instance, name));
}

void compiled_keep(AVVulkanDeviceContext *device)
{
    real = *device;
    device->get_proc_addr = get_instance_proc_addr;
}

void compiled_release(void)
{
    while (entries) {
        Entry *e = entries;

        if (e->pipeline)
            REAL(vkDestroyPipeline)(real.act_dev, e->pipeline, NULL);
        else
            REAL(vkDestroyShaderModule)(real.act_dev, e->module, NULL);
        entries = e->next;
        free(e);
    }
}
