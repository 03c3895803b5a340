/* SPDX-License-Identifier: MIT */
#include "analysis/views/outliers.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum {
    FEWEST_COSTS = 5,
    QUARTILE_RANGES_ALLOWED = 3,
    PERCENT_ALLOWED = 10,
};

static int ascending(const void *left, const void *right)
{
    long double a = *(const long double *)left;
    long double b = *(const long double *)right;
    return (a > b) - (a < b);
}

struct usual_range usual_range_of(const struct table *series, size_t metric)
{
    size_t last = series->count - 1;
    long double *costs = memory_zeroed(series->count, sizeof *costs); /* so no sum overflows */
    for (size_t i = 0; i <= last; i++)
        costs[i] = table_at(series, i)->self[metric];
    qsort(costs, series->count, sizeof *costs, ascending);

    long double median = floorl((costs[last / 2] + costs[series->count / 2]) / 2);
    long double lower = costs[last / 4];
    long double upper = costs[last - last / 4];
    long double reach = QUARTILE_RANGES_ALLOWED * (upper - lower);
    long double margin =
        series->count < FEWEST_COSTS ? INFINITY : floorl(fabsl(median) * PERCENT_ALLOWED / 100);
    struct usual_range range = {
        .median = (cost_t)median,
        .max = (cost_t)costs[last],
        .low = (cost_t)fmaxl(costs[0], fminl(lower - reach, median - margin)),
        .high = (cost_t)fminl(costs[last], fmaxl(upper + reach, median + margin)),
    };
    for (size_t i = 0; i <= last; i++)
        range.outliers += is_outlier(&range, (cost_t)costs[i]);
    free(costs);
    return range;
}
