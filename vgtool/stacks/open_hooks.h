/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Open hooks belong to a stack. A thread has a list for its own, and a coroutine has one once it
 * has opened a hook. A coroutine that is in no hook works for its thread's, as a function would.
 * The controller sees each list as a thread.
 */
#ifndef ALGPROF_VGTOOL_STACKS_OPEN_HOOKS_H
#define ALGPROF_VGTOOL_STACKS_OPEN_HOOKS_H

#include "intervals/controller.h"
#include "vgtool/costs/collected.h"
#include "vgtool/stacks/stack.h"

typedef struct {
    Component *component;
    Stack *stack;      /* which has its node; NULL until the thread is followed */
    Bool has_snapshot; /* for fast-forward */
    Bool is_counted;
    Bool is_repeated;               /* the same component is open further out */
    Long self_kept, inclusive_kept; /* the bytes that this call has left allocated so far */
} OpenHook;

typedef struct OpenHooks {
    struct algprof_controller *controller;
    struct algprof_thread *controller_thread;
    ARRAY_OF(OpenHook) list; /* the outermost first */
    ULong event_id;          /* of the last call of an Event function, or 0 */
    Bool is_in_event;        /* that event has not ended */
    Bool is_on_coroutine;
} OpenHooks;

/* How many are open on coroutines. */
extern UWord open_hooks_on_coroutines;

OpenHooks *open_hooks_new(struct algprof_controller *controller);
/* Closes those that are left, with no dump. */
void open_hooks_free(OpenHooks *hooks);

OpenHook *open_hooks_push(OpenHooks *hooks, Component *component);
void open_hooks_pop(OpenHooks *hooks);
/* Puts a hook's node on the running shadow stack. */
void open_hooks_place(OpenHook *hook);

/* NULL if there is no list, or it is empty. */
static inline Component *open_hooks_innermost(const OpenHooks *hooks)
{
    return hooks && hooks->list.count != 0 ? hooks->list.items[hooks->list.count - 1].component
                                           : NULL;
}

/* Whether a coroutine is inside a hook or a watched function. */
Bool open_hooks_on(const Stack *stack);

/* The list that is in force while a thread, whose own list is `own`, runs on `stack`. */
OpenHooks *open_hooks_of(Stack *stack, OpenHooks *own, Bool will_open);

#endif
