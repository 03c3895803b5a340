/* SPDX-License-Identifier: MIT */
#include "cli/commands/scale/gather.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "analysis/scaling/measure.h"
#include "base/inputs.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/commands/scale/cell.h"
#include "cli/commands/scale/sweep.h"
#include "cli/common/trial_path.h"
#include "cli/common/warnings.h"
#include "dumps/format.h"
#include "dumps/read/pascal.h"
#include "dumps/read/recognise.h"
#include "dumps/read/tau.h"
#include "dumps/run/directory.h"

void gathering_init(struct gathering *gathering, const struct query *query)
{
    *gathering = (struct gathering){.query = query, .failed = json_array()};
    study_init(&gathering->study);
}

void gathering_release(struct gathering *gathering)
{
    study_release(&gathering->study);
    json_decref(gathering->failed);
    table_release(&gathering->seen);
    copies_release(&gathering->copies);
}

/* A run is known by its first journal, which has the time at which it began. */
static bool is_copy(struct gathering *gathering, const char *directory)
{
    struct names journals = {0};
    directory_list(directory, FORMAT_JOURNAL_PREFIX, &journals);
    char *path = journals.count > 0 ? path_join(directory, journals.texts[0]) : NULL;
    bool has_original = path != NULL && copies_find_original(&gathering->copies, path) != NULL;
    if (has_original)
        study_warn(&gathering->study, "note: %s is a copy of another run, and was left out",
                   directory);
    free(path);
    names_release(&journals);
    return has_original;
}

/* A run that is reached twice, or was copied, is not a further repetition. */
static bool is_first_visit(struct gathering *gathering, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    return table_entry(&gathering->seen, file_key(&status))->count++ == 0 &&
           !is_copy(gathering, path);
}

static bool choose_metric(const struct query *query, const struct profile *profile,
                          struct measure_request *request, struct read_error *error)
{
    bool is_chosen = query->metric != NULL;
    request->metric =
        is_chosen ? names_find(&profile->metrics, query->metric) : measure_metric(profile);
    bool is_time = profile->timed_threads.count > 0 || request->metric == measure_metric(profile);
    if (request->metric != NOT_FOUND && is_time)
        return true;
    char *known = names_join(&profile->metrics, " ");
    read_error_set(error, "%s has no elapsed time%s%s, but: %s; %s", request->path,
                   is_chosen ? " named " : "", is_chosen ? query->metric : "",
                   known[0] != '\0' ? known : "nothing",
                   profile->timed_threads.count > 0 ? "--metric names the one to use"
                                                    : "'algprof run --native' records wall_ns");
    free(known);
    return false;
}

/* A warning that many runs share is given once. Only those of an incomplete run name the run. */
static void take_warnings(struct study *study, const struct profile *profile, const char *path)
{
    for (size_t i = 0; i < profile->warnings.count; i++) {
        if (profile->incomplete)
            study_warn(study, "%s: %s", path, profile->warnings.texts[i]);
        else
            study_warn(study, "%s", profile->warnings.texts[i]);
    }
}

static bool read_run(struct gathering *gathering, struct measure_request request,
                     struct read_error *error)
{
    struct profile profile;
    profile_init(&profile, measure_scope(!directory_holds(request.path, FORMAT_RUN_FILE)));
    bool ok = paths_load(&profile, gathering->query->database, &request.path, 1, error) &&
              choose_metric(gathering->query, &profile, &request, error) &&
              (measure_profile(&gathering->study, &profile, request) ||
               read_error_set(error, "%s has recorded no time", request.path));
    if (ok) {
        warnings_add_unmatched(&profile, &request.path, 1);
        take_warnings(&gathering->study, &profile, request.path);
    }
    profile_release(&profile);
    return ok;
}

static void note_failure(struct gathering *gathering, const struct study_record *record,
                         const struct attempt *attempt, const char *path, const char *failure)
{
    char *cell = cell_describe(record, attempt);
    study_warn(&gathering->study, "the run on %s failed, and is left out: %s", cell, failure);
    json_array_append_new(gathering->failed,
                          json_pack("{sIsosIsoso}", "cores", (json_int_t)attempt->cores, "input",
                                    json_of_text(record->inputs.texts[attempt->input]),
                                    "repetition", (json_int_t)attempt->repetition, "path",
                                    json_of_text(path), "cause", json_of_text(failure)));
    free(cell);
}

