/* SPDX-License-Identifier: MIT */
#include "base/statistics.h"

#include <stdlib.h>

#include "base/memory.h"

static int ascending(const void *left, const void *right)
{
    return COMPARE(*(const amount_t *)left, *(const amount_t *)right);
}

void amounts_sort(amount_t *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
}

amount_t percentile(const amount_t *sorted, size_t count, size_t percent, enum between between)
{
    const amount_t *lower = &sorted[(count - 1) * percent / 100];
    amount_t fraction = (amount_t)((count - 1) * percent % 100) / 100;
    if (fraction == 0 || between == BETWEEN_LOWER)
        return lower[0];
    return between == BETWEEN_HIGHER ? lower[1] : lower[0] + (lower[1] - lower[0]) * fraction;
}

struct quartiles quartiles_of(amount_t *values, size_t count)
{
    amounts_sort(values, count);
    amount_t lower = percentile(values, count, 25, BETWEEN_LINEAR);
    amount_t upper = percentile(values, count, 75, BETWEEN_LINEAR);
    return (struct quartiles){percentile(values, count, 50, BETWEEN_LINEAR), upper - lower};
}
