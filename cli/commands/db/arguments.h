/* SPDX-License-Identifier: MIT */
/* The command lines of the `db` subcommands, and the trials that they choose. */
#ifndef ALGPROF_CLI_COMMANDS_DB_ARGUMENTS_H
#define ALGPROF_CLI_COMMANDS_DB_ARGUMENTS_H

#include "cli/common/db_request.h"

struct db_arguments {
    struct db_request db;
    struct query query;
    const char *page;
    const char *reason;
    uint64_t last;
    bool json;
    bool means_all;
    bool undoes;
    struct operands operands;
};

#define DB_AT(field) offsetof(struct db_arguments, field)
#define DB_NOTES "'algprof db --help' says how to name a trial."

/* Parses the arguments and calls `act`. Returns the exit status. */
int db_arguments_run(const struct command *command, int (*act)(struct db_arguments *arguments),
                     int argc, char **argv);

/* An ID, or a PATH that is a trial. */
bool db_names_trial(const char *word);

/* These open the database, and return KEEP_GOING or an exit status. With no words, the first takes
 * the latest trial that the options allow, and the second takes all. */
int db_choose_one(struct db_arguments *arguments, enum store_access access, struct trials *trials);
int db_choose_all(struct db_arguments *arguments, struct table *ids /* in `detail` */);

#endif
