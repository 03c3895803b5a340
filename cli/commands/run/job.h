/* SPDX-License-Identifier: MIT */
/* Starts the job and waits for it to end. Signals that reach us are passed on to it. */
#ifndef ALGPROF_CLI_COMMANDS_RUN_JOB_H
#define ALGPROF_CLI_COMMANDS_RUN_JOB_H

#include "base/words.h"
#include "jobs/progress.h"
#include "jobs/supervise.h"
#include "sidecar/sidecar.h"

/* The first word is the program's path. `progress` may be NULL. Says why, if it cannot start. */
struct child_end job_run(const struct words *command, struct progress *progress);

/* The same without Valgrind: looks for the command as a shell would, and lets the sidecar work
 * and write. */
struct child_end job_run_native(char *const *command, struct sidecar *sidecar,
                                struct progress *progress);

#endif
