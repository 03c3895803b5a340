/* SPDX-License-Identifier: MIT */
/* The timelines of a run, as they were written. All zero is an empty recording. */
#ifndef ALGPROF_DUMPS_RUN_RECORDING_H
#define ALGPROF_DUMPS_RUN_RECORDING_H

#include "dumps/model/profile.h"
#include "dumps/parse/source.h"

enum transfer_kind {
    TRANSFER_SEND,
    TRANSFER_RECEIVE,
    TRANSFER_ALL_TO_ALL,
    TRANSFER_ONE_TO_ALL,
    TRANSFER_ALL_TO_ONE,
    TRANSFER_KINDS
};

struct transfer {
    enum transfer_kind kind;
    uint32_t peer; /* or the root */
    uint64_t tag;  /* or for a collective, the number of members */
    uint64_t communicator;
    uint64_t bytes;
    size_t span; /* the call that made it */
};

/* Those of a thread are in order, and never overlap. Times compare only within a process. */
struct span {
    uint64_t start;
    uint64_t end;
    uint64_t cpu_ns;
    uint32_t component; /* the profile's */
    bool is_call;       /* to MPI */
};

struct recorded_thread {
    struct span *spans;
    size_t span_count;
    struct transfer *transfers;
    size_t transfer_count;
};

enum cut {
    CUT_NONE,
    CUT_BY_LIMIT,
    CUT_BY_DROPS,
};

struct recorded_process {
    uint64_t pid;
    bool has_rank;
    uint32_t rank;
    enum cut cut;
    uint64_t complete_until; /* if it was cut */

    struct recorded_thread *threads;
    size_t thread_count;

    /* Over all its spans. Without any, `start` is after `end`. */
    uint64_t start;
    uint64_t end;
    uint64_t first_call; /* when these two were entered */
    uint64_t last_call;
    size_t transfer_count;
    bool has_hooks;
    bool has_cpu_time;
};

struct recording {
    struct recorded_process *processes;
    size_t count;
};

/* Reads every timeline in the directory, which may have none. The profile gets the components. */
bool recording_load(struct recording *recording, struct profile *profile, const char *directory,
                    struct read_error *error);
void recording_release(struct recording *recording);

#endif
