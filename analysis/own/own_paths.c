/* SPDX-License-Identifier: MIT */
#include "analysis/own/own_paths.h"

#include <stdlib.h>

/* Of a path that remains. */
struct cut_path {
    bool is_kept;
    bool is_repeat;    /* its function is further down the path too */
    uint32_t number;   /* its new one */
    uint32_t caller;   /* of the calls that it makes: a real function or a node */
    uint32_t inlining; /* that it is in */
};

struct cutter {
    struct profile *profile;
    struct own_frames *frames;
    struct own_moves *moves;
    struct cut_path *cuts; /* by old path */
    struct table paths;    /* the new ones */
    struct table totals;   /* keys as in the old BY_PATH; count: calls */
};

static struct frame promoted_frame(const struct cutter *cutter, uint32_t path)
{
    struct frame frame = frame_at(cutter->profile, path_at(cutter->profile, path).frame);
    frame.is_inlined &= !cutter->frames->items[path].is_promoted;
    return frame;
}

static bool is_changed(const struct cutter *cutter, uint32_t function)
{
    return table_find(&cutter->moves->changed, (struct key){.subject = function}) != NOT_FOUND;
}

/* A library's frame stays if no own line led to it, or if it calls own code in turn. */
static void choose_paths(struct cutter *cutter)
{
    const struct profile *profile = cutter->profile;
    for (uint32_t i = (uint32_t)profile->paths.count; i > 0; i--) {
        struct own_frame own = cutter->frames->items[i];
        struct frame frame = promoted_frame(cutter, i);
        uint32_t parent = path_at(profile, i).parent;
        uint32_t place = own_frames_place(cutter->frames, i).path;
        cutter->cuts[i].is_kept |= place == i || place == PATH_NONE || own.code != i;
        cutter->cuts[parent].is_kept |= cutter->cuts[i].is_kept;
        cutter->cuts[place].is_kept = true;
        bool is_library = cutter->frames->homes[frame.function] == NOT_FOUND;
        if (!frame.is_inlined && (own.is_promoted || own.code != i || (is_library && own.call)))
            table_intern(&cutter->moves->changed, (struct key){.subject = frame.function});
        /* It loses the calls that the promoted code makes. */
        if (own.is_promoted)
            table_intern(&cutter->moves->changed,
                         (struct key){.subject = cutter->frames->items[parent].function});
    }
}

static uint32_t add_path(struct cutter *cutter, uint32_t old, struct frame frame)
{
    uint32_t parent = cutter->cuts[path_at(cutter->profile, old).parent].number;
    return table_intern(&cutter->paths,
                        (struct key){parent, frame_add(cutter->profile, frame), 0}) +
           1;
}

static bool is_on_path(const struct cutter *cutter, uint32_t function, uint32_t path)
{
    while (path != PATH_NONE && cutter->cuts[path].caller != function)
        path = path_at(cutter->profile, path).parent;
    return path != PATH_NONE;
}

static void keep_path(struct cutter *cutter, uint32_t path)
{
    struct profile *profile = cutter->profile;
    uint32_t parent = path_at(profile, path).parent;
    struct frame frame = promoted_frame(cutter, path);
    struct cut_path below = cutter->cuts[parent];
    struct cut_path *cut = &cutter->cuts[path];
    cut->number = add_path(cutter, path, frame);
    if (frame.is_inlined) {
        uint32_t name = (uint32_t)table_at(&profile->function_ids, frame.function)->key.detail;
        uint32_t inlining = inlining_add(
            profile, (struct inlining){below.inlining, name, frame.call_file, frame.call_line});
        cut->caller = below.caller;
        cut->inlining = inlining != NOT_FOUND ? inlining : below.inlining;
    } else {
        cut->caller = frame.function;
        cut->is_repeat =
            is_changed(cutter, frame.function) && is_on_path(cutter, frame.function, parent);
    }
}

static void charge_function(struct cutter *cutter, struct key key, uint32_t function,
                            uint64_t calls, const cost_t *self, const cost_t *inclusive)
{
    struct table *costs = cutter->moves->costs;
    table_add(&costs[BY_FUNCTION], (struct key){key.group, function, 0}, calls, self, inclusive);
    if (key.detail != PATH_OF_ANY_WORKER)
        table_add(&costs[BY_WORKER], (struct key){key.group, function, key.detail - 1}, calls, self,
                  inclusive);
}

