/* SPDX-License-Identifier: MIT */
#include "analysis/names/source_terms.h"

#include <stdlib.h>

#include "analysis/names/source_name.h"
#include "analysis/names/source_paths.h"
#include "dumps/model/inlining.h"

struct folding {
    struct profile *profile;
    struct piece *pieces;
    size_t count;
};

static struct key key_of(const struct folding *folding, uint32_t function)
{
    return table_at(&folding->profile->function_ids, function)->key;
}

/* Returns whether any has another name in the source. */
static bool name_pieces(struct folding *folding)
{
    struct profile *profile = folding->profile;
    bool any = false;
    for (uint32_t i = 0; i < folding->count; i++) {
        struct function function = profile_function(profile, i);
        struct piece *piece = &folding->pieces[i];
        char *name = function_is_code(function)
                         ? source_name_of(function.name, function.file, &piece->origin)
                         : NULL;
        piece->name = name ? names_add(&profile->names, name) : (uint32_t)key_of(folding, i).detail;
        piece->whole = name ? NOT_FOUND : i;
        any |= name != NULL;
        free(name);
    }
    return any;
}

static bool are_namesakes(const struct folding *folding, uint32_t a, uint32_t b)
{
    return folding->pieces[a].name == folding->pieces[b].name &&
           key_of(folding, a).group == key_of(folding, b).group;
}

static bool is_in_own_unit(const struct folding *folding, uint32_t function)
{
    return spelling_is_unit(profile_function(folding->profile, function).file);
}

/* Its count is 1 + the piece that stands for all with this one's object and name. */
static struct entry *first_namesake(const struct folding *folding, struct table *firsts,
                                    uint32_t function)
{
    struct entry *first = table_entry(
        firsts, (struct key){key_of(folding, function).group, folding->pieces[function].name, 0});
    if (first->count == 0)
        first->count = function + 1;
    return first;
}

/*
 * A function's file is that of its first instruction, which may have been inlined from a header.
 * So only the files that are compiled tell static functions apart, and a fragment goes with
 * whichever namesake reaches it.
 */
static void find_wholes(struct folding *folding)
{
    struct profile *profile = folding->profile;
    const struct table *calls = &profile->costs[BY_CALL];
    struct piece *pieces = folding->pieces;
    struct table firsts = {0};
    for (uint32_t i = 0; i < folding->count; i++) {
        struct entry *first = first_namesake(folding, &firsts, i);
        uint32_t earlier = (uint32_t)first->count - 1;
        if (pieces[earlier].whole == NOT_FOUND &&
            (pieces[i].whole != NOT_FOUND ||
             (is_in_own_unit(folding, i) && !is_in_own_unit(folding, earlier))))
            first->count = i + 1;
    }
    for (uint32_t i = 0; i < folding->count; i++) {
        uint32_t first = (uint32_t)first_namesake(folding, &firsts, i)->count - 1;
        bool is_apart = is_in_own_unit(folding, i) && is_in_own_unit(folding, first);
        struct key key = key_of(folding, is_apart ? i : first);
        if (pieces[i].whole == NOT_FOUND)
            pieces[i].whole = profile_add_function(profile, key.group, key.subject, pieces[i].name);
    }
    table_release(&firsts);
    /* Twice, for the cold part of a part. */
    for (size_t i = 0; i < 2 * calls->count; i++) {
        struct key call = table_at(calls, i % calls->count)->key;
        uint32_t callee = (uint32_t)call.detail;
        if (pieces[callee].origin == ORIGIN_FRAGMENT &&
            are_namesakes(folding, call.subject, callee))
            pieces[callee].whole = pieces[call.subject].whole;
    }
}

/* Takes no more than there is. */
static void deduct(cost_t *from, const cost_t *costs, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        if (costs[i] > 0 && from[i] > 0)
            from[i] -= costs[i] < from[i] ? costs[i] : from[i];
    }
}

static void deduct_from_function(struct profile *profile, uint32_t group, uint32_t function,
                                 uint64_t calls, const cost_t *inclusive)
{
    struct table *functions = &profile->costs[BY_FUNCTION];
    struct entry *entry = table_entry(functions, (struct key){group, function, 0});
    entry->count -= calls < entry->count ? calls : entry->count;
    if (inclusive != NULL)
        deduct(table_inclusive(functions, entry), inclusive, functions->width);
}

static void fold_subjects(const struct folding *folding, enum dimension dimension)
{
    struct table *table = &folding->profile->costs[dimension];
    struct table folded = {.width = table->width};
    for (size_t i = 0; i < table->count; i++) {
        struct entry *entry = table_at(table, i);
        const struct piece *piece = &folding->pieces[entry->key.subject];
        /* Calls are not kept by worker, so there a nested piece is taken to be so throughout. */
        bool is_inside = (dimension != BY_INLINE && piece->origin == ORIGIN_REENTRY) ||
                         (dimension == BY_WORKER && piece->is_nested);
        bool is_called = piece->origin <= ORIGIN_REENTRY || dimension == BY_FUNCTION;
        struct key key = {entry->key.group, piece->whole, entry->key.detail};
        table_add(&folded, key, is_called ? entry->count : 0, entry->self,
                  is_inside ? NULL : table_inclusive(table, entry));
    }
    table_release(table);
    *table = folded;
}

