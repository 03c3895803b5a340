/* SPDX-License-Identifier: MIT */
/* The order in which a schedule's lanes can run: which gates are open, and who waits at them. */
#ifndef ALGPROF_ANALYSIS_REPLAY_WALK_H
#define ALGPROF_ANALYSIS_REPLAY_WALK_H

#include "analysis/replay/schedule.h"

struct walker {
    uint32_t leg;
    double time;
    bool is_blocked;
};

struct passage {
    double time; /* of the latest signal */
    uint32_t signals;
};

struct walk {
    const struct schedule *schedule;
    struct walker *walkers;   /* one for each lane */
    struct passage *passages; /* for each gate */
    uint32_t *shut;           /* for each leg, how many of its awaits are still to be met */
    uint32_t *runnable;       /* lanes; at first all of them */
    size_t runnable_count;
};

void walk_start(struct walk *walk, const struct schedule *schedule);
void walk_release(struct walk *walk);

/* Enters the call of the lane's leg, at its time. If this is false, the lane is blocked until it
 * becomes runnable again. */
bool walk_enter(struct walk *walk, uint32_t lane);
void walk_wake(struct walk *walk, uint32_t lane);

static inline bool walk_is_open(const struct walk *walk, uint32_t gate)
{
    return walk->passages[gate].signals == walk->schedule->gates[gate].signals;
}

#endif
