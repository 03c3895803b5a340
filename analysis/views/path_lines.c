/* SPDX-License-Identifier: MIT */
#include "analysis/views/path_lines.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/views/call_flow.h"
#include "dumps/model/paths.h"
#include "dumps/model/sites.h"

enum {
    /* Only a path with this part of a function's cost gets a share of every line. The others fill
     * one line after another, so that the result is not as large as paths times lines. */
    COSTLY_PART = 100
};

/* The lines of one function's code in one file and component, in the current metric. */
struct pool {
    size_t next; /* in the order of the lines: the first that has cost left */
    size_t end;
    wide_cost_t whole;
    wide_cost_t left;
};

struct builder {
    const struct profile *profile;
    struct table pool_ids; /* subject: the function's name; detail: the file's */
    struct pool *pools;
    struct table lines; /* subject: pool; detail: as in BY_SOURCE. Its costs are used up */
    uint32_t *order;
    size_t metric;
    struct table result;
};

/* An estimated path knows no more than its function, whose lines can be in any file. */
static struct key pool_of_function(const struct profile *profile, uint32_t group, uint32_t function,
                                   uint32_t file)
{
    if (profile->paths_are_estimated)
        file = names_find(&profile->names, profile_function(profile, function).file);
    return (struct key){group, profile_function_name(profile, function), file};
}

static struct key line_in(struct builder *builder, struct key pool, uint64_t place)
{
    return (struct key){0, table_intern(&builder->pool_ids, pool), place};
}

static void gather_lines(struct builder *builder)
{
    const struct profile *profile = builder->profile;
    const struct table *lines = &profile->costs[BY_SOURCE];
    const struct table *inlined = &profile->costs[BY_INLINED_SITE];
    for (size_t i = 0; i < lines->count; i++) {
        struct key key = table_at(lines, i)->key;
        struct key pool = pool_of_function(profile, key.group, key.subject, pair_first(key.detail));
        table_add(&builder->lines, line_in(builder, pool, key.detail), 0, table_at(lines, i)->self,
                  NULL);
    }
    for (size_t i = 0; i < inlined->count && !profile->paths_are_estimated; i++) {
        const struct entry *entry = table_at(inlined, i);
        struct site site = site_at(profile, (uint32_t)entry->key.detail);
        uint64_t place = pair_of(site.file, site.line);
        struct key pool =
            pool_of_function(profile, entry->key.group, entry->key.subject, site.file);
        table_subtract(&builder->lines, line_in(builder, pool, place), entry->self);
        pool.subject = inlining_at(profile, site.inlining).function;
        table_add(&builder->lines, line_in(builder, pool, place), 0, entry->self, NULL);
    }
}

static void fill_pools(struct builder *builder)
{
    for (size_t i = 0; i < builder->lines.count; i++) {
        struct entry *line = table_at(&builder->lines, builder->order[i]);
        struct pool *pool = &builder->pools[line->key.subject];
        cost_t *cost = &line->self[builder->metric];
        if (pool->end == 0)
            pool->next = i;
        *cost = *cost > 0 ? *cost : 0;
        pool->end = i + 1;
        pool->whole = pool->left += *cost;
    }
}

static void place(struct builder *builder, struct key path, uint64_t line, cost_t cost)
{
    path.detail = line;
    if (cost != 0)
        table_entry(&builder->result, path)->self[builder->metric] += cost;
}

/* Returns what the lines have no room for. */
static cost_t take_lines(struct builder *builder, struct pool *pool, struct key path, cost_t cost,
                         bool takes_every_line)
{
    cost_t amount = cost < pool->left ? cost : (cost_t)pool->left;
    cost_t rest = cost - amount;
    wide_cost_t weights = pool->left;
    pool->left -= amount;
    for (size_t i = pool->next; amount > 0; i++) {
        struct entry *line = table_at(&builder->lines, builder->order[i]);
        cost_t *left = &line->self[builder->metric];
        cost_t share = *left < amount ? *left : amount;
        if (takes_every_line)
            share = take_share(&amount, *left, &weights);
        else
            amount -= share;
        *left -= share;
        pool->next += i == pool->next && *left == 0;
        place(builder, path, line->key.detail, share);
    }
    return rest;
}

static void place_paths(struct builder *builder, bool wants_costly)
{
    const struct profile *profile = builder->profile;
    const struct table *paths = &profile->costs[BY_PATH];
    for (size_t i = 0; i < paths->count; i++) {
        struct key key = table_at(paths, i)->key;
        cost_t cost = table_at(paths, i)->self[builder->metric];
        if (cost == 0)
            continue;
        struct frame frame = frame_at(profile, path_at(profile, key.subject).frame);
        uint32_t id = table_find(
            &builder->pool_ids, pool_of_function(profile, key.group, frame.function, frame.source));
        struct pool *pool = id != NOT_FOUND && cost > 0 ? &builder->pools[id] : NULL;
        bool is_costly = pool != NULL && (wide_cost_t)cost * COSTLY_PART >= pool->whole;
        if (is_costly == wants_costly)
            place(builder, key, pair_of(frame.source, 0),
                  pool != NULL ? take_lines(builder, pool, key, cost, is_costly) : cost);
    }
}

struct table path_lines(const struct profile *profile)
{
    size_t width = profile->metrics.count;
    struct builder builder = {.profile = profile, .lines.width = width, .result.width = width};
    gather_lines(&builder);
    builder.order = table_order(&builder.lines);
    builder.pools = memory_zeroed(builder.pool_ids.count, sizeof *builder.pools);
    for (; builder.metric < width; builder.metric++) {
        memset(builder.pools, 0, builder.pool_ids.count * sizeof *builder.pools);
        fill_pools(&builder);
        place_paths(&builder, true);
        place_paths(&builder, false);
    }
    free(builder.pools);
    free(builder.order);
    table_release(&builder.lines);
    table_release(&builder.pool_ids);
    return builder.result;
}
