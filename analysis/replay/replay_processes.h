/* SPDX-License-Identifier: MIT */
/*
 * The processes of a recording that are replayed together: one for each rank, or else just one.
 * They borrow from the recording.
 */
#ifndef ALGPROF_ANALYSIS_REPLAY_REPLAY_PROCESSES_H
#define ALGPROF_ANALYSIS_REPLAY_REPLAY_PROCESSES_H

#include "dumps/run/recording.h"

struct replay_process {
    const struct recorded_process *process;
    double delay; /* how long after the first process it started */
    uint64_t end; /* of what is replayed, on its own clock */
};

struct replay_processes {
    struct replay_process *items; /* in order of rank */
    size_t count;
    size_t left_out;   /* other processes with hooks or messages */
    uint64_t job_size; /* the number of ranks, going by the messages */
    enum cut cut;      /* of the timeline that ends the replay */
    bool lacks_cpu_time;
};

/* A `pid` of 0 leaves the choice to this. There may be none. */
void replay_processes_choose(struct replay_processes *processes, const struct recording *recording,
                             uint64_t pid);
void replay_processes_release(struct replay_processes *processes);

#endif
