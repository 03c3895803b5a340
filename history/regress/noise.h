/* SPDX-License-Identifier: MIT */
/*
 * How far a cost can move while the code stays the same. A change within the floor is too small to
 * matter. Growth within the margin may matter, but the run cannot show that the code caused it.
 * Amounts are for the whole run.
 */
#ifndef ALGPROF_HISTORY_REGRESS_NOISE_H
#define ALGPROF_HISTORY_REGRESS_NOISE_H

#include "history/regress/baseline.h"
#include "history/regress/samples.h"

bool noise_knows_wait_for_core(const struct sample *run);
/* The cost that is judged. Wall time leaves out the wait for a core, which other jobs cause. */
amount_t noise_own_cost(const struct sample *sample, const cost_t *costs, size_t metric);

/* One component's cost in one metric of the run that is judged. */
struct measurement {
    const struct samples *samples;
    const struct sample *run;
    const char *component;
    const cost_t *costs; /* the component's, in every metric */
    size_t metric;
    const struct limits *limits;
};

/* Where no rule gives one. */
amount_t noise_floor(const struct measurement *measurement);

struct growth {
    amount_t baseline;
    const struct sample *sample; /* one that stands for the baseline */
    const cost_t *costs;         /* the component's in it */
    const struct point *points;  /* the earlier values */
    size_t point_count;
};

struct margin {
    amount_t amount;
    const char *cause; /* a clause; NULL if the amount is 0 */
};

struct margin noise_margin(const struct measurement *measurement, struct growth growth);

#endif
