/* SPDX-License-Identifier: MIT */
/* Reads an earlier diagnosis, run or trial, for what it says of where to search. */
#ifndef ALGPROF_CLI_COMMANDS_DIAGNOSE_HISTORY_H
#define ALGPROF_CLI_COMMANDS_DIAGNOSE_HISTORY_H

#include "cli/commands/diagnose/state.h"

/* A directory with a record in it, or a file with the same JSON. */
bool history_is_diagnosis(const char *path);

/*
 * Both set the state's directives and thresholds, and are false after saying what is wrong.
 * The second is for showing a diagnosis again: it also sets what that one ran, and how it went.
 */
bool history_load(struct diagnose_state *state, const char *path);
bool history_resume(struct diagnose_state *state, const char *path);

#endif
