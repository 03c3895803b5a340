/* SPDX-License-Identifier: MIT */
/* Which of a schedule's threads can run, and which wait at a sync point that is not yet open. */
#ifndef ALGPROF_ANALYSIS_REPLAY_WALK_H
#define ALGPROF_ANALYSIS_REPLAY_WALK_H

#include "analysis/replay/schedule.h"

struct walker {
    uint32_t step;
    double time;
    bool is_blocked;
};

struct sync_state {
    double time; /* of the latest signal */
    uint32_t signals;
};

struct walk {
    const struct schedule *schedule;
    struct walker *walkers;         /* one for each thread */
    struct sync_state *sync_states; /* for each sync point */
    uint32_t *unmet;                /* for each step, how many of its awaits are still to be met */
    uint32_t *runnable;             /* threads; at first all of them */
    size_t runnable_count;
};

void walk_start(struct walk *walk, const struct schedule *schedule);
void walk_release(struct walk *walk);

/* Enters the call of the thread's step, at its time. If this is false, the thread is blocked until
 * it becomes runnable again. */
bool walk_enter(struct walk *walk, uint32_t thread);
void walk_wake(struct walk *walk, uint32_t thread);

static inline bool walk_is_open(const struct walk *walk, uint32_t sync_point)
{
    return walk->sync_states[sync_point].signals == walk->schedule->sync_points[sync_point].signals;
}

#endif
