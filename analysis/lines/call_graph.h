/* SPDX-License-Identifier: MIT */
/* Which functions can reach which. A vertex is a function within a component. */
#ifndef ALGPROF_ANALYSIS_LINES_CALL_GRAPH_H
#define ALGPROF_ANALYSIS_LINES_CALL_GRAPH_H

#include "base/table.h"

enum call_end {
    CALL_CALLER,
    CALL_CALLEE,
    CALL_ENDS
};

/* In both, a link that is absent is NOT_FOUND. */
struct graph_call {
    uint32_t vertex[CALL_ENDS];
    uint32_t next[CALL_ENDS]; /* with the same vertex at that end */
    bool has_cost;
};

struct graph_vertex {
    uint32_t first[CALL_ENDS]; /* of the calls that have it at that end */
    uint32_t way_in;           /* the last call of a shortest way from a root */
    uint32_t cycle;            /* shared by the vertices that can reach each other */
    uint32_t visit;            /* the latest search that came here */
};

/* All zero is empty. */
struct call_graph {
    struct table ids;
    struct graph_vertex *vertices;
    struct graph_call *calls;
    size_t call_count;
    uint32_t *pending; /* the vertices that a search has yet to look at */
    uint32_t searches;
};

/* Calls are numbered from 0 as they are added. */
void call_graph_add(struct call_graph *graph, uint32_t group, uint32_t caller, uint32_t callee,
                    bool has_cost);
/* Call this between adding and asking. */
void call_graph_finish(struct call_graph *graph);
void call_graph_release(struct call_graph *graph);

/* Whether the callee can get back to the caller. */
bool call_graph_is_in_cycle(const struct call_graph *graph, uint32_t call);
/* Whether all the function's cost arose beneath the calls in `marked`, a table whose subjects are
 * calls. Only its entries with this detail count. */
bool call_graph_is_beneath(struct call_graph *graph, uint32_t group, uint32_t function,
                           const struct table *marked, uint64_t detail);

#endif
