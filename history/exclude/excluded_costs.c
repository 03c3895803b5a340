/* SPDX-License-Identifier: MIT */
#include "history/exclude/excluded_costs.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/views/call_flow.h"
#include "base/text.h"
#include "dumps/format.h"
#include "dumps/model/paths.h"
#include "dumps/model/sites.h"

bool excluded_costs_can_use_paths(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        struct function function = profile_function(profile, frame_at(profile, i).function);
        if (!function_is_code(function) && text_equal(function.name, FORMAT_OTHER_PATHS))
            return false;
    }
    return paths_are_recorded(profile);
}

/* For each function, the component whose node it is, or COMPONENT_NONE. The caller frees them. */
static uint32_t *find_nodes(const struct profile *profile)
{
    struct table labels = {0};
    for (uint32_t i = 0; i < profile->component_ids.count; i++) {
        uint32_t label = names_find(&profile->names, profile->components[i].label);
        table_entry(&labels, (struct key){.detail = label})->count = i;
    }
    uint32_t *nodes = memory_zeroed(profile->function_ids.count, sizeof *nodes);
    for (uint32_t i = 0; i < profile->function_ids.count; i++) {
        uint64_t name = table_at(&profile->function_ids, i)->key.detail;
        if (!function_is_code(profile_function(profile, i)))
            nodes[i] = (uint32_t)table_count_of(&labels, (struct key){.detail = name});
    }
    table_release(&labels);
    return nodes;
}

/* What is on a path. */
struct trail {
    uint32_t component; /* whose node is the last one */
    uint32_t function;  /* the last that is not inlined */
    bool has_selected;  /* after that node */
    bool has_inlined;   /* a selected frame after that function */
    bool is_noted;      /* in `was_inside` */
};

static struct trail *follow_paths(const struct profile *profile, const bool *is_selected)
{
    uint32_t *nodes = find_nodes(profile);
    struct trail *trails = memory_zeroed(profile->paths.count + 1, sizeof *trails);
    for (uint32_t i = 1; i <= profile->paths.count; i++) {
        struct path path = path_at(profile, i);
        struct frame frame = frame_at(profile, path.frame);
        struct trail trail = trails[path.parent];
        if (nodes[frame.function] != COMPONENT_NONE)
            trail = (struct trail){.component = nodes[frame.function], .function = trail.function};
        else if (!frame.is_inlined)
            trail.function = frame.function;
        trail.has_selected |= is_selected[frame.function];
        trail.has_inlined = frame.is_inlined && (trail.has_inlined || is_selected[frame.function]);
        trails[i] = trail;
    }
    free(nodes);
    return trails;
}

/* The function that opens a hook is below the component's node, and so may be code that is inlined
 * into it. Their own instructions are in the component all the same. */
static bool is_excluded(const struct trail *trail, uint32_t component)
{
    return trail->component == component ? trail->has_selected : trail->has_inlined;
}

static void find_by_paths(struct excluded_costs *excluded, const struct profile *profile,
                          const bool *is_selected)
{
    const struct table *costs = &profile->costs[BY_PATH];
    struct trail *trails = follow_paths(profile, is_selected);
    excluded->entries = memory_zeroed(costs->count, sizeof *excluded->entries);
    for (size_t i = 0; i < costs->count; i++) {
        const struct entry *entry = table_at(costs, i);
        uint32_t component = entry->key.group;
        uint32_t number = entry->key.subject;
        if (!is_excluded(&trails[number], component))
            continue;
        excluded->entries[i] = true;
        uint32_t source = frame_at(profile, path_at(profile, number).frame).source;
        table_add(&excluded->functions, (struct key){component, trails[number].function, source}, 0,
                  entry->self, NULL);
        while (!trails[number].is_noted && is_excluded(&trails[number], component)) {
            struct path path = path_at(profile, number);
            uint32_t function = frame_at(profile, path.frame).function;
            excluded->was_inside[function] |= is_selected[function];
            trails[number].is_noted = true;
            number = path.parent;
        }
    }
    free(trails);
}

/* The functions that open each component, as keys of BY_FUNCTION. The caller releases them. */
static struct table find_openers(const struct profile *profile)
{
    const struct table *calls = &profile->costs[BY_CALL];
    uint32_t *nodes = find_nodes(profile);
    struct table openers = {0};
    for (size_t i = 0; i < calls->count; i++) {
        struct key call = table_at(calls, i)->key;
        if (call.group != COMPONENT_NONE && nodes[call.detail] == call.group)
            table_intern(&openers, (struct key){call.group, call.subject, 0});
    }
    free(nodes);
    return openers;
}

/* For each vertex, whether its calls lead to its component. The caller frees the array. */
static bool *find_callers(const struct call_flow *flow, const struct table *openers)
{
    bool *is_caller = memory_zeroed(flow->vertex_count, sizeof *is_caller);
    for (size_t i = 0; i < flow->vertex_count; i++) {
        uint32_t id = flow->order[i];
        const struct flow_vertex *vertex = &flow->vertices[id];
        is_caller[id] =
            table_find(openers, (struct key){vertex->group, vertex->function, 0}) != NOT_FOUND;
        for (uint32_t arc = vertex->first_arc; arc != NOT_FOUND; arc = flow->arcs[arc].next)
            is_caller[id] |= is_caller[flow->arcs[arc].callee];
    }
    return is_caller;
}

