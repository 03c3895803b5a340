/* SPDX-License-Identifier: MIT */
#include "analysis/own/own_rewrite.h"

#include <string.h>

#include "analysis/own/own_estimate.h"
#include "analysis/own/own_paths.h"
#include "analysis/own/own_workers.h"

/* The inlined calls that lie inside `root`, as calls in a function of its own. */
static uint32_t inlining_inside(struct profile *profile, uint32_t inlining, uint32_t root)
{
    if (inlining == root)
        return INLINING_NONE;
    struct inlining call = inlining_at(profile, inlining);
    call.parent = inlining_inside(profile, call.parent, root);
    return inlining_add(profile, call);
}

static void charge_site(struct profile *profile, struct key key, const cost_t *costs)
{
    if (costs_are_zero(costs, profile->metrics.count))
        return;
    struct site site = self_site_at(profile, key);
    key.detail = pair_of(site.file, site.line);
    profile_charge(profile, BY_SOURCE, key, 0, costs, NULL);
    key.detail = site.inlining;
    inlining_charge(profile, key, costs);
    key.detail = site_add(profile, site);
    if (site.inlining != INLINING_NONE)
        profile_charge(profile, BY_INLINED_SITE, key, 0, costs, NULL);
}

/* Where only some calls of a library function came from own code, its lines lose alike. */
static void rewrite_lines(struct profile *profile, struct own_frames *frames,
                          struct own_moves *moves)
{
    struct table sites = self_sites_of(profile);
    struct table others = {.width = sites.width};
    for (size_t i = 0; i < sites.count; i++) {
        const struct entry *entry = table_at(&sites, i);
        struct site site = self_site_at(profile, entry->key);
        struct promotion to = own_frames_promote(frames, entry->key.subject, site);
        if (to.inlining != INLINING_NONE)
            site.inlining = inlining_inside(profile, site.inlining, to.inlining);
        table_add(own_code_has(&frames->code, to.function, site.file) ? &moves->given : &others,
                  self_site_key(profile, entry->key.group, to.function, site), 0, entry->self,
                  NULL);
    }
    table_release(&sites);
    struct table taken = amounts_share(&moves->taken, &others, key_without_detail);
    for (size_t i = 0; i < taken.count; i++)
        table_subtract(&others, table_at(&taken, i)->key, table_at(&taken, i)->self);
    table_release(&taken);

    table_clear(&profile->costs[BY_SOURCE]);
    table_clear(&profile->costs[BY_INLINE]);
    table_clear(&profile->costs[BY_INLINED_SITE]);
    for (size_t i = 0; i < moves->given.count; i++)
        charge_site(profile, table_at(&moves->given, i)->key, table_at(&moves->given, i)->self);
    for (size_t i = 0; i < others.count; i++)
        charge_site(profile, table_at(&others, i)->key, table_at(&others, i)->self);
    table_release(&others);
}

static void replace(struct table *table, struct table replacement)
{
    table_release(table);
    *table = replacement;
}

/* For BY_FUNCTION and BY_WORKER. A function that is left without cost goes. */
static void rewrite_functions(struct table *old, const struct table *moved,
                              const struct own_moves *moves)
{
    struct table new = {.width = old->width};
    for (size_t i = 0; i < old->count; i++) {
        struct entry *entry = table_at(old, i);
        if (!own_moves_affect(moves, entry->key.subject))
            table_add(&new, entry->key, entry->count, NULL, table_inclusive(old, entry));
    }
    for (size_t i = 0; i < moved->count; i++) {
        struct entry *entry = table_at(moved, i);
        if (!own_moves_affect(moves, entry->key.subject))
            table_add(&new, entry->key, 0, entry->self, NULL);
        else if (entry->count > 0 || !costs_are_zero(entry->self, 2 * moved->width))
            table_add(&new, entry->key, entry->count, entry->self, table_inclusive(moved, entry));
    }
    replace(old, new);
}

