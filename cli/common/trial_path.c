/* SPDX-License-Identifier: MIT */
#include "cli/common/trial_path.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "dumps/read/load.h"
#include "dumps/run/dump_filter.h"
#include "history/store/profile_secrets.h"

const char *database_location(const char *given)
{
    if (given != NULL)
        return given;
    const char *variable = getenv("ALGPROF_DB");
    return variable != NULL && variable[0] != '\0' ? variable : DB_DEFAULT_FILE;
}

bool path_is_trial(const char *path)
{
    return text_after(path, TRIAL_PREFIX) != NULL && access(path, F_OK) != 0;
}

/* The oldest of the filter's `last` trials. Leaves `*id` alone if there are fewer. */
static bool find_by_filter(struct store *store, struct trial_filter filter, int64_t *id)
{
    struct trials trials;
    bool ok = store_list(store, filter, &trials);
    if (ok && trials.count == filter.last)
        *id = trials.items[0].id;
    trials_release(&trials);
    return ok;
}

static bool find_in_experiment(struct store *store, struct experiment_name in, const char *which,
                               int64_t *id)
{
    struct trial_filter filter = {.in = in, .last = 1};
    const char *distance = text_after(which, "latest~");
    uint64_t back = 0;
    if (distance != NULL && text_to_number(distance, &back) && back < UINT32_MAX)
        filter.last += back;
    else if (text_equal(which, "accepted"))
        filter.only_accepted = true;
    else if (!text_equal(which, "latest"))
        filter.label = which;
    return find_by_filter(store, filter, id);
}

/* Any of the three may have slashes in it, so this tries each way to split them. */
static bool find_by_names(struct store *store, const char *name, int64_t *id)
{
    size_t length = strlen(name);
    bool ok = true;
    for (size_t first = 0; first < length; first++) {
        for (size_t end = first + 1; ok && *id == 0 && name[first] == '/' && end <= length; end++) {
            if (end < length && name[end] != '/')
                continue;
            char *parts = text_copy(name);
            parts[first] = parts[end] = '\0';
            ok = find_in_experiment(store, (struct experiment_name){parts, parts + first + 1},
                                    end < length ? parts + end + 1 : "latest", id);
            free(parts);
        }
    }
    return ok;
}

bool trial_path_find(struct store *store, const char *name, int64_t *id, struct read_error *error)
{
    uint64_t number = 0;
    bool ok = true;
    *id = 0;
    if (strchr(name, '/') != NULL)
        ok = find_by_names(store, name, id);
    else if (!text_to_number(name, &number))
        return read_error_set(error,
                              "'%s' names no trial: write trial:ID or trial:PROJECT/EXPERIMENT, "
                              "which /LABEL, /latest~N or /accepted may follow",
                              name);
    else if (number > 0 && number <= INT64_MAX)
        ok = find_by_filter(store, (struct trial_filter){.id = (int64_t)number, .last = 1}, id);
    if (ok && *id == 0)
        return read_error_set(error, "%s: there is no trial %s; 'algprof db list' shows them",
                              store_name(store), name);
    return ok;
}

static struct key key_of_dump(const struct profile *profile, const struct profile *owner,
                              const struct dump *dump)
{
    const char *process = owner->process_ids.texts[dump->process];
    return (struct key){.subject = names_find(&profile->process_ids, process),
                        .detail = dump->part};
}

/* A trial is the sum of its dumps, so it can be left out only if the profile has all of them. */
static bool load_unless_copy(struct store *store, int64_t id, struct profile *profile,
                             struct read_error *error)
{
    struct profile trial;
    struct table dumps = {0};
    size_t known = 0;
    profile_init(&trial, (struct profile_scope){0});
    bool ok = profile->dump_count == 0 || store_load(store, id, &trial);
    for (size_t i = 0; i < profile->dump_count; i++)
        table_intern(&dumps, key_of_dump(profile, profile, &profile->dumps[i]));
    for (size_t i = 0; ok && i < trial.dump_count; i++) {
        /* Only the processes that algprof recorded have names that no other run has. */
        known += trial.processes[trial.dumps[i].process].state != PROCESS_UNRECORDED &&
                 table_find(&dumps, key_of_dump(profile, &trial, &trial.dumps[i])) != NOT_FOUND;
    }
    if (known > 0 && known < trial.dump_count)
        ok = read_error_set(error,
                            "trial %" PRId64 " shares some dumps with the other paths, "
                            "which would count twice",
                            id);
    profile_release(&trial);
    table_release(&dumps);
    return ok && (known > 0 || store_load(store, id, profile));
}

static bool load_trials(struct profile *profile, const char *location, const struct names *names,
                        struct read_error *error)
{
    const struct dump_filter *filter = profile->scope.filter;
    if (filter != NULL && (filter->processes.count > 0 || filter->wants_event != NULL))
        return read_error_set(error, "a trial has its dumps added up, so --process and --event "
                                     "need the run's own files");
    struct store *store = store_open(location, STORE_READ, error);
    struct table loaded = {0};
    bool ok = store != NULL;
    for (size_t i = 0; ok && i < names->count; i++) {
        int64_t id = 0;
        ok = trial_path_find(store, names->texts[i], &id, error);
        if (ok && table_entry(&loaded, (struct key){.detail = (uint64_t)id})->count++ == 0)
            ok = load_unless_copy(store, id, profile, error);
    }
    table_release(&loaded);
    store_close(store);
    return ok;
}

bool paths_load(struct profile *profile, const char *database, const char *const *paths,
                size_t path_count, struct read_error *error)
{
    const char **files = memory_zeroed(path_count, sizeof *files);
    size_t file_count = 0;
    struct names trials = {0};
    for (size_t i = 0; i < path_count; i++) {
        if (path_is_trial(paths[i]))
            names_add(&trials, text_after(paths[i], TRIAL_PREFIX));
        else
            files[file_count++] = paths[i];
    }
    bool ok =
        profile_load(profile, files, file_count, error) &&
        (trials.count == 0 || load_trials(profile, database_location(database), &trials, error));
    if (ok)
        profile_hide_secrets(profile, NULL);
    names_release(&trials);
    free(files);
    return ok;
}
