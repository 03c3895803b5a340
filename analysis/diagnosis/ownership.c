/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/ownership.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/views/call_flow.h"
#include "dumps/model/sites.h"

#define LARGEST_COST 0x1p62

static bool selects(struct selection selection, const struct entry *entry)
{
    return entry->key.group < selection.profile->component_ids.count &&
           selection.components[entry->key.group];
}

/* One metric, and one group for all the selected components. */
static struct table weighed_table(struct selection selection, enum dimension dimension,
                                  const struct weights *weights)
{
    const struct table *costs = &selection.profile->costs[dimension];
    struct table weighed = {.width = 1};
    for (size_t i = 0; i < costs->count; i++) {
        struct entry *entry = table_at(costs, i);
        if (!selects(selection, entry))
            continue;
        cost_t self = (cost_t)fmin(LARGEST_COST, weigh(weights, entry->self));
        cost_t inclusive =
            (cost_t)fmin(LARGEST_COST, weigh(weights, table_inclusive(costs, entry)));
        table_add(&weighed, (struct key){0, entry->key.subject, entry->key.detail}, entry->count,
                  &self, &inclusive);
    }
    return weighed;
}

struct builder {
    struct call_flow flow;
    uint32_t *places; /* by vertex: its index among the items */
    struct library_role *roles;
    struct ownership *ownership;
};

/* Library code that none of the job's calls, such as the loader, has to own its cost itself. */
static void choose_owners(struct builder *builder, const struct profile *profile)
{
    const struct call_flow *flow = &builder->flow;
    bool *is_called = memory_zeroed(flow->vertex_count, sizeof *is_called);
    for (uint32_t place = (uint32_t)flow->vertex_count; place-- > 0;) {
        uint32_t id = flow->order[place];
        const struct flow_vertex *vertex = &flow->vertices[id];
        struct function function = profile_function(profile, vertex->function);
        bool is_node = !function_is_code(function);
        struct library_role role =
            is_node ? (struct library_role){true, SERVICE_NONE} : library_role_of(function);
        builder->roles[id] = role;
        builder->places[id] = place;
        builder->ownership->items[place] =
            (struct owner){vertex->function,
                           .is_owner = !is_node && (!role.is_library || !is_called[id]),
                           .self = (double)vertex->self,
                           .inclusive = (double)vertex->total,
                           .library_callee = NOT_FOUND,
                           .caller = NOT_FOUND};
        builder->ownership->total += (double)vertex->self;
        for (uint32_t i = vertex->first_arc; i != NOT_FOUND; i = flow->arcs[i].next)
            is_called[flow->arcs[i].callee] |=
                flow->arcs[i].flow > 0 && (is_called[id] || !role.is_library);
    }
    free(is_called);
}

static void add_callee_costs(struct builder *builder, uint32_t place, const struct flow_arc *arc,
                             const struct profile *profile)
{
    struct owner *caller = &builder->ownership->items[place];
    struct owner *callee = &builder->ownership->items[builder->places[arc->callee]];
    if ((double)arc->flow > callee->caller_cost) {
        callee->caller_cost = (double)arc->flow;
        callee->caller = place;
    }
    if (callee->is_owner)
        return;
    double part = (double)arc->flow / callee->inclusive;
    caller->own += part * callee->own;
    for (enum service i = 0; i < SERVICE_COUNT; i++) {
        struct library_call call = builder->roles[arc->callee].service == i
                                       ? (struct library_call){callee->function, callee->own}
                                       : callee->costliest_of[i];
        call.cost *= callee->services[i] > 0 ? part : 0;
        if (call.cost > caller->costliest_of[i].cost)
            caller->costliest_of[i] = call;
        caller->services[i] += part * callee->services[i];
    }

    /* A component's node makes the calls of the function that opened it. */
    bool is_node = !function_is_code(profile_function(profile, callee->function));
    double cost = part * (is_node ? callee->library_cost : callee->own);
    if (cost > caller->library_cost) {
        caller->library_cost = cost;
        caller->library_callee = is_node ? callee->library_callee : builder->places[arc->callee];
    }
}

