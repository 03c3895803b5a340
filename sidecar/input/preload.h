/* SPDX-License-Identifier: MIT */
/* Has a native job load the library that times its calls to MPI. */
#ifndef ALGPROF_SIDECAR_INPUT_PRELOAD_H
#define ALGPROF_SIDECAR_INPUT_PRELOAD_H

#include <stdbool.h>

struct preload {
    bool is_on;
    int directory;   /* a descriptor through which the job finds the library, or -1 */
    char *libraries; /* the variables as they were, or NULL */
    char *sanitizer_options;
};

/* Changes this process's environment, for the job to inherit. Warns if a rank must do without. */
struct preload preload_begin(void);
/* Once the job has ended. Puts the environment back. */
void preload_end(struct preload *preload);

#endif
