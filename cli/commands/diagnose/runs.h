/* SPDX-License-Identifier: MIT */
/* Running the job: once natively, and again for the suspects. */
#ifndef ALGPROF_CLI_COMMANDS_DIAGNOSE_RUNS_H
#define ALGPROF_CLI_COMMANDS_DIAGNOSE_RUNS_H

#include "cli/commands/diagnose/state.h"

/* Makes the directory and runs the job. Returns KEEP_GOING with `survey_path` set, or a status. */
int runs_survey(struct diagnose_state *state);
/* Refines the suspects that have no evidence yet, or lists them as untested. */
void runs_refine(struct diagnose_state *state);

/* The launcher, `algprof run`, the options and the command, for a shell. The caller frees it. */
char *runs_command_line(const struct diagnose_state *state, const struct words *options);

#endif
