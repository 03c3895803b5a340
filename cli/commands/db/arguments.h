/* SPDX-License-Identifier: MIT */
/* The command lines of `db add`, `list`, `show`, `accept` and `remove`, and the trials they mean.
 */
#ifndef ALGPROF_CLI_COMMANDS_DB_ARGUMENTS_H
#define ALGPROF_CLI_COMMANDS_DB_ARGUMENTS_H

#include "cli/common/db_request.h"

/* clang-format off */
#define OPTIONS_OF_DB OPTION_DB, OPTION_PROJECT, OPTION_EXPERIMENT, OPTION_LABEL, OPTION_HELP
#define OPTION_ALL {"all", no_argument, NULL, 'a'}
#define OPTION_JSON {"json", no_argument, NULL, 'j'}
#define OPTION_LAST {"last", required_argument, NULL, 'l'}
#define OPTION_REASON {"reason", required_argument, NULL, 'R'}
#define OPTION_UNDO {"undo", no_argument, NULL, 'u'}
/* clang-format on */

struct db_arguments {
    struct db_request db;
    const char *reason;
    uint64_t last;
    bool json;
    bool means_all;
    bool undoes;
    const char *const *words; /* those that are no options */
    size_t count;
};

struct db_command {
    const char *name;
    void (*print_help)(void);
    const struct option *options;
    int (*run)(struct db_arguments *arguments);
};

/* Prints a command's own help, and then what all have in common. */
void db_print_help(const char *help);

/* Returns the exit status. */
int db_arguments_run(struct db_command command, int argc, char **argv);

/* An ID, or a PATH that is a trial. */
bool db_names_trial(const char *word);

/* These open the database, and return KEEP_GOING or an exit status. With no words, the first takes
 * the latest trial that the options allow, and the second takes all. */
int db_choose_one(struct db_arguments *arguments, enum store_access access, struct trials *trials);
int db_choose_all(struct db_arguments *arguments, struct table *ids /* in `detail` */);

#endif
