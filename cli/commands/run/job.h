/* SPDX-License-Identifier: MIT */
/* Starts the job, and stands in for it until it ends: signals that reach us go on to it. */
#ifndef ALGPROF_CLI_COMMANDS_RUN_JOB_H
#define ALGPROF_CLI_COMMANDS_RUN_JOB_H

#include <sys/types.h>

#include "base/words.h"
#include "jobs/progress.h"
#include "sidecar/sidecar.h"

struct job_end {
    pid_t pid;  /* not positive if it could not be started, which has been said */
    int signal; /* that killed it, or 0 */
    int status; /* that it exited with, or 128 plus the signal */
};

/* The first word is the program's path. `progress` may be NULL. */
struct job_end job_run(const struct words *command, struct progress *progress);

/* The same without Valgrind: looks for the command as a shell would, and lets the sidecar work
 * and write. */
struct job_end job_run_native(char *const *command, struct sidecar *sidecar,
                              struct progress *progress);

/* Dies as the job did, so that a shell or batch system sees no difference. Returns if it cannot. */
void job_repeat_signal(int number);

#endif
