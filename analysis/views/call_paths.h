/* SPDX-License-Identifier: MIT */
/*
 * A tree of call paths, as a flame graph shows it. Profiles record calls and not paths, so what a
 * function with several callers does is shared among them in proportion to the cost of their calls.
 * Recursion is flattened: no function is twice on a path. Without calls, all functions are roots.
 */
#ifndef ALGPROF_ANALYSIS_VIEWS_CALL_PATHS_H
#define ALGPROF_ANALYSIS_VIEWS_CALL_PATHS_H

#include "dumps/model/path_tree.h"
#include "dumps/model/profile.h"

enum {
    CALL_PATHS_MAX_DEPTH = 500
};

#define CALL_PATHS_ALL (UINT32_MAX - 1) /* in place of a component */

/*
 * The profile must keep BY_CALL, and the component apart. The tree has the `max_nodes` costliest
 * paths, and below each at most one more node for the calls that did not fit. Every component but
 * COMPONENT_NONE that the profile keeps apart is a node on the paths to its costs.
 */
void call_paths_build(struct call_paths *paths, const struct profile *profile, size_t metric,
                      uint32_t component, size_t max_nodes);
void call_paths_release(struct call_paths *paths);

#endif