static void read_attempt(struct gathering *gathering, const char *directory,
                         const struct study_record *record, const struct attempt *attempt,
                         uint64_t first_run)
{
    struct study *study = &gathering->study;
    struct read_error error;
    char *path = path_join(directory, attempt->name);
    struct measure_request request = {path, record->inputs.texts[attempt->input], attempt->cores,
                                      0};
    if (attempt->state == ATTEMPT_FAILED) {
        read_error_set(&error, "the job %s; see %s.log", attempt->failure, path);
        note_failure(gathering, record, attempt, path, error.message);
    } else if (is_first_visit(gathering, path)) {
        if (read_run(gathering, request, &error))
            study->runs[study->run_count - 1].order = first_run << 32 | attempt->repetition;
        else
            note_failure(gathering, record, attempt, path, error.message);
    }
    free(path);
}

static bool read_sweep(struct gathering *gathering, const char *directory, struct read_error *error)
{
    struct study *study = &gathering->study;
    struct study_record record;
    study_record_init(&record);
    bool ok = sweep_read_record(&record, directory, error);
    if (ok && gathering->command == NULL)
        gathering->command = names_keep(&study->texts, record.job[JOB_COMMAND]);
    for (size_t i = 0; ok && i < record.inputs.count; i++)
        names_add(&study->inputs, record.inputs.texts[i]);
    for (size_t i = 0; ok && i < record.warnings.count; i++)
        study_warn(study, "%s", record.warnings.texts[i]);
    size_t missing = 0;
    size_t first_run = study->run_count;
    for (size_t i = 0; ok && i < record.ids.count; i++) {
        if (record.attempts[i].state == ATTEMPT_PLANNED)
            missing++;
        else
            read_attempt(gathering, directory, &record, &record.attempts[i], first_run);
    }
    if (missing > 0)
        study_warn(study, "%s lacks %zu of its %zu runs; the command that began it resumes it",
                   directory, missing, record.ids.count);
    study_record_release(&record);
    return ok;
}

/* The paths of a directory's subdirectories, if it holds those and no profile of its own. */
static void list_runs(const char *directory, struct names *runs)
{
    struct names entries = {0};
    bool has_profile = !directory_list(directory, "", &entries);
    for (size_t i = 0; !has_profile && i < entries.count; i++) {
        const char *name = entries.texts[i];
        char *path = path_join(directory, name);
        has_profile = text_equal(name, FORMAT_RUN_FILE) ||
                      text_after(name, TAU_METRIC_DIRECTORY) != NULL || file_may_be_profile(path);
        if (name[0] != '.' && path_is_directory(path))
            names_add(runs, path);
        free(path);
    }
    if (has_profile)
        names_release(runs);
    names_release(&entries);
}

static bool read_path(struct gathering *gathering, struct measure_request request,
                      struct read_error *error)
{
    const char *path = request.path;
    if (!is_first_visit(gathering, path))
        return true;
    bool is_sweep = study_record_exists(path);
    if (is_sweep || pascal_recognises(path)) {
        if (request.cores != 0 || request.input != NULL)
            return read_error_set(
                error, "%s has cores and inputs of its own; leave out --cores and --inputs", path);
        return is_sweep ? read_sweep(gathering, path, error)
                        : pascal_read(&gathering->study, path, error);
    }
    struct names runs = {0};
    list_runs(path, &runs);
    bool ok = runs.count > 0 || read_run(gathering, request, error);
    for (size_t i = 0; ok && i < runs.count; i++) {
        request.path = runs.texts[i];
        ok = read_path(gathering, request, error);
    }
    names_release(&runs);
    return ok;
}

bool gather_path(struct gathering *gathering, const char *path, uint32_t cores, const char *input)
{
    struct read_error error;
    bool ok = read_path(gathering, (struct measure_request){path, input, cores, 0}, &error);
    if (!ok)
        say("%s", error.message);
    return ok;
}
