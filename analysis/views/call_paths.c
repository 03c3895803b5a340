/* SPDX-License-Identifier: MIT */
#include "analysis/views/call_paths.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/views/call_flow.h"
#include "base/memory.h"
#include "base/text.h"

#define ROOT_NAME "all"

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
    cost_t calls;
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

static uint32_t append_node(struct call_paths *paths, uint32_t parent, const char *name,
                            uint32_t function)
{
    uint32_t depth = parent != NOT_FOUND ? paths->nodes[parent].depth + 1 : 0;
    APPEND(paths->nodes, paths->count,
           (struct path_node){name, function, parent, NOT_FOUND, NOT_FOUND, .depth = depth});
    return (uint32_t)paths->count - 1;
}

static uint32_t add_node(struct builder *builder, struct key key, const char *name,
                         uint32_t function)
{
    struct call_paths *paths = builder->paths;
    uint32_t id = table_intern(&builder->ids, key);
    if (id < paths->count)
        return id;
    return append_node(paths, key.group, name, function);
}

static void add_share(struct call_paths *paths, uint32_t node, uint32_t group, cost_t calls,
                      cost_t self)
{
    paths->nodes[node].self += self;
    table_add(&paths->shares, (struct key){group, node, 0}, (uint64_t)calls, &self, NULL);
}

static void omit(struct builder *builder, uint32_t parent, uint32_t group, cost_t amount)
{
    if (amount == 0)
        return;
    uint32_t id =
        add_node(builder, (struct key){parent, FRAME_OMITTED, 0}, CALL_PATHS_OMITTED, NOT_FOUND);
    add_share(builder->paths, id, group, 0, amount);
    builder->paths->omitted += amount;
}

/* Shares are taken from what other paths have left, so each function's costs add up exactly. */
static void divide(struct builder *builder, uint32_t node, struct branch branch)
{
    struct flow_vertex *vertex = &builder->flow.vertices[branch.vertex];
    cost_t amount = branch.amount;
    wide_cost_t weights = vertex->total;
    vertex->total -= amount;
    cost_t self = take_share(&amount, vertex->self, &weights);
    vertex->self -= self;
    add_share(builder->paths, node, vertex->group, branch.calls, self);

    uint32_t next = vertex->first_arc;
    for (; next != NOT_FOUND && amount > 0 && builder->steps_left > 0; builder->steps_left--) {
        struct flow_arc *arc = &builder->flow.arcs[next];
        cost_t share = take_share(&amount, arc->flow, &weights);
        cost_t calls = take_share(&arc->calls, share, &(wide_cost_t){arc->flow});
        arc->flow -= share;
        push(builder, (struct branch){share, calls, node, arc->callee});
        next = arc->next;
    }
    omit(builder, node, vertex->group, amount);
}

