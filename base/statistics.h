/* SPDX-License-Identifier: MIT */
/* Measures that a few wild values do not move. */
#ifndef ALGPROF_BASE_STATISTICS_H
#define ALGPROF_BASE_STATISTICS_H

#include <stddef.h>

/* Holds every cost_t exactly, and a fraction of one too. */
typedef long double amount_t;

struct quartiles {
    amount_t median;
    amount_t range; /* between the lower and the upper one */
};

/* Sorts the values, of which there must be one or more. It interpolates, as R and NumPy do. */
struct quartiles quartiles_of(amount_t *values, size_t count);

#endif
