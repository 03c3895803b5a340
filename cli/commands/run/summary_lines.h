/* SPDX-License-Identifier: MIT */
/* The part of the summary after a run that names the user's costliest lines. */
#ifndef ALGPROF_CLI_COMMANDS_RUN_SUMMARY_LINES_H
#define ALGPROF_CLI_COMMANDS_RUN_SUMMARY_LINES_H

#include "analysis/own/own_line.h"

/* What a profile must keep for them. It is nothing for a run that would take long to read so. */
unsigned summary_lines_dimensions(const char *directory);
/* Puts the profile in source terms. Release the lines. */
void summary_lines_find(struct own_lines *lines, struct profile *profile);
/* Prints nothing, and returns false, if no own line has much of this metric. */
bool summary_lines_print(const struct profile *profile, const struct own_lines *lines,
                         size_t metric);

#endif
