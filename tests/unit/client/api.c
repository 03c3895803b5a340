/* SPDX-License-Identifier: MIT */
/* libalgprof outside a profiler. */
#include <algprof.h>
#include <errno.h>
#include <pthread.h>

#include "tests/unit/suite.h"

static void calls_keep_errno_and_accept_null(void)
{
    errno = EDOM;
    algprof_before(NULL, NULL);
    algprof_before("A", "execute");
    algprof_after_event("A", NULL, 1);
    algprof_incident(NULL);
    CU_ASSERT(algprof_init_file("/nonexistent") == -ENOENT);
    CU_ASSERT(algprof_init_file(NULL) == -EINVAL);
    CU_ASSERT(algprof_init_string(NULL) == -EINVAL);
    CU_ASSERT(errno == EDOM);
}

static void settings_are_checked(void)
{
    CU_ASSERT(algprof_init_string("\nProfiledAlgs = A(") == -EINVAL);
    ASSERT_CONTAINS(algprof_error(), "<string>:2: bad pattern 'A('");
    CU_ASSERT(algprof_init_string("ProfiledAlgs = A") == 0);
    ASSERT_TEXT(algprof_error(), "");
}

static void *fail_to_initialize(void *status)
{
    *(int *)status = algprof_init_string("Threads = 4");
    return NULL;
}

static void each_thread_has_its_own_error(void)
{
    pthread_t thread;
    int status = 0;

    algprof_init_file("/nonexistent");
    REQUIRE(pthread_create(&thread, NULL, fail_to_initialize, &status) == 0);
    pthread_join(thread, NULL);
    CU_ASSERT(status == -EINVAL);
    ASSERT_CONTAINS(algprof_error(), "/nonexistent: ");
}

SUITE(TEST(calls_keep_errno_and_accept_null), TEST(settings_are_checked),
      TEST(each_thread_has_its_own_error));
