/* SPDX-License-Identifier: MIT */
/* What the commands that read profiles have in common: some options, and the loading. */
#ifndef ALGPROF_CLI_COMMON_QUERY_H
#define ALGPROF_CLI_COMMON_QUERY_H

#include <getopt.h>

#include "analysis/views/view.h"

enum {
    QUERY_DEFAULT_ROWS = 40,
    KEEP_GOING = -1, /* in place of an exit status */
    QUERY_OPTION_DB = 256,
};

struct query {
    const char *command;
    const struct view_kind *kind; /* NULL unless the user chose one */
    const char *component;
    const char *metric;
    const char *database; /* of the paths that are trials; NULL is the default one */
    uint64_t top;
    bool is_raw; /* functions keep the names of their symbols, in full */
};

/* Rows for getopt_long()'s table. Each command lists those that it has. */
/* clang-format off */
#define OPTION_BY {"by", required_argument, NULL, 'b'}
#define OPTION_COMPONENT {"component", required_argument, NULL, 'c'}
#define OPTION_METRIC {"metric", required_argument, NULL, 'm'}
#define OPTION_TOP {"top", required_argument, NULL, 't'}
#define OPTION_RAW {"raw", no_argument, NULL, 'r'}
#define OPTION_DB {"db", required_argument, NULL, QUERY_OPTION_DB}
#define OPTION_HELP {"help", no_argument, NULL, 'h'}
#define OPTIONS_END {NULL, 0, NULL, 0}
/* clang-format on */

struct query_syntax {
    const char *letters; /* the short options, for getopt_long(); they start with ":h" */
    const struct option *options;
    int (*take_option)(void *request, int option, char **argv); /* as query_take_option() */
    void (*print_help)(void);
};

struct query query_for(const char *command);

/* Answers --help, and hands every other option to the command. Returns an exit status, or
 * KEEP_GOING with optind at the first operand. */
int query_parse(const struct query_syntax *syntax, void *request, int argc, char **argv);

/* For what getopt_long() returned that the command does not know, errors too. Its short options
 * must start with ':'. Returns KEEP_GOING or an exit status. */
int query_take_option(struct query *query, int option, char **argv);
void query_print_views(void);
/* The usage error for a `what`, such as "view", that is none of the choices. Releases those. */
int query_refuse_choice(const struct query *query, const char *what, const char *name,
                        struct names *choices);

/* Initialises and loads the profile, in source terms unless the query is raw. Says what is wrong,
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
