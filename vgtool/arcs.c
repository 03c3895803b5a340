/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/arcs.h"

#include "vgtool/memory.h"
#include "vgtool/metrics.h"

#define NO_ADDRESS 0x8badf00d8badf00dUL /* not 0, to which a broken program may well return */

Arc *arcs_touched;

static Map arcs_by_hash;
static ARRAY_OF(Arc *) arcs; /* by id - 1 */

static Arc *find_or_add(Block *site, Function *caller, Function *callee, Bool is_call)
{
    UWord key = ((UWord)site << 24 ^ (UWord)caller->id << 40 ^ (UWord)callee->id << 2) | 1UL << 63;
    Arc **slot;

    for (; *(slot = (Arc **)map_at(&arcs_by_hash, key)); key++)
        if ((*slot)->site == site && (*slot)->caller == caller && (*slot)->callee == callee &&
            (*slot)->is_call == is_call)
            return *slot;

    Arc *arc = memory_permanent(sizeof *arc + metrics.count * sizeof(ULong));
    arc->site = site;
    arc->caller = caller;
    arc->callee = callee;
    arc->is_call = is_call;
    arc->quick_return = is_call && callee->watches == 0 ? block_end(site) : NO_ADDRESS;
    ARRAY_PUSH(arcs) = arc;
    arc->id = arcs.count;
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
    if (!arc->twin || arc->twin->caller != caller)
        arc->twin = find_or_add(arc->site, caller, arc->callee, arc->is_call);
    return arc->twin;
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

void arcs_drain(Sheet *sheet)
{
    for (Arc *arc = arcs_touched; arc; arc = arc->next_touched) {
        if (sheet) {
            sheet_add(sheet, cost_key(COST_ARC, arc->id, 0, FIELD_CALLS), arc->calls);
            sheet_add_cost(sheet, COST_ARC, arc->id, arc->inclusive);
        }
        zero(arc);
        arc->is_touched = False;
    }
    arcs_touched = NULL;
}

void arcs_hand_back(const Function *node, Function *anchor)
{
    for (Arc *arc = arcs_touched; arc; arc = arc->next_touched) {
        if (arc->caller != node || (arc->calls == 0 && arc->inclusive[0] == 0))
            continue;

        Arc *original = arc_from(arc, arc->site ? arc->site->function : anchor);
        arc_touch(original);
        original->calls += arc->calls;
        for (UInt i = 0; i < metrics.count; i++)
            original->inclusive[i] += arc->inclusive[i];
        zero(arc);
    }
}
