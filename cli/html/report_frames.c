/* SPDX-License-Identifier: MIT */
/* The flame graph of each scope. The metrics' trees share the frames that they have in common. */
#include <stdlib.h>

#include "analysis/views/call_paths.h"
#include "cli/html/report_tables.h"

enum {
    MOST_FRAMES = 20000, /* in one graph */
    LEAST_FRAMES = 40,
    FRAMES_OF_COMPONENTS = 80000,
};

#define NO_PARENT NOT_FOUND

/* `frames` has the parent as its group, and the symbol as its subject. */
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
        frame_of[i] = table_intern(frames, (struct key){frame_of[node->parent], symbol, 0});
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
        column_add_costs(columns, "cost", frame->self);
    }
}

/* `part` has the functions and calls of this scope alone. Returns whether all its paths fit. */
static bool add_graph(struct scopes *scopes, json_t *columns, size_t scope,
                      const struct profile *part, size_t most)
{
    struct table frames = {.width = scopes->page->width};
    json_t *estimated = json_array();
    json_t *negative = json_array();
    bool is_whole = true;
    for (size_t metric = 0; metric < frames.width; metric++) {
        struct call_paths paths;
        call_paths_build(&paths, part, metric, CALL_PATHS_ALL, most);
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

void add_frames(struct scopes *scopes)
{
    json_t *columns = page_add_columns(scopes->page, "frames", WORDS("scope", "parent", "function"),
                                       WORDS("cost"));
    struct slices functions = slices_of(scopes, BY_FUNCTION);
    struct slices calls = slices_of(scopes, BY_CALL);
    struct profile part = *scopes->profile;
    size_t cut = 0;
    for (size_t scope = 0; scope < scopes->count; scope++) {
        part.costs[BY_FUNCTION] = slices_table(&functions, scope, false);
        part.costs[BY_CALL] = slices_table(&calls, scope, false);
        cut += !add_graph(scopes, columns, scope, &part, frame_quota(scopes, scope));
        table_release(&part.costs[BY_CALL]);
        table_release(&part.costs[BY_FUNCTION]);
    }
    if (cut > 0)
        page_omit(scopes->page,
                  "In %zu of %zu flame graphs, the cheapest call paths, whose cost is in the "
                  "frames named " CALL_PATHS_OMITTED,
                  cut, scopes->count);
    slices_release(&calls);
    slices_release(&functions);
}
