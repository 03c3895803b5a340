/* SPDX-License-Identifier: MIT */
#include "cli/commands/experiment/steps.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

#include "base/message.h"
#include "base/status.h"
#include "cli/commands/run/run.h"
#include "client/settings/lines.h"

enum {
    GRACE_SECONDS = 10 /* from a signal that can be handled to one that cannot */
};

/* It is called in the child, and returns that one's status. */
typedef int step_body(const struct plan_job *job, const char *directory);

static int build(const struct plan_job *job, const char *directory)
{
    (void)directory;
    execl("/bin/sh", "sh", "-ec", job->values[PLAN_BUILD], (char *)NULL);
    say("cannot start /bin/sh: %s", strerror(errno));
    return STATUS_NOT_STARTED;
}

/* As in a shell, NAME=VALUE before a command is for its environment. */
static bool is_assignment(const char *word)
{
    const char *end = word;
    while (algprof_is_word_character(*end))
        end++;
    return end > word && *end == '=';
}

/* Only now, since a pattern may be for files that the build has made. */
static bool add_expanded(struct words *words, const char *text, bool is_command)
{
    wordexp_t expanded;
    if (wordexp(text, &expanded, WRDE_NOCMD) != 0) {
        say("cannot expand %s", text);
        return false;
    }
    size_t i = 0;
    for (; is_command && i < expanded.we_wordc && is_assignment(expanded.we_wordv[i]); i++) {
        if (putenv(text_copy(expanded.we_wordv[i])) != 0)
            memory_exhausted();
    }
    for (; i < expanded.we_wordc; i++)
        words_add(words, expanded.we_wordv[i]);
    wordfree(&expanded);
    return true;
}

static bool add_run_arguments(struct words *words, const struct plan_job *job,
                              const char *directory)
{
    words_add(words, "run");
    if (job->values[PLAN_SETTINGS] != NULL)
        words_add_format(words, "--config=%s", job->values[PLAN_SETTINGS]);
    for (size_t i = 0; i < job->overrides.count; i++)
        words_add_format(words, "--set=%s", job->overrides.items[i]);
    if (job->values[PLAN_OPTIONS] != NULL && !add_expanded(words, job->values[PLAN_OPTIONS], false))
        return false;
    words_add_format(words, "--out-dir=%s", directory);
    words_add(words, "--");
    return add_expanded(words, job->values[PLAN_COMMAND], true);
}

/* Instructions alone miss a change that is slow through misses or divisions. These options go
 * first, so that the job's own override them. */
static void add_default_options(struct run_options *options)
{
    struct words all = {0};
    words_add(&all, "--count-divisions=yes");
    words_add(&all, "--cache-sim=yes");
    words_add_all(&all, options->for_valgrind.items);
    words_release(&options->for_valgrind);
    options->for_valgrind = all;
}

static int profile(const struct plan_job *job, const char *directory)
{
    struct words words = {0};
    /* The verdict takes the place of the table, whose hints name a directory that may not last. */
    struct run_options options = {.no_progress = true, .shows_no_costs = true};
    int fatal_signal = 0;
    int status = STATUS_NOT_STARTED;
    if (add_run_arguments(&words, job, directory) && run_options_parse(&options, words.items) &&
        *options.command != NULL) {
        if (!options.is_native)
            add_default_options(&options);
        status = run_with_options(&options, &fatal_signal);
    }
    run_options_release(&options);
    words_release(&words);
    if (fatal_signal != 0)
        job_repeat_signal(fatal_signal);
    return status;
}

static bool enter_child(const char *directory)
{
    if (freopen("/dev/null", "r", stdin) == NULL || dup2(STDERR_FILENO, STDOUT_FILENO) < 0 ||
        chdir(directory) != 0 || setenv("PWD", directory, 1) != 0) {
        say("cannot start a command in %s: %s", directory, strerror(errno));
        return false;
    }
    return true;
}

static struct child_outcome run_step(step_body *body, const struct plan_job *job,
                                     const char *directory)
{
    uint64_t seconds = plan_timeout(job);
    struct child step = {CHILD_GROUP, .death_signal = SIGKILL, .grace_seconds = GRACE_SECONDS,
                         .deadline = seconds > 0 ? supervise_clock() + (double)seconds : 0};
    alarm(0); /* one that we inherited would count as the deadline */
    fflush(stdout);
    if (supervise_fork(&step) == 0)
        _exit(enter_child(job->values[PLAN_DIRECTORY]) ? body(job, directory) : STATUS_NOT_STARTED);

    struct child_outcome outcome = supervise_outcome(&step);
    if (outcome.interruption == 0 && !outcome.is_late)
        return outcome;
    free(outcome.failure);
    outcome.failure = outcome.interruption != 0
                          ? text_copy("was interrupted")
                          : text_format("was stopped at the Timeout of %" PRIu64 " s", seconds);
    return outcome;
}

struct child_outcome step_build(const struct plan_job *job)
{
    return run_step(build, job, NULL);
}

struct child_outcome step_profile(const struct plan_job *job, const char *directory)
{
    return run_step(profile, job, directory);
}
