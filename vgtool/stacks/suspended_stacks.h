/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The shadow stacks of coroutines that no thread is running, by where their real stacks are.
 * Nothing says when a coroutine is finished, so a stack stays until another takes its memory.
 */
#ifndef ALGPROF_VGTOOL_STACKS_SUSPENDED_STACKS_H
#define ALGPROF_VGTOOL_STACKS_SUSPENDED_STACKS_H

#include "vgtool/stacks/stack.h"

#include "pub_tool_basics.h"

/* How many of them, and of the displaced ones, are inside a watched function. */
extern UWord suspended_watched;

/* A stack's key. A goroutine's stack may move while it waits, so its key is the goroutine. */
Addr suspended_address(const Stack *stack);

/* Takes ownership. No other stack may be at its address. */
void suspended_add(Stack *stack);
/* Gives it back. */
void suspended_remove(Stack *stack);
/* Frees a stack that is neither suspended nor running, and closes a coroutine's hooks. */
void suspended_discard(Stack *stack);

/* The stack whose innermost return address is at `sp`, or whose goroutine is there; or NULL. */
Stack *suspended_at(Addr sp);

#define SUSPENDED_MOST_NEIGHBOURS 16

/* The stacks whose innermost return addresses are next at or below `sp`. Returns how many.
 * Goroutines are left out, since their stacks may have moved. */
UInt suspended_below(Addr sp, Stack *found[SUSPENDED_MOST_NEIGHBOURS]);

#endif
