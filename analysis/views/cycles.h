/* SPDX-License-Identifier: MIT */
/* Estimated cycles, with the weights of KCachegrind's CEst. They are derived, and not a metric. */
#ifndef ALGPROF_ANALYSIS_VIEWS_CYCLES_H
#define ALGPROF_ANALYSIS_VIEWS_CYCLES_H

#include "dumps/model/profile.h"

#define CYCLES_NAME "CEst"

struct cycle_model {
    bool applies; /* the profile has instructions, and cache misses or mispredictions */
    size_t width;
    cost_t weights[PROFILE_MAX_METRICS];
};

struct cycle_model cycle_model_for(const struct profile *profile);
/* Stays at the limit if the sum does not fit. */
cost_t cycle_estimate(const struct cycle_model *model, const cost_t *costs);

#endif
