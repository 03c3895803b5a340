/* SPDX-License-Identifier: MIT */
/* Gives each fuzz target its seeds, which it must accept, and all that once broke it. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "dumps/run/directory.h"
#include "tests/fuzz/targets.h"
#include "tests/unit/suite.h"

enum {
    LARGEST_INPUT = 64 * 1024
};

static bool accepts(fuzz_target *target, const char *path)
{
    static char bytes[LARGEST_INPUT];
    FILE *file = fopen(path, "r");
    REQUIRE(file != NULL);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    REQUIRE(fclose(file) == 0 && size < sizeof bytes);
    /* A copy of just this size, so that a sanitizer sees a read beyond it. */
    char *input = memcpy(memory_resize(NULL, size, 1), bytes, size);
    bool is_accepted = target(input, size);
    free(input);
    return is_accepted;
}

static void replay(const char *name)
{
    struct names files = {0};
    fuzz_target *target = fuzz_target_named(name);
    char *directory = path_join(suite_source_path("tests/data/fuzz"), name);
    REQUIRE(target != NULL && directory_list(directory, "", &files));
    size_t seeds = 0;
    for (size_t i = 0; i < files.count; i++) {
        char *path = path_join(directory, files.texts[i]);
        bool is_seed = text_after(files.texts[i], "seed") != NULL;
        seeds += is_seed;
        if (is_seed)
            ASSERT_TEXT(accepts(target, path) ? "" : path, "");
        else if (files.texts[i][0] != '.')
            accepts(target, path);
        free(path);
    }
    CU_ASSERT(seeds > 0);
    names_release(&files);
    free(directory);
}

#define REPLAY(target)                \
    static void target##_inputs(void) \
    {                                 \
        replay(#target);              \
    }

REPLAY(callgrind)
REPLAY(tau)
REPLAY(xml)
REPLAY(run)
REPLAY(settings)
REPLAY(rules)
REPLAY(names)
REPLAY(regress)
REPLAY(pascal)
REPLAY(study)
REPLAY(launcher)
REPLAY(snapshot)
REPLAY(experiment)
REPLAY(timeline)
REPLAY(ring)

SUITE(TEST(callgrind_inputs), TEST(tau_inputs), TEST(xml_inputs), TEST(run_inputs),
      TEST(settings_inputs), TEST(rules_inputs), TEST(names_inputs), TEST(regress_inputs),
      TEST(snapshot_inputs), TEST(experiment_inputs), TEST(timeline_inputs), TEST(pascal_inputs),
      TEST(study_inputs), TEST(launcher_inputs), TEST(ring_inputs));
