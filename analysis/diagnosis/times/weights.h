/* SPDX-License-Identifier: MIT */
/* Turns a profile's metrics into the one number that a question is about. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_WEIGHTS_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_WEIGHTS_H

#include "dumps/model/profile.h"

/* Roughly what an instruction takes that waits for nothing, and so a cycle of CEst. */
#define CYCLE_SECONDS 0.25e-9

/* All zero weighs nothing. */
struct weights {
    size_t width;
    double of[PROFILE_MAX_METRICS];
};

/* Both add nothing for metrics that the profile lacks. */
struct weights weights_of_metric(const struct profile *profile, const char *name);
void weights_add(struct weights *sum, const struct weights *more, double factor);

/* In cycles, as in cycles.h. */
struct weights weights_of_cache_misses(const struct profile *profile);
struct weights weights_of_last_level_misses(const struct profile *profile);
struct weights weights_of_mispredictions(const struct profile *profile);

/* Never negative. */
double weigh(const struct weights *weights, const cost_t *costs);

#endif
