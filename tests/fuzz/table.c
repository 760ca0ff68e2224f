/*
 * Fuzzes the table of params=.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <stdio.h>

#include <libavutil/mem.h>

#include "fuzz.h"
#include "core/params_file.h"
#include "tests/common/case.h"

void fuzz(char *text, size_t size)
{
    FILE *file = fopen(FUZZ_FILE, "wb");
    FFPostTable table = { 0 };

    CHECK(file && fwrite(text, 1, size, file) == size && !fclose(file));
    const int ret = ff_post_table_read(&table, FUZZ_FILE, NULL);
    av_free(table.rows);
    CHECK(!fuzz_check_result(ret) || table.nb_rows > 0);
}
