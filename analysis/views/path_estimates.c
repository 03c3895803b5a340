/* SPDX-License-Identifier: MIT */
#include "analysis/views/path_estimates.h"

#include <inttypes.h>
#include <stdlib.h>

#include "dumps/format.h"
#include "dumps/model/paths.h"

void paths_warn(struct profile *profile, const struct call_paths *paths, size_t metric)
{
    if (paths->is_estimated)
        profile_warn(profile, "note: " PATHS_ESTIMATED);
    if (paths->omitted != 0)
        profile_warn(profile,
                     "%" PRId64 " of %" PRId64 " %s are under " CALL_PATHS_OMITTED
                     ", on paths that were too cheap or too deep to keep",
                     paths->omitted, paths->nodes[0].total, profile->metrics.texts[metric]);
}

static struct table wanted_entries(const struct profile *profile, enum dimension dimension)
{
    const struct table *table = &profile->costs[dimension];
    struct table wanted = {.width = table->width};
    for (size_t i = 0; i < table->count; i++) {
        struct entry *entry = table_at(table, i);
        if (profile->scope.component == NULL || entry->key.group != COMPONENT_POOLED)
            table_add(&wanted, entry->key, entry->count, entry->self,
                      table_inclusive(table, entry));
    }
    return wanted;
}

static uint32_t add_path(struct profile *profile, uint32_t parent, uint32_t function)
{
    uint32_t unknown = names_add(&profile->names, NAME_UNKNOWN);
    struct frame frame = {function, .call_file = unknown, .source = unknown};
    return path_add(profile, (struct path){parent, frame_add(profile, frame)});
}

static uint32_t function_of(struct profile *profile, const struct path_node *node)
{
    struct names *names = &profile->names;
    if (node->function != NOT_FOUND)
        return node->function;
    return profile_add_function(profile, names_add(names, FORMAT_NODE_OBJECT),
                                names_add(names, NAME_UNKNOWN), names_add(names, node->name));
}

/* The calls are shared out by the first metric. */
static void add_tree(struct profile *profile, const struct call_paths *paths, size_t metric)
{
    uint32_t *path_of = memory_zeroed(paths->count, sizeof *path_of);
    for (size_t i = 1; i < paths->count; i++) {
        const struct path_node *node = &paths->nodes[i];
        path_of[i] = add_path(profile, path_of[node->parent], function_of(profile, node));
    }
    for (size_t i = 0; i < paths->shares.count; i++) {
        const struct entry *share = table_at(&paths->shares, i);
        cost_t costs[PROFILE_MAX_METRICS] = {0};
        costs[metric] = share->self[0];
        table_add(&profile->costs[BY_PATH],
                  (struct key){share->key.group, path_of[share->key.subject], 0},
                  metric == 0 ? share->count : 0, costs, NULL);
    }
    free(path_of);
}

/* They cannot flow along calls, so each is a path of one frame. */
static void add_negative_costs(struct profile *profile, const struct table *functions)
{
    for (size_t i = 0; i < functions->count; i++) {
        const struct entry *entry = table_at(functions, i);
        cost_t costs[PROFILE_MAX_METRICS];
        for (size_t metric = 0; metric < functions->width; metric++)
            costs[metric] = entry->self[metric] < 0 ? entry->self[metric] : 0;
        if (!costs_are_zero(costs, functions->width))
            table_add(
                &profile->costs[BY_PATH],
                (struct key){entry->key.group, add_path(profile, PATH_NONE, entry->key.subject), 0},
                0, costs, NULL);
    }
}

void paths_estimate_if_missing(struct profile *profile, size_t max_paths)
{
    if (paths_are_recorded(profile))
        return;
    table_release(&profile->costs[BY_PATH]);
    struct table functions = wanted_entries(profile, BY_FUNCTION);
    struct table calls = wanted_entries(profile, BY_CALL);
    for (size_t metric = 0; metric < profile_first_io_metric(profile); metric++) {
        struct profile part = *profile;
        struct call_paths paths;
        part.costs[BY_FUNCTION] = functions;
        part.costs[BY_CALL] = calls;
        call_paths_estimate(&paths, &part, metric, max_paths);
        add_tree(profile, &paths, metric);
        paths_warn(profile, &paths, metric);
        profile->paths_are_estimated |= paths.is_estimated;
        call_paths_release(&paths);
    }
    add_negative_costs(profile, &functions);
    table_release(&calls);
    table_release(&functions);
}
