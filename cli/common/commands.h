/* SPDX-License-Identifier: MIT */
/* The subcommands. Each takes the arguments from its own name on, and returns the exit status. */
#ifndef ALGPROF_CLI_COMMON_COMMANDS_H
#define ALGPROF_CLI_COMMON_COMMANDS_H

#include "base/status.h"

int command_annotate(int argc, char **argv);
int command_check(int argc, char **argv);
int command_completion(int argc, char **argv);
int command_control(int argc, char **argv);
int command_db(int argc, char **argv);
int command_diagnose(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_env(int argc, char **argv);
int command_experiment(int argc, char **argv);
int command_export(int argc, char **argv);
int command_list(int argc, char **argv);
int command_predict(int argc, char **argv);
int command_regress(int argc, char **argv);
int command_report(int argc, char **argv);
int command_run(int argc, char **argv);
int command_scale(int argc, char **argv);

#endif
