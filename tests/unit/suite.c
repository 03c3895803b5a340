/* SPDX-License-Identifier: MIT */
#include "tests/unit/suite.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MESSAGE_SIZE = 4096
};

static char skip_reason[MESSAGE_SIZE];

void suite_skip(const char *why)
{
    (void)snprintf(skip_reason, sizeof skip_reason, "%s", why);
}

const char *suite_source_path(const char *relative)
{
    static char path[PATH_MAX];
    const char *top = getenv("ALGPROF_SRCDIR");

    (void)snprintf(path, sizeof path, "%s/%s", top ? top : ".", relative);
    return path;
}

bool suite_assert_text(const char *actual, const char *expected, bool whole, const char *file,
                       unsigned line)
{
    char message[MESSAGE_SIZE];
    bool holds =
        actual && (whole ? !strcmp(actual, expected) : *expected && strstr(actual, expected));

    (void)snprintf(message, sizeof message, "got \"%s\", expected %s\"%s\"",
                   actual ? actual : "(null)", whole ? "" : "it to contain ", expected);
    return CU_assertImplementation(holds, line, message, file, "", CU_FALSE);
}

bool suite_assert_number(uint64_t actual, uint64_t expected, const char *file, unsigned line)
{
    char message[MESSAGE_SIZE];

    (void)snprintf(message, sizeof message, "got %" PRIu64 ", expected %" PRIu64, actual, expected);
    return CU_assertImplementation(actual == expected, line, message, file, "", CU_FALSE);
}

bool suite_assert_close(double actual, double expected, const char *file, unsigned line)
{
    char message[MESSAGE_SIZE];
    bool holds = fabs(actual - expected) <= 1e-6;

    (void)snprintf(message, sizeof message, "got %.9g, expected %.9g", actual, expected);
    return CU_assertImplementation(holds, line, message, file, "", CU_FALSE);
}

/* False if the test failed. */
static bool run_test(CU_pSuite suite, const struct suite_test *test)
{
    CU_pTest added = CU_add_test(suite, test->name, test->run);

    skip_reason[0] = '\0';
    bool ran = added && CU_run_test(suite, added) == CUE_SUCCESS;
    bool failed = !ran || CU_get_number_of_failures() > 0;
    if (!failed && skip_reason[0]) {
        printf("skipped %s: %s\n", test->name, skip_reason);
        return true;
    }
    if (!failed && CU_get_number_of_asserts() > 0) {
        printf("ok %s\n", test->name);
        return true;
    }
    printf("FAILED %s\n", test->name);
    if (!failed)
        printf("    it asserts nothing\n");
    for (CU_pFailureRecord failure = CU_get_failure_list(); failure; failure = failure->pNext)
        printf("    %s:%u: %s\n", failure->strFileName, failure->uiLineNumber,
               failure->strCondition);
    return false;
}

static bool is_chosen(const char *name, int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (!strcmp(argv[i], name))
            return true;
    return argc <= 1;
}

int main(int argc, char **argv)
{
    int passed = 0;
    int failed = 0;

    /* A crash must not take the earlier results with it. */
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    if (CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    CU_pSuite suite = CU_add_suite(argv[0], NULL, NULL);
    for (const struct suite_test *test = suite_tests; suite && test->name; test++) {
        if (!is_chosen(test->name, argc, argv))
            continue;
        if (run_test(suite, test))
            passed++;
        else
            failed++;
    }
    CU_cleanup_registry();
    if (passed + failed == 0)
        (void)fprintf(stderr, "%s: no test ran\n", argv[0]);
    return passed > 0 && failed == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
