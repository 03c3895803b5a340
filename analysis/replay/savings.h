/* SPDX-License-Identifier: MIT */
/* Components, ranked by what moving or spreading each would save. */
#ifndef ALGPROF_ANALYSIS_REPLAY_SAVINGS_H
#define ALGPROF_ANALYSIS_REPLAY_SAVINGS_H

#include "analysis/replay/replay.h"

struct saving {
    uint32_t component;
    double work;
    double moved; /* these two are the job's time */
    double spread;
};

struct savings {
    struct saving *rows; /* the caller frees them */
    size_t count;
    size_t left_out;
    double most_left_out; /* the work of the largest of those */
};

/* Each component takes two replays, which start from `base`. Unless `ranks_all`, those with the
 * least work are left out where all would take more than a few seconds. */
void savings_rank(struct savings *savings, const struct schedule *schedule,
                  const struct what_if *base, bool ranks_all);

#endif
