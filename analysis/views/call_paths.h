/* SPDX-License-Identifier: MIT */
/*
 * A tree of call paths in one metric, as a flame graph shows it. It has the `max_nodes` costliest
 * paths, and below each at most one more node for the calls that did not fit.
 */
#ifndef ALGPROF_ANALYSIS_VIEWS_CALL_PATHS_H
#define ALGPROF_ANALYSIS_VIEWS_CALL_PATHS_H

#include "dumps/model/path_tree.h"
#include "dumps/model/profile.h"

/* For estimates, whose paths can multiply without bound. */
enum {
    CALL_PATHS_MAX_DEPTH = 500,
    CALL_PATHS_USUAL_LIMIT = 50000,
};

/* From the rows of path_sums.h. */
void call_paths_from_sums(struct call_paths *paths, const struct profile *profile,
                          const struct table *rows, size_t metric, size_t max_nodes);
/*
 * From BY_CALL. What a function with several callers does is shared among them in proportion to the
 * cost of their calls. No function is twice on a path. Without calls, all functions are roots.
 * Every component but COMPONENT_NONE that the profile keeps apart is a node on the paths to its
 * costs.
 */
void call_paths_estimate(struct call_paths *paths, const struct profile *profile, size_t metric,
                         size_t max_nodes);
void call_paths_release(struct call_paths *paths);

#endif
