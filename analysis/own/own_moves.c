/* SPDX-License-Identifier: MIT */
#include "analysis/own/own_moves.h"

#include <stdlib.h>

#include "analysis/views/call_flow.h"
#include "dumps/model/paths.h"

/* In place of a file, it says that the other half of a key's detail is a site and not a line. */
#define INLINED_SITE NOT_FOUND

struct table self_sites_of(const struct profile *profile)
{
    bool has_lines = profile->costs[BY_SOURCE].count > 0;
    const struct table *lines = &profile->costs[has_lines ? BY_SOURCE : BY_FUNCTION];
    const struct table *inlined = &profile->costs[BY_INLINED_SITE];
    struct table sites = {.width = lines->width};
    for (size_t i = 0; i < lines->count; i++) {
        struct key key = table_at(lines, i)->key;
        if (!has_lines)
            key.detail = pair_of(table_at(&profile->function_ids, key.subject)->key.subject, 0);
        table_add(&sites, key, 0, table_at(lines, i)->self, NULL);
    }
    for (size_t i = 0; i < inlined->count; i++) {
        const struct entry *entry = table_at(inlined, i);
        struct key key = entry->key;
        struct site site = site_at(profile, (uint32_t)key.detail);
        key.detail = pair_of(site.file, site.line);
        table_subtract(&sites, key, entry->self);
        key.detail = pair_of(INLINED_SITE, (uint32_t)entry->key.detail);
        table_add(&sites, key, 0, entry->self, NULL);
    }
    return sites;
}

struct site self_site_at(const struct profile *profile, struct key key)
{
    if (pair_first(key.detail) == INLINED_SITE)
        return site_at(profile, pair_second(key.detail));
    return (struct site){pair_first(key.detail), pair_second(key.detail), INLINING_NONE};
}

struct key self_site_key(struct profile *profile, uint32_t group, uint32_t function,
                         struct site site)
{
    return (struct key){group, function,
                        site.inlining != INLINING_NONE
                            ? pair_of(INLINED_SITE, site_add(profile, site))
                            : pair_of(site.file, site.line)};
}

void own_moves_init(struct own_moves *moves, size_t width)
{
    *moves = (struct own_moves){.taken.width = width, .given.width = width};
    for (size_t i = 0; i < DIMENSION_COUNT; i++)
        moves->costs[i].width = width;
}

void own_moves_release(struct own_moves *moves)
{
    table_release(&moves->taken);
    table_release(&moves->given);
    table_release(&moves->changed);
    for (size_t i = 0; i < DIMENSION_COUNT; i++)
        table_release(&moves->costs[i]);
}

bool own_moves_affect(const struct own_moves *moves, uint32_t function)
{
    return table_find(&moves->changed, (struct key){.subject = function}) != NOT_FOUND;
}

struct key library_call_key(struct profile *profile, uint32_t group, struct own_line line,
                            bool is_inlined)
{
    struct frame callee = {line.callee, is_inlined, line.file, line.line, line.file};
    return (struct key){group, line.function, frame_add(profile, callee)};
}

static cost_t weight_of(cost_t cost)
{
    return cost > 0 ? cost : 0;
}

struct table amounts_share(struct table *amounts, const struct table *parts,
                           struct key (*whole_of)(struct key part))
{
    size_t width = amounts->width;
    struct table shares = {.width = width};
    wide_cost_t *weights = memory_zeroed(amounts->count * width, sizeof *weights);
    for (size_t i = 0; i < parts->count; i++) {
        const struct entry *part = table_at(parts, i);
        uint32_t whole = table_find(amounts, whole_of(part->key));
        for (size_t metric = 0; whole != NOT_FOUND && metric < width; metric++)
            weights[whole * width + metric] += weight_of(part->self[metric]);
    }
    for (size_t i = 0; i < parts->count; i++) {
        const struct entry *part = table_at(parts, i);
        uint32_t whole = table_find(amounts, whole_of(part->key));
        if (whole == NOT_FOUND)
            continue;
        struct entry *share = table_entry(&shares, part->key);
        share->count = part->count;
        for (size_t metric = 0; metric < width; metric++)
            share->self[metric] =
                take_share(&table_at(amounts, whole)->self[metric], weight_of(part->self[metric]),
                           &weights[whole * width + metric]);
    }
    free(weights);
    return shares;
}

struct key key_without_detail(struct key key)
{
    return (struct key){key.group, key.subject, 0};
}

struct key key_without_site(struct key key)
{
    return (struct key){key.group, key.subject, pair_second(key.detail)};
}
