/* SPDX-License-Identifier: MIT */
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/secrets.h"
#include "base/status.h"
#include "base/text.h"
#include "cli/common/db_request.h"
#include "cli/common/provenance.h"
#include "cli/common/warnings.h"
#include "history/store/profile_secrets.h"

void db_request_release(struct db_request *request)
{
    store_close(request->store);
    request->store = NULL;
    facts_release(&request->metadata);
}

static int take_metadata(void *place, const struct given_option *given)
{
    const char *assignment = given->value;
    const char *equals = strchr(assignment, '=');
    if (equals == NULL || equals == assignment)
        return usage_error(given->command, "--meta needs KEY=VALUE, not '%s'", assignment);
    char *key = text_format("%.*s", (int)(equals - assignment), assignment);
    facts_set(place, key, equals + 1);
    free(key);
    return KEEP_GOING;
}

const struct command_option option_db = {
    "db", "DATABASE", take_name,
    .help =
        "an SQLite file or a postgresql:// URL (default: ALGPROF_DB, or else " DB_DEFAULT_FILE ")"};

const struct command_option option_project = {"project", "P", take_name,
                                              .help = "the project that the experiment belongs to"};

const struct command_option option_experiment = {
    "experiment", "E", take_name, .help = "the experiment that the trials belong to"};

const struct command_option option_meta = {
    "meta", "KEY=VALUE", take_metadata,
    .help = "store this metadata with a new trial; may be repeated",
    .manual = "It replaces the commit, branch or host that algprof finds. Passwords are left out."};

int db_require_experiment(const struct db_request *request)
{
    if (request->in.project != NULL && request->in.experiment != NULL)
        return KEEP_GOING;
    return usage_error(request->command, "give both --project and --experiment");
}

int db_failure(const struct db_request *request)
{
    say("%s", request->error.message);
    return STATUS_FAILED;
}

static bool check(const struct db_request *request, bool ok)
{
    if (!ok)
        db_failure(request);
    return ok;
}

bool db_open(struct db_request *request, enum store_access access)
{
    store_close(request->store);
    request->store = store_open(database_location(request->location), access, &request->error);
    return check(request, request->store != NULL);
}

char *db_hide_secrets(const struct db_request *request, const char *text)
{
    struct names known = {0};
    secrets_learn(&known, database_location(request->location));
    char *hidden = secrets_hide(text, &known);
    names_release(&known);
    return hidden;
}

/* A run as it would be stored. */
struct candidate {
    struct profile profile;
    struct facts metadata;
    char *label;
    struct new_trial trial;
};

static void gather_metadata(const struct db_request *request, struct candidate *candidate)
{
    struct facts all = {0};
    for (size_t i = 0; i < request->metadata.keys.count; i++)
        facts_set(&all, request->metadata.keys.texts[i], request->metadata.values[i]);
    provenance_add(&all, &candidate->profile, request->checkout != NULL ? request->checkout : ".");
    for (size_t i = 0; i < all.keys.count; i++) {
        char *key = db_hide_secrets(request, all.keys.texts[i]);
        char *value = db_hide_secrets(request, all.values[i]);
        facts_set(&candidate->metadata, key,
                  algprof_secrets_is_key(all.keys.texts[i]) ? SECRET_MASK : value);
        free(value);
        free(key);
    }
    facts_release(&all);
}

static bool candidate_load(struct candidate *candidate, const struct db_request *request,
                           struct profile_scope scope, const char *const *paths, size_t path_count)
{
    struct query query = {.database = request->location, .top = QUERY_DEFAULT_ROWS, .is_raw = true};
    *candidate = (struct candidate){0};
    if (!query_load(&query, &candidate->profile, scope, paths, path_count))
        return false;

    struct names known = {0};
    secrets_learn(&known, database_location(request->location));
    profile_hide_secrets(&candidate->profile, &known);
    names_release(&known);
    gather_metadata(request, candidate);
    if (request->label != NULL && request->label[0] != '\0')
        candidate->label = db_hide_secrets(request, request->label);
    candidate->trial = (struct new_trial){request->in, candidate->label, &candidate->metadata,
                                          &candidate->profile};
    return true;
}

static void candidate_release(struct candidate *candidate)
{
    profile_release(&candidate->profile);
    facts_release(&candidate->metadata);
    free(candidate->label);
}

bool db_add_paths(struct db_request *request, const char *const *paths, size_t path_count,
                  int64_t *id, bool *is_new)
{
    struct candidate candidate;
    bool ok = candidate_load(&candidate, request, store_scope(), paths, path_count) &&
              db_open(request, STORE_CREATE) &&
              check(request, store_add(request->store, candidate.trial, id, is_new));
    if (ok && request->shows_warnings)
        warnings_print(&candidate.profile, QUERY_DEFAULT_ROWS);
    candidate_release(&candidate);
    return ok;
}

/* Sets `*id` if the path names one of the experiment's own trials. */
static bool find_named(struct db_request *request, const char *path, int64_t *id)
{
    struct trial_filter filter = {.in = request->in};
    struct trials trials = {0};
    bool ok = trial_path_find(request->store, text_after(path, TRIAL_PREFIX), &filter.id,
                              &request->error) &&
              store_list(request->store, filter, &trials);
    *id = trials.count > 0 ? filter.id : 0;
    trials_release(&trials);
    return check(request, ok);
}

bool db_find_paths(struct db_request *request, const char *const *paths, size_t path_count,
                   int64_t *id)
{
    *id = 0;
    if (path_count == 1 && path_is_trial(paths[0]) && !find_named(request, paths[0], id))
        return false;
    if (*id != 0)
        return true;
    struct candidate candidate;
    bool ok = candidate_load(&candidate, request, store_search_scope(), paths, path_count) &&
              check(request, store_find_same(request->store, candidate.trial, id));
    candidate_release(&candidate);
    return ok;
}

bool db_load(struct db_request *request, const struct query *query, int64_t id,
             struct profile *profile, struct profile_scope scope)
{
    profile_init(profile, scope);
    if (!check(request, store_load(request->store, id, profile)))
        return false;
    query_prepare(query, profile);
    return true;
}
