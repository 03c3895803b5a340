/* SPDX-License-Identifier: MIT */
/* Works out a time breakdown from a profile's costs by thread. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_MAKE_BREAKDOWN_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_MAKE_BREAKDOWN_H

#include "analysis/diagnosis/times/time_breakdown.h"

struct breakdown_request {
    const char *metric;       /* for a profile without times; NULL chooses one */
    double operation_seconds; /* what a small read from the page cache takes; 0 guesses */
};

/* What the profile must be loaded with. */
struct profile_scope breakdown_scope(void);
/* It borrows the profile. */
void breakdown_make(struct time_breakdown *breakdown, const struct profile *profile,
                    struct breakdown_request request);

#endif
