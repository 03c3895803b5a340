/* SPDX-License-Identifier: MIT */
#include "analysis/views/call_paths.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/views/call_flow.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    /* Bounds time and memory where a function with many callees is on many paths. */
    STEPS_PER_ITEM = 32
};

/* What tells a node from its siblings, with a number of that kind. */
enum frame_kind {
    FRAME_FUNCTION,
    FRAME_COMPONENT,
    FRAME_OMITTED,
    FRAME_ROOT,
};

/* Cost that reaches a vertex along one path, and is not yet in the tree. */
struct branch {
    cost_t amount;
    uint32_t parent;
    uint32_t vertex;
};

struct builder {
    struct call_paths *paths;
    const struct profile *profile;
    struct call_flow flow; /* self costs and flows are used up as the tree grows */
    struct table ids;      /* group: parent; subject and detail: the frame's kind and number */
    struct branch *heap;   /* the costliest first */
    size_t heap_count;
    size_t heap_room;
    size_t nodes_left;
    size_t steps_left;
};

static void push(struct builder *builder, struct branch branch)
{
    if (branch.amount == 0)
        return;
    if (builder->heap_count == builder->heap_room)
        builder->heap = memory_extend(builder->heap, builder->heap_room++, sizeof branch);
    size_t at = builder->heap_count++;
    for (; at > 0 && builder->heap[(at - 1) / 2].amount < branch.amount; at = (at - 1) / 2)
        builder->heap[at] = builder->heap[(at - 1) / 2];
    builder->heap[at] = branch;
}

