/* SPDX-License-Identifier: MIT */
/* Runs a short-lived program and collects what it prints. */
#ifndef ALGPROF_JOBS_CAPTURE_H
#define ALGPROF_JOBS_CAPTURE_H

#include <stdbool.h>

#include "base/words.h"

struct capture {
    bool succeeded; /* it exited with 0 */
    char *output;   /* both of its streams, or why it could not run; the caller frees it */
};

/* The first word is the program's path. It gets no input, and none of Valgrind's variables. */
struct capture capture_run(const struct words *command);

#endif
