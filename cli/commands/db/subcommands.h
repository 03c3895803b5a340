/* SPDX-License-Identifier: MIT */
/* The commands of `algprof db`. */
#ifndef ALGPROF_CLI_COMMANDS_DB_SUBCOMMANDS_H
#define ALGPROF_CLI_COMMANDS_DB_SUBCOMMANDS_H

#include "cli/options/table.h"

extern const struct command command_db_accept;
extern const struct command command_db_add;
extern const struct command command_db_list;
extern const struct command command_db_remove;
extern const struct command command_db_show;
extern const struct command command_db_trend;

#endif
