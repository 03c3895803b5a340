/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The machine code of a trace's calls, returns and indirect jumps. It does what the common cases
 * of flow.c do, and calls that for the rest. */
#ifndef ALGPROF_VGTOOL_TRANSLATE_TRANSFERS_H
#define ALGPROF_VGTOOL_TRANSLATE_TRANSFERS_H

#include "vgtool/costs/arcs.h"
#include "vgtool/translate/emitter.h"

#include "pub_tool_basics.h"

/* A target that generated code tests for. */
typedef struct {
    Addr address;
    const Addr *variable; /* see target_variable(); NULL if the code there does not matter */
    const Arc *arc;       /* to follow, or NULL */
} Way;

typedef struct {
    const Block *site; /* to give to flow_transfer() for any other target, or NULL for a return */
    Addr start, end;   /* it is not needed for targets in this range */
    Addr stub;         /* unless this is 0, any other target is reached through it */
    UInt count;
    Way ways[TARGETS_KEPT];
} Choice;

/* A call or a tail call. */
void emit_call(const Emitter *emitter, const Arc *arc);
void emit_return(const Emitter *emitter, IRExpr *target);
/* Leaves the trace unless `target` is that of the first way. The caller follows that one's arc. */
void emit_choice(const Emitter *emitter, const Choice *choice, IRExpr *target);

#endif
