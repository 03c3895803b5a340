/* SPDX-License-Identifier: MIT */
/* The files that Valgrind's options name. It empties its logs before the tool can object. */
#ifndef ALGPROF_CLI_COMMANDS_RUN_VALGRIND_FILES_H
#define ALGPROF_CLI_COMMANDS_RUN_VALGRIND_FILES_H

#include <stdbool.h>

#include "base/words.h"

/* Checks each output by cli/common/destination.h, also those of VALGRIND_OPTS and .valgrindrc. */
bool valgrind_files_are_safe(const struct words *options);

#endif
