/* SPDX-License-Identifier: MIT */
/* A native run's costs, with times in units that people read. */
#ifndef ALGPROF_CLI_RENDER_TIMES_H
#define ALGPROF_CLI_RENDER_TIMES_H

#include <stdio.h>

#include "analysis/views/view.h"
#include "base/grid.h"

/* A time with its unit if the metric is one of a native run's times, or else a plain number. */
struct grouped render_cost(const struct profile *profile, size_t metric, cost_t cost);
/* How much of the metric's name goes with such costs: a time's is without its unit. */
int render_title_length(const struct profile *profile, size_t metric);

/* Adds a cell for each of a native run's main metrics besides wall time, unless its total is 0.
 * These are their titles if `costs` is NULL. */
void render_native_cells(struct grid *grid, const struct view *view, const cost_t *costs);

/* A headline, and the first `limit` rows of a view of components by wall time. */
void render_times(struct view *view, size_t limit, FILE *stream);

#endif
