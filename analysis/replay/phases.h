/* SPDX-License-Identifier: MIT */
/*
 * How the threads of a process synchronise, which is not recorded. An instant at which none of them
 * is active, in a hook or in MPI, is taken to be a barrier. A *phase* lies between two of those.
 */
#ifndef ALGPROF_ANALYSIS_REPLAY_PHASES_H
#define ALGPROF_ANALYSIS_REPLAY_PHASES_H

#include "analysis/replay/replay_processes.h"

struct phase {
    uint64_t start;
    uint64_t end;
    uint32_t threads; /* that are active in it */
};

struct phases {
    struct phase *items;
    size_t count;
    uint32_t active_threads;
    double active_time;  /* summed over the threads */
    double covered_time; /* during which any is active */
    uint32_t team;       /* how many work side by side, or could */
};

/* `waits` is as for schedule_build(). */
bool span_is_active(const struct span *span, const struct replay_process *replayed,
                    const bool *waits);
/* The caller frees the items. */
struct phases phases_infer(const struct replay_process *replayed, const bool *waits);

#endif
