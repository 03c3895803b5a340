/* SPDX-License-Identifier: MIT */
/* The subcommands. Each takes the arguments from its own name on, and returns the exit status. */
#ifndef ALGPROF_CLI_COMMON_COMMANDS_H
#define ALGPROF_CLI_COMMON_COMMANDS_H

enum status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2, /* or bad settings */
    STATUS_REGRESSION = 3,
    /* `run` leaves the low numbers to the job. */
    STATUS_NOT_STARTED = 125,
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
};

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
