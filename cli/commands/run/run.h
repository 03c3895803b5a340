/* SPDX-License-Identifier: MIT */
/* Runs a job under the tool or natively, for the subcommands that need to. */
#ifndef ALGPROF_CLI_COMMANDS_RUN_RUN_H
#define ALGPROF_CLI_COMMANDS_RUN_RUN_H

#include "cli/commands/run/options.h"

/* Returns the exit status for `algprof run`, and sets the signal that killed the job, or 0. */
int run_with_options(const struct run_options *options, int *fatal_signal);

#endif
