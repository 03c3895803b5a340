/* SPDX-License-Identifier: MIT */
/* How each component's cost varies from event to event, over the events in which it ran. */
#ifndef ALGPROF_ANALYSIS_VIEWS_SPREAD_H
#define ALGPROF_ANALYSIS_VIEWS_SPREAD_H

#include "dumps/model/profile.h"

/* Each metric is ranked by itself. */
struct spread {
    size_t events;
    cost_t median[PROFILE_MAX_METRICS]; /* of an even number: the middle two's mean, rounded down */
    cost_t p95[PROFILE_MAX_METRICS];    /* the least that 95% of the events do not exceed */
    cost_t max[PROFILE_MAX_METRICS];
    uint64_t costliest_event; /* by the chosen metric; the first to be recorded, if several tie */
    uint32_t costliest_process;
};

/* All zero is empty. */
struct spreads {
    struct spread **by_component;
    size_t count;
};

/* Of the inclusive costs in BY_SHARE, or else of the self costs. */
void spreads_build(struct spreads *spreads, const struct profile *profile, size_t metric,
                   bool of_self);
/* NULL if the component ran in no event. */
const struct spread *spreads_find(const struct spreads *spreads, uint32_t component);
void spreads_release(struct spreads *spreads);

#endif
