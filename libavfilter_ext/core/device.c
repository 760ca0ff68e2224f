/*
 * Vulkan devices, shared by all filters of the process and imported into libplacebo.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "libavutil/avstring.h"
#include "libavutil/hwcontext_vulkan.h"
#include "libavutil/mem.h"
#include "libavutil/thread.h"

#include "core/device.h"

static AVMutex devices_lock = AV_MUTEX_INITIALIZER;
static FFPostDevice *devices;

static _Thread_local char error_text[256];
static _Thread_local bool error_pending;

const char *ff_post_device_take_error(void)
{
    const bool pending = error_pending;

    error_pending = false;
    return pending ? error_text : NULL;
}

static int out_of_memory(void *log_ctx, const char *action)
{
    av_log(log_ctx, AV_LOG_ERROR,
           "Cannot %s: out of memory. Close other programs on the GPU, or use smaller frames or "
           "less lookahead\n",
           action);
    return AVERROR(ENOMEM);
}

int ff_post_device_check(void *log_ctx, const char *action, VkResult result)
{
    if (result == VK_SUCCESS)
        return 0;
    if (result != VK_ERROR_DEVICE_LOST)
        return out_of_memory(log_ctx, action);
    av_log(log_ctx, AV_LOG_ERROR,
           "Cannot %s: the GPU was lost. The system's log may say why; run the job again\n",
           action);
    return AVERROR_EXTERNAL;
}

int ff_post_device_report(void *log_ctx, const char *action, const char *cause)
{
    if (cause && strstr(cause, "VK_ERROR_DEVICE_LOST"))
        return ff_post_device_check(log_ctx, action, VK_ERROR_DEVICE_LOST);
    if (cause && strstr(cause, "VK_ERROR_OUT_OF_"))
        return out_of_memory(log_ctx, action);
    av_log(log_ctx, AV_LOG_ERROR, "Cannot %s: %s\n", action, cause ? cause : "unknown GPU error");
    return AVERROR_EXTERNAL;
}

/* One failure makes libplacebo log many lines; the filter reports the first, once. */
static void log_message(void *priv, enum pl_log_level level, const char *message)
{
    if (level <= PL_LOG_ERR && !error_pending) {
        const char *cause = message;

        av_strstart(message, "shaderc output:\n", &cause);
        av_strlcpy(error_text, cause, FFMIN(sizeof(error_text), strcspn(cause, "\n") + 1));
        error_pending = true;
    }
    av_log(NULL, level <= PL_LOG_WARN ? AV_LOG_VERBOSE : AV_LOG_DEBUG, "libplacebo: %s\n", message);
}

static AVVulkanDeviceContext *vulkan_context(const AVBufferRef *hwdevice)
{
    return ((AVHWDeviceContext *)hwdevice->data)->hwctx;
}

static VkPhysicalDeviceProperties properties(const AVVulkanDeviceContext *vk, VkPhysicalDevice phys)
{
    VkPhysicalDeviceProperties props;

    ((PFN_vkGetPhysicalDeviceProperties)vk->get_proc_addr(
        vk->inst, "vkGetPhysicalDeviceProperties"))(phys, &props);
    return props;
}

/* Each queue takes time to create, and one of each family is all that is used. */
static int create_device(FFPostDevice *dev, const char *name)
{
    AVDictionary *options = NULL;
    int ret = av_dict_set(&options, "limit_queues", "1", 0);

    av_buffer_unref(&dev->hwdevice);
    if (ret >= 0)
        ret = av_hwdevice_ctx_create(&dev->hwdevice, AV_HWDEVICE_TYPE_VULKAN, name, options, 0);
    av_dict_free(&options);
    return ret;
}

