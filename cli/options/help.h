/* SPDX-License-Identifier: MIT */
/* What --help prints. */
#ifndef ALGPROF_CLI_OPTIONS_HELP_H
#define ALGPROF_CLI_OPTIONS_HELP_H

#include "cli/options/table.h"

void help_print(const struct command *command, FILE *stream);

/* "-o, --out-dir DIR", and the help line with the default. The caller frees these. */
char *help_label(const struct command_option *option);
char *help_line(const struct command_option *option);

#endif
