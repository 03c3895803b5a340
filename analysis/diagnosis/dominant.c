/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/dominant.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#define LONG_TAIL 0.2 /* of all the cost */

static int dearest_first(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    if (a->cost != b->cost)
        return a->cost < b->cost ? 1 : -1;
    return (a->id > b->id) - (a->id < b->id);
}

void ranked_sort(struct ranked *items, size_t count)
{
    qsort(items, count, sizeof *items, dearest_first);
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

/* Whatever stands out must do so from the first item beyond the few. */
static double floor_of(const struct ranked *items, size_t count)
{
    return count > MOST_STANDING ? items[MOST_STANDING].cost : 0;
}

size_t standing_alone(const struct ranked *items, size_t count, double factor)
{
    double floor = floor_of(items, count);
    /* Against a long tail, a few that are alike still stand out. */
    bool has_tail = count > MOST_STANDING && sum_of(items + MOST_STANDING, count - MOST_STANDING) >=
                                                 LONG_TAIL * sum_of(items, count);
    size_t standing = 0;
    for (; standing < count && standing < MOST_STANDING; standing++) {
        double usual = has_tail ? 0 : weighted_median(items + standing + 1, count - standing - 1);
        if (items[standing].cost <= factor * fmax(floor, usual))
            break;
    }
    return standing;
}

size_t standing_among_peers(const struct ranked *items, size_t count, double factor)
{
    if (count < 2)
        return 0;
    double usual = fmax(floor_of(items, count), items[count / 2].cost);
    size_t standing = 0;
    while (standing < count && items[standing].cost > factor * usual)
        standing++;
    return standing;
}
