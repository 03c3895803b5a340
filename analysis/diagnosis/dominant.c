/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/dominant.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/memory.h"

#define LONG_TAIL 0.2 /* of all the cost */

static int costliest_first(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    if (a->cost != b->cost)
        return COMPARE(b->cost, a->cost);
    return COMPARE(a->id, b->id);
}

void ranked_sort(struct ranked *items, size_t count)
{
    qsort(items, count, sizeof *items, costliest_first);
}

static double sum_of(const struct ranked *items, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += items[i].cost;
    return sum;
}

static double weighted_median(const struct ranked *items, size_t count)
{
    double left = sum_of(items, count) / 2;
    for (size_t i = 0; i < count; i++) {
        left -= items[i].cost;
        if (left <= 0)
            return items[i].cost;
    }
    return 0;
}

/* Whatever stands out must also exceed the sixth costliest by the factor, so at most five do. */
static double floor_of(const struct ranked *items, size_t count)
{
    return count > MOST_DOMINANT ? items[MOST_DOMINANT].cost : 0;
}

size_t dominant_alone(const struct ranked *items, size_t count, double factor)
{
    double floor = floor_of(items, count);
    /* Against a long tail, a few that are alike still stand out. */
    bool has_tail = count > MOST_DOMINANT && sum_of(items + MOST_DOMINANT, count - MOST_DOMINANT) >=
                                                 LONG_TAIL * sum_of(items, count);
    size_t dominant = 0;
    for (; dominant < count && dominant < MOST_DOMINANT; dominant++) {
        double usual = has_tail ? 0 : weighted_median(items + dominant + 1, count - dominant - 1);
        if (items[dominant].cost <= factor * fmax(floor, usual))
            break;
    }
    return dominant;
}

size_t dominant_among_peers(const struct ranked *items, size_t count, double factor)
{
    if (count < 2)
        return 0;
    double usual = fmax(floor_of(items, count), items[count / 2].cost);
    size_t dominant = 0;
    while (dominant < count && items[dominant].cost > factor * usual)
        dominant++;
    return dominant;
}
