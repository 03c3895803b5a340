/* SPDX-License-Identifier: MIT */
/* The flame graph of each scope. The metrics' trees share the frames that they have in common. */
#include <stdlib.h>

#include "analysis/views/call_paths.h"
#include "analysis/views/path_sums.h"
#include "cli/html/report_tables.h"
#include "dumps/model/paths.h"

enum {
    MOST_FRAMES = 20000, /* in one graph */
    LEAST_FRAMES = 40,
    FRAMES_OF_COMPONENTS = 80000,
};

#define NO_PARENT NOT_FOUND

/* `frames` has the parent as its group, the symbol as its subject, and 1 as an inlined one's
 * detail. */
static void merge_paths(struct scopes *scopes, struct table *frames, const struct call_paths *paths,
                        size_t metric)
{
    uint32_t *frame_of = memory_zeroed(paths->count, sizeof *frame_of);
    frame_of[0] = NO_PARENT;
    for (size_t i = 1; i < paths->count; i++) {
        const struct path_node *node = &paths->nodes[i];
        uint32_t symbol = node->function != NOT_FOUND
                              ? scopes_function_symbol(scopes, node->function)
                              : scopes_node_symbol(scopes, node->name);
        frame_of[i] =
            table_intern(frames, (struct key){frame_of[node->parent], symbol, node->is_inlined});
        table_at(frames, frame_of[i])->self[metric] += node->total;
    }
    free(frame_of);
}

static void write_frames(json_t *columns, const struct table *frames, size_t scope)
{
    json_int_t first = (json_int_t)json_array_size(json_object_get(columns, "scope"));
    for (size_t i = 0; i < frames->count; i++) {
        const struct entry *frame = table_at(frames, i);
        uint32_t parent = frame->key.group;
        column_add(columns, "scope", (json_int_t)scope);
        column_add(columns, "parent", parent != NO_PARENT ? first + parent : -1);
        column_add(columns, "function", frame->key.subject);
        column_add(columns, "inlined", (json_int_t)frame->key.detail);
        column_add_costs(columns, "cost", frame->self);
    }
}

/* Where a scope's paths come from. */
struct graph_source {
    bool is_recorded;
    struct table rows;   /* if so: the sums of its paths */
    struct profile part; /* if not: the profile with its functions and calls alone */
};

/* Returns whether all its paths fit. */
static bool add_graph(struct scopes *scopes, json_t *columns, size_t scope,
                      const struct graph_source *source, size_t most)
{
    struct table frames = {.width = scopes->page->width};
    json_t *estimated = json_array();
    json_t *negative = json_array();
    bool is_whole = true;
    for (size_t metric = 0; metric < frames.width; metric++) {
        struct call_paths paths;
        if (source->is_recorded)
            call_paths_from_sums(&paths, scopes->profile, &source->rows, metric, most);
        else
            call_paths_estimate(&paths, &source->part, metric, most);
        merge_paths(scopes, &frames, &paths, metric);
        json_array_append_new(estimated, json_boolean(paths.is_estimated));
        json_array_append_new(negative, json_integer(paths.negative));
        is_whole &= paths.omitted == 0;
        call_paths_release(&paths);
    }
    json_object_set_new(scopes->items[scope].summary, "estimated", estimated);
    json_object_set_new(scopes->items[scope].summary, "negative", negative);
    write_frames(columns, &frames, scope);
    table_release(&frames);
    return is_whole;
}

/* Half of the frames are shared evenly, and half by cost. */
static size_t frame_quota(const struct scopes *scopes, size_t scope)
{
    size_t metric = scopes->components->metric;
    size_t most = page_limit(scopes->page, MOST_FRAMES);
    if (scope == SCOPE_WHOLE)
        return most;
    double cost = (double)scopes->items[scope].totals[metric];
    double total = (double)scopes->items[SCOPE_WHOLE].totals[metric];
    double share = 1 / (double)(scopes->count - 1) + (cost > 0 && cost <= total ? cost / total : 0);
    size_t quota = (size_t)(share / 2 * (double)page_limit(scopes->page, FRAMES_OF_COMPONENTS));
    if (quota < LEAST_FRAMES)
        return LEAST_FRAMES;
    return quota < most ? quota : most;
}

/* These two return how many graphs were cut. */
static size_t add_recorded_graphs(struct scopes *scopes, json_t *columns)
{
    struct slices paths = slices_of(scopes, BY_PATH);
    size_t cut = 0;
    for (size_t scope = 0; scope < scopes->count; scope++) {
        const struct slice *slice = &paths.by_scope[scope];
        struct path_sums sums;
        path_sums_start(&sums, scopes->profile, PATHS_BY_FUNCTION);
        for (size_t i = 0; i < slice->count; i++)
            path_sums_add(&sums, table_at(paths.table, slice->entries[i]));
        struct graph_source source = {.is_recorded = true, .rows = path_sums_finish(&sums)};
        cut += !add_graph(scopes, columns, scope, &source, frame_quota(scopes, scope));
        table_release(&source.rows);
    }
    slices_release(&paths);
    return cut;
}

static size_t add_estimated_graphs(struct scopes *scopes, json_t *columns)
{
    struct slices functions = slices_of(scopes, BY_FUNCTION);
    struct slices calls = slices_of(scopes, BY_CALL);
    struct graph_source source = {.part = *scopes->profile};
    size_t cut = 0;
    for (size_t scope = 0; scope < scopes->count; scope++) {
        source.part.costs[BY_FUNCTION] = slices_table(&functions, scope, false);
        source.part.costs[BY_CALL] = slices_table(&calls, scope, false);
        cut += !add_graph(scopes, columns, scope, &source, frame_quota(scopes, scope));
        table_release(&source.part.costs[BY_CALL]);
        table_release(&source.part.costs[BY_FUNCTION]);
    }
    slices_release(&calls);
    slices_release(&functions);
    return cut;
}

void add_frames(struct scopes *scopes)
{
    json_t *columns = page_add_columns(
        scopes->page, "frames", WORDS("scope", "parent", "function", "inlined"), WORDS("cost"));
    size_t cut = paths_are_recorded(scopes->profile) ? add_recorded_graphs(scopes, columns)
                                                     : add_estimated_graphs(scopes, columns);
    if (cut > 0)
        page_omit(scopes->page,
                  "In %zu of %zu flame graphs, the cheapest call paths, whose cost is in the "
                  "frames named " CALL_PATHS_OMITTED,
                  cut, scopes->count);
}
