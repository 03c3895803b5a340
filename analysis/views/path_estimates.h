/* SPDX-License-Identifier: MIT */
/* Fills BY_PATH from the calls, as call_paths.h estimates them, where the paths are not recorded.
 */
#ifndef ALGPROF_ANALYSIS_VIEWS_PATH_ESTIMATES_H
#define ALGPROF_ANALYSIS_VIEWS_PATH_ESTIMATES_H

#include "analysis/views/call_paths.h"

/*
 * Does nothing if they are recorded. Otherwise it keeps `max_paths` in each metric, and warns.
 * If the scope names a component, the pooled ones get no paths.
 */
void paths_estimate_if_missing(struct profile *profile, size_t max_paths);

/* Warns of what an estimate or a limit has done to the paths of this metric. */
void paths_warn(struct profile *profile, const struct call_paths *paths, size_t metric);

#endif
