/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The shadow stacks of suspended coroutines whose memory another has taken. Most are finished, but
 * some runtimes copy the stacks of all their coroutines in and out of one range. A stack that has
 * been copied back is known by its contents.
 */
#ifndef ALGPROF_VGTOOL_STACKS_DISPLACED_STACKS_H
#define ALGPROF_VGTOOL_STACKS_DISPLACED_STACKS_H

#include "vgtool/stacks/stack.h"

#include "pub_tool_basics.h"

/* Adds a stack to the suspended ones, and displaces any that was in its memory. */
void displaced_suspend(Stack *stack);

/* Displaces the coroutines that began at `base`. */
void displaced_clear_base(Addr base);

/* After a switch to `sp`: swaps in the displaced stack that is really in memory there, if any. */
void displaced_exchange(Addr sp);

#endif
