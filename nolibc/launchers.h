/* SPDX-License-Identifier: MIT */
/* What the environment says of a process that an MPI launcher or a batch system has started. */
#ifndef ALGPROF_NOLIBC_LAUNCHERS_H
#define ALGPROF_NOLIBC_LAUNCHERS_H

#include <stdbool.h>
#include <stdint.h>

struct algprof_launch {
    const char *job;  /* the launcher's name for it, or NULL; points into the environment */
    const char *step; /* a second part of that name, or NULL; likewise */
    bool has_rank;
    uint32_t rank;
    uint32_t size; /* 0 if it is not known */
};

/* `variable` is getenv(), or the like. All is zero outside such a job. */
struct algprof_launch algprof_launch_find(char *(*variable)(const char *name));

#endif
