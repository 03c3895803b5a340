/* SPDX-License-Identifier: MIT */
#include "dumps/read/load.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/inputs.h"
#include "base/text.h"
#include "dumps/format.h"
#include "dumps/read/recognise.h"
#include "dumps/read/tau.h"
#include "dumps/run/copies.h"
#include "dumps/run/directory.h"
#include "dumps/run/endings.h"
#include "dumps/run/io_journal.h"
#include "dumps/run/journal.h"
#include "dumps/run/parts.h"
#include "dumps/run/study_record.h"

struct loader {
    struct profile *profile;
    struct read_error *error;
    uint64_t only_pid;     /* or 0 */
    struct names journals; /* their paths */
    struct names empty_files;
    struct names exports;       /* which wait until the dumps that they may repeat have been read */
    size_t directory_processes; /* how many were found in directories; they come first */
    struct table visited;
    struct copies copies;
    bool has_run;
};

static bool fail_on(struct loader *loader, const char *path)
{
    return read_error_set(loader->error, "%s: %s", path, strerror(errno));
}

static bool is_first_visit(struct loader *loader, const char *path, const struct stat *status)
{
    inputs_add(path);
    return table_entry(&loader->visited, file_key(status))->count++ == 0;
}

static bool is_unvisited_file(const struct loader *loader, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           table_find(&loader->visited, file_key(&status)) == NOT_FOUND;
}

static bool load_dump(struct loader *loader, const char *path, bool is_own)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_on(loader, path);
    if (!is_first_visit(loader, path, &status))
        return true;
    /* Callgrind leaves an empty file beside those of --separate-threads, and when it is killed. */
    if (!is_own && S_ISREG(status.st_mode) && status.st_size == 0) {
        names_add(&loader->empty_files, path);
        return true;
    }
    const char *original =
        S_ISREG(status.st_mode) ? copies_find_original(&loader->copies, path) : NULL;
    if (original != NULL && !is_own)
        profile_warn(loader->profile, "note: %s is a copy of %s, and was left out", path, original);
    if (original != NULL)
        return true;
    if (!is_own && S_ISREG(status.st_mode) && parts_is_export(path)) {
        names_add(&loader->exports, path);
        return true;
    }
    return file_read_profile(loader->profile, path, loader->error);
}

static bool load_export(struct loader *loader, const char *path, struct names *exported)
{
    struct export_sources sources = parts_of_export(loader->profile, path, exported);
    if (sources.read > 0 && sources.read < sources.count)
        return read_error_set(loader->error,
                              "%s is an export that holds dumps of the other PATHs, which would "
                              "count twice; give only the one or the others",
                              path);
    if (sources.read > 0) {
        profile_warn(loader->profile,
                     "note: %s is an export of dumps that are counted already, and was left out",
                     path);
        return true;
    }
    /* They may hold different components or metrics of those dumps. */
    if (sources.exported > 0)
        profile_warn(loader->profile,
                     "%s was made from the same dumps as another export, so costs may count twice",
                     path);
    return file_read_profile(loader->profile, path, loader->error);
}

static bool load_exports(struct loader *loader)
{
    struct names exported = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < loader->exports.count; i++)
        ok = load_export(loader, loader->exports.texts[i], &exported);
    names_release(&exported);
    return ok;
}

static bool load_journal(struct loader *loader, const char *path, struct names *dump_files)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_on(loader, path);
    if (!is_first_visit(loader, path, &status))
        return true;
    bool is_copy = false;
    bool ok = journal_read(loader->profile, path, dump_files, &is_copy, loader->error);
    if (!is_copy)
        names_add(&loader->journals, path);
    return ok;
}

static bool load_file(struct loader *loader, const char *path)
{
    char *journal = path_or_gzipped(directory_journal_of(path));
    bool has_journal = journal != NULL && access(journal, F_OK) == 0;
    loader->profile->is_excerpt |= has_journal;
    /* The journal is first, since a filter may ask for the rank. */
    bool ok = (!has_journal || load_journal(loader, journal, NULL)) &&
              load_dump(loader, path, has_journal);
    free(journal);
    return ok;
}

