/* SPDX-License-Identifier: MIT */
/* What /proc says about other processes. One that has gone, or is not ours to read, says nothing.
 */
#ifndef ALGPROF_JOBS_PROCESSES_H
#define ALGPROF_JOBS_PROCESSES_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Whether its executable has this file name. If not, errno is 0 or says why that is unknown. */
bool process_runs(pid_t pid, const char *file_name);

/* The process itself and then its descendants. The caller frees the array. */
pid_t *process_with_descendants(pid_t pid, size_t *count);

/* How the names of its gdbserver's files start, which the caller frees; NULL if it has none. */
char *process_vgdb_prefix(pid_t pid);

#endif
