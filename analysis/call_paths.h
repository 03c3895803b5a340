/* SPDX-License-Identifier: MIT */
/*
 * A tree of call paths, as a flame graph shows it. Profiles record calls and not paths, so what a
 * function with several callers does is shared among them in proportion to the cost of their calls.
 * Recursion is flattened: no function is twice on a path. Without calls, all functions are roots.
 */
#ifndef ALGPROF_ANALYSIS_CALL_PATHS_H
#define ALGPROF_ANALYSIS_CALL_PATHS_H

#include "dumps/profile.h"

enum {
    CALL_PATHS_MAX_DEPTH = 500
};

#define CALL_PATHS_ALL (UINT32_MAX - 1) /* in place of a component */
#define CALL_PATHS_OMITTED "(other calls)"

/* A node's total is exactly its self cost and its children's totals. No cost is negative. */
struct path_node {
    /* The function's, a component's label, "all" or CALL_PATHS_OMITTED. The profile owns it. */
    const char *name;
    /* NOT_FOUND unless this is code: for the root, components, "(thread)" and omitted calls. */
    uint32_t function;
    uint32_t parent;       /* NOT_FOUND for the root; otherwise it comes before this node */
    uint32_t first_child;  /* the dearest, or NOT_FOUND */
    uint32_t next_sibling; /* the next dearest, or NOT_FOUND */
    uint32_t depth;
    cost_t self;
    cost_t total;
};

struct call_paths {
    struct path_node *nodes; /* the first is the root */
    size_t count;
    bool is_estimated; /* the calls leave some path's cost open */
    cost_t omitted;    /* under CALL_PATHS_OMITTED. If 0, each function has its exact self cost */
    cost_t negative;   /* the negative self costs, which are left out */
};

/*
 * The profile must keep BY_CALL, and the component apart. The tree has the `max_nodes` dearest
 * paths, and below each at most one more node for the calls that did not fit. Every component but
 * COMPONENT_NONE that the profile keeps apart is a node on the paths to its costs.
 */
void call_paths_build(struct call_paths *paths, const struct profile *profile, size_t metric,
                      uint32_t component, size_t max_nodes);
void call_paths_release(struct call_paths *paths);

#endif
