/*
 * The entry point of every libFuzzer target.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fuzz.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <libavutil/error.h>
#include <libavutil/log.h>

#include "tests/common/case.h"
#include "tests/common/log.h"

typedef struct Input {
    const uint8_t *data;
    size_t size;
} Input;

int fuzz_check_result(int ret)
{
    const char *errors = log_text(AV_LOG_ERROR);

    CHECK((ret < 0) == !!*errors, "%s: %s", av_err2str(ret), errors);
    return ret >= 0;
}

static void run_input(void *opaque)
{
    const Input *input = opaque;

    log_start();
    fuzz(memcpy(test_alloc(input->size + 1), input->data, input->size), input->size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!test_try(run_input, &(Input){ data, size }))
        abort();
    return 0;
}
