/* SPDX-License-Identifier: MIT */
/* Which of a series of costs stand out from the rest. */
#ifndef ALGPROF_ANALYSIS_VIEWS_OUTLIERS_H
#define ALGPROF_ANALYSIS_VIEWS_OUTLIERS_H

#include "base/table.h"

/* An outlier is below `low` or above `high`. */
struct usual_range {
    cost_t median; /* as in a spread */
    cost_t max;
    cost_t low;
    cost_t high;
    size_t outliers;
};

/*
 * Of the self costs of a table that is not empty. An outlier is beyond a quartile by more than
 * three times the range between the quartiles. Exact counts often have no such range at all, so it
 * must also be more than 10% from the median. Fewer than five costs have no outliers.
 */
struct usual_range usual_range_of(const struct table *series, size_t metric);

static inline bool is_outlier(const struct usual_range *range, cost_t cost)
{
    return cost < range->low || cost > range->high;
}

#endif
