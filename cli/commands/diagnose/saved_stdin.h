/* SPDX-License-Identifier: MIT */
/* Gives each run of a job the same standard input. A terminal is not passed on. */
#ifndef ALGPROF_CLI_COMMANDS_DIAGNOSE_SAVED_STDIN_H
#define ALGPROF_CLI_COMMANDS_DIAGNOSE_SAVED_STDIN_H

#include <stdbool.h>
#include <sys/types.h>

/* All zero is unused. */
struct feed {
    bool is_started;
    int replay; /* a file that has the input from `start` on, or -1 */
    off_t start;
    char *name;   /* of that file, if the user has it */
    pid_t copier; /* of a pipe, during the first run */
    int pipe;
};

/* The descriptor for the next run, or -1 for none. What the first reads of a pipe is kept in a
 * file in `directory`, which has no name. False after saying why not. */
bool feed_begin(struct feed *feed, const char *directory, int *input);
/* False, after saying so, if the input could not be kept for another run. */
bool feed_end(struct feed *feed);
void feed_release(struct feed *feed);

#endif
