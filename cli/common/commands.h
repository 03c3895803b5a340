/* SPDX-License-Identifier: MIT */
/* The commands. Each is defined, with its options, under cli/commands/. */
#ifndef ALGPROF_CLI_COMMON_COMMANDS_H
#define ALGPROF_CLI_COMMON_COMMANDS_H

#include "cli/options/parse.h"

/* The program itself, of which the others are subcommands. */
extern const struct command command_algprof;

extern const struct command command_annotate;
extern const struct command command_check;
extern const struct command command_completion;
extern const struct command command_control;
extern const struct command command_db;
extern const struct command command_diagnose;
extern const struct command command_diff;
extern const struct command command_env;
extern const struct command command_experiment;
extern const struct command command_export;
extern const struct command command_list;
extern const struct command command_predict;
extern const struct command command_regress;
extern const struct command command_report;
extern const struct command command_run;
extern const struct command command_scale;

#endif
