/* SPDX-License-Identifier: MIT */
/* Which paths of two builds are the same file. */
#include "analysis/names/path_pairs.h"
#include "tests/unit/suite.h"

#define PATHS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* For each old path, the index of its partner among the new ones, or '-'. */
static const char *partners(const char *const *old, const char *const *new, bool are_objects)
{
    static char found[8];
    struct path_pairs pairs = {0};
    for (size_t i = 0; old[i] != NULL; i++)
        path_pairs_add(&pairs, OLD, old[i]);
    for (size_t i = 0; new[i] != NULL; i++)
        path_pairs_add(&pairs, NEW, new[i]);
    path_pairs_match(&pairs, are_objects);
    for (size_t i = 0; old[i] != NULL; i++) {
        found[i] = '-';
        found[i + 1] = '\0';
        for (size_t j = 0; new[j] != NULL; j++) {
            if (path_pairs_number(&pairs, OLD, old[i]) == path_pairs_number(&pairs, NEW, new[j]))
                found[i] = "01234567"[j];
        }
    }
    path_pairs_release(&pairs);
    return found;
}

static void the_longest_common_end_decides(void)
{
    ASSERT_TEXT(partners(PATHS("/v1/util.c", "/v1/io/util.c", "/v1/gone.c"),
                         PATHS("/b/v2/io/util.c", "/b/v2/util.c", "/b/v2/fresh.c"), false),
                "10-");
    ASSERT_TEXT(partners(PATHS("src/a.c", "b.c", ""), PATHS("/x/b.c", "/x/src/a.c", "/"), false),
                "102");
}

static void a_tie_pairs_nothing(void)
{
    ASSERT_TEXT(partners(PATHS("/a/util.c"), PATHS("/b/util.c", "/c/util.c"), false), "-");
}

static void libraries_may_change_version_and_the_executable_its_name(void)
{
    ASSERT_TEXT(partners(PATHS("/o/job", "/lib/libz.so.1.2", "/lib/libc-2.28.so", "/o/libA.so"),
                         PATHS("/n/libB.so", "/lib/libc.so.6", "/lib/libz.so.1.3", "/n/job.solo"),
                         true),
                "321-");
    ASSERT_TEXT(partners(PATHS("/bin/sh", "/o/a"), PATHS("/n/b", "/bin/sh"), true), "10");
    ASSERT_TEXT(partners(PATHS("/o/a", "/o/b"), PATHS("/n/c"), true), "--");
}

SUITE(TEST(the_longest_common_end_decides), TEST(a_tie_pairs_nothing),
      TEST(libraries_may_change_version_and_the_executable_its_name));
