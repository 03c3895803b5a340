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

cost_t selection_cost(struct selection selection, const struct entry *entry,
                      const struct weights *weights)
{
    return selects(selection, entry) ? (cost_t)fmin(LARGEST_COST, weigh(weights, entry->self)) : 0;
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
        cost_t self = selection_cost(selection, entry, weights);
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
    const struct owners *owners;
    struct ownership *ownership;
};

/* What has led to a vertex. */
struct callers {
    bool has_job_code;
    bool has_own_source; /* within the component */
};

/* Library code that none of the job's calls, such as the loader, has to own its cost itself. */
static void choose_owners(struct builder *builder, const struct profile *profile)
{
    const struct call_flow *flow = &builder->flow;
    struct callers *callers = memory_zeroed(flow->vertex_count, sizeof *callers);
    for (uint32_t place = (uint32_t)flow->vertex_count; place-- > 0;) {
        uint32_t id = flow->order[place];
        const struct flow_vertex *vertex = &flow->vertices[id];
        struct library_role role = builder->owners->roles[vertex->function];
        bool is_code = function_is_code(profile_function(profile, vertex->function));
        bool is_own = builder->owners->frames.homes[vertex->function] != NOT_FOUND &&
                      role.service == SERVICE_NONE;
        bool is_jobs = is_own || (!role.is_library && !callers[id].has_own_source);
        builder->places[id] = place;
        builder->ownership->items[place] =
            (struct owner){vertex->function,
                           .is_owner = is_code && (is_jobs || !callers[id].has_job_code),
                           .self = (double)vertex->self,
                           .inclusive = (double)vertex->total,
                           .library_callee = NOT_FOUND,
                           .caller = NOT_FOUND};
        builder->ownership->total += (double)vertex->self;
        for (uint32_t i = vertex->first_arc; i != NOT_FOUND; i = flow->arcs[i].next) {
            uint32_t callee = flow->arcs[i].callee;
            if (flow->arcs[i].flow == 0)
                continue;
            bool is_node =
                !function_is_code(profile_function(profile, flow->vertices[callee].function));
            callers[callee].has_job_code |= is_jobs || callers[id].has_job_code;
            callers[callee].has_own_source |= is_own || (callers[id].has_own_source && !is_node);
        }
    }
    free(callers);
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
        struct library_call call = builder->owners->roles[callee->function].service == i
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
        caller->library_callee = is_node ? callee->library_callee : callee->function;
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
    enum service service = builder->owners->roles[owner->function].service;
    for (size_t i = 0; service != SERVICE_NONE && i < SERVICE_COUNT; i++)
        owner->services[i] = i == service ? owner->own : 0;
    table_intern(&builder->ownership->indices, (struct key){.subject = owner->function});
}

/* Own code that was inlined into a library's function is not in the call graph. */
static struct owner *owner_of(struct ownership *ownership, uint32_t function)
{
    uint32_t place = table_intern(&ownership->indices, (struct key){.subject = function});
    if (place == ownership->count)
        ownership->items[ownership->count++] =
            (struct owner){function, .library_callee = NOT_FOUND, .caller = NOT_FOUND};
    return &ownership->items[place];
}

/* The key of a sum is the owner, the function that it called, and whether that is the service. */
static void add_exact_call(struct ownership *ownership, const struct owners *owners,
                           const struct entry *sum)
{
    struct owner *owner = owner_of(ownership, sum->key.group);
    struct library_call call = {sum->key.subject, (double)sum->self[0]};
    if (sum->key.detail) {
        enum service service = owners->roles[call.function].service;
        owner->services[service] += call.cost;
        if (call.cost > owner->costliest_of[service].cost)
            owner->costliest_of[service] = call;
        return;
    }
    owner->is_owner = true;
    owner->own += call.cost;
    if (call.function != NOT_FOUND && call.cost > owner->library_cost) {
        owner->library_callee = call.function;
        owner->library_cost = call.cost;
    }
}

/* Replaces the estimates. The call graph has given the order and the inclusive costs. */
static void share_by_paths(struct ownership *ownership, struct selection selection,
                           const struct weights *weights)
{
    const struct owners *owners = selection.owners;
    const struct table *paths = &selection.profile->costs[BY_PATH];
    struct table sums = {.width = 1};
    for (size_t i = 0; i < paths->count; i++) {
        struct path_owner owner = owners->of_path[table_at(paths, i)->key.subject];
        cost_t cost = selection_cost(selection, table_at(paths, i), weights);
        if (cost > 0)
            table_add(&sums, (struct key){owner.line.function, owner.line.callee, false}, 0, &cost,
                      NULL);
        if (cost > 0 && owner.service_function != NOT_FOUND)
            table_add(&sums, (struct key){owner.line.function, owner.service_function, true}, 0,
                      &cost, NULL);
    }
    for (size_t i = 0; i < ownership->count; i++) {
        struct owner *owner = &ownership->items[i];
        *owner = (struct owner){owner->function, owner->is_owner, owner->self,
                                .inclusive = owner->inclusive, .library_callee = NOT_FOUND};
    }
    ownership->items =
        memory_resize(ownership->items, ownership->count + sums.count, sizeof *ownership->items);
    for (size_t i = 0; i < sums.count; i++)
        add_exact_call(ownership, owners, table_at(&sums, i));
    table_release(&sums);
}

void ownership_build(struct ownership *ownership, struct selection selection,
                     const struct weights *weights)
{
    struct table functions = weighed_table(selection, BY_FUNCTION, weights);
    struct table calls = weighed_table(selection, BY_CALL, weights);
    struct builder builder = {.owners = selection.owners, .ownership = ownership};
    call_flow_build_from(&builder.flow, &functions, &calls);
    table_release(&functions);
    table_release(&calls);

    size_t count = builder.flow.vertex_count;
    *ownership = (struct ownership){memory_zeroed(count, sizeof *ownership->items), count, 0, {0}};
    builder.places = memory_zeroed(count, sizeof *builder.places);
    choose_owners(&builder, selection.profile);
    for (uint32_t place = 0; place < count; place++)
        add_up_costs(&builder, place, selection.profile);
    if (selection.owners->of_path != NULL)
        share_by_paths(ownership, selection, weights);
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
