/*
 * Shader modules and pipelines that are made once and handed out again, as a perfect cache in the
 * driver would. Lavapipe takes up to a second to start a filter, even from its cache on disk.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef TESTS_COMMON_COMPILED_H
#define TESTS_COMMON_COMPILED_H

#include "vulkan.h"

/** For all who take their functions from this device from now on. One device, and one thread. */
void compiled_keep(AVVulkanDeviceContext *device);

/** Destroy what was kept, before the device is. No graph may be open. */
void compiled_release(void);

#endif /* TESTS_COMMON_COMPILED_H */
