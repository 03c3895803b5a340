/* SPDX-License-Identifier: MIT */
/* What `algprof run` says on standard error once the job has ended. */
#ifndef ALGPROF_CLI_COMMANDS_RUN_SUMMARY_H
#define ALGPROF_CLI_COMMANDS_RUN_SUMMARY_H

#include "cli/commands/run/options.h"
#include "jobs/claim.h"
#include "jobs/supervise.h"
#include "sidecar/sidecar.h"

/* Returns the status for `run` to exit with. Withdraws the claim if the job never started.
 * `sidecar` is NULL for a job that ran under Valgrind. */
int summary_print(const struct run_options *options, struct claim *claim, struct child_end end,
                  const struct sidecar *sidecar);

#endif
