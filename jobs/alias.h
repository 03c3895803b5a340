/* SPDX-License-Identifier: MIT */
/* Second names for directories of the installation. The dynamic linker splits LD_PRELOAD at a
 * space, a shell does the same to pkg-config's output, and no search path can hold a colon. */
#ifndef ALGPROF_JOBS_ALIAS_H
#define ALGPROF_JOBS_ALIAS_H

enum alias_use {
    ALIAS_FOR_ONE_JOB,
    ALIAS_TO_KEEP, /* never in /tmp, where another user could take the name after a clean-up */
};

/* Takes over a path. If it is absolute and needs quoting, returns a path to the same place through
 * a link in the user's cache directory or in /tmp, whose name is the same every time.
 * Otherwise, or if no link can be made, returns the path itself. */
char *alias_if_needed(char *path, enum alias_use use);

#endif