static bool load_named_dumps(struct loader *loader, const char *directory,
                             const struct names *files)
{
    const char *first_missing = NULL;
    size_t missing = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < files->count; i++) {
        const char *file = files->texts[i];
        char *path = path_or_gzipped(file[0] == '/' ? text_copy(file) : path_join(directory, file));
        struct stat status;
        /* --callgrind-out-file may have sent it to a device or a pipe, which keeps nothing. */
        bool is_kept = stat(path, &status) == 0 ? S_ISREG(status.st_mode) : errno != ENOENT;
        if (is_kept)
            ok = load_dump(loader, path, true);
        else if (missing++ == 0)
            first_missing = file;
        free(path);
    }
    if (missing == 1)
        profile_warn_incomplete(loader->profile, "the dump %s is missing", first_missing);
    else if (missing > 1)
        profile_warn_incomplete(loader->profile, "the dump %s and %zu more are missing",
                                first_missing, missing - 1);
    loader->profile->costs_lost |= missing > 0;
    return ok;
}

static bool load_process(struct loader *loader, const char *directory, const char *journal)
{
    struct names dump_files = {0};
    char *path = path_join(directory, journal);
    bool ok =
        load_journal(loader, path, &dump_files) && load_named_dumps(loader, directory, &dump_files);
    free(path);
    names_release(&dump_files);
    return ok;
}

/* Those that no journal names, such as one that was renamed just before a kill. */
static bool load_other_dumps(struct loader *loader, const char *directory,
                             const struct names *files)
{
    bool ok = true;
    size_t first = loader->profile->dump_count;
    for (size_t i = 0; ok && i < files->count; i++) {
        char *path = path_join(directory, files->texts[i]);
        if (is_unvisited_file(loader, path) && parts_is_export(path))
            profile_warn(loader->profile, "note: %s is an export, and was left out", path);
        else
            ok = load_dump(loader, path, true);
        free(path);
    }
    for (size_t i = first; ok && i < loader->profile->dump_count; i++) {
        const struct process *process =
            &loader->profile->processes[loader->profile->dumps[i].process];
        if (!process->has_journal)
            profile_warn_incomplete(loader->profile,
                                    "process %" PRIu64 " has no journal, so its events are unknown",
                                    process->pid);
    }
    return ok;
}

/* A file with such a name must be a profile, so that a damaged one is never just left out. */
static bool has_profile_name(const char *name)
{
    return text_after(name, FORMAT_ANY_DUMP_PREFIX) != NULL ||
           text_after(name, "cachegrind.out") != NULL || tau_is_file_name(name);
}

/* Those with the usual names go first, since of TAU's files for one thread the first holds. */
static bool load_by_content(struct loader *loader, const char *directory, size_t *found)
{
    struct names files = {0};
    const char *first_other = NULL;
    size_t others = 0;
    inputs_add(directory);
    bool ok = directory_list(directory, "", &files) || fail_on(loader, directory);
    for (size_t i = 0; ok && i < 2 * files.count; i++) {
        bool is_usual = i < files.count;
        const char *name = files.texts[is_usual ? i : i - files.count];
        if (name[0] == '.' ||
            (has_profile_name(name) && !copies_is_named_after_another(&files, name)) != is_usual)
            continue;
        char *path = path_join(directory, name);
        if (is_usual || file_may_be_profile(path)) {
            ++*found;
            ok = load_dump(loader, path, tau_is_file_name(name));
        } else if (!path_is_directory(path) && others++ == 0) {
            first_other = name;
        }
        free(path);
    }
    if (others > 0)
        profile_warn(loader->profile, "note: %s has %zu other file%s, left out as no profile: %s%s",
                     directory, others, text_plural(others), first_other,
                     others > 1 ? ", ..." : "");
    names_release(&files);
    return ok;
}