static void add_up_costs(struct builder *builder, uint32_t place, const struct profile *profile)
{
    const struct call_flow *flow = &builder->flow;
    uint32_t id = flow->order[place];
    struct owner *owner = &builder->ownership->items[place];
    owner->own = owner->self;
    for (uint32_t i = flow->vertices[id].first_arc; i != NOT_FOUND; i = flow->arcs[i].next) {
        if (flow->arcs[i].flow > 0)
            add_callee_costs(builder, place, &flow->arcs[i], profile);
    }
    /* The outermost service has it all: what printf allocates is formatting. */
    enum service service = builder->roles[id].service;
    for (size_t i = 0; service != SERVICE_NONE && i < SERVICE_COUNT; i++)
        owner->services[i] = i == service ? owner->own : 0;
    table_intern(&builder->ownership->indices, (struct key){.subject = owner->function});
}

void ownership_build(struct ownership *ownership, struct selection selection,
                     const struct weights *weights)
{
    struct table functions = weighed_table(selection, BY_FUNCTION, weights);
    struct table calls = weighed_table(selection, BY_CALL, weights);
    struct builder builder = {.ownership = ownership};
    call_flow_build_from(&builder.flow, &functions, &calls);
    table_release(&functions);
    table_release(&calls);

    size_t count = builder.flow.vertex_count;
    *ownership = (struct ownership){memory_zeroed(count, sizeof *ownership->items), count, 0, {0}};
    builder.places = memory_zeroed(count, sizeof *builder.places);
    builder.roles = memory_zeroed(count, sizeof *builder.roles);
    choose_owners(&builder, selection.profile);
    for (uint32_t place = 0; place < count; place++)
        add_up_costs(&builder, place, selection.profile);
    free(builder.roles);
    free(builder.places);
    call_flow_release(&builder.flow);
}

double ownership_own(const struct ownership *ownership, uint32_t function)
{
    uint32_t place = table_find(&ownership->indices, (struct key){.subject = function});
    return place != NOT_FOUND ? ownership->items[place].own : 0;
}

void ownership_release(struct ownership *ownership)
{
    free(ownership->items);
    table_release(&ownership->indices);
}

double selection_weigh(struct selection selection, const struct weights *weights)
{
    const struct table *components = &selection.profile->costs[BY_COMPONENT];
    double sum = 0;
    for (size_t i = 0; i < components->count; i++) {
        if (selects(selection, table_at(components, i)))
            sum += weigh(weights, table_at(components, i)->self);
    }
    return sum;
}

uint64_t selection_calls(struct selection selection, uint32_t function)
{
    const struct table *functions = &selection.profile->costs[BY_FUNCTION];
    uint64_t calls = 0;
    for (size_t i = 0; i < functions->count; i++) {
        const struct entry *entry = table_at(functions, i);
        if (entry->key.subject == function && selects(selection, entry))
            calls += entry->count;
    }
    return calls;
}

struct source_line selection_costliest_line(struct selection selection, uint32_t function,
                                            const struct weights *weights, bool with_calls)
{
    const struct table *lines = &selection.profile->costs[BY_SOURCE];
    const struct table *calls = &selection.profile->costs[BY_CALL_SITE];
    size_t count = lines->count + (with_calls ? calls->count : 0);
    struct table ids = {0};
    double *costs = memory_zeroed(count, sizeof *costs);
    double most = 0;
    struct source_line costliest = {0};
    for (size_t i = 0; i < count; i++) {
        bool is_call = i >= lines->count;
        struct entry *entry = is_call ? table_at(calls, i - lines->count) : table_at(lines, i);
        uint64_t place = entry->key.detail;
        if (is_call) {
            struct site site = site_at(selection.profile, pair_first(place));
            place = pair_of(site.file, site.line);
        }
        if (entry->key.subject != function || !selects(selection, entry) || pair_second(place) == 0)
            continue;
        uint32_t id = table_intern(&ids, (struct key){.detail = place});
        costs[id] += weigh(weights, entry->self);
        if (costs[id] > most) {
            most = costs[id];
            costliest = (struct source_line){profile_name(selection.profile, pair_first(place)),
                                             pair_second(place)};
        }
    }
    free(costs);
    table_release(&ids);
    return costliest;
}