/* FFmpeg opens the first device, which may be the integrated one of a laptop, or software. */
static int create_best_device(FFPostDevice *dev, void *log_ctx)
{
    int ret = create_device(dev, NULL);
    VkPhysicalDeviceProperties props;

    if (ret >= 0) {
        const AVVulkanDeviceContext *vk = vulkan_context(dev->hwdevice);
        const struct pl_vulkan_device_params params = {
            .instance = vk->inst,
            .get_proc_addr = vk->get_proc_addr,
            .allow_software = true,
        };
        VkPhysicalDevice best = pl_vulkan_choose_device(dev->log, &params);

        props = properties(vk, best ? best : vk->phys_dev);
        if (best && best != vk->phys_dev)
            ret = create_device(dev, props.deviceName);
    }
    if (ret == AVERROR(ENOMEM))
        return out_of_memory(log_ctx, "open the Vulkan device");
    if (ret < 0) {
        av_log(log_ctx, AV_LOG_ERROR,
               "No usable Vulkan driver: install that of your GPU, or Mesa's lavapipe "
               "(mesa-vulkan-drivers) to run without one\n");
        return ret;
    }
    if (props.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        av_log(log_ctx, AV_LOG_WARNING, "No GPU found: using the slow software driver %s\n",
               props.deviceName);
    return 0;
}

static struct pl_vulkan_queue find_queue(const AVVulkanDeviceContext *vk, VkQueueFlagBits flag)
{
    for (int i = 0; i < vk->nb_qf; i++) {
        if (vk->qf[i].flags & flag)
            return (struct pl_vulkan_queue)
            {
                .index = vk->qf[i].idx, .count = 1,
#if PL_API_VER >= 365
                .flags = vk->queue_flags,
#endif
            };
    }
    return (struct pl_vulkan_queue){ 0 };
}

static const void *find_features(const AVVulkanDeviceContext *vk, VkStructureType type)
{
    const VkBaseInStructure *s = vk->device_features.pNext;

    while (s && s->sType != type)
        s = s->pNext;
    return s;
}

static bool has_square_matrices(const AVVulkanDeviceContext *vk)
{
    const PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR list =
        (PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)vk->get_proc_addr(
            vk->inst, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
    VkCooperativeMatrixPropertiesKHR kinds[64];
    uint32_t count = FF_ARRAY_ELEMS(kinds);

    for (uint32_t i = 0; i < count; i++)
        kinds[i] = (VkCooperativeMatrixPropertiesKHR){
            .sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR,
        };
    if (list(vk->phys_dev, &count, kinds) < 0)
        return false;

    for (const VkCooperativeMatrixPropertiesKHR *k = kinds; k < kinds + count; k++) {
        if (k->AType == VK_COMPONENT_TYPE_FLOAT16_KHR && k->BType == k->AType &&
            k->CType == k->AType && k->ResultType == k->AType &&
            k->scope == VK_SCOPE_SUBGROUP_KHR && k->MSize == 16 && k->NSize == k->MSize &&
            k->KSize == k->MSize)
            return true;
    }
    return false;
}

static void find_optional_features(FFPostDevice *dev, const AVVulkanDeviceContext *vk)
{
    const VkPhysicalDeviceVulkan12Features *features =
        find_features(vk, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const VkPhysicalDeviceCooperativeMatrixFeaturesKHR *matrices =
        find_features(vk, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR);

    /* A CPU converts halves for each operation: twice the time to run, and far more to compile. */
    dev->have_float16 = features && features->shaderFloat16 && !dev->is_software;
    dev->have_matrices = dev->have_float16 && features->vulkanMemoryModel && matrices &&
                         matrices->cooperativeMatrix && has_square_matrices(vk);
}

static int import_device(FFPostDevice *dev, void *log_ctx)
{
    const AVVulkanDeviceContext *vk = vulkan_context(dev->hwdevice);
    /* One queue of each family: passes need no semaphores between them, and transfers overlap. */
    struct pl_vulkan_import_params params = {
        .instance = vk->inst,
        .phys_device = vk->phys_dev,
        .device = vk->act_dev,
        .extensions = vk->enabled_dev_extensions,
        .num_extensions = vk->nb_enabled_dev_extensions,
        .features = &vk->device_features,
        .queue_graphics = find_queue(vk, VK_QUEUE_GRAPHICS_BIT),
        .queue_compute = find_queue(vk, VK_QUEUE_COMPUTE_BIT),
        .queue_transfer = find_queue(vk, VK_QUEUE_TRANSFER_BIT),
        .max_api_version = VK_API_VERSION_1_3, /* what FFmpeg creates */
    };
    const char *cause;

    if (PL_API_VER < 365 && vk->queue_flags) {
        av_log(log_ctx, AV_LOG_ERROR,
               "The Vulkan device has internally synchronised queues, which this libplacebo "
               "cannot share: create it without them\n");
        return AVERROR(EINVAL);
    }

    if (!(dev->queue = ff_post_queue_alloc((AVHWDeviceContext *)dev->hwdevice->data, &params)))
        return AVERROR(ENOMEM);
    dev->vulkan = pl_vulkan_import(dev->log, &params);
    cause = ff_post_device_take_error();
    if (!dev->vulkan)
        return ff_post_device_report(log_ctx, "use the Vulkan device", cause);
    dev->pl = dev->vulkan->gpu;
    dev->is_software = properties(vk, vk->phys_dev).deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    find_optional_features(dev, vk);
    av_log(log_ctx, AV_LOG_VERBOSE, "Running on %s\n", properties(vk, vk->phys_dev).deviceName);
    return 0;
}

/* A cache that cannot be written or read only costs time: libplacebo checks each file's hash. */
static int open_cache(FFPostDevice *dev)
{
    const char *xdg = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

    if (xdg && *xdg)
        dev->cache_dir = av_asprintf("%s/ffpost/shaders/", xdg);
    else if (home && *home)
        dev->cache_dir = av_asprintf("%s/.cache/ffpost/shaders/", home);
    else
        return 0;
    if (!dev->cache_dir)
        return AVERROR(ENOMEM);

    for (char *slash = dev->cache_dir; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(dev->cache_dir, 0700);
        *slash = '/';
    }
    dev->cache = pl_cache_create(pl_cache_params(.log = dev->log, .get = pl_cache_get_file,
                                                 .set = pl_cache_set_file, .priv = dev->cache_dir));
    pl_gpu_set_cache(dev->pl, dev->cache);
    return 0;
}

static void free_device(FFPostDevice *dev)
{
    pl_vulkan_destroy(&dev->vulkan);
    pl_cache_destroy(&dev->cache);
    pl_log_destroy(&dev->log);
    av_buffer_unref(&dev->hwdevice);
    av_free(dev->queue);
    av_free(dev->cache_dir);
    av_free(dev);
}

static int add_device(FFPostDevice **device, AVBufferRef *hwdevice, AVFilterContext *ctx)
{
    FFPostDevice *dev = av_mallocz(sizeof(*dev));
    int ret;

    if (!dev)
        return AVERROR(ENOMEM);
    dev->graph = ctx->graph;
    dev->log =
        pl_log_create(PL_API_VER, pl_log_params(.log_cb = log_message, .log_level = PL_LOG_WARN));

    ret = hwdevice ? av_buffer_replace(&dev->hwdevice, hwdevice) : create_best_device(dev, ctx);
    if (ret < 0 || (ret = import_device(dev, ctx)) < 0 || (ret = open_cache(dev)) < 0) {
        free_device(dev);
        return ret;
    }
    dev->next = devices;
    *device = devices = dev;
    return 0;
}

static AVBufferRef *default_hwdevice(void)
{
    const FFPostDevice *dev = devices;

    while (dev && !dev->is_default)
        dev = dev->next;
    return dev ? dev->hwdevice : NULL;
}

static FFPostDevice *find_device(const AVBufferRef *hwdevice, const AVFilterGraph *graph)
{
    FFPostDevice *dev = devices;

    while (dev && (dev->hwdevice->data != hwdevice->data || dev->graph != graph))
        dev = dev->next;
    return dev;
}

int ff_post_device_open(FFPostDevice **device, AVBufferRef *hwdevice, AVFilterContext *ctx)
{
    const bool wants_default = !hwdevice;
    FFPostDevice *dev;
    int ret = 0;

    ff_mutex_lock(&devices_lock);
    if (wants_default)
        hwdevice = default_hwdevice();
    dev = hwdevice ? find_device(hwdevice, ctx->graph) : NULL;
    if (!dev)
        ret = add_device(&dev, hwdevice, ctx);
    if (dev) {
        dev->is_default |= wants_default;
        dev->nb_users++;
    }
    ff_mutex_unlock(&devices_lock);

    *device = dev;
    return ret;
}

FFPostDevice *ff_post_device_ref(FFPostDevice *device)
{
    ff_mutex_lock(&devices_lock);
    device->nb_users++;
    ff_mutex_unlock(&devices_lock);
    return device;
}

void ff_post_device_unref(FFPostDevice **device)
{
    FFPostDevice *dev = *device;

    if (!dev)
        return;
    *device = NULL;

    ff_mutex_lock(&devices_lock);
    if (!--dev->nb_users) {
        FFPostDevice **link = &devices;
        while (*link != dev)
            link = &(*link)->next;
        *link = dev->next;
        free_device(dev);
    }
    ff_mutex_unlock(&devices_lock);
}
