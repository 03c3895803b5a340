/* SPDX-License-Identifier: MIT */
/*
 * Runs a job's build or its command, in a process group of its own and within its Timeout. It gets
 * no input, and its output goes to standard error, since standard output is for the verdicts.
 */
#ifndef ALGPROF_CLI_COMMANDS_EXPERIMENT_STEPS_H
#define ALGPROF_CLI_COMMANDS_EXPERIMENT_STEPS_H

#include "cli/commands/experiment/plan.h"
#include "jobs/supervise.h"

struct child_outcome step_build(const struct plan_job *job);
/* `directory` is the run's, and absolute. */
struct child_outcome step_profile(const struct plan_job *job, const char *directory);

#endif
