/* SPDX-License-Identifier: MIT */
/*
 * The main() of every unit-test program. A program defines its tests, and ends with
 *
 *     SUITE(TEST(reads_a_list), TEST(refuses_a_bad_pattern));
 *
 * It prints `ok NAME`, `FAILED NAME` or `skipped NAME: why` for each test, and exits non-zero if
 * one failed. A test that asserts nothing fails. Arguments name the tests to run; none means all.
 */
#ifndef ALGPROF_TESTS_UNIT_SUITE_H
#define ALGPROF_TESTS_UNIT_SUITE_H

#include <CUnit/CUnit.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

struct suite_test {
    const char *name;
    void (*run)(void);
};

extern const struct suite_test suite_tests[]; /* ends with a NULL name */

/* clang-format off */
#define TEST(function) {#function, function}
#define SUITE(...) const struct suite_test suite_tests[] = {__VA_ARGS__, {NULL, NULL}}
/* clang-format on */

/* Marks the running test as skipped; it should then return. */
void suite_skip(const char *why);

/* The path of a file below ALGPROF_SRCDIR, or below "." without it. Valid until the next call. */
const char *suite_source_path(const char *relative);

/* CUnit's assertions, but a failure shows the values. A NULL text fails, and so does an empty
 * part, which every text contains. True if they hold. */
#define ASSERT_TEXT(actual, expected) suite_assert_text(actual, expected, true, __FILE__, __LINE__)
#define ASSERT_CONTAINS(actual, part) suite_assert_text(actual, part, false, __FILE__, __LINE__)
#define ASSERT_NUMBER(actual, expected) suite_assert_number(actual, expected, __FILE__, __LINE__)
/* For floating point: they may differ by a millionth. NaN fails. */
#define ASSERT_CLOSE(actual, expected) suite_assert_close(actual, expected, __FILE__, __LINE__)

/* Ends the test if the condition is false, in a way that static analysis can follow. */
#define REQUIRE(condition)            \
    do {                              \
        if (!(condition)) {           \
            CU_FAIL_FATAL(condition); \
            abort();                  \
        }                             \
        CU_PASS(condition);           \
    } while (0)

bool suite_assert_text(const char *actual, const char *expected, bool whole, const char *file,
                       unsigned line);
bool suite_assert_number(uint64_t actual, uint64_t expected, const char *file, unsigned line);
bool suite_assert_close(double actual, double expected, const char *file, unsigned line);

#endif
