/* SPDX-License-Identifier: MIT */
/* A running job's progress, from the journals that it is writing, on the status line. */
#ifndef ALGPROF_JOBS_PROGRESS_H
#define ALGPROF_JOBS_PROGRESS_H

#include "dumps/run/journal.h"
#include "jobs/status_line.h"

enum {
    PROGRESS_SAMPLES = 20,
    PROGRESS_NANOSECONDS = 250000000, /* between updates */
};

struct progress_sample {
    double seconds;
    uint64_t events;
};

struct progress_counts {
    uint64_t events;
    uint64_t dumps;
};

struct progress {
    const char *directory; /* borrowed */
    struct status_line line;
    struct names journals;
    struct journal_tail *tails; /* one for each journal */
    double start;
    double next_showing;
    struct progress_sample samples[PROGRESS_SAMPLES]; /* the latest, in a ring */
    size_t sample_count;
};

void progress_start(struct progress *progress, const char *directory);
void progress_update(struct progress *progress);
/* For a job that writes no journal yet. It may be called often. */
void progress_show(struct progress *progress, struct progress_counts done);
/* Gives the terminal back. */
void progress_stop(struct progress *progress);

#endif
