/* SPDX-License-Identifier: MIT */
/* What can be learnt about a program without running it. */
#ifndef ALGPROF_JOBS_PROGRAM_H
#define ALGPROF_JOBS_PROGRAM_H

#include <stdbool.h>

/* The file that exec would run, which the caller frees; NULL with errno if there is none. */
char *program_find(const char *name);

/* 0 if the command can be started, under Valgrind or natively. Otherwise says why not, and returns
 * the exit status. */
int program_check(const char *name, bool is_native);

/* For a PATH that could not be read: if it is a program, says that its place is after "--". */
void program_hint_at_separator(const char *path);

#endif
