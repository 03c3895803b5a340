/* SPDX-License-Identifier: MIT */
#include "cli/commands/scale/sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/inputs.h"
#include "base/message.h"
#include "base/quoting.h"
#include "base/status.h"
#include "base/text.h"
#include "cli/commands/scale/cell.h"
#include "cli/commands/scale/processors.h"
#include "dumps/format.h"
#include "dumps/run/directory.h"
#include "jobs/supervise.h"

struct planned_run {
    uint32_t attempt;  /* its index in the record */
    const char *input; /* with the secrets that the record lacks */
};

struct work_list {
    struct planned_run *items;
    size_t count;
    size_t done_before;
};

/* So that settings which mean the same compare equal. NULL after saying what is wrong. */
static char *canonical_settings(const struct settings_source *source)
{
    if (source->file == NULL && source->overrides.count == 0)
        return text_copy("");
    struct algprof_settings settings;
    char *text = NULL;
    if (settings_load(&settings, source) && (text = algprof_settings_format(&settings)) == NULL)
        memory_exhausted();
    algprof_settings_release(&settings);
    return text;
}

/* Returns a descriptor that keeps other sweeps out, where the file system can lock, or -1. */
static int enter_directory(const char *directory)
{
    int lock = directory_make(directory) ? open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (lock < 0) {
        say("cannot use %s as a directory: %s", directory, strerror(errno));
        return -1;
    }
    if (faccessat(lock, FORMAT_RUN_FILE, F_OK, 0) == 0)
        say("%s holds a single run; give -o another directory", directory);
    else if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        say("another 'algprof scale' is running in %s", directory);
    else
        return lock;
    close(lock);
    return -1;
}

static bool has_finished_run(const struct study_record *record)
{
    for (size_t i = 0; i < record->ids.count; i++) {
        if (record->attempts[i].state == ATTEMPT_DONE)
            return true;
    }
    return false;
}

static const char *without_secrets(struct study_record *record, const char *line)
{
    struct words words = {0};
    char *hidden =
        words_add_quoted(&words, line) ? words_quote(&words) : text_without_secrets(line);
    const char *kept = names_keep(&record->texts, hidden);
    free(hidden);
    words_release(&words);
    return kept;
}

bool sweep_read_record(struct study_record *record, const char *directory, struct read_error *error)
{
    if (!study_record_read(record, directory, error))
        return false;
    record->job[JOB_COMMAND] = without_secrets(record, record->job[JOB_COMMAND]);
    record->job[JOB_LAUNCHER] = without_secrets(record, record->job[JOB_LAUNCHER]);
    return true;
}

static int open_record(struct study_record *record, const char *directory, char *const *job)
{
    struct read_error error;
    if (study_record_exists(directory) && !sweep_read_record(record, directory, &error)) {
        say("%s", error.message);
        return STATUS_FAILED;
    }
    /* So that a mistyped command can be corrected. */
    if (!has_finished_run(record)) {
        study_record_release(record);
        study_record_init(record);
        for (size_t i = 0; i < JOB_PART_COUNT; i++)
            record->job[i] = names_keep(&record->texts, job[i]);
    }
    for (size_t i = 0; i < JOB_PART_COUNT; i++) {
        if (text_equal(record->job[i], job[i]))
            continue;
        if (i == JOB_SETTINGS)
            say("%s holds runs with other settings; give -o another directory", directory);
        else
            say("%s holds runs with another %s (%s); give -o another directory", directory,
                job_part_names[i], record->job[i][0] != '\0' ? record->job[i] : "none");
        return STATUS_USAGE;
    }
    return KEEP_GOING;
}

static bool is_done(const struct attempt *attempt, const char *directory)
{
    if (attempt->state != ATTEMPT_DONE)
        return false;
    char *fault = cell_fault(directory, attempt);
    bool is_there = fault == NULL;
    free(fault);
    return is_there;
}

/*
 * A whole grid for each repetition, with the cores in turn upwards and downwards, so that a machine
 * that warms up or gets busier favours none of them.
 */
static struct work_list plan(const struct sweep *sweep, struct study_record *record)
{
    struct work_list work_list = {0};
    size_t width = sweep->cores.count;
    size_t cells = width * (sweep->inputs.count > 0 ? sweep->inputs.count : 1);
    for (uint32_t repetition = 1; repetition <= sweep->repetitions; repetition++) {
        for (size_t i = 0; i < cells; i++) {
            size_t column = repetition % 2 == 1 ? i % width : width - 1 - i % width;
            const char *input =
                sweep->inputs.count > 0 ? sweep->inputs.items[i / width] : STUDY_DEFAULT_INPUT;
            char *name = cell_name_input(sweep, i / width);
            uint32_t index =
                study_record_plan(record, sweep->cores.items[column], name, repetition);
            free(name);
            if (is_done(&record->attempts[index], sweep->directory)) {
                work_list.done_before++;
                continue;
            }
            record->attempts[index].state = ATTEMPT_PLANNED;
            APPEND(work_list.items, work_list.count, (struct planned_run){index, input});
        }
    }
    return work_list;
}

