/* SPDX-License-Identifier: MIT */
#include "analysis/own/own_estimate.h"

#include <stdlib.h>

#include "analysis/views/call_flow.h"
#include "base/text.h"
#include "dumps/format.h"

struct estimate {
    struct own_frames *frames;
    enum own_reach reach;
    struct own_lines *lines;
    struct own_moves *moves;
    struct table movable;  /* keys as in BY_FUNCTION: a library function's self cost */
    struct table absorbed; /* keys as in BY_CALL: what the caller gets; count: the own function */
};

/* In one metric. Cost is covered if an own line led to it. */
struct vertex {
    uint32_t owner; /* its function if that is own; for a component, an own one that opened it */
    bool is_node;
    bool hides_callers;
    wide_cost_t covered; /* of the calls to it; later, of those that have yet to take their share */
    cost_t covered_self;
    cost_t leaving; /* what those have yet to take */
};

struct pass {
    struct estimate *estimate;
    size_t metric;
    struct call_flow flow;
    struct vertex *vertices;
    cost_t *covered; /* by arc */
};

static void give(struct estimate *estimate, uint32_t group, struct own_line line,
                 const cost_t *costs)
{
    struct own_moves *moves = estimate->moves;
    if (costs_are_zero(costs, moves->given.width))
        return;
    own_lines_add(estimate->lines, group, line, costs);
    table_add(&moves->given, (struct key){group, line.function, pair_of(line.file, line.line)}, 0,
              costs, NULL);
    table_add(&moves->costs[BY_FUNCTION], (struct key){group, line.function, 0}, 0, costs, NULL);
}

/* The line of an own function that a site is part of. Older runs name inlined calls' files
 * without their directories. */
static struct own_line line_of(struct own_frames *frames, uint32_t function, struct site site)
{
    const struct profile *profile = frames->profile;
    uint32_t home = frames->homes[function];
    if (own_code_has(&frames->code, function, site.file))
        return (struct own_line){function, site.file, site.line, NOT_FOUND};
    for (uint32_t id = site.inlining; id != INLINING_NONE; id = inlining_at(profile, id).parent) {
        struct inlining call = inlining_at(profile, id);
        if (text_equal(path_base(profile_name(profile, call.file)),
                       path_base(profile_name(profile, home))))
            return (struct own_line){function, home, call.line, NOT_FOUND};
    }
    return (struct own_line){function, home, 0, NOT_FOUND};
}

static void sort_self_costs(struct estimate *estimate)
{
    struct own_frames *frames = estimate->frames;
    struct table sites = self_sites_of(frames->profile);
    for (size_t i = 0; i < sites.count; i++) {
        const struct entry *entry = table_at(&sites, i);
        struct key key = key_without_detail(entry->key);
        struct site site = self_site_at(frames->profile, entry->key);
        if (own_code_has(&frames->code, key.subject, site.file)) {
            table_add(&estimate->moves->costs[BY_FUNCTION], key, 0, entry->self, NULL);
        } else if (frames->homes[key.subject] != NOT_FOUND) {
            table_add(&estimate->moves->taken, key, 0, entry->self, NULL);
            give(estimate, key.group, line_of(frames, key.subject, site), entry->self);
        } else {
            table_add(&estimate->moves->costs[BY_FUNCTION], key, 0, entry->self, NULL);
            table_add(&estimate->movable, key, 0, entry->self, NULL);
        }
    }
    table_release(&sites);
}

static void find_owners(struct pass *pass)
{
    const struct own_frames *frames = pass->estimate->frames;
    const struct call_flow *flow = &pass->flow;
    for (size_t id = 0; id < flow->vertex_count; id++) {
        uint32_t number = flow->vertices[id].function;
        struct function function = profile_function(frames->profile, number);
        bool is_node = !function_is_code(function);
        pass->vertices[id] =
            (struct vertex){frames->homes[number] != NOT_FOUND ? number : NOT_FOUND, is_node,
                            .hides_callers = is_node && text_equal(function.name, FORMAT_SIGNAL)};
    }
    for (size_t id = 0; id < flow->vertex_count; id++) {
        const struct vertex *caller = &pass->vertices[id];
        for (uint32_t i = flow->vertices[id].first_arc; i != NOT_FOUND; i = flow->arcs[i].next) {
            struct vertex *callee = &pass->vertices[flow->arcs[i].callee];
            if (callee->is_node && callee->owner == NOT_FOUND && !caller->is_node)
                callee->owner = caller->owner;
        }
    }
}

