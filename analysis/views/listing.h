/* SPDX-License-Identifier: MIT */
/* Self costs by source file and line, in the order in which they are listed. */
#ifndef ALGPROF_ANALYSIS_VIEWS_LISTING_H
#define ALGPROF_ANALYSIS_VIEWS_LISTING_H

#include "analysis/views/view.h"

#define LISTING_DIMENSIONS (DIMENSION_BIT(BY_SOURCE) | DIMENSION_BIT(BY_INLINE))

struct listed_cost {
    uint32_t line; /* 0 if it is not known */
    const char *function;
    const cost_t *costs;
};

struct listed_costs {
    struct listed_cost *items;
    size_t count;
};

struct listed_file {
    const char *name;
    const cost_t *costs;
    /* In order. A line's own cost has no function. After it come the functions that were inlined
     * there, whose costs are counted on their own lines. */
    struct listed_costs lines;
    struct listed_costs functions; /* whose code it is part of; the costliest first */
};

struct listing_request {
    const struct profile *profile; /* keeps LISTING_DIMENSIONS; its scope may name a component */
    const struct table *functions; /* a set of subjects, or NULL for all */
    const char *file;              /* the end of a path, or NULL for all */
    size_t metric;
};

/* Borrows the profile. */
struct listing {
    struct listed_file *files; /* the costliest first */
    size_t count;
    cost_t totals[PROFILE_MAX_METRICS]; /* of the profile or its component, listed or not */
    struct table sums;
};

void listing_build(struct listing *listing, struct listing_request request);
void listing_release(struct listing *listing);

#endif
