/* SPDX-License-Identifier: MIT */
/* The command line of `algprof run`. */
#ifndef ALGPROF_CLI_COMMANDS_RUN_OPTIONS_H
#define ALGPROF_CLI_COMMANDS_RUN_OPTIONS_H

#include "cli/common/settings.h"

/* Starts as all zero, and borrows from the arguments. */
struct run_options {
    const char *subcommand;
    struct settings_source settings;
    const char *directory; /* or NULL */
    bool is_native;
    bool no_progress;
    bool shows_no_costs;
    bool wants_help;
    struct words for_valgrind;
    char **command; /* ends with NULL */
};

extern const struct command_option run_option_table[];
/* The most useful of those that go to Valgrind, for the help. */
extern const struct command_option run_valgrind_options[];

/* `argv` ends with NULL. Says what is wrong, if anything. Release the options either way. */
bool run_options_parse(struct run_options *options, char **argv);
void run_options_release(struct run_options *options);

#endif
