/* SPDX-License-Identifier: MIT */
/* A graph may be deeper than the stack, so nothing here is recursive. */
#include "analysis/lines/call_graph.h"

#include <stdlib.h>

#include "base/memory.h"

static uint32_t vertex_of(struct call_graph *graph, uint32_t group, uint32_t function)
{
    size_t count = graph->ids.count;
    uint32_t id = table_intern(&graph->ids, (struct key){group, function, 0});
    if (id == count)
        APPEND(graph->vertices, count,
               (struct graph_vertex){{NOT_FOUND, NOT_FOUND}, NOT_FOUND, NOT_FOUND, 0});
    return id;
}

void call_graph_add(struct call_graph *graph, uint32_t group, uint32_t caller, uint32_t callee,
                    bool has_cost)
{
    struct graph_call call = {.has_cost = has_cost && caller != callee};
    for (enum call_end end = 0; end < CALL_ENDS; end++) {
        call.vertex[end] = vertex_of(graph, group, end == CALL_CALLER ? caller : callee);
        call.next[end] = graph->vertices[call.vertex[end]].first[end];
        graph->vertices[call.vertex[end]].first[end] = (uint32_t)graph->call_count;
    }
    APPEND(graph->calls, graph->call_count, call);
}

/* False if the current search has been there already. */
static bool visit(struct call_graph *graph, uint32_t vertex)
{
    bool is_new = graph->vertices[vertex].visit != graph->searches;
    graph->vertices[vertex].visit = graph->searches;
    return is_new;
}

static bool is_root(const struct call_graph *graph, uint32_t vertex)
{
    uint32_t i = graph->vertices[vertex].first[CALL_CALLEE];
    while (i != NOT_FOUND && !graph->calls[i].has_cost)
        i = graph->calls[i].next[CALL_CALLEE];
    return i == NOT_FOUND;
}

static void find_ways_in(struct call_graph *graph)
{
    size_t count = 0;
    graph->searches++;
    for (uint32_t vertex = 0; vertex < graph->ids.count; vertex++) {
        if (is_root(graph, vertex) && visit(graph, vertex))
            graph->pending[count++] = vertex;
    }
    for (size_t next = 0; next < count; next++) {
        for (uint32_t i = graph->vertices[graph->pending[next]].first[CALL_CALLER]; i != NOT_FOUND;
             i = graph->calls[i].next[CALL_CALLER]) {
            uint32_t callee = graph->calls[i].vertex[CALL_CALLEE];
            if (graph->calls[i].has_cost && visit(graph, callee)) {
                graph->vertices[callee].way_in = i;
                graph->pending[count++] = callee;
            }
        }
    }
}

/* In the order in which a search in depth is done with them. The caller frees the array. */
static uint32_t *order_vertices(struct call_graph *graph)
{
    uint32_t *order = memory_zeroed(graph->ids.count, sizeof *order);
    uint32_t *next_calls = memory_zeroed(graph->ids.count, sizeof *next_calls);
    for (uint32_t vertex = 0; vertex < graph->ids.count; vertex++)
        next_calls[vertex] = graph->vertices[vertex].first[CALL_CALLER];
    size_t count = 0;
    size_t depth = 0;
    graph->searches++;
    for (uint32_t start = 0; start < graph->ids.count; start++) {
        if (visit(graph, start))
            graph->pending[depth++] = start;
        while (depth > 0) {
            uint32_t vertex = graph->pending[depth - 1];
            if (next_calls[vertex] == NOT_FOUND) {
                order[count++] = graph->pending[--depth];
                continue;
            }
            const struct graph_call *call = &graph->calls[next_calls[vertex]];
            next_calls[vertex] = call->next[CALL_CALLER];
            if (visit(graph, call->vertex[CALL_CALLEE]))
                graph->pending[depth++] = call->vertex[CALL_CALLEE];
        }
    }
    free(next_calls);
    return order;
}

/* Kosaraju's method: in this order, the callers that are left are those in the vertex's cycle. */
static void find_cycles(struct call_graph *graph)
{
    uint32_t *order = order_vertices(graph);
    graph->searches++;
    for (uint32_t cycle = (uint32_t)graph->ids.count; cycle-- > 0;) {
        size_t count = 0;
        if (visit(graph, order[cycle]))
            graph->pending[count++] = order[cycle];
        while (count > 0) {
            struct graph_vertex *vertex = &graph->vertices[graph->pending[--count]];
            vertex->cycle = cycle;
            for (uint32_t i = vertex->first[CALL_CALLEE]; i != NOT_FOUND;
                 i = graph->calls[i].next[CALL_CALLEE]) {
                if (visit(graph, graph->calls[i].vertex[CALL_CALLER]))
                    graph->pending[count++] = graph->calls[i].vertex[CALL_CALLER];
            }
        }
    }
    free(order);
}

void call_graph_finish(struct call_graph *graph)
{
    graph->pending = memory_zeroed(graph->ids.count, sizeof *graph->pending);
    find_ways_in(graph);
    find_cycles(graph);
}

void call_graph_release(struct call_graph *graph)
{
    table_release(&graph->ids);
    free(graph->vertices);
    free(graph->calls);
    free(graph->pending);
}

bool call_graph_is_in_cycle(const struct call_graph *graph, uint32_t call)
{
    const uint32_t *ends = graph->calls[call].vertex;
    return graph->vertices[ends[CALL_CALLER]].cycle == graph->vertices[ends[CALL_CALLEE]].cycle;
}

static bool is_marked(const struct table *marked, uint32_t call, uint64_t detail)
{
    return table_find(marked, (struct key){0, call, detail}) != NOT_FOUND;
}

bool call_graph_is_beneath(struct call_graph *graph, uint32_t group, uint32_t function,
                           const struct table *marked, uint64_t detail)
{
    uint32_t start = table_find(&graph->ids, (struct key){group, function, 0});
    if (start == NOT_FOUND)
        return false;
    /* The shortest way usually has no mark, which saves the search. */
    uint32_t way = graph->vertices[start].way_in;
    while (way != NOT_FOUND && !is_marked(marked, way, detail))
        way = graph->vertices[graph->calls[way].vertex[CALL_CALLER]].way_in;
    if (way == NOT_FOUND)
        return false;

    size_t count = 0;
    graph->searches++;
    visit(graph, start);
    graph->pending[count++] = start;
    while (count > 0) {
        const struct graph_vertex *vertex = &graph->vertices[graph->pending[--count]];
        if (vertex->way_in == NOT_FOUND)
            return false;
        for (uint32_t i = vertex->first[CALL_CALLEE]; i != NOT_FOUND;
             i = graph->calls[i].next[CALL_CALLEE]) {
            const struct graph_call *call = &graph->calls[i];
            if (call->has_cost && !is_marked(marked, i, detail) &&
                visit(graph, call->vertex[CALL_CALLER]))
                graph->pending[count++] = call->vertex[CALL_CALLER];
        }
    }
    return true;
}
