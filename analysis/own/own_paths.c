/* SPDX-License-Identifier: MIT */
#include "analysis/own/own_paths.h"

#include <stdlib.h>
#include <string.h>

/* Of a path that remains. */
struct cut_path {
    bool is_kept;
    bool is_repeat;    /* its function is further down the path too */
    uint32_t number;   /* its new one */
    uint32_t caller;   /* of the calls that it makes: a real function or a node */
    uint32_t inlining; /* that it is in */
    uint32_t total;    /* 1 + its index among the totals, or 0 */
};

struct cutter {
    struct profile *profile;
    struct own_frames *frames;
    struct own_moves *moves;
    struct cut_path *cuts; /* by old path */
    struct table costs;    /* the new BY_PATH */
    /* The paths that have cost in one component and worker, each after its parent. */
    uint32_t *totalled;
    cost_t *totals; /* for each of those: its calls, and then its inclusive costs */
    size_t total_count;
};

static struct frame promoted_frame(const struct cutter *cutter, uint32_t path)
{
    struct frame frame = frame_at(cutter->profile, path_at(cutter->profile, path).frame);
    frame.is_inlined &= !cutter->frames->items[path].is_promoted;
    return frame;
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
        if (!frame.is_inlined &&
            (own.is_promoted || own.code != i || (is_library && own.call != PATH_NONE)))
            table_intern(&cutter->moves->changed, (struct key){.subject = frame.function});
        /* It loses the calls that the promoted code makes. */
        if (own.is_promoted)
            table_intern(&cutter->moves->changed,
                         (struct key){.subject = cutter->frames->items[parent].function});
    }
}