static void add_branch(struct builder *builder, struct branch branch)
{
    struct flow_vertex *vertex = &builder->flow.vertices[branch.vertex];
    struct key key = {branch.parent, FRAME_FUNCTION, vertex->function};
    if (table_find(&builder->ids, key) == NOT_FOUND) {
        if (builder->nodes_left == 0 ||
            builder->paths->nodes[branch.parent].depth + 1 >= CALL_PATHS_MAX_DEPTH) {
            omit(builder, branch.parent, vertex->group, branch.amount);
            return;
        }
        builder->nodes_left--;
    }
    struct function function = profile_function(builder->profile, vertex->function);
    uint32_t node = add_node(builder, key, function.name,
                             function_is_code(function) ? vertex->function : NOT_FOUND);
    divide(builder, node, branch);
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
    bool is_native = profile_is_native(builder->profile);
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
        bool needs_frame =
            !is_native && table_find(&framed, (struct key){.group = vertex->group}) == NOT_FOUND;
        if (vertex->as_root > 0)
            push(builder, (struct branch){vertex->as_root, vertex->root_calls,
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

void call_paths_estimate(struct call_paths *paths, const struct profile *profile, size_t metric,
                         size_t max_nodes)
{
    struct builder builder = {.paths = paths, .profile = profile, .nodes_left = max_nodes};
    call_flow_build(&builder.flow, profile, metric);
    builder.steps_left = STEPS_PER_ITEM * (max_nodes + builder.flow.arc_count);
    *paths = (struct call_paths){.negative = builder.flow.negative, .shares.width = 1};

    add_node(&builder, (struct key){NOT_FOUND, FRAME_ROOT, 0}, ROOT_NAME, NOT_FOUND);
    add_roots(&builder);
    while (builder.heap_count > 0)
        add_branch(&builder, pop(&builder));
    sum_and_link(paths);
    paths->is_estimated = paths->count > 1;

    call_flow_release(&builder.flow);
    table_release(&builder.ids);
    free(builder.heap);
}

/* The paths that cost more than `cost` are kept, and so are the first `ties` that cost as much. */
struct cut {
    cost_t cost;
    size_t ties;
};

static size_t count_above(const cost_t *totals, size_t count, cost_t cost)
{
    size_t above = 0;
    for (size_t i = 0; i < count; i++)
        above += totals[i] > cost;
    return above;
}

/* A search by halves, which is quicker than sorting millions of paths for each metric. */
static struct cut find_cut(const cost_t *totals, size_t count, size_t max_nodes)
{
    cost_t low = 0;
    cost_t high = 0;
    for (size_t i = 0; i < count && count > max_nodes; i++)
        high = totals[i] > high ? totals[i] : high;
    while (low < high) {
        cost_t middle = low + (high - low) / 2;
        if (count_above(totals, count, middle) <= max_nodes)
            high = middle;
        else
            low = middle + 1;
    }
    return (struct cut){low, low > 0 ? max_nodes - count_above(totals, count, low) : 0};
}

static uint32_t append_row(struct call_paths *paths, const struct profile *profile, uint32_t parent,
                           struct key row)
{
    struct function function = profile_function(profile, row.subject);
    uint32_t node = append_node(paths, parent, function.name,
                                function_is_code(function) ? row.subject : NOT_FOUND);
    paths->nodes[node].is_inlined = row.detail != 0;
    return node;
}

void call_paths_from_sums(struct call_paths *paths, const struct profile *profile,
                          const struct table *rows, size_t metric, size_t max_nodes)
{
    cost_t *totals = memory_zeroed(rows->count, sizeof *totals);
    for (size_t i = 0; i < rows->count; i++)
        totals[i] = table_inclusive(rows, table_at(rows, i))[metric];
    struct cut cut = find_cut(totals, rows->count, max_nodes);

    uint32_t *node_of = memory_zeroed(rows->count, sizeof *node_of);
    cost_t *omitted = memory_zeroed(rows->count + 1, sizeof *omitted);
    *paths = (struct call_paths){0};
    append_node(paths, NOT_FOUND, ROOT_NAME, NOT_FOUND);
    for (size_t i = 0; i < rows->count; i++) {
        const struct entry *row = table_at(rows, i);
        uint32_t parent = row->key.group != NOT_FOUND ? node_of[row->key.group] : 0;
        node_of[i] = NOT_FOUND;
        if (parent == NOT_FOUND)
            continue;
        if (totals[i] < cut.cost || (totals[i] == cut.cost && cut.ties == 0)) {
            omitted[parent] += totals[i];
            continue;
        }
        cut.ties -= totals[i] == cut.cost;
        node_of[i] = append_row(paths, profile, parent, row->key);
        paths->nodes[node_of[i]].self = row->self[metric];
    }
    for (uint32_t parent = (uint32_t)paths->count; parent-- > 0;) {
        if (omitted[parent] == 0)
            continue;
        uint32_t node = append_node(paths, parent, CALL_PATHS_OMITTED, NOT_FOUND);
        paths->nodes[node].self = omitted[parent];
        paths->omitted += omitted[parent];
    }
    sum_and_link(paths);
    free(omitted);
    free(node_of);
    free(totals);
}

void call_paths_release(struct call_paths *paths)
{
    table_release(&paths->shares);
    free(paths->nodes);
}