static bool passes_cover(const struct pass *pass, const struct vertex *caller,
                         const struct vertex *callee)
{
    if (!callee->is_node)
        return true;
    if (callee->owner != NOT_FOUND)
        return !callee->hides_callers && caller->owner != NOT_FOUND;
    return !callee->hides_callers && pass->estimate->reach == REACH_ANY_CALLER;
}

static void cover_callees(struct pass *pass, uint32_t id)
{
    const struct flow_vertex *flowing = &pass->flow.vertices[id];
    struct vertex *vertex = &pass->vertices[id];
    bool is_own = vertex->owner != NOT_FOUND && !vertex->is_node;
    cost_t amount = is_own ? flowing->total : (cost_t)vertex->covered;
    wide_cost_t weights = flowing->total;
    vertex->covered_self = take_share(&amount, flowing->self, &weights);
    for (uint32_t i = flowing->first_arc; i != NOT_FOUND; i = pass->flow.arcs[i].next) {
        struct vertex *callee = &pass->vertices[pass->flow.arcs[i].callee];
        cost_t share = take_share(&amount, pass->flow.arcs[i].flow, &weights);
        pass->covered[i] = passes_cover(pass, vertex, callee) ? share : 0;
        callee->covered += pass->covered[i];
    }
}

static cost_t take_self(struct pass *pass, struct key key, uint32_t id)
{
    struct estimate *estimate = pass->estimate;
    uint32_t index = table_find(&estimate->movable, key);
    cost_t self = pass->flow.vertices[id].self;
    cost_t movable =
        index != NOT_FOUND ? table_at(&estimate->movable, index)->self[pass->metric] : 0;
    if (movable <= 0 || self == 0)
        return 0;
    cost_t taken = (cost_t)((wide_cost_t)(movable < self ? movable : self) *
                            pass->vertices[id].covered_self / self);
    table_entry(&estimate->moves->taken, key)->self[pass->metric] += taken;
    table_entry(&estimate->moves->costs[BY_FUNCTION], key)->self[pass->metric] -= taken;
    return taken;
}

/* Its callees have had their turn. */
static void take_from_callees(struct pass *pass, uint32_t id)
{
    struct own_moves *moves = pass->estimate->moves;
    const struct flow_vertex *flowing = &pass->flow.vertices[id];
    struct vertex *vertex = &pass->vertices[id];
    struct key key = {flowing->group, flowing->function, 0};
    cost_t leaving = take_self(pass, key, id);
    for (uint32_t i = flowing->first_arc; i != NOT_FOUND; i = pass->flow.arcs[i].next) {
        const struct flow_arc *arc = &pass->flow.arcs[i];
        struct vertex *callee = &pass->vertices[arc->callee];
        struct key call = {key.group, key.subject, pass->flow.vertices[arc->callee].function};
        cost_t share = take_share(&callee->leaving, pass->covered[i], &callee->covered);
        leaving += share;
        if (arc->flow > share)
            table_entry(&moves->costs[BY_CALL], call)->self[pass->metric] = arc->flow - share;
        /* A component's calls are on the lines of its owner, which has their cost already. */
        if (share > 0 && vertex->owner != NOT_FOUND && callee->owner == NOT_FOUND) {
            struct entry *absorbed = table_entry(&pass->estimate->absorbed, call);
            absorbed->count = vertex->owner;
            absorbed->self[pass->metric] = share;
        }
    }
    vertex->leaving = vertex->owner == NOT_FOUND || vertex->is_node ? leaving : 0;
    if (vertex->leaving > 0)
        table_intern(&moves->changed, (struct key){.subject = key.subject});
    struct table *functions = &moves->costs[BY_FUNCTION];
    table_inclusive(functions, table_entry(functions, key))[pass->metric] =
        flowing->total - vertex->leaving;
}