static void warn_of_oversubscription(const struct sweep *sweep, struct study_record *record,
                                     const struct work_list *work_list)
{
    struct processors processors = processors_available();
    uint32_t most = 0;
    for (size_t i = 0; i < work_list->count; i++) {
        uint32_t cores = record->attempts[work_list->items[i].attempt].cores;
        most = cores > most ? cores : most;
    }
    if (most <= processors.count)
        return;
    char *warning =
        text_format("the grid goes up to %" PRIu32 " core%s, but %s only %.4g, so the cores are "
                    "oversubscribed%s",
                    most, text_plural(most), processors.limit, processors.count,
                    sweep->launcher.count > 0 ? ", unless the launcher finds others" : "");
    say("warning: %s", warning);
    names_take(&record->warnings, warning);
}

static bool save(const struct study_record *record, const char *directory)
{
    int error = study_record_write(record, directory);
    if (error != 0)
        say("cannot write %s/" STUDY_RECORD_FILE ": %s", directory, strerror(error));
    return error == 0;
}

static void make_attempt(const struct sweep *sweep, struct study_record *record,
                         const struct work_list *work_list, size_t step)
{
    struct attempt *attempt = &record->attempts[work_list->items[step].attempt];
    char *cell = cell_describe(record, attempt);
    char *name = cell_free_name(sweep->directory, attempt);
    attempt->name = names_keep(&record->texts, name);
    say("[%zu/%zu] %s", work_list->done_before + step + 1,
        work_list->done_before + work_list->count, cell);

    struct child_outcome end = cell_run(sweep, attempt, work_list->items[step].input);
    /* Even a job that exits with 0 then may not have done all its work. */
    if (end.interruption != 0) {
        say("interrupted; the same command resumes, with -o %s", sweep->directory);
        job_repeat_signal(end.interruption);
        exit(STATUS_FAILED);
    }
    if (end.failure != NULL)
        say("%s: the job %s", cell, end.failure);
    attempt->state = end.failure != NULL ? ATTEMPT_FAILED : ATTEMPT_DONE;
    attempt->failure = names_keep(&record->texts, end.failure != NULL ? end.failure : "");
    free(end.failure);
    free(name);
    free(cell);
}

static int work_through(const struct sweep *sweep, struct study_record *record, size_t *failures)
{
    struct work_list work_list = plan(sweep, record);
    if (work_list.done_before > 0)
        say("resuming: %zu of %zu runs are in %s already", work_list.done_before,
            work_list.done_before + work_list.count, sweep->directory);
    warn_of_oversubscription(sweep, record, &work_list);
    bool is_saved = work_list.count == 0 || save(record, sweep->directory);
    for (size_t step = 0; is_saved && step < work_list.count; step++) {
        make_attempt(sweep, record, &work_list, step);
        *failures += record->attempts[work_list.items[step].attempt].state == ATTEMPT_FAILED;
        is_saved = save(record, sweep->directory);
    }
    free(work_list.items);
    return is_saved ? KEEP_GOING : STATUS_FAILED;
}

static int run_job(const struct sweep *sweep, char *const *job, size_t *failures)
{
    int lock = enter_directory(sweep->directory);
    if (lock < 0)
        return STATUS_FAILED;
    struct study_record record;
    study_record_init(&record);
    int status = open_record(&record, sweep->directory, job);
    if (status == KEEP_GOING)
        status = work_through(sweep, &record, failures);
    study_record_release(&record);
    close(lock);
    return status;
}

int sweep_run(const struct sweep *sweep, size_t *failures)
{
    char *job[JOB_PART_COUNT] = {[JOB_COMMAND] = words_quote(&sweep->command),
                                 [JOB_LAUNCHER] = words_quote(&sweep->launcher),
                                 [JOB_SETTINGS] = canonical_settings(&sweep->settings)};
    inputs_add_command(sweep->command.items);
    inputs_add_command(sweep->inputs.items);
    int status = job[JOB_SETTINGS] != NULL ? run_job(sweep, job, failures) : STATUS_USAGE;
    for (size_t i = 0; i < JOB_PART_COUNT; i++)
        free(job[i]);
    return status;
}

void sweep_release(struct sweep *sweep)
{
    free(sweep->cores.items);
    words_release(&sweep->inputs);
    words_release(&sweep->launcher);
    words_release(&sweep->settings.overrides);
    words_release(&sweep->command);
}
