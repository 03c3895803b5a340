/* SPDX-License-Identifier: MIT */
/* Which of some costs stand out from the rest. If all are alike, none does. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_DOMINANT_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_DOMINANT_H

#include <stddef.h>
#include <stdint.h>

enum {
    MOST_DOMINANT = 5 /* more than this many are no longer a few */
};

struct ranked {
    uint32_t id;
    double cost;
};

/* The costliest first. */
void ranked_sort(struct ranked *items, size_t count);

/*
 * These take a sorted list, and return how many of its first stand out by `factor`.
 * In the first, each must be costlier than the item that most of the remaining cost is in. In the
 * second they stand out together, from the median of the others; that suits items of one kind.
 */
size_t dominant_alone(const struct ranked *items, size_t count, double factor);
size_t dominant_among_peers(const struct ranked *items, size_t count, double factor);

#endif
