/*
 * What the libFuzzer targets share. Each defines fuzz(), and may use the checks of case.h in it.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stddef.h>

/** Defined by the target. The text has a NUL after its last byte, and may be changed. */
void fuzz(char *text, size_t size);

/** A file for the target to write, in the current folder. */
#define FUZZ_FILE "input"

/** An error must come with a message, and success with none. @return whether it succeeded */
int fuzz_check_result(int ret);

#endif /* TESTS_FUZZ_FUZZ_H */
