/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The calling-context tree. A context is a function as it is reached along one path of calls.
 * Generated code counts its blocks in the counters of the running context, so every cost is known
 * by path, and a change of owner copies nothing.
 *
 * A call to a function that is already on the path leads back to that context. That never crosses
 * a node, so a component's costs stay above its own. Only generated code leads back past more of
 * it.
 */
#ifndef ALGPROF_VGTOOL_COSTS_CONTEXTS_H
#define ALGPROF_VGTOOL_COSTS_CONTEXTS_H

#include "vgtool/costs/arcs.h"

#include "pub_tool_basics.h"

/* Lives for ever. */
typedef struct Context {
    ULong *slots; /* of its counters, while `owner` is contexts_owner */
    UInt owner;
    UInt id;
    Function *function;
    struct Context *parent;
    Block *site; /* of the call, or NULL */
    struct Context *next_of_function;
} Context;

/* It is below the first frame of every stack. */
extern Context context_root;
/* Stands for one that has not been worked out, as none is outside windows. Its counts are lost. */
extern Context context_unknown;

/* While generated code runs, this is unknown, or else a context of that code's function. */
extern Context *context_running;
/* The `number` of the ComponentCosts that the counts go to. */
extern UInt contexts_owner;

void contexts_init(void);
/* NULL stops the counting. It must come before the owner is merged or cleared. */
void contexts_set_owner(ComponentCosts *owner);
Bool contexts_are_counted(void);
const Context *context_by_id(UInt id);

/* The calls that were made lately. */
typedef struct {
    UWord key;
    Context *callee;
} RecentCall;

#define RECENT_CALL_BITS 14
extern RecentCall contexts_recent_calls[1 << RECENT_CALL_BITS];

static inline UWord context_call_key(const Context *caller, const Arc *arc)
{
    return (UWord)caller->id << 32 | arc->id;
}

static inline RecentCall *context_recent_call(UWord key)
{
    return &contexts_recent_calls[key * 0x9e3779b97f4a7c15UL >> (64 - RECENT_CALL_BITS)];
}

/* Where a call leads. */
Context *context_after(Context *caller, const Arc *arc);
/* The same for control that has come to `function` in a way that has no arc. */
Context *context_in(Context *context, Function *function);

/* The slots in which the owner counts it. They hold until the next context_slot_of(). */
ULong *context_slots(Context *context);
/* Gives the block a slot if it has none. context_run() must follow before generated code runs. */
UInt context_slot_of(Block *block);

/* For a context whose `owner` is contexts_owner. */
static inline void context_run_quickly(Context *context)
{
    context_running = context;
    shadow_registers->slots = context->slots;
}

void context_run(Context *context);
/* Counts one run of a block, for helpers. */
void context_count(Block *block);

#endif
