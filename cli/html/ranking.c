/* SPDX-License-Identifier: MIT */
#include "cli/html/ranking.h"

#include <stdlib.h>

#include "base/memory.h"

static int heaviest_first(const void *left, const void *right, void *context)
{
    const double *weights = context;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    if (weights[a] != weights[b])
        return weights[a] < weights[b] ? 1 : -1;
    return COMPARE(a, b);
}

uint32_t *rank_by_weight(size_t count, weigher *weigh, const void *context)
{
    uint32_t *order = memory_zeroed(count, sizeof *order);
    double *weights = memory_zeroed(count, sizeof *weights);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = i;
        weights[i] = weigh(i, context);
    }
    qsort_r(order, count, sizeof *order, heaviest_first, weights);
    free(weights);
    return order;
}

double weight_in_array(size_t index, const void *context)
{
    return ((const double *)context)[index];
}