static bool refuse_directory(struct loader *loader, const char *directory)
{
    bool is_diagnosis = directory_holds(directory, FORMAT_DIAGNOSIS_FILE);
    if (!is_diagnosis && !study_record_exists(directory))
        return read_error_set(
            loader->error, "%s is not a run directory, and no file in it is a profile", directory);
    return read_error_set(
        loader->error, "%s holds a %s; give it to 'algprof %s', or name one of the runs inside it",
        directory, is_diagnosis ? "diagnosis" : "scaling study",
        is_diagnosis ? "diagnose" : "scale");
}

/* Another tool's directory. Of its subdirectories, only those of TAU's metrics are read. */
static bool load_foreign(struct loader *loader, const char *directory)
{
    struct names metrics = {0};
    size_t found = 0;
    size_t previous = 0;
    bool ok =
        load_by_content(loader, directory, &found) &&
        (directory_list(directory, TAU_METRIC_DIRECTORY, &metrics) || fail_on(loader, directory));
    for (size_t i = 0; ok && i < metrics.count; i++) {
        char *path = path_join(directory, metrics.texts[i]);
        size_t count = 0;
        ok = load_by_content(loader, path, &count);
        if (i > 0 && count != previous)
            profile_warn_incomplete(loader->profile, "%s has %zu profile%s, but %s has %zu", path,
                                    count, text_plural(count), metrics.texts[i - 1], previous);
        previous = count;
        found += count;
        free(path);
    }
    names_release(&metrics);
    return ok && (found > 0 || refuse_directory(loader, directory));
}

static void warn_of_unfinished(struct loader *loader, const char *directory)
{
    struct names markers = {0};
    directory_list(directory, FORMAT_UNFINISHED_PREFIX, &markers);
    if (markers.count > 0)
        profile_warn_incomplete(loader->profile,
                                "an 'algprof run --native' still runs, was killed, or could not "
                                "write; its costs are missing (see %s%s)",
                                markers.texts[0], markers.count > 1 ? " and the like" : "");
    names_release(&markers);
    if (directory_holds(directory, FORMAT_LOST_CALLS_FILE))
        profile_warn_incomplete(loader->profile, "a process made calls that it could not pass to "
                                                 "'algprof run --native', or made them too late");
}

/* Also those that this command will not read, such as the traces. */
static void add_inputs(const char *directory)
{
    struct names files = {0};
    directory_list(directory, "", &files);
    for (size_t i = 0; i < files.count; i++) {
        char *path = path_join(directory, files.texts[i]);
        if (directory_is_run_file(files.texts[i]))
            inputs_add(path);
        free(path);
    }
    names_release(&files);
}

static bool load_listed(struct loader *loader, const char *directory, const struct names *journals,
                        const struct names *dumps)
{
    bool is_run = directory_holds(directory, FORMAT_RUN_FILE);
    if (is_run) {
        char *id = directory_run_id(directory, loader->error);
        if (id == NULL)
            return false;
        free(id);
    }
    if (is_run && loader->only_pid == 0) {
        warn_of_unfinished(loader, directory);
        add_inputs(directory);
    }
    if (directory_holds(directory, FORMAT_REMOVED_FILE)) {
        profile_warn_incomplete(loader->profile,
                                "files of %s were removed while the job ran, with their costs",
                                directory);
        is_run = loader->profile->costs_lost = true;
    }
    if (is_run && journals->count == 0 && dumps->count == 0)
        profile_warn_incomplete(loader->profile, "no process has written to %s", directory);
    if (!is_run && journals->count == 0)
        return load_foreign(loader, directory);
    loader->has_run = true;

    for (size_t i = 0; i < journals->count; i++) {
        if (!load_process(loader, directory, journals->texts[i]))
            return false;
    }
    return load_other_dumps(loader, directory, dumps);
}

static bool load_directory(struct loader *loader, const char *directory)
{
    struct names journals = {0};
    struct names dumps = {0};
    bool listed = true;
    /* Dumps first: in a live run, each one listed then has its journal listed too. */
    if (loader->only_pid == 0)
        listed = copies_list_originals(directory, FORMAT_ANY_DUMP_PREFIX, &dumps) &&
                 copies_list_originals(directory, FORMAT_JOURNAL_PREFIX, &journals);
    else
        directory_find_journals(directory, loader->only_pid, &journals);
    bool ok =
        listed ? load_listed(loader, directory, &journals, &dumps) : fail_on(loader, directory);
    names_release(&journals);
    names_release(&dumps);
    return ok;
}

