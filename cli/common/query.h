/* SPDX-License-Identifier: MIT */
/* What the commands that read profiles have in common: some options, and the loading. */
#ifndef ALGPROF_CLI_COMMON_QUERY_H
#define ALGPROF_CLI_COMMON_QUERY_H

#include "analysis/views/view.h"
#include "cli/options/parse.h"

enum {
    QUERY_DEFAULT_ROWS = 40
};

struct own_choice {
    bool is_given;
    const char *directory; /* NULL for the default */
};

struct query {
    const struct view_kind *kind; /* NULL unless the user chose one */
    const char *component;
    const char *metric;
    const char *database; /* of the paths that are trials; NULL is the default one */
    uint64_t top;
    bool is_raw; /* functions keep the names of their symbols, in full */
    struct own_choice own;
};

/* For the fields of a query. */
extern const struct command_option option_by;
extern const struct command_option option_component;
extern const struct command_option option_trial_db;
extern const struct command_option option_raw;
extern const struct command_option option_own;

/* Initialises and loads the profile, in the terms that the query asks for. Says what is wrong,
 * if anything. Release the profile either way. */
bool query_load(const struct query *query, struct profile *profile, struct profile_scope scope,
                const char *const *paths, size_t path_count);

/* What query_load() does once the profile is read. */
void query_prepare(const struct query *query, struct profile *profile);

/* So that settings which mean the same compare equal. A run without any has the defaults. */
void query_canonicalize_settings(struct profile *profile);

/* These say what there is instead. */
bool query_finds_component(const struct query *query, const struct profile *profile);
uint32_t query_metric(const struct query *query, const struct profile *profile); /* or NOT_FOUND */

/* For a table. The caller frees it. */
char *query_shorten(const struct query *query, const char *function);

#endif
