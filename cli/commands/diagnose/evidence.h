/* SPDX-License-Identifier: MIT */
/* Loads a profile that has a suspect's functions, and refines the suspect if that is suitable. */
#ifndef ALGPROF_CLI_COMMANDS_DIAGNOSE_EVIDENCE_H
#define ALGPROF_CLI_COMMANDS_DIAGNOSE_EVIDENCE_H

#include "cli/commands/diagnose/state.h"

/* Also changes the run's outcome, if the job did not do what it did in the survey. */
void evidence_use_rerun(struct diagnose_state *state, struct suspect *suspect,
                        struct past_run *run);

/* The profile that was surveyed. */
void evidence_use_own(struct diagnose_state *state, struct suspect *suspect);

/* Uses the profile from an earlier diagnosis. Unless it `is_trusted`, only if the command is the
 * same, no file of its code has changed since, and the suspect has much the same share. */
void evidence_use_history(struct diagnose_state *state, struct suspect *suspect, bool is_trusted);

#endif