/* A region that the function's own thread runs is taken out of the library call that ran it. */
static bool move_region_to_function(const struct folding *folding, struct table *folded,
                                    struct entry *call)
{
    uint32_t library = folding->pieces[call->key.subject].whole;
    struct key launch = {call->key.group, folding->pieces[call->key.detail].whole, library};
    if (table_find(folded, launch) == NOT_FOUND)
        return false;
    deduct(table_entry(folded, launch)->self, call->self, folded->width);
    deduct_from_function(folding->profile, launch.group, call->key.subject, 0, call->self);
    return true;
}

/* `is_inner` if it goes from one piece of a function to another. */
static bool counts_as_call(const struct piece *callee, bool is_inner)
{
    return callee->origin <= ORIGIN_REENTRY || (!is_inner && callee->origin != ORIGIN_REGION);
}

static void add_folded_call(struct table *folded, struct key key, const struct entry *call,
                            const struct piece *callee, bool is_inner)
{
    bool is_call = counts_as_call(callee, is_inner);
    if (is_call || !is_inner)
        table_add(folded, key, is_call ? call->count : 0,
                  is_inner || callee->origin == ORIGIN_REENTRY ? NULL : call->self, NULL);
}

static void fold_call(const struct folding *folding, struct table *folded, struct entry *call)
{
    struct piece *callee = &folding->pieces[call->key.detail];
    struct key key = {call->key.group, folding->pieces[call->key.subject].whole, callee->whole};
    bool is_inner = key.subject == key.detail || (callee->origin == ORIGIN_REGION &&
                                                  move_region_to_function(folding, folded, call));
    bool is_call = counts_as_call(callee, is_inner);

    callee->is_nested |= is_inner && call->key.subject != call->key.detail;
    if (is_inner || !is_call)
        deduct_from_function(folding->profile, key.group, (uint32_t)call->key.detail,
                             is_call ? 0 : call->count, is_inner ? call->self : NULL);
    add_folded_call(folded, key, call, callee, is_inner);
}

static void fold_calls(const struct folding *folding)
{
    struct table *calls = &folding->profile->costs[BY_CALL];
    struct table folded = {.width = calls->width};
    /* Those to regions go last, since they look for the others. */
    for (size_t i = 0; i < 2 * calls->count; i++) {
        struct entry *call = table_at(calls, i % calls->count);
        if ((folding->pieces[call->key.detail].origin == ORIGIN_REGION) == (i >= calls->count))
            fold_call(folding, &folded, call);
    }
    table_release(calls);
    *calls = folded;
}

/* A region stays in the cost of the library call here, so that the line of its pragma has it. */
static void fold_call_sites(const struct folding *folding)
{
    struct table *calls = &folding->profile->costs[BY_CALL_SITE];
    struct table folded = {.width = calls->width};
    for (size_t i = 0; i < calls->count; i++) {
        const struct entry *call = table_at(calls, i);
        const struct piece *callee = &folding->pieces[pair_second(call->key.detail)];
        struct key key = {call->key.group, folding->pieces[call->key.subject].whole,
                          pair_of(pair_first(call->key.detail), callee->whole)};
        add_folded_call(&folded, key, call, callee, key.subject == callee->whole);
    }
    table_release(calls);
    *calls = folded;
}

/* An inlined function is never a piece, but it may have the symbol of a Fortran procedure. */
static void name_inlined_calls(struct profile *profile)
{
    for (uint32_t number = 1; number <= profile->inlinings.count; number++) {
        struct inlining call = inlining_at(profile, number);
        enum origin origin;
        char *name = source_name_of(profile_name(profile, call.function),
                                    profile_name(profile, call.file), &origin);
        if (name != NULL)
            inlining_rename(profile, number, names_add(&profile->names, name));
        free(name);
    }
}

void source_terms_apply(struct profile *profile)
{
    struct folding folding = {.profile = profile, .count = profile->function_ids.count};
    folding.pieces = memory_zeroed(folding.count, sizeof *folding.pieces);
    if (name_pieces(&folding)) {
        find_wholes(&folding);
        fold_calls(&folding);
        fold_call_sites(&folding);
        fold_subjects(&folding, BY_FUNCTION);
        fold_subjects(&folding, BY_SOURCE);
        fold_subjects(&folding, BY_WORKER);
        fold_subjects(&folding, BY_INLINE);
        source_paths_fold(profile, folding.pieces);
        fold_subjects(&folding, BY_INLINED_SITE);
    }
    name_inlined_calls(profile);
    free(folding.pieces);
}
