/* SPDX-License-Identifier: MIT */
/* A running job's progress, from the journals that it is writing, on the status line. */
#ifndef ALGPROF_CLI_PROGRESS_H
#define ALGPROF_CLI_PROGRESS_H

#include "cli/status_line.h"
#include "dumps/journal.h"

enum {
    PROGRESS_SAMPLES = 20
};

struct progress_sample {
    double seconds;
    uint64_t events;
};

struct progress {
    const char *directory; /* borrowed */
    struct status_line line;
    struct names journals;
    struct journal_tail *tails; /* one for each journal */
    double start;
    struct progress_sample samples[PROGRESS_SAMPLES]; /* the latest, in a ring */
    size_t sample_count;
};

void progress_start(struct progress *progress, const char *directory);
void progress_update(struct progress *progress);
/* Gives the terminal back. */
void progress_stop(struct progress *progress);

#endif
