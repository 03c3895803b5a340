/* SPDX-License-Identifier: MIT */
#include "analysis/views/outliers.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/statistics.h"

enum {
    FEWEST_COSTS = 5,
    QUARTILE_RANGES_ALLOWED = 3,
    PERCENT_ALLOWED = 10,
};

struct usual_range usual_range_of(const struct table *series, size_t metric)
{
    size_t last = series->count - 1;
    amount_t *costs = memory_zeroed(series->count, sizeof *costs); /* so no sum overflows */
    for (size_t i = 0; i <= last; i++)
        costs[i] = table_at(series, i)->self[metric];
    amounts_sort(costs, series->count);

    amount_t median = floorl(percentile(costs, series->count, 50, BETWEEN_LINEAR));
    amount_t lower = percentile(costs, series->count, 25, BETWEEN_LOWER);
    amount_t upper = percentile(costs, series->count, 75, BETWEEN_HIGHER);
    amount_t reach = QUARTILE_RANGES_ALLOWED * (upper - lower);
    amount_t margin =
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