static struct branch pop(struct builder *builder)
{
    struct branch *heap = builder->heap;
    struct branch costliest = heap[0];
    struct branch last = heap[--builder->heap_count];
    size_t at = 0;
    for (size_t child = 1; child < builder->heap_count; at = child, child = 2 * at + 1) {
        child += child + 1 < builder->heap_count && heap[child + 1].amount > heap[child].amount;
        if (heap[child].amount <= last.amount)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return costliest;
}

static uint32_t add_node(struct builder *builder, struct key key, const char *name,
                         uint32_t function)
{
    struct call_paths *paths = builder->paths;
    uint32_t id = table_intern(&builder->ids, key);
    if (id < paths->count)
        return id;
    uint32_t depth = id > 0 ? paths->nodes[key.group].depth + 1 : 0;
    APPEND(paths->nodes, paths->count,
           (struct path_node){name, function, key.group, NOT_FOUND, NOT_FOUND, depth, 0, 0});
    return id;
}

static void omit(struct builder *builder, uint32_t parent, cost_t amount)
{
    if (amount == 0)
        return;
    uint32_t id =
        add_node(builder, (struct key){parent, FRAME_OMITTED, 0}, CALL_PATHS_OMITTED, NOT_FOUND);
    builder->paths->nodes[id].self += amount;
    builder->paths->omitted += amount;
}

/* Shares are taken from what other paths have left, so each function's costs add up exactly. */
static void divide(struct builder *builder, uint32_t node, struct flow_vertex *vertex,
                   cost_t amount)
{
    wide_cost_t weights = vertex->total;
    bool takes_all = amount == vertex->total;
    cost_t whole = vertex->total;
    vertex->total -= amount;
    cost_t self = take_share(&amount, vertex->self, &weights);
    builder->paths->is_estimated |= !takes_all && vertex->self != 0 && vertex->self != whole;
    vertex->self -= self;
    builder->paths->nodes[node].self += self;

    uint32_t next = vertex->first_arc;
    for (; next != NOT_FOUND && amount > 0 && builder->steps_left > 0; builder->steps_left--) {
        struct flow_arc *arc = &builder->flow.arcs[next];
        cost_t share = take_share(&amount, arc->flow, &weights);
        builder->paths->is_estimated |= !takes_all && arc->flow != 0 && arc->flow != whole;
        arc->flow -= share;
        push(builder, (struct branch){share, node, arc->callee});
        next = arc->next;
    }
    omit(builder, node, amount);
}

static void add_branch(struct builder *builder, struct branch branch)
{
    struct flow_vertex *vertex = &builder->flow.vertices[branch.vertex];
    struct key key = {branch.parent, FRAME_FUNCTION, vertex->function};
    if (table_find(&builder->ids, key) == NOT_FOUND) {
        if (builder->nodes_left == 0 ||
            builder->paths->nodes[branch.parent].depth + 1 >= CALL_PATHS_MAX_DEPTH) {
            omit(builder, branch.parent, branch.amount);
            return;
        }
        builder->nodes_left--;
    }
    struct function function = profile_function(builder->profile, vertex->function);
    uint32_t node = add_node(builder, key, function.name,
                             function_is_code(function) ? vertex->function : NOT_FOUND);
    divide(builder, node, vertex, branch.amount);
}

/* The node below which a component's paths start. */
static uint32_t component_node(struct builder *builder, uint32_t group, bool needs_frame)
{
    if (!needs_frame || group == COMPONENT_NONE || group == COMPONENT_POOLED)
        return 0;
    return add_node(builder, (struct key){0, FRAME_COMPONENT, group},
                    builder->profile->components[group].label, NOT_FOUND);
}

/* algprof's dumps have the component in the call graph. Other profiles need a frame for it. */
static void add_roots(struct builder *builder)
{
    const struct call_flow *flow = &builder->flow;
    struct table framed = {0};
    for (size_t i = 0; i < flow->vertex_count; i++) {
        const struct flow_vertex *vertex = &flow->vertices[i];
        struct function function = profile_function(builder->profile, vertex->function);
        if (vertex->group != COMPONENT_POOLED && vertex->total > 0 && !function_is_code(function) &&
            text_equal(function.name, builder->profile->components[vertex->group].label))
            table_intern(&framed, (struct key){.group = vertex->group});
    }
    for (uint32_t i = 0; i < flow->vertex_count; i++) {
        const struct flow_vertex *vertex = &flow->vertices[i];
        bool needs_frame = table_find(&framed, (struct key){.group = vertex->group}) == NOT_FOUND;
        if (vertex->as_root > 0)
            push(builder, (struct branch){vertex->as_root,
                                          component_node(builder, vertex->group, needs_frame), i});
    }
    table_release(&framed);
}

static int by_total(const void *left, const void *right, void *context)
{
    const struct path_node *a = (const struct path_node *)context + *(const uint32_t *)left;
    const struct path_node *b = (const struct path_node *)context + *(const uint32_t *)right;
    if (a->total != b->total)
        return COMPARE(a->total, b->total);
    int order = strcmp(b->name, a->name);
    return order != 0 ? order : COMPARE(b, a);
}

static void sum_and_link(struct call_paths *paths)
{
    struct path_node *nodes = paths->nodes;
    uint32_t *order = memory_zeroed(paths->count, sizeof *order);
    for (size_t i = paths->count; i-- > 0;) {
        order[i] = (uint32_t)i;
        nodes[i].total += nodes[i].self;
        if (i > 0)
            nodes[nodes[i].parent].total += nodes[i].total;
    }
    qsort_r(order + 1, paths->count - 1, sizeof *order, by_total, nodes);
    for (size_t i = 1; i < paths->count; i++) {
        struct path_node *parent = &nodes[nodes[order[i]].parent];
        nodes[order[i]].next_sibling = parent->first_child;
        parent->first_child = order[i];
    }
    free(order);
}

void call_paths_build(struct call_paths *paths, const struct profile *profile, size_t metric,
                      uint32_t component, size_t max_nodes)
{
    struct builder builder = {.paths = paths, .profile = profile, .nodes_left = max_nodes};
    call_flow_build(&builder.flow, profile, metric,
                    component != CALL_PATHS_ALL ? &component : NULL);
    builder.steps_left = STEPS_PER_ITEM * (max_nodes + builder.flow.arc_count);
    *paths = (struct call_paths){.is_estimated = builder.flow.is_adjusted,
                                 .negative = builder.flow.negative};

    add_node(&builder, (struct key){NOT_FOUND, FRAME_ROOT, 0}, "all", NOT_FOUND);
    add_roots(&builder);
    while (builder.heap_count > 0)
        add_branch(&builder, pop(&builder));
    sum_and_link(paths);

    call_flow_release(&builder.flow);
    table_release(&builder.ids);
    free(builder.heap);
}

void call_paths_release(struct call_paths *paths)
{
    free(paths->nodes);
}
