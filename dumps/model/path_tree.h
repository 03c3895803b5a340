/* SPDX-License-Identifier: MIT */
/* Call paths in one metric, which analysis builds and the stack formats hold. */
#ifndef ALGPROF_DUMPS_MODEL_PATH_TREE_H
#define ALGPROF_DUMPS_MODEL_PATH_TREE_H

#include "base/table.h"

#define CALL_PATHS_OMITTED "(other calls)"

/* A node's total is exactly its self cost and its children's totals. No cost is negative. */
struct path_node {
    /* The function's, a component's label, "all" or CALL_PATHS_OMITTED. The profile owns it. */
    const char *name;
    /* NOT_FOUND unless this is code: for the root, components, "(thread)" and omitted calls. */
    uint32_t function;
    uint32_t parent;       /* NOT_FOUND for the root; otherwise it comes before this node */
    uint32_t first_child;  /* the costliest, or NOT_FOUND */
    uint32_t next_sibling; /* the next costliest, or NOT_FOUND */
    uint32_t depth;
    bool is_inlined;
    cost_t self;
    cost_t total;
};

struct call_paths {
    struct path_node *nodes; /* the first is the root */
    size_t count;
    bool is_estimated;
    cost_t omitted;  /* under CALL_PATHS_OMITTED. If 0, each function has its exact self cost */
    cost_t negative; /* the negative self costs, which are left out */
    /* Of an estimate: each node's calls and self cost by component. The subject is the node. */
    struct table shares;
};

/* The node after this one, depth first and costliest first, or NOT_FOUND. */
static inline uint32_t path_tree_next(const struct call_paths *paths, uint32_t id)
{
    if (paths->nodes[id].first_child != NOT_FOUND)
        return paths->nodes[id].first_child;
    while (id != 0 && paths->nodes[id].next_sibling == NOT_FOUND)
        id = paths->nodes[id].parent;
    return paths->nodes[id].next_sibling;
}

#endif
