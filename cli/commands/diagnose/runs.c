/* SPDX-License-Identifier: MIT */
#include "cli/commands/diagnose/runs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "analysis/diagnosis/findings.h"
#include "analysis/diagnosis/phrase.h"
#include "base/escape.h"
#include "base/message.h"
#include "base/quoting.h"
#include "base/status.h"
#include "cli/commands/diagnose/evidence.h"
#include "cli/commands/diagnose/rerun_options.h"
#include "dumps/format.h"
#include "dumps/run/directory.h"
#include "jobs/launch.h"
#include "jobs/mpi.h"
#include "jobs/program.h"

#define SURVEY "survey"
#define SURVEY_PART (2.0 / 3) /* of the budget */
#define FINISH_SECONDS 0.25   /* to write a stopped run, and to read it */
#define START_UP_SECONDS 0.5  /* of Valgrind */

char *runs_command_line(const struct diagnose_state *state, const struct words *options)
{
    struct words words = {0};
    words_add_all(&words, state->launcher.items);
    words_add(&words, "algprof");
    words_add(&words, "run");
    words_add_all(&words, options->items);
    words_add(&words, "--");
    words_add_all(&words, state->command.items);
    if (state->command.count == 0)
        words_add(&words, "COMMAND");
    char *line = words_quote(&words);
    words_release(&words);
    if (state->saved_stdin.name == NULL)
        return line;
    char *input = escape_shell(state->saved_stdin.name);
    char *whole = text_format("%s < %s", line, input);
    free(input);
    free(line);
    return whole;
}

static double time_of_day(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * NANOSECOND;
}

static struct child_outcome launch_logged(struct diagnose_state *state, struct launch *launch,
                                          const char *path)
{
    char *log = text_format("%s.log", path);
    struct child_outcome end = {0};
    launch->log = launch_open_log(log);
    if (launch->log < 0) {
        end.failure = text_format("could not write %s: %s", log, strerror(errno));
    } else if (!saved_stdin_begin(&state->saved_stdin, state->directory, &launch->input)) {
        end.failure = text_copy("could not be given its input");
    } else {
        end = launch_and_wait(launch);
        if (!saved_stdin_end(&state->saved_stdin) && end.failure == NULL)
            end.failure = text_copy("had an input that could not be kept");
        if (end.failure != NULL && end.interruption == 0 && !end.is_late)
            launch_show_log(launch->log, log);
    }
    if (launch->log >= 0)
        close(launch->log);
    free(log);
    return end;
}

static void judge(struct diagnose_state *state, struct past_run *run, struct child_outcome end)
{
    state->interruption = end.interruption;
    if (end.interruption != 0 || end.is_late) {
        run->outcome = OUTCOME_STOPPED;
        run->cause =
            end.interruption != 0 ? "was interrupted" : "was stopped to keep to the budget";
    } else if (end.failure != NULL) {
        run->outcome = OUTCOME_FAILED;
        run->cause = diagnosis_text(&state->diagnosis, "%s", end.failure);
        state->has_failed = true;
    }
}

static struct past_run *run_job(struct diagnose_state *state, const char *name,
                                const struct words *options, double deadline)
{
    struct diagnosis *diagnosis = &state->diagnosis;
    char *line = runs_command_line(state, options);
    struct past_run run = {diagnosis_text(diagnosis, "%s/%s", state->directory, name),
                           diagnosis_text(diagnosis, "%s", line), .began = time_of_day()};
    free(line);
    struct launch launch = {.deadline = deadline};
    words_add_all(&launch.command, state->launcher.items);
    launch_add_run(&launch.command);
    words_add(&launch.command, "--config=/dev/null"); /* the job's own would select other things */
    words_add_all(&launch.command, options->items);
    launch_add_path(&launch.command, "-o", run.path);
    words_add(&launch.command, "--");
    words_add_all(&launch.command, state->command.items);

    double start = supervise_clock();
    struct child_outcome end = launch_logged(state, &launch, run.path);
    run.seconds = supervise_clock() - start;
    judge(state, &run, end);
    free(end.failure);
    words_release(&launch.command);
    APPEND(state->runs, state->run_count, run);
    return &state->runs[state->run_count - 1];
}

static bool make_directory(struct diagnose_state *state)
{
    const char *given = state->request->directory;
    char *name =
        given != NULL ? text_copy(given) : text_format("algprof.diagnosis.%ld", (long)getpid());
    if (!directory_make(name) || access(name, W_OK | X_OK) != 0)
        say("cannot make %s: %s", name, strerror(errno));
    else if (directory_holds(name, SURVEY ".log") || directory_holds(name, SURVEY) ||
             directory_holds(name, FORMAT_DIAGNOSIS_FILE))
        say("%s holds a diagnosis already; choose another directory with -o, and give this one to "
            "--history",
            name);
    else if (directory_holds(name, FORMAT_RUN_FILE))
        say("%s holds a run; choose another directory with -o", name);
    else if ((state->directory = realpath(name, NULL)) == NULL)
        say("cannot use %s: %s", name, strerror(errno));
    free(name);
    return state->directory != NULL;
}