static void require_every_process(struct profile *profile)
{
    if (profile->forks > profile->known_forks)
        profile_warn_incomplete(profile,
                                "the files of %" PRIu64 " of the job's processes are missing",
                                profile->forks - profile->known_forks);
    bool has_child = false;
    for (size_t i = 0; i < profile->process_ids.count; i++) {
        if (profile->processes[i].has_journal && profile->processes[i].parent == 0)
            return;
        has_child |= profile->processes[i].has_journal;
    }
    if (has_child)
        profile_warn_incomplete(profile, "the journal of the job's first process is missing");
    profile->costs_lost |= has_child;
}

/* The ranks of a job may each have a sidecar, which knows only whether its own count is whole. */
static void drop_partial_instructions(struct profile *profile)
{
    uint32_t metric = names_find(&profile->metrics, FORMAT_INSTRUCTIONS);
    if (metric == NOT_FOUND || !profile->lacks_instructions)
        return;
    profile_remove_metric(profile, metric);
    profile_warn(profile, "note: the metric " FORMAT_INSTRUCTIONS
                          " is left out, since it was not counted in every process");
}

static bool finish(struct loader *loader)
{
    struct profile *profile = loader->profile;
    for (size_t i = 0; i < loader->empty_files.count; i++) {
        const char *path = loader->empty_files.texts[i];
        if (profile->dump_count == 0 && !loader->has_run)
            return read_error_set(loader->error, "%s:1: the file is empty", path);
        profile_warn(profile, "%s is empty, and was left out", path);
    }
    parts_require_expected(profile);
    parts_require_sequence(profile, loader->directory_processes);
    endings_judge(profile);
    if (loader->has_run && loader->only_pid == 0 && !profile->is_excerpt)
        require_every_process(profile);

    bool wants_shares = profile_keeps(profile, BY_SHARE) || profile_keeps(profile, BY_EVENT);
    for (size_t i = 0; wants_shares && i < loader->journals.count; i++) {
        if (!journal_read_shares(profile, loader->journals.texts[i], loader->error))
            return false;
    }
    drop_partial_instructions(profile);
    return true;
}

static bool load(struct loader *loader, const char *const *paths, size_t path_count)
{
    bool ok = true;
    /* Whole runs go first, so that one dump of a run cannot hide the rest of its journal. */
    for (size_t i = 0; ok && i < path_count; i++)
        ok = !path_is_directory(paths[i]) || load_directory(loader, paths[i]);
    size_t whole_count = loader->journals.count;
    loader->directory_processes = loader->profile->process_ids.count;
    for (size_t i = 0; ok && i < path_count; i++)
        ok = path_is_directory(paths[i]) || load_file(loader, paths[i]);
    /* What counts as I/O may take a look at every journal, which not every rank can afford. */
    bool wants_io = loader->only_pid == 0 || profile_keeps(loader->profile, BY_FILE);
    ok = ok && load_exports(loader) && finish(loader) &&
         (!wants_io ||
          io_read_journals(loader->profile, &loader->journals, whole_count, loader->error));
    names_release(&loader->journals);
    names_release(&loader->empty_files);
    names_release(&loader->exports);
    table_release(&loader->visited);
    copies_release(&loader->copies);
    return ok;
}

bool profile_load(struct profile *profile, const char *const *paths, size_t path_count,
                  struct read_error *error)
{
    struct loader loader = {.profile = profile, .error = error};
    return load(&loader, paths, path_count);
}

bool profile_load_pid(struct profile *profile, const char *directory, uint64_t pid,
                      struct read_error *error)
{
    struct loader loader = {.profile = profile, .error = error, .only_pid = pid};
    return load(&loader, &directory, 1);
}
