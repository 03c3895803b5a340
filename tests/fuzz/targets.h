/* SPDX-License-Identifier: MIT */
/*
 * The parsers, each as a function of any bytes that aborts where a promise is broken. libFuzzer
 * drives them, and a unit test gives each the files in tests/data/fuzz/NAME.
 */
#ifndef ALGPROF_TESTS_FUZZ_TARGETS_H
#define ALGPROF_TESTS_FUZZ_TARGETS_H

#include <stdbool.h>
#include <stddef.h>

/* Returns whether the parser accepted the input. */
typedef bool fuzz_target(const char *bytes, size_t size);

/* NULL if there is none. */
fuzz_target *fuzz_target_named(const char *name);

#endif
