/* SPDX-License-Identifier: MIT */
/* What can be learnt about a program without running it. */
#ifndef ALGPROF_JOBS_PROGRAM_H
#define ALGPROF_JOBS_PROGRAM_H

/* The file that exec would run, which the caller frees; NULL with errno if there is none. */
char *program_find(const char *name);

/* 0 if Valgrind can start the command. Otherwise says why not, and returns the exit status. */
int program_check(const char *name);

/* The same for a native run, which can start any program. */
int program_check_native(const char *name);

/* For a PATH that could not be read: if it is a program, says that its place is after "--". */
void program_hint_at_separator(const char *path);

#endif
