/* SPDX-License-Identifier: MIT */
/*
 * Splits the gap between a run's time on p cores and the one-core time over p among its causes,
 * and each cause among the regions. docs/scaling.md has the formulas.
 */
#ifndef ALGPROF_ANALYSIS_SCALING_OVERHEAD_H
#define ALGPROF_ANALYSIS_SCALING_OVERHEAD_H

#include "dumps/model/study.h"

enum cause {
    CAUSE_UNPARALLELISED,
    CAUSE_IMBALANCE,
    CAUSE_SYNCHRONISATION,
    CAUSE_EXTRA_WORK, /* negative where the work shrank */
    CAUSE_UNEXPLAINED,
    CAUSE_COUNT
};

struct cause_name {
    const char *key;
    const char *title;
};

extern const struct cause_name cause_names[CAUSE_COUNT];

/* The causes add up to the gap. Their regions add up to them, but for what is unexplained. */
struct overhead {
    double gap;
    bool is_split; /* or else all of it is unexplained */
    double causes[CAUSE_COUNT];
    struct region_time *regions[CAUSE_COUNT]; /* the largest first, whatever the sign */
    size_t region_counts[CAUSE_COUNT];
};

struct run_pair {
    const struct measurement *alone; /* on one core */
    const struct measurement *parallel;
};

/* The mean over the pairs, whose runs must all have self times. */
void overhead_build(struct overhead *overhead, const struct study *study,
                    const struct run_pair *pairs, size_t pair_count);
void overhead_release(struct overhead *overhead);

#endif
