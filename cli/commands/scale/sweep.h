/* SPDX-License-Identifier: MIT */
/* Runs a job over a grid of cores and inputs, and keeps the record from which it can resume. */
#ifndef ALGPROF_CLI_COMMANDS_SCALE_SWEEP_H
#define ALGPROF_CLI_COMMANDS_SCALE_SWEEP_H

#include "cli/commands/scale/sweep_plan.h"
#include "dumps/run/study_record.h"

/*
 * Runs what the directory does not have yet. Returns an exit status if there is nothing to report
 * on, which has been explained, or else KEEP_GOING. After an interruption it does not return.
 */
int sweep_run(const struct sweep *sweep, size_t *failures);
/* As study_record_read(), and hides the secrets that an older release left in the command. */
bool sweep_read_record(struct study_record *record, const char *directory,
                       struct read_error *error);
void sweep_release(struct sweep *sweep);

#endif