int runs_survey(struct diagnose_state *state)
{
    const struct diagnose_request *request = state->request;
    if (mpi_rank_find().job[0] != '\0')
        return usage_error("diagnose", "a rank cannot run twice, so start diagnose once, and give "
                                       "it the launcher: --launcher 'mpirun -n 4'");
    words_add_all(&state->launcher, request->launcher.items);
    words_add_all(&state->command, request->command.items);
    const struct words *first = state->launcher.count > 0 ? &state->launcher : &state->command;
    if (program_check(first->items[0], true) != 0 || !make_directory(state))
        return STATUS_FAILED;
    /* What those settings select would hide the rest of the job. */
    unsetenv("ALGPROF_CONFIG");

    double start = supervise_clock();
    state->deadline = request->budget > 0 ? start + request->budget : 0;
    say("this will run the job more than once, so it must be safe to repeat%s",
        request->budget > 0 ? ", and to stop if the budget runs out" : "");
    say("its output goes to logs in %s", state->directory);
    say("run 1: timing the whole job natively");
    struct words options = {0};
    words_add(&options, "--native");
    words_add(&options, "-s");
    words_add(&options, "native.MaxOverhead=10%");
    const struct past_run *run = run_job(
        state, SURVEY, &options, request->budget > 0 ? start + SURVEY_PART * request->budget : 0);
    words_release(&options);
    state->survey_path = text_copy(run->path);
    if (run->outcome == OUTCOME_FINISHED)
        return KEEP_GOING;
    if (!directory_holds(run->path, FORMAT_RUN_FILE)) {
        say("the job %s, and left nothing to diagnose", run->cause);
        return STATUS_FAILED;
    }
    diagnosis_warn(&state->diagnosis,
                   "the job %s after %s; the findings are of what it did until then", run->cause,
                   phrase_seconds(run->seconds).text);
    names_add(&state->diagnosis.untested,
              diagnosis_text(&state->diagnosis, "The rest of the job (it %s)", run->cause));
    return KEEP_GOING;
}

/* NULL if there is none. */
static const char *reason_not_to_rerun(const struct diagnose_state *state)
{
    if (state->interruption != 0)
        return "the diagnosis was interrupted";
    if (state->has_failed)
        return "the job failed, so it was not run again";
    if (state->deadline > 0 &&
        supervise_clock() + START_UP_SECONDS + FINISH_SECONDS > state->deadline)
        return "the budget was spent";
    return NULL;
}

static void announce(const struct diagnose_state *state, const struct words *options)
{
    struct words words = {0};
    words_add(&words, "algprof");
    words_add(&words, "run");
    words_add_all(&words, options->items);
    char *text = words_quote(&words);
    say("run %zu: %s", state->run_count + 1, text);
    free(text);
    words_release(&words);
}

/* Returns why any of the chosen suspects is still unrefined. */
static const char *rerun(struct diagnose_state *state, const bool *is_chosen)
{
    struct diagnosis *diagnosis = &state->diagnosis;
    struct rerun_options wanted = {0};
    struct words options = {0};
    for (size_t i = 0; i < diagnosis->suspect_count; i++) {
        if (is_chosen[i])
            rerun_options_add(&wanted, diagnosis, &diagnosis->suspects[i]);
    }
    rerun_options_to_words(&wanted, &options);
    bool needs_the_end = wanted.needs_the_end;
    rerun_options_release(&wanted);
    announce(state, &options);
    struct past_run *run =
        run_job(state, diagnosis_text(diagnosis, "rerun%zu", state->run_count), &options,
                state->deadline > 0 ? state->deadline - FINISH_SECONDS : 0);
    words_release(&options);

    for (size_t i = 0; i < diagnosis->suspect_count && run->outcome != OUTCOME_FAILED; i++) {
        if (is_chosen[i])
            evidence_use_rerun(state, &diagnosis->suspects[i], run);
    }
    if (run->outcome == OUTCOME_FINISHED)
        return NULL;
    if (run->outcome == OUTCOME_STOPPED && needs_the_end)
        names_add(&diagnosis->untested,
                  diagnosis_text(diagnosis, "The functions of the job's later part (the rerun %s)",
                                 run->cause));
    diagnosis_warn(
        diagnosis, "%s%s%s",
        run->outcome == OUTCOME_FAILED ? "the job failed on the rerun: it " : "the rerun ",
        run->cause,
        run->outcome != OUTCOME_DIFFERED ? ", so files that the job writes may be cut short" : "");
    return run->outcome == OUTCOME_FAILED     ? "the rerun failed"
           : run->outcome == OUTCOME_DIFFERED ? "the job behaved differently on the rerun"
           : state->interruption != 0         ? "the rerun was interrupted"
                                              : "the budget was spent";
}

void runs_refine(struct diagnose_state *state)
{
    struct diagnosis *diagnosis = &state->diagnosis;
    size_t count = diagnosis->suspect_count;
    bool *is_done = memory_zeroed(count, sizeof *is_done);
    for (size_t first = 0; first < count; first++) {
        if (is_done[first] || diagnosis->suspects[first].evidence_path != NULL)
            continue;
        bool *is_chosen = memory_zeroed(count, sizeof *is_chosen);
        enum extent extent = extent_for(diagnosis, &diagnosis->suspects[first]);
        for (size_t i = first; i < count; i++)
            is_chosen[i] = diagnosis->suspects[i].evidence_path == NULL &&
                           extent_for(diagnosis, &diagnosis->suspects[i]) == extent;
        const char *reason = reason_not_to_rerun(state);
        if (reason == NULL)
            reason = rerun(state, is_chosen);
        for (size_t i = first; i < count; i++) {
            if (is_chosen[i] && diagnosis->suspects[i].evidence_path == NULL)
                diagnosis_leave_untested(diagnosis, &diagnosis->suspects[i], reason);
            is_done[i] |= is_chosen[i];
        }
        free(is_chosen);
    }
    free(is_done);
}
