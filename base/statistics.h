/* SPDX-License-Identifier: MIT */
/* Percentiles and quartiles, which a few outliers do not change. */
#ifndef ALGPROF_BASE_STATISTICS_H
#define ALGPROF_BASE_STATISTICS_H

#include <stddef.h>

/* Holds every cost_t exactly, and a fraction of one too. */
typedef long double amount_t;

/* What to take where a percentile lies between two values. The names are NumPy's. */
enum between {
    BETWEEN_LOWER,
    BETWEEN_HIGHER,
    BETWEEN_LINEAR,
};

void amounts_sort(amount_t *values, size_t count);
/* There must be one value or more. */
amount_t percentile(const amount_t *sorted, size_t count, size_t percent, enum between between);

struct quartiles {
    amount_t median;
    amount_t range; /* between the lower and the upper one */
};

/* Sorts the values, of which there must be one or more. It interpolates, as R and NumPy do. */
struct quartiles quartiles_of(amount_t *values, size_t count);

#endif
