/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The edges of the call graph, and what they have cost since they were last drained. */
#ifndef ALGPROF_VGTOOL_COSTS_ARCS_H
#define ALGPROF_VGTOOL_COSTS_ARCS_H

#include "vgtool/costs/blocks.h"
#include "vgtool/costs/collected.h"

#include "pub_tool_basics.h"

/* One for each (site, caller, callee). Lives for ever. With one metric it fills one cache line. */
typedef struct Arc {
    Block *site; /* a BLOCK_SITE, or NULL */
    Function *caller;
    UInt last_variant; /* the id of what arc_from() last gave */
    UInt slot;         /* in the counters of its site's function, or 0 until it has one */
    UInt id;           /* from 1 */
    Bool is_touched;
    Bool is_call;      /* it pushed a return address; a tail call does not */
    Bool is_watched;   /* its callee is, or has a role in a runtime */
    Addr quick_return; /* the return address, unless a return does more than pop one frame */
    Function *callee;
    ULong calls; /* never more than 0 unless the arc is touched */
    ULong inclusive[];
} Arc;

Arc *arc_get(Block *site, Function *caller, Function *callee);
/* The same for a frame that no instruction of the caller pushed, and no return will pop. */
Arc *arc_get_unreturning(Block *site, Function *caller, Function *callee);
/* The arc that is like `arc`, but from another caller. */
Arc *arc_from(Arc *arc, Function *caller);
Arc *arc_by_id(UInt id);

/* The end of the list of arcs that may hold a cost. The list has room for all of them. An arc must
 * be touched, which puts it there, before it is given any cost. */
extern Arc **arcs_touched_end;

static inline void arc_touch(Arc *arc)
{
    if (!arc->is_touched) {
        arc->is_touched = True;
        *arcs_touched_end++ = arc;
    }
}

/* Zeroes and untouches the touched arcs, and first adds them to `costs`, unless that is NULL. */
void arcs_drain(ComponentCosts *costs);

/* Moves the costs of the calls out of `node` to the functions that really made them. A call that
 * has no site goes to `returning`. */
void arcs_move_to_callers(const Function *node, Function *returning);

#endif
