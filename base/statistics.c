/* SPDX-License-Identifier: MIT */
#include "base/statistics.h"

#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    amount_t a = *(const amount_t *)left;
    amount_t b = *(const amount_t *)right;
    return (a > b) - (a < b);
}

static amount_t quartile(const amount_t *sorted, size_t count, size_t which)
{
    size_t index = (count - 1) * which / 4;
    size_t quarters = (count - 1) * which % 4;
    if (quarters == 0)
        return sorted[index];
    return sorted[index] + (sorted[index + 1] - sorted[index]) * quarters / 4;
}

struct quartiles quartiles_of(amount_t *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return (struct quartiles){quartile(values, count, 2),
                              quartile(values, count, 3) - quartile(values, count, 1)};
}