/* For BY_CALL and BY_CALL_SITE. The old entries know which calls were recursive. */
static void rewrite_calls(struct table *old, const struct table *moved,
                          const struct own_moves *moves)
{
    struct table new = {.width = old->width};
    for (size_t i = 0; i < old->count; i++) {
        const struct entry *call = table_at(old, i);
        if (!own_moves_affect(moves, pair_second(call->key.detail)) &&
            (!own_moves_affect(moves, call->key.subject) ||
             table_find(moved, call->key) != NOT_FOUND))
            table_add(&new, call->key, call->count, call->self, NULL);
    }
    for (size_t i = 0; i < moved->count; i++) {
        const struct entry *call = table_at(moved, i);
        if (table_find(&new, call->key) != NOT_FOUND ||
            !(own_moves_affect(moves, call->key.subject) ||
              own_moves_affect(moves, pair_second(call->key.detail))))
            continue;
        uint32_t index = table_find(old, call->key);
        uint64_t most = index != NOT_FOUND ? table_at(old, index)->count : UINT64_MAX;
        table_add(&new, call->key, call->count < most ? call->count : most, call->self, NULL);
    }
    replace(old, new);
}

static bool has_own_code(struct own_frames *frames)
{
    for (size_t i = 0; i < frames->profile->function_ids.count; i++) {
        if (frames->homes[i] != NOT_FOUND)
            return true;
    }
    return false;
}

static void warn_of_no_own_code(struct profile *profile, const char *directory)
{
    if (directory != NULL)
        profile_warn(profile,
                     "--own changes nothing, since no code that ran has its source under %s; "
                     "compile with -g, and see 'algprof report --by line' for the paths",
                     directory);
    else
        profile_warn(profile,
                     "--own changes nothing, since no code that ran has its source outside "
                     "the directories of the system and of packages; compile yours with "
                     "-g, or name its directory with --own=DIR");
}

static void estimate_moves(struct profile *profile, struct own_frames *frames,
                           struct own_moves *moves)
{
    struct own_lines lines = {.costs.width = profile->metrics.count};
    own_estimate(frames, REACH_ANY_CALLER, &lines, moves);
    for (size_t i = 0; i < lines.costs.count; i++) {
        const struct entry *entry = table_at(&lines.costs, i);
        struct own_line line = own_line_at(&lines, entry->key.subject);
        if (line.callee != NOT_FOUND)
            table_add(&profile->library_calls,
                      library_call_key(profile, entry->key.group, line, false), entry->count,
                      entry->self, NULL);
    }
    own_lines_release(&lines);
    table_release(&profile->costs[BY_PATH]);
    profile_warn(profile, "note: --own is estimated from the costs of single calls, since this "
                          "profile has no call paths");
}

static void move_costs(struct profile *profile, struct own_frames *frames)
{
    struct own_moves moves;
    own_moves_init(&moves, profile->metrics.count);
    profile->library_calls.width = profile->metrics.count;
    bool has_workers = false;
    if (frames->items != NULL) {
        has_workers = own_paths_cut(profile, frames, &moves);
    } else {
        estimate_moves(profile, frames, &moves);
    }
    if (profile_keeps(profile, BY_WORKER)) {
        if (!has_workers)
            own_workers_estimate(profile, &moves);
        if (!has_workers && frames->items != NULL &&
            profile->costs[BY_WORKER].count > profile->costs[BY_FUNCTION].count)
            profile_warn(profile, "note: --own is estimated for single processes and threads, "
                                  "since the database has their call paths only together");
        rewrite_functions(&profile->costs[BY_WORKER], &moves.costs[BY_WORKER], &moves);
    }
    if (profile->costs[BY_SOURCE].count > 0)
        rewrite_lines(profile, frames, &moves);
    rewrite_functions(&profile->costs[BY_FUNCTION], &moves.costs[BY_FUNCTION], &moves);
    rewrite_calls(&profile->costs[BY_CALL], &moves.costs[BY_CALL], &moves);
    rewrite_calls(&profile->costs[BY_CALL_SITE], &moves.costs[BY_CALL_SITE], &moves);
    own_moves_release(&moves);
}

void own_rewrite(struct profile *profile, const char *directory)
{
    struct own_frames frames;
    own_frames_build(&frames, profile, directory);
    if (has_own_code(&frames))
        move_costs(profile, &frames);
    else
        warn_of_no_own_code(profile, directory);
    own_frames_release(&frames);
}