static uint32_t add_path(struct cutter *cutter, uint32_t old, struct frame frame)
{
    struct path before = path_at(cutter->profile, old);
    struct path after = {cutter->cuts[before.parent].number, frame_add(cutter->profile, frame)};
    return after.parent == before.parent && after.frame == before.frame
               ? old
               : path_add(cutter->profile, after);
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
        uint32_t name = profile_function_name(profile, frame.function);
        uint32_t inlining = inlining_add(
            profile, (struct inlining){below.inlining, name, frame.call_file, frame.call_line});
        cut->caller = below.caller;
        cut->inlining = inlining != NOT_FOUND ? inlining : below.inlining;
    } else {
        cut->caller = frame.function;
        cut->is_repeat = own_moves_affect(cutter->moves, frame.function) &&
                         is_on_path(cutter, frame.function, parent);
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

static cost_t *total_of(const struct cutter *cutter, uint32_t path)
{
    return &cutter->totals[(cutter->cuts[path].total - 1) * (1 + cutter->costs.width)];
}

/* Makes room for the path and for those that lead to it. */
static cost_t *add_total(struct cutter *cutter, uint32_t path)
{
    size_t known = cutter->total_count;
    for (uint32_t at = path; at != PATH_NONE && cutter->cuts[at].total == 0;
         at = path_at(cutter->profile, at).parent)
        cutter->total_count++;
    uint32_t at = path;
    for (size_t i = cutter->total_count; i > known; i--) {
        cutter->totalled[i - 1] = at;
        cutter->cuts[at].total = (uint32_t)i;
        memset(total_of(cutter, at), 0, (1 + cutter->costs.width) * sizeof(cost_t));
        at = path_at(cutter->profile, at).parent;
    }
    return total_of(cutter, path);
}

/* So that the line can still name what it called. */
static void note_library_call(struct cutter *cutter, const struct entry *entry,
                              struct own_line line)
{
    uint32_t path = entry->key.subject;
    uint32_t call = cutter->frames->items[path].call;
    bool is_inlined = promoted_frame(cutter, call).is_inlined;
    table_add(&cutter->profile->library_calls,
              library_call_key(cutter->profile, entry->key.group, line, is_inlined),
              call == path && !cutter->cuts[path].is_kept ? entry->count : 0, entry->self, NULL);
}

static void move_entry(struct cutter *cutter, const struct entry *entry)
{
    struct table *costs = &cutter->costs;
    struct key key = entry->key;
    uint32_t path = key.subject;
    if (cutter->cuts[path].is_kept && entry->count > 0) {
        table_add(costs, (struct key){key.group, cutter->cuts[path].number, 0}, entry->count, NULL,
                  NULL);
        costs_add(add_total(cutter, path), &(cost_t){(cost_t)entry->count}, 1);
    }
    struct own_place place = own_frames_place(cutter->frames, path);
    if (place.path != PATH_NONE && place.line.callee != NOT_FOUND &&
        cutter->frames->items[path].code == path)
        note_library_call(cutter, entry, place.line);
    if (costs_are_zero(entry->self, costs->width))
        return;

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
    costs_add(add_total(cutter, key.subject) + 1, entry->self, costs->width);
    charge_function(cutter, key, function, 0, entry->self, NULL);
}

static void add_call(struct cutter *cutter, struct key key)
{
    struct profile *profile = cutter->profile;
    struct frame frame = promoted_frame(cutter, key.subject);
    if (frame.is_inlined)
        return;
    const cost_t *total = total_of(cutter, key.subject);
    const cost_t *costs = cutter->cuts[key.subject].is_repeat ? NULL : total + 1;
    uint64_t calls = (uint64_t)total[0];
    uint32_t parent = path_at(profile, key.subject).parent;
    struct key call = {key.group, cutter->cuts[parent].caller, frame.function};
    if (own_moves_affect(cutter->moves, frame.function))
        charge_function(cutter, key, frame.function, calls, NULL, costs);
    if (parent == PATH_NONE || (!own_moves_affect(cutter->moves, frame.function) &&
                                !own_moves_affect(cutter->moves, call.subject)))
        return;
    struct site site = {frame.call_file, frame.call_line, cutter->cuts[parent].inlining};
    table_add(&cutter->moves->costs[BY_CALL], call, calls, costs, NULL);
    call.detail = pair_of(site_add(profile, site), frame.function);
    table_add(&cutter->moves->costs[BY_CALL_SITE], call, calls, costs, NULL);
}

/* Uses up the totals, which are those of the key's component and worker. */
static void add_calls(struct cutter *cutter, struct key key)
{
    while (cutter->total_count > 0) {
        key.subject = cutter->totalled[--cutter->total_count];
        uint32_t parent = path_at(cutter->profile, key.subject).parent;
        if (parent != PATH_NONE)
            costs_add(total_of(cutter, parent) + 1, total_of(cutter, key.subject) + 1,
                      cutter->costs.width);
        add_call(cutter, key);
        cutter->cuts[key.subject].total = 0;
    }
}

/* Takes the entries of one component and worker at a time. */
static void move_entries(struct cutter *cutter, const struct table *entries)
{
    struct table lists = {0}; /* count: 1 + the first entry */
    uint32_t *next = memory_zeroed(entries->count, sizeof *next);
    for (size_t i = entries->count; i-- > 0;) {
        struct key key = table_at(entries, i)->key;
        struct entry *list = table_entry(&lists, (struct key){key.group, 0, key.detail});
        next[i] = (uint32_t)list->count;
        list->count = i + 1;
    }
    for (size_t i = 0; i < lists.count; i++) {
        for (uint64_t at = table_at(&lists, i)->count; at != 0; at = next[at - 1])
            move_entry(cutter, table_at(entries, at - 1));
        add_calls(cutter, table_at(&lists, i)->key);
    }
    free(next);
    table_release(&lists);
}

bool own_paths_cut(struct profile *profile, struct own_frames *frames, struct own_moves *moves)
{
    struct table *old = &profile->costs[BY_PATH];
    size_t count = profile->paths.count;
    struct cutter cutter = {profile, frames, moves, .costs.width = old->width};
    cutter.cuts = memory_zeroed(count + 1, sizeof *cutter.cuts);
    cutter.totalled = memory_zeroed(count, sizeof *cutter.totalled);
    cutter.totals = memory_zeroed(count, (1 + old->width) * sizeof *cutter.totals);
    choose_paths(&cutter);
    for (uint32_t i = 1; i <= count; i++) {
        if (cutter.cuts[i].is_kept)
            keep_path(&cutter, i);
    }
    move_entries(&cutter, old);
    bool has_workers = true;
    for (size_t i = 0; i < old->count; i++)
        has_workers &= table_at(old, i)->key.detail != PATH_OF_ANY_WORKER;

    table_release(old);
    *old = cutter.costs;
    free(cutter.totals);
    free(cutter.totalled);
    free(cutter.cuts);
    return has_workers;
}
