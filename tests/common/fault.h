/*
 * A Vulkan device whose calls can be made to fail.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef TESTS_COMMON_FAULT_H
#define TESTS_COMMON_FAULT_H

#include <libavutil/buffer.h>

typedef enum Fault {
    FAULT_NONE,
    FAULT_MEMORY_FULL, /**< vkAllocateMemory() fails, and so do all later calls of it */
    FAULT_OBJECT,      /**< one object cannot be made: memory, an image, a pipeline and so on */
    FAULT_RECORD,      /**< one command buffer runs out of memory */
    FAULT_SUBMIT,      /**< one submission runs out of memory */
    /** The GPU dies on a submission that was accepted. Later calls that could tell say so. */
    FAULT_LOST,
} Fault;

/** The shared device behind the wrappers, for GraphParams.device. It lasts for a case. */
AVBufferRef *fault_device(void);

/** Let the call with this index, counted from now among those that the fault concerns, fail. */
void fault_arm(Fault fault, int index);

/** Stop failing. @return how many such calls there were since fault_arm() */
int fault_disarm(void);

/** How many objects have been made through fault_device() and not destroyed. */
int fault_live_objects(void);

/** How many command buffers have been submitted through fault_device(). */
int fault_submitted_commands(void);

#endif /* TESTS_COMMON_FAULT_H */
