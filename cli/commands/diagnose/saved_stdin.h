/* SPDX-License-Identifier: MIT */
/* Gives each run of a job the same standard input. A terminal is not passed on. */
#ifndef ALGPROF_CLI_COMMANDS_DIAGNOSE_SAVED_STDIN_H
#define ALGPROF_CLI_COMMANDS_DIAGNOSE_SAVED_STDIN_H

#include "jobs/supervise.h"

/* All zero is unused. */
struct saved_stdin {
    bool is_started;
    int replay; /* a file that has the input from `start` on, or -1 */
    off_t start;
    char *name;          /* of that file, if the user has it */
    struct child copier; /* of a pipe, during the first run */
    int pipe;
};

/* The descriptor for the next run, or -1 for none. What the first reads of a pipe is kept in a
 * file in `directory`, which has no name. False after saying why not. */
bool saved_stdin_begin(struct saved_stdin *saved_stdin, const char *directory, int *input);
/* False, after saying so, if the input could not be kept for another run. */
bool saved_stdin_end(struct saved_stdin *saved_stdin);
void saved_stdin_release(struct saved_stdin *saved_stdin);

#endif
