/* SPDX-License-Identifier: MIT */
/*
 * How the calls of each component grew the heap. Peaks do not add up, so readers gather these two
 * figures apart from the costs. They become metrics only when everything has been read.
 */
#ifndef ALGPROF_DUMPS_MODEL_HEAP_H
#define ALGPROF_DUMPS_MODEL_HEAP_H

#include "dumps/model/profile.h"

enum heap_growth {
    HEAP_PEAK,
    HEAP_KEPT,
    HEAP_GROWTH_METRICS
};

/* Of the self cost, and then of the inclusive cost. */
struct heap_figures {
    cost_t self[HEAP_GROWTH_METRICS];
    cost_t inclusive[HEAP_GROWTH_METRICS];
};

extern const char *const heap_growth_names[HEAP_GROWTH_METRICS];
/* HEAP_GROWTH_METRICS if there is none of this name, which may be NULL. */
size_t heap_growth_named(const char *name);

/* The key is one of BY_COMPONENT or of BY_SHARE. */
void heap_add_figures(struct profile *profile, struct key key, struct heap_figures figures);
/* Zeros if there are none. */
struct heap_figures heap_figures_of(const struct profile *profile, struct key key);

/* Adds them to the metrics, if they were recorded and the scope asks for them. Only BY_COMPONENT
 * and BY_SHARE have other values than 0. Nothing more can be read into the profile. */
void heap_add_metrics(struct profile *profile);

#endif
