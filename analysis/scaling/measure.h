/* SPDX-License-Identifier: MIT */
/* Turns a profile of times, from a native run or from TAU, into runs of a scaling study. */
#ifndef ALGPROF_ANALYSIS_SCALING_MEASURE_H
#define ALGPROF_ANALYSIS_SCALING_MEASURE_H

#include "dumps/model/profile.h"
#include "dumps/model/study.h"

struct measure_request {
    const char *path;
    const char *input; /* or NULL */
    uint32_t cores;    /* 0 to work them out */
    uint32_t metric;
};

/* What the profile must be loaded with. It takes less if it is known not to be from TAU. */
struct profile_scope measure_scope(bool may_be_tau);

/* The metric that is elapsed time, or NOT_FOUND. */
uint32_t measure_metric(const struct profile *profile);

/* Adds one run, or one for each trial of a PerfDBF file. False if no time was recorded. */
bool measure_profile(struct study *study, const struct profile *profile,
                     struct measure_request request);

#endif
