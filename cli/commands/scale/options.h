/* SPDX-License-Identifier: MIT */
/* The command line of `algprof scale`. */
#ifndef ALGPROF_CLI_COMMANDS_SCALE_OPTIONS_H
#define ALGPROF_CLI_COMMANDS_SCALE_OPTIONS_H

#include "cli/commands/scale/sweep.h"
#include "cli/html/html.h"
#include "cli/options/parse.h"

/* It borrows from the arguments, and points into itself. */
struct scale_options {
    struct query query;
    struct output_choice output;
    struct html_request page; /* has the PATHs, in any format */
    bool runs_sweep;
    /* Without a sweep, it has the cores and inputs of the PATHs: one, or one each. */
    struct sweep sweep;
    char *default_directory;
};

extern const struct command_option scale_option_table[];

/* Returns an exit status, or KEEP_GOING. Release the options either way. */
int scale_options_parse(struct scale_options *options, int argc, char **argv);
void scale_options_release(struct scale_options *options);

#endif
