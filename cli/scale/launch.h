/* SPDX-License-Identifier: MIT */
/* Runs one cell's command, with no shell and no input, and waits for it. */
#ifndef ALGPROF_CLI_SCALE_LAUNCH_H
#define ALGPROF_CLI_SCALE_LAUNCH_H

#include <stdint.h>

#include "cli/words.h"

struct launch {
    struct words command; /* the first word is looked for on the PATH */
    uint32_t threads;     /* for OMP_NUM_THREADS */
    int log;              /* the descriptor for both of its streams */
};

struct launch_end {
    char *failure;    /* NULL, or words such as "exited with status 1", which the caller frees */
    int interruption; /* the signal by which we were told to stop, or 0 */
};

struct launch_end launch_and_wait(const struct launch *launch);

#endif
