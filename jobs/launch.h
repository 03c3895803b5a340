/* SPDX-License-Identifier: MIT */
/* For commands that run a job several times: starts one `algprof run` with no shell, and waits. */
#ifndef ALGPROF_JOBS_LAUNCH_H
#define ALGPROF_JOBS_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>

#include "base/words.h"

struct launch {
    struct words command;              /* the first word is looked for on the PATH */
    uint32_t threads;                  /* for OMP_NUM_THREADS; 0 leaves it alone */
    int log;                           /* the descriptor for both of its streams */
    int input;                         /* that of its standard input, or -1 for none */
    double deadline;                   /* by launch_clock(), when it is told to stop; 0 is never */
    bool (*has_enough)(void *context); /* asked now and then whether to stop it; may be NULL */
    void *context;
};

struct launch_end {
    char *failure;    /* NULL, or words such as "exited with status 1", which the caller frees */
    int interruption; /* the signal by which we were told to stop, or 0 */
    bool is_late;     /* it was told to stop at the deadline */
    bool had_enough;  /* or before it */
};

/* Adds this program and the words that make it `algprof run`. */
void launch_add_run(struct words *words);
/* Adds the option and the path, which is made absolute, since ranks may start elsewhere. */
void launch_add_path(struct words *words, const char *option, const char *path);

/* A new file, or -1 with errno. */
int launch_open_log(const char *path);
/* Its last lines, on standard error. */
void launch_show_log(int log, const char *path);

/* In seconds. */
double launch_clock(void);
struct launch_end launch_and_wait(const struct launch *launch);

#endif
