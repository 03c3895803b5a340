/* SPDX-License-Identifier: MIT */
#include "analysis/views/call_flow.h"

#include <stdlib.h>

enum visit {
    UNSEEN,
    ON_STACK,
    FINISHED,
};

/* What is needed of a vertex only while the flows are worked out. */
struct scratch {
    enum visit visit;
    uint32_t caller;     /* in the search */
    uint32_t next_arc;   /* in the search */
    cost_t uncalled;     /* its inclusive cost, less that of the calls to it */
    wide_cost_t weights; /* of the calls to it that have yet to get their flow */
};

struct builder {
    struct call_flow *flow;
    struct table ids;
    struct scratch *scratch;
    bool is_pooled;
};

cost_t take_share(cost_t *amount, cost_t weight, wide_cost_t *weights)
{
    if (weight == 0)
        return 0;
    cost_t share = (cost_t)((wide_cost_t)*amount * weight / *weights);
    *amount -= share;
    *weights -= weight;
    return share;
}

static cost_t positive_part(cost_t cost)
{
    return cost > 0 ? cost : 0;
}

static cost_t calls_of(const struct entry *entry)
{
    return entry->count <= INT64_MAX ? (cost_t)entry->count : INT64_MAX;
}

static uint32_t vertex_of(struct builder *builder, uint32_t group, uint32_t function)
{
    struct call_flow *flow = builder->flow;
    struct key key = {builder->is_pooled ? COMPONENT_POOLED : group, function, 0};
    uint32_t id = table_intern(&builder->ids, key);
    if (id < flow->vertex_count)
        return id;
    APPEND(flow->vertices, flow->vertex_count,
           (struct flow_vertex){group, function, .first_arc = NOT_FOUND});
    builder->scratch = memory_extend(builder->scratch, id, sizeof *builder->scratch);
    builder->scratch[id] = (struct scratch){0};
    return id;
}

static void add_functions(struct builder *builder, const struct table *functions, size_t metric)
{
    cost_t room = INT64_MAX; /* the profile's total fits, but its positive part may not */
    for (size_t i = 0; i < functions->count; i++) {
        struct entry *entry = table_at(functions, i);
        uint32_t id = vertex_of(builder, entry->key.group, entry->key.subject);
        cost_t self = entry->self[metric] < room ? entry->self[metric] : room;
        if (self < 0)
            costs_add(&builder->flow->negative, &self, 1);
        room -= positive_part(self);
        struct flow_vertex *vertex = &builder->flow->vertices[id];
        vertex->self += positive_part(self);
        costs_add(&vertex->root_calls, &(cost_t){calls_of(entry)}, 1);
        if (self > 0)
            vertex->group = entry->key.group;
        /* A native run has each hook's caller among the hook's costs, with the cost of the call. */
        if (!builder->is_pooled)
            builder->scratch[id].uncalled =
                positive_part(table_inclusive(functions, entry)[metric]);
    }
}

static void add_calls(struct builder *builder, const struct table *calls, size_t metric)
{
    struct call_flow *flow = builder->flow;
    for (size_t i = 0; i < calls->count; i++) {
        const struct entry *call = table_at(calls, i);
        cost_t cost = call->self[metric];
        if (cost <= 0 || call->key.subject == call->key.detail)
            continue;
        uint32_t caller = vertex_of(builder, call->key.group, call->key.subject);
        uint32_t callee = vertex_of(builder, call->key.group, (uint32_t)call->key.detail);
        APPEND(
            flow->arcs, flow->arc_count,
            (struct flow_arc){callee, flow->vertices[caller].first_arc, calls_of(call), cost, 0});
        flow->vertices[caller].first_arc = (uint32_t)flow->arc_count - 1;
        cost_t *root_calls = &flow->vertices[callee].root_calls;
        *root_calls = positive_part(*root_calls - calls_of(call));
        struct scratch *called = &builder->scratch[callee];
        called->uncalled = positive_part(called->uncalled - cost);
        called->weights += cost;
    }
}

static void enter(struct builder *builder, uint32_t id, uint32_t caller)
{
    struct scratch *scratch = &builder->scratch[id];
    scratch->visit = ON_STACK;
    scratch->caller = caller;
    scratch->next_arc = builder->flow->vertices[id].first_arc;
}

/* Depth first, without recursion. Cuts the arcs that close a cycle, and lists callees first. */
static void search(struct builder *builder, uint32_t root, uint32_t *order, size_t *finished)
{
    enter(builder, root, NOT_FOUND);
    for (uint32_t id = root; id != NOT_FOUND;) {
        struct scratch *scratch = &builder->scratch[id];
        if (scratch->next_arc == NOT_FOUND) {
            scratch->visit = FINISHED;
            order[(*finished)++] = id;
            id = scratch->caller;
            continue;
        }
        struct flow_arc *arc = &builder->flow->arcs[scratch->next_arc];
        struct scratch *callee = &builder->scratch[arc->callee];
        scratch->next_arc = arc->next;
        if (callee->visit == ON_STACK) {
            callee->weights -= arc->recorded;
            arc->recorded = 0;
        } else if (callee->visit == UNSEEN) {
            enter(builder, arc->callee, id);
            id = arc->callee;
        }
    }
}

/* The callees must have their flows. Until its callers do, as_root is what they have left. */
static void assign_flows(struct builder *builder, uint32_t id)
{
    struct call_flow *flow = builder->flow;
    struct flow_vertex *vertex = &flow->vertices[id];
    vertex->total = vertex->self;
    for (uint32_t i = vertex->first_arc; i != NOT_FOUND; i = flow->arcs[i].next) {
        struct flow_arc *arc = &flow->arcs[i];
        arc->flow = take_share(&flow->vertices[arc->callee].as_root, arc->recorded,
                               &builder->scratch[arc->callee].weights);
        vertex->total += arc->flow;
    }
    vertex->as_root = vertex->total;
    builder->scratch[id].weights += builder->scratch[id].uncalled;
}

static void build(struct builder *builder, const struct table *functions, const struct table *calls,
                  size_t metric)
{
    struct call_flow *flow = builder->flow;
    *flow = (struct call_flow){0};
    add_functions(builder, functions, metric);
    add_calls(builder, calls, metric);

    uint32_t *order = flow->order = memory_zeroed(flow->vertex_count, sizeof *order);
    size_t finished = 0;
    /* A cycle should be cut where it is entered, so the surest roots go first. */
    for (int pass = 0; pass < 3; pass++) {
        for (uint32_t id = 0; id < builder->ids.count; id++) {
            const struct scratch *scratch = &builder->scratch[id];
            int doubt = scratch->weights == 0 ? 0 : scratch->uncalled > 0 ? 1 : 2;
            if (scratch->visit == UNSEEN && doubt <= pass)
                search(builder, id, order, &finished);
        }
    }
    for (size_t i = 0; i < finished; i++)
        assign_flows(builder, order[i]);
    free(builder->scratch);
    table_release(&builder->ids);
}

void call_flow_build(struct call_flow *flow, const struct profile *profile, size_t metric)
{
    /* The functions of a native run are its hooks, so the calls lead from one group to another. */
    struct builder builder = {.flow = flow, .is_pooled = profile_is_native(profile)};
    build(&builder, &profile->costs[BY_FUNCTION], &profile->costs[BY_CALL], metric);
}

void call_flow_build_from(struct call_flow *flow, const struct table *functions,
                          const struct table *calls)
{
    build(&(struct builder){.flow = flow}, functions, calls, 0);
}

void call_flow_release(struct call_flow *flow)
{
    free(flow->vertices);
    free(flow->arcs);
    free(flow->order);
}
