/* SPDX-License-Identifier: MIT */
#include "cli/common/provenance.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "jobs/capture.h"

/* GitLab's, GitHub's and Jenkins's. They go before git, since a CI checks out no branch. */
static const struct {
    const char *key;
    const char *variable;
} variables[] = {
    {META_COMMIT, "CI_COMMIT_SHA"},
    {META_COMMIT, "GITHUB_SHA"},
    {META_COMMIT, "GIT_COMMIT"},
    {META_BRANCH, "CI_COMMIT_REF_NAME"},
    {META_BRANCH, "CI_COMMIT_BRANCH"},
    {META_BRANCH, "GITHUB_HEAD_REF"},
    {META_BRANCH, "GITHUB_REF_NAME"},
    {META_BRANCH, "BRANCH_NAME"},
    {META_BRANCH, "GIT_BRANCH"},
    {"job", "CI_JOB_URL"},
    {"job", "BUILD_URL"},
};

static void set_unless_known(struct facts *metadata, const char *key, const char *value)
{
    if (value != NULL && value[0] != '\0' && facts_get(metadata, key) == NULL)
        facts_set(metadata, key, value);
}

static void ask_git(struct facts *metadata, const char *checkout, const char *key, const char *verb,
                    const char *option)
{
    if (facts_get(metadata, key) != NULL)
        return;
    const char *const words[] = {"/usr/bin/env", "git", "-C", checkout, verb, option, "HEAD"};
    struct words command = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words_add(&command, words[i]);
    struct capture capture = capture_run(&command);
    /* Any warnings come first. */
    const char *output = text_trim(capture.output);
    const char *last_line = strrchr(output, '\n');
    if (capture.succeeded)
        set_unless_known(metadata, key, last_line != NULL ? last_line + 1 : output);
    free(capture.output);
    words_release(&command);
}

void provenance_add(struct facts *metadata, const struct profile *profile, const char *checkout)
{
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        set_unless_known(metadata, variables[i].key, getenv(variables[i].variable));
    ask_git(metadata, checkout, META_COMMIT, "rev-parse", "--verify");
    ask_git(metadata, checkout, META_BRANCH, "symbolic-ref", "--short");

    char host[HOST_NAME_MAX + 1] = "";
    if (profile->process_ids.count > 0)
        set_unless_known(metadata, META_HOST, profile->processes[0].host);
    if (gethostname(host, sizeof host - 1) == 0)
        set_unless_known(metadata, META_HOST, host);
    set_unless_known(metadata, "added-by", "algprof " PACKAGE_VERSION);
}
