/* SPDX-License-Identifier: MIT */
/* What the commands that use the performance database have in common. */
#ifndef ALGPROF_CLI_COMMON_DB_REQUEST_H
#define ALGPROF_CLI_COMMON_DB_REQUEST_H

#include "cli/common/query.h"
#include "cli/common/trial_path.h"
#include "history/store/store.h"

/* Starts as all zero, but for the command. */
struct db_request {
    const char *command;  /* such as "db add" */
    const char *location; /* NULL is ALGPROF_DB, or else DB_DEFAULT_FILE */
    struct experiment_name in;
    const char *label;
    struct facts metadata; /* from --meta */
    const char *checkout;  /* the directory whose commit is stored; NULL is the working one */
    bool shows_warnings;   /* those of a run that is added */

    struct store *store; /* set by db_open() */
    struct read_error error;
};

/* For the fields of a request. */
extern const struct command_option option_db;
extern const struct command_option option_project;
extern const struct command_option option_experiment;
extern const struct command_option option_meta;

/* KEEP_GOING if there is both a project and an experiment, or else a usage error's status. */
int db_require_experiment(const struct db_request *request);

/* These say what is wrong, if anything. */
bool db_open(struct db_request *request, enum store_access access);
/* Stores the paths as one trial, with the request's label and metadata, and what git, the CI's
 * variables and the host tell. Opens the database if need be. Otherwise as store_add(). */
bool db_add_paths(struct db_request *request, const char *const *paths, size_t path_count,
                  int64_t *id, bool *is_new);
/* The trial of the request's experiment that holds this run, or 0. The database must be open. */
bool db_find_paths(struct db_request *request, const char *const *paths, size_t path_count,
                   int64_t *id);
/* Loads a trial of the open database, as query_load() does. Release the profile either way. */
bool db_load(struct db_request *request, const struct query *query, int64_t id,
             struct profile *profile, struct profile_scope scope);
/* Hides the database's own password too. The caller frees the result. */
char *db_hide_secrets(const struct db_request *request, const char *text);
/* Says why a store_ function failed. Returns STATUS_FAILED. */
int db_failure(const struct db_request *request);

/* Closes the database too. */
void db_request_release(struct db_request *request);

#endif