/* Passes the part of each function's cost that is excluded on to its callees. */
static void follow_calls(struct excluded_costs *excluded, const struct call_flow *flow,
                         const bool *is_selected, const struct table *openers, size_t metric)
{
    bool *is_caller = find_callers(flow, openers);
    cost_t *parts = memory_zeroed(flow->vertex_count, sizeof *parts);
    for (size_t i = flow->vertex_count; i-- > 0;) {
        uint32_t id = flow->order[i];
        const struct flow_vertex *vertex = &flow->vertices[id];
        if (is_selected[vertex->function] && !is_caller[id] && vertex->total > 0) {
            parts[id] = vertex->total;
            excluded->was_inside[vertex->function] = true;
        }
        wide_cost_t weights = vertex->total;
        for (uint32_t arc = vertex->first_arc; arc != NOT_FOUND; arc = flow->arcs[arc].next)
            parts[flow->arcs[arc].callee] += take_share(&parts[id], flow->arcs[arc].flow, &weights);
        if (parts[id] > 0)
            table_entry(&excluded->functions, (struct key){vertex->group, vertex->function, 0})
                ->self[metric] = parts[id];
    }
    free(parts);
    free(is_caller);
}

static void find_by_calls(struct excluded_costs *excluded, const struct profile *profile,
                          const bool *is_selected)
{
    struct table openers = find_openers(profile);
    for (size_t metric = 0; metric < profile_code_metrics(profile); metric++) {
        struct call_flow flow;
        call_flow_build(&flow, profile, metric);
        follow_calls(excluded, &flow, is_selected, &openers, metric);
        call_flow_release(&flow);
    }
    table_release(&openers);
}

void excluded_costs_find(struct excluded_costs *excluded, const struct profile *profile,
                         const bool *is_selected, enum exclusion_method method)
{
    *excluded = (struct excluded_costs){.functions.width = profile->metrics.count};
    excluded->was_inside = memory_zeroed(profile->function_ids.count, sizeof *excluded->was_inside);
    (method == EXCLUDE_BY_PATHS ? find_by_paths : find_by_calls)(excluded, profile, is_selected);
}

void excluded_costs_release(struct excluded_costs *excluded)
{
    table_release(&excluded->functions);
    free(excluded->entries);
    free(excluded->was_inside);
}

/* The key that `excluded->functions` has for an entry of this dimension. */
static struct key key_of_part(const struct excluded_costs *excluded, const struct profile *profile,
                              enum dimension dimension, struct key key)
{
    if (excluded->entries == NULL)
        key.detail = 0;
    else if (dimension == BY_SOURCE)
        key.detail = pair_first(key.detail);
    else
        key.detail = site_at(profile, (uint32_t)key.detail).file;
    return key;
}

/* What the excluded costs are parts of, under the same keys. The caller releases them. */
static struct table find_wholes(const struct excluded_costs *excluded,
                                const struct profile *profile)
{
    enum dimension dimension = excluded->entries != NULL ? BY_SOURCE : BY_FUNCTION;
    const struct table *costs = &profile->costs[dimension];
    struct table wholes = {.width = costs->width};
    for (size_t i = 0; i < costs->count; i++) {
        const struct entry *entry = table_at(costs, i);
        table_add(&wholes, key_of_part(excluded, profile, dimension, entry->key), 0, entry->self,
                  NULL);
    }
    return wholes;
}

/* Nothing says on which lines the excluded costs were, so a function's lines all lose alike. */
static void remove_from_lines(const struct excluded_costs *excluded, struct profile *profile,
                              enum dimension dimension, struct table *wholes,
                              const uint64_t *metrics)
{
    struct table *costs = &profile->costs[dimension];
    for (size_t i = 0; i < costs->count; i++) {
        struct entry *entry = table_at(costs, i);
        struct key key = key_of_part(excluded, profile, dimension, entry->key);
        uint32_t part = table_find(&excluded->functions, key);
        for (size_t metric = 0; part != NOT_FOUND && metric < costs->width; metric++) {
            long double all = table_entry(wholes, key)->self[metric];
            long double lost = table_at(&excluded->functions, part)->self[metric];
            if ((metrics[key.group] >> metric & 1) != 0 && lost > 0 && lost <= all)
                entry->self[metric] = llroundl(entry->self[metric] * (1 - lost / all));
        }
    }
}

static void subtract(cost_t *from, const cost_t *costs, uint64_t metrics, size_t width)
{
    for (size_t metric = 0; metric < width; metric++) {
        if ((metrics >> metric & 1) != 0)
            __builtin_sub_overflow(from[metric], costs[metric], &from[metric]);
    }
}

void excluded_costs_remove(const struct excluded_costs *excluded, struct profile *profile,
                           const uint64_t *metrics)
{
    struct table *costs = profile->costs;
    size_t width = profile->metrics.count;
    struct table wholes = find_wholes(excluded, profile);
    remove_from_lines(excluded, profile, BY_SOURCE, &wholes, metrics);
    remove_from_lines(excluded, profile, BY_INLINED_SITE, &wholes, metrics);
    if (excluded->entries == NULL) {
        remove_from_lines(excluded, profile, BY_CALL, &wholes, metrics);
        remove_from_lines(excluded, profile, BY_CALL_SITE, &wholes, metrics);
    }
    table_release(&wholes);
    for (size_t i = 0; i < excluded->functions.count; i++) {
        const struct entry *part = table_at(&excluded->functions, i);
        uint64_t mask = metrics[part->key.group];
        struct key function = {part->key.group, part->key.subject, 0};
        subtract(table_entry(&costs[BY_FUNCTION], function)->self, part->self, mask, width);
        subtract(profile->totals, part->self, mask, width);
    }
    for (size_t i = 0; excluded->entries != NULL && i < costs[BY_PATH].count; i++) {
        struct entry *entry = table_at(&costs[BY_PATH], i);
        if (excluded->entries[i])
            subtract(entry->self, entry->self, metrics[entry->key.group], width);
    }
}
