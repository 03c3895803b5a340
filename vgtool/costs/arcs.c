/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/costs/arcs.h"

#include "vgtool/base/memory.h"
#include "vgtool/base/metrics.h"

#define NO_ADDRESS 0x8badf00d8badf00dUL /* not 0, to which a broken program may well return */

#define CACHE_LINE_SIZE 64

Arc **arcs_touched_end;

static Arc **arcs_touched;
static Map arcs_by_hash;
static ARRAY_OF(Arc *) arcs; /* by id - 1 */

static Arc *new_arc(void)
{
    SizeT size = sizeof(Arc) + metrics.count * sizeof(ULong);
    Arc *arc = VG_(memset)(VG_(perm_malloc)(size, CACHE_LINE_SIZE), 0, size);
    UWord capacity = arcs.capacity;

    ARRAY_PUSH(arcs) = arc;
    arc->id = arcs.count;
    if (arcs.capacity != capacity) {
        UWord touched = arcs_touched_end - arcs_touched;
        arcs_touched = VG_(realloc)("algprof.arcs", arcs_touched, arcs.capacity * sizeof(Arc *));
        arcs_touched_end = arcs_touched + touched;
    }
    return arc;
}

static Arc *find_or_add(Block *site, Function *caller, Function *callee, Bool is_call)
{
    site = site ? block_site(site) : NULL;

    UWord key = ((UWord)site << 24 ^ (UWord)caller->id << 40 ^ (UWord)callee->id << 2) | 1UL << 63;
    Arc **slot;

    for (; *(slot = (Arc **)map_at(&arcs_by_hash, key)); key++)
        if ((*slot)->site == site && (*slot)->caller == caller && (*slot)->callee == callee &&
            (*slot)->is_call == is_call)
            return *slot;

    Arc *arc = new_arc();
    arc->site = site;
    arc->caller = caller;
    arc->callee = callee;
    arc->is_call = is_call;
    Bool is_quick = site && is_call && callee->watches == 0 &&
                    !place_may_be_outside(block_end(site), site->function);
    arc->quick_return = is_quick ? block_end(site) : NO_ADDRESS;
    arc->is_watched = callee->watches != 0 || callee->roles != 0;
    *slot = arc;
    return arc;
}

Arc *arc_get(Block *site, Function *caller, Function *callee)
{
    return find_or_add(site, caller, callee, site && site->ends_in_call);
}

Arc *arc_get_unreturning(Block *site, Function *caller, Function *callee)
{
    return find_or_add(site, caller, callee, False);
}

Arc *arc_from(Arc *arc, Function *caller)
{
    if (arc->caller == caller)
        return arc;
    if (arc->last_variant == 0 || arc_by_id(arc->last_variant)->caller != caller)
        arc->last_variant = find_or_add(arc->site, caller, arc->callee, arc->is_call)->id;
    return arc_by_id(arc->last_variant);
}

Arc *arc_by_id(UInt id)
{
    return arcs.items[id - 1];
}

static void zero(Arc *arc)
{
    arc->calls = 0;
    arc->inclusive[0] = 0;
    for (UInt i = 1; i < metrics.count; i++)
        arc->inclusive[i] = 0;
}

void arcs_drain(ComponentCosts *costs)
{
    for (Arc **touched = arcs_touched; touched < arcs_touched_end; touched++) {
        Arc *arc = *touched;
        if (costs) {
            costs_add(costs, cost_key(COST_ARC, arc->id, 0, FIELD_CALLS), arc->calls);
            costs_add_cost(costs, COST_ARC, arc->id, arc->inclusive);
        }
        zero(arc);
        arc->is_touched = False;
    }
    arcs_touched_end = arcs_touched;
}

void arcs_move_to_callers(const Function *node, Function *returning)
{
    for (UWord i = arcs_touched_end - arcs_touched; i > 0; i--) {
        Arc *arc = arcs_touched[i - 1];
        if (arc->caller != node || (arc->calls == 0 && arc->inclusive[0] == 0))
            continue;

        Arc *original = arc_from(arc, arc->site ? arc->site->function : returning);
        arc_touch(original);
        original->calls += arc->calls;
        for (UInt column = 0; column < metrics.count; column++)
            original->inclusive[column] += arc->inclusive[column];
        zero(arc);
    }
}
