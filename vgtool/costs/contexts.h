/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The calling-context tree. A context is a function as it is reached along one path of calls.
 * Generated code counts its blocks in the counters of the running context, so every cost is known
 * by path, and a change of owner copies nothing.
 *
 * A call to a function that is already on the path leads back to that context. That never crosses
 * a node, so a component's costs stay above its own.
 */
#ifndef ALGPROF_VGTOOL_COSTS_CONTEXTS_H
#define ALGPROF_VGTOOL_COSTS_CONTEXTS_H

#include "vgtool/costs/arcs.h"

#include "pub_tool_basics.h"

/* Lives for ever. */
typedef struct Context {
    /* These two hold while `owner` is contexts_owner. They are the same slots of its counters, but
     * for context_unknown: a block's slot has a count, and an arc's has where it leads, or NULL. */
    ULong *slots;
    struct Context **callees;
    UInt owner;
    UInt id;
    Function *function;
    struct Context *parent;
    Block *site; /* of the call, or NULL */
    struct Context *next_of_function;
    UWord path; /* for paths.c */
} Context;

/* It is below the first frame of every stack. */
extern Context context_root;
/* Stands for one that has not been worked out, as none is outside windows. Its counts are lost. */
extern Context context_unknown;

/* While generated code runs, this is unknown, or else a context of that code's function. */
extern Context *context_running;
/* Where that code counts. */
extern ULong *context_running_slots;
/* The `number` of the ComponentCosts that the counts go to. */
extern UInt contexts_owner;

void contexts_init(void);
/* NULL stops the counting. It must come before the owner is merged or cleared. */
void contexts_set_owner(ComponentCosts *owner);
Bool contexts_are_counted(void);
Context *context_by_id(UInt id);

/* Where a call leads. */
Context *context_after(Context *caller, const Arc *arc);
/* The same for control that has come to `function` in a way that has no arc. */
Context *context_in(Context *context, Function *function);

/* The slots in which the owner counts it. They hold until its function gets another. */
ULong *context_slots(Context *context);
/* These two may add a slot, so context_run() must follow before generated code runs. */
UInt context_slot_of(Block *block);
/* An arc that has a slot. */
Arc *context_arc(Block *site, Function *callee);

/* Prepares the running context's slot for this arc, and the context in it. */
void context_prepare_call(const Arc *arc);

/* For a context whose `owner` is contexts_owner. */
static inline void context_run_quickly(Context *context)
{
    context_running_slots = context->slots;
    context_running = context;
}

void context_run(Context *context);
/* Counts one run of a block, for helpers. */
void context_count(Block *block);

#endif