static void move_entry(struct cutter *cutter, const struct entry *entry, struct table *costs)
{
    struct key key = entry->key;
    uint32_t path = key.subject;
    if (cutter->cuts[path].is_kept && entry->count > 0) {
        table_add(costs, (struct key){key.group, cutter->cuts[path].number, 0}, entry->count, NULL,
                  NULL);
        table_add(&cutter->totals, key, entry->count, NULL, NULL);
    }
    if (costs_are_zero(entry->self, costs->width))
        return;

    struct own_place place = own_frames_place(cutter->frames, path);
    uint32_t function = cutter->frames->items[path].function;
    uint32_t number = cutter->cuts[path].number;
    if (place.path != PATH_NONE && !place.is_in_place) {
        struct own_line line = place.line;
        struct site site = {line.file, line.line, cutter->cuts[place.path].inlining};
        struct frame frame = promoted_frame(cutter, place.path);
        table_add(&cutter->moves->taken, (struct key){key.group, function, 0}, 0, entry->self,
                  NULL);
        table_add(&cutter->moves->given,
                  self_site_key(cutter->profile, key.group, line.function, site), 0, entry->self,
                  NULL);
        frame.source = line.file;
        number = add_path(cutter, place.path, frame);
        function = line.function;
        key.subject = place.path;
    }
    table_add(costs, (struct key){key.group, number, 0}, 0, entry->self, NULL);
    table_add(&cutter->totals, key, 0, entry->self, NULL);
    charge_function(cutter, key, function, 0, entry->self, NULL);
}

static int longest_first(const void *left, const void *right, void *totals)
{
    return COMPARE(table_at(totals, *(const uint32_t *)right)->key.subject,
                   table_at(totals, *(const uint32_t *)left)->key.subject);
}

static void add_call(struct cutter *cutter, const struct entry *total)
{
    struct profile *profile = cutter->profile;
    struct key key = total->key;
    struct frame frame = promoted_frame(cutter, key.subject);
    if (frame.is_inlined)
        return;
    const cost_t *costs = cutter->cuts[key.subject].is_repeat ? NULL : total->self;
    uint32_t parent = path_at(profile, key.subject).parent;
    charge_function(cutter, key, frame.function, total->count, NULL, costs);
    if (parent == PATH_NONE)
        return;
    struct site site = {frame.call_file, frame.call_line, cutter->cuts[parent].inlining};
    struct key call = {key.group, cutter->cuts[parent].caller, frame.function};
    table_add(&cutter->moves->costs[BY_CALL], call, total->count, costs, NULL);
    call.detail = pair_of(site_add(profile, site), frame.function);
    table_add(&cutter->moves->costs[BY_CALL_SITE], call, total->count, costs, NULL);
}

static struct key parent_key(const struct cutter *cutter, struct key key)
{
    return (struct key){key.group, path_at(cutter->profile, key.subject).parent, key.detail};
}

static void add_calls(struct cutter *cutter)
{
    struct table *totals = &cutter->totals;
    for (size_t i = 0; i < totals->count; i++) {
        struct key parent = parent_key(cutter, table_at(totals, i)->key);
        if (parent.subject != PATH_NONE)
            table_intern(totals, parent);
    }
    uint32_t *order = memory_zeroed(totals->count, sizeof *order);
    for (uint32_t i = 0; i < totals->count; i++)
        order[i] = i;
    qsort_r(order, totals->count, sizeof *order, longest_first, totals);
    for (size_t i = 0; i < totals->count; i++) {
        const struct entry *total = table_at(totals, order[i]);
        uint32_t parent = table_find(totals, parent_key(cutter, total->key));
        if (parent != NOT_FOUND)
            costs_add(table_at(totals, parent)->self, total->self, totals->width);
        add_call(cutter, total);
    }
    free(order);
}

bool own_paths_cut(struct profile *profile, struct own_frames *frames, struct own_moves *moves)
{
    struct table *old = &profile->costs[BY_PATH];
    struct table costs = {.width = old->width};
    struct cutter cutter = {profile, frames, moves, .totals.width = old->width};
    cutter.cuts = memory_zeroed(profile->paths.count + 1, sizeof *cutter.cuts);
    choose_paths(&cutter);
    for (uint32_t i = 1; i <= profile->paths.count; i++) {
        if (cutter.cuts[i].is_kept)
            keep_path(&cutter, i);
    }
    bool has_workers = true;
    for (size_t i = 0; i < old->count; i++) {
        has_workers &= table_at(old, i)->key.detail != PATH_OF_ANY_WORKER;
        move_entry(&cutter, table_at(old, i), &costs);
    }
    add_calls(&cutter);

    table_release(&profile->paths);
    table_release(old);
    profile->paths = cutter.paths;
    *old = costs;
    table_release(&cutter.totals);
    free(cutter.cuts);
    return has_workers;
}
