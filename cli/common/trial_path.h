/* SPDX-License-Identifier: MIT */
/* PATHs that name stored trials: trial:ID, or trial:PROJECT/EXPERIMENT[/WHICH]. */
#ifndef ALGPROF_CLI_COMMON_TRIAL_PATH_H
#define ALGPROF_CLI_COMMON_TRIAL_PATH_H

#include "history/store/store.h"

#define TRIAL_PREFIX "trial:"
#define DB_DEFAULT_FILE "algprof.db"

/* The one that is given, or else ALGPROF_DB, or else DB_DEFAULT_FILE. */
const char *database_location(const char *given);

/* A file that has such a name is that file. */
bool path_is_trial(const char *path);
/* `name` is what follows the prefix. The error must be the store's. */
bool trial_path_find(struct store *store, const char *name, int64_t *id, struct read_error *error);

/* As profile_load(), with trials too, and with passwords hidden. `database` may be NULL. */
bool paths_load(struct profile *profile, const char *database, const char *const *paths,
                size_t path_count, struct read_error *error);

#endif
