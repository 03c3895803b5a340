/* SPDX-License-Identifier: MIT */
/*
 * A call graph without cycles, through which one metric flows without loss: what enters a vertex is
 * exactly its self cost and what leaves it. A vertex is a function within a component, or
 * a hook of a native run.
 */
#ifndef ALGPROF_ANALYSIS_VIEWS_CALL_FLOW_H
#define ALGPROF_ANALYSIS_VIEWS_CALL_FLOW_H

#include "dumps/model/profile.h"

/* For sums and products of costs. */
__extension__ typedef __int128 wide_cost_t;

struct flow_arc {
    uint32_t callee;
    uint32_t next; /* of the same caller, or NOT_FOUND */
    cost_t calls;
    cost_t recorded;
    cost_t flow;
};

struct flow_vertex {
    uint32_t group; /* that has its self cost */
    uint32_t function;
    uint32_t first_arc; /* or NOT_FOUND */
    cost_t self;
    cost_t total;
    cost_t as_root;    /* the part of the total that no call accounts for */
    cost_t root_calls; /* likewise, of its count of calls */
};

struct call_flow {
    struct flow_vertex *vertices;
    size_t vertex_count;
    uint32_t *order; /* of the vertices, with each callee before its callers */
    struct flow_arc *arcs;
    size_t arc_count;
    cost_t negative; /* the negative self costs, which are left out */
};

/* Of the profile's BY_FUNCTION and BY_CALL. */
void call_flow_build(struct call_flow *flow, const struct profile *profile, size_t metric);
/* The same from the first metric of tables that stand in for those two. */
void call_flow_build_from(struct call_flow *flow, const struct table *functions,
                          const struct table *calls);
void call_flow_release(struct call_flow *flow);

/* Takes from `amount` the share that `weight` has of `weights`, and `weight` from those. The last
 * weight gets all that is left, so rounding loses nothing. */
cost_t take_share(cost_t *amount, cost_t weight, wide_cost_t *weights);

#endif
