/* SPDX-License-Identifier: MIT */
/*
 * Runs a job's build or its command, in a process group of its own and within its Timeout. It gets
 * no input, and its output goes to standard error, since standard output is for the verdicts.
 */
#ifndef ALGPROF_CLI_COMMANDS_EXPERIMENT_STEPS_H
#define ALGPROF_CLI_COMMANDS_EXPERIMENT_STEPS_H

#include "cli/commands/experiment/plan.h"

struct step_end {
    char *failure;    /* NULL, or words such as "exited with status 1", which the caller frees */
    int interruption; /* the signal by which we were told to stop, or 0 */
};

struct step_end step_build(const struct plan_job *job);
/* `directory` is the run's, and absolute. */
struct step_end step_profile(const struct plan_job *job, const char *directory);

#endif