static void estimate_metric(struct estimate *estimate, size_t metric)
{
    struct pass pass = {estimate, .metric = metric};
    call_flow_build(&pass.flow, estimate->frames->profile, metric);
    pass.vertices = memory_zeroed(pass.flow.vertex_count, sizeof *pass.vertices);
    pass.covered = memory_zeroed(pass.flow.arc_count, sizeof *pass.covered);
    find_owners(&pass);
    for (size_t i = pass.flow.vertex_count; i-- > 0;)
        cover_callees(&pass, pass.flow.order[i]);
    for (size_t i = 0; i < pass.flow.vertex_count; i++)
        take_from_callees(&pass, pass.flow.order[i]);
    free(pass.covered);
    free(pass.vertices);
    call_flow_release(&pass.flow);
}

static void give_to_calling_lines(struct estimate *estimate)
{
    struct own_frames *frames = estimate->frames;
    struct table *absorbed = &estimate->absorbed;
    struct table shares =
        amounts_share(absorbed, &frames->profile->costs[BY_CALL_SITE], key_without_site);
    for (size_t i = 0; i < shares.count; i++) {
        const struct entry *share = table_at(&shares, i);
        uint32_t owner = (uint32_t)table_count_of(absorbed, key_without_site(share->key));
        struct own_line line =
            line_of(frames, owner, site_at(frames->profile, pair_first(share->key.detail)));
        line.callee = pair_second(share->key.detail);
        give(estimate, share->key.group, line, share->self);
        /* A call that keeps some cost keeps its count. */
        if (table_find(&estimate->moves->costs[BY_CALL], key_without_site(share->key)) == NOT_FOUND)
            table_add(&estimate->lines->costs,
                      own_lines_key(estimate->lines, share->key.group, line), share->count, NULL,
                      NULL);
    }
    for (size_t i = 0; i < absorbed->count; i++) {
        const struct entry *rest = table_at(absorbed, i);
        uint32_t owner = (uint32_t)rest->count;
        give(estimate, rest->key.group,
             (struct own_line){owner, frames->homes[owner], 0, (uint32_t)rest->key.detail},
             rest->self);
    }
    table_release(&shares);
}

/* The calls that keep some cost keep their counts, and their lines share that cost. */
static void count_remaining_calls(const struct profile *profile, struct own_moves *moves)
{
    struct table *calls = &moves->costs[BY_CALL];
    struct table amounts = {.width = calls->width};
    for (size_t i = 0; i < calls->count; i++) {
        struct entry *call = table_at(calls, i);
        call->count = table_count_of(&profile->costs[BY_CALL], call->key);
        table_add(&moves->costs[BY_FUNCTION],
                  (struct key){call->key.group, (uint32_t)call->key.detail, 0}, call->count, NULL,
                  NULL);
        table_add(&amounts, call->key, 0, call->self, NULL);
    }
    moves->costs[BY_CALL_SITE] =
        amounts_share(&amounts, &profile->costs[BY_CALL_SITE], key_without_site);
    table_release(&amounts);
}

void own_estimate(struct own_frames *frames, enum own_reach reach, struct own_lines *lines,
                  struct own_moves *moves)
{
    size_t width = frames->profile->metrics.count;
    struct estimate estimate = {
        frames, reach, lines, moves, .movable.width = width, .absorbed.width = width};
    sort_self_costs(&estimate);
    for (size_t metric = 0; metric < profile_code_metrics(frames->profile); metric++)
        estimate_metric(&estimate, metric);
    give_to_calling_lines(&estimate);
    count_remaining_calls(frames->profile, moves);
    table_release(&estimate.movable);
    table_release(&estimate.absorbed);
}
