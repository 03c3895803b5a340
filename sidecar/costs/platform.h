/* SPDX-License-Identifier: MIT */
/* What decides which variants of library code a native job runs. All zero is empty. */
#ifndef ALGPROF_SIDECAR_COSTS_PLATFORM_H
#define ALGPROF_SIDECAR_COSTS_PLATFORM_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#include "base/names.h"

struct platform {
    struct names libraries; /* the path of each C library that a process had mapped */
    struct names tunables;
};

/* False if the process has no C library, or none yet. */
bool platform_add_process(struct platform *platform, pid_t pid);
/* As a journal's records. A job that ended before it was checked is assumed to match ours. */
void platform_write(const struct platform *platform, FILE *journal);
void platform_release(struct platform *platform);

#endif
