/* SPDX-License-Identifier: MIT */
/* For commands that run a job several times: starts one `algprof run` with no shell, and waits. */
#ifndef ALGPROF_JOBS_LAUNCH_H
#define ALGPROF_JOBS_LAUNCH_H

#include <stdint.h>

#include "base/words.h"
#include "jobs/supervise.h"

struct launch {
    struct words command; /* the first word is looked for on the PATH */
    uint32_t threads;     /* for OMP_NUM_THREADS; 0 leaves it alone */
    int log;              /* the descriptor for both of its streams */
    int input;            /* that of its standard input, or -1 for none */
    double deadline;      /* by supervise_clock(), when it is told to stop; 0 is never */
};

/* Adds this program and the words that make it `algprof run`. */
void launch_add_run(struct words *words);
/* Adds the option and the path, which is made absolute, since ranks may start elsewhere. */
void launch_add_path(struct words *words, const char *option, const char *path);

/* A new file, or -1 with errno. */
int launch_open_log(const char *path);
/* Its last lines, on standard error. */
void launch_show_log(int log, const char *path);

struct child_outcome launch_and_wait(const struct launch *launch);

#endif
