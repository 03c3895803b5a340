/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether the running thread is counted, and for which component and event. Generated code is the
 * same inside a window and outside, so a switch retranslates nothing: it only decides where the
 * counts go.
 *
 * To settle is to charge the costs so far to their owner. Code that may change the owner, or move
 * the collected costs, must call windows_settle() before and windows_update() after.
 */
#ifndef ALGPROF_VGTOOL_CONTROL_WINDOWS_H
#define ALGPROF_VGTOOL_CONTROL_WINDOWS_H

#include "vgtool/base/metrics.h"
#include "vgtool/stacks/thread.h"

#include "pub_tool_basics.h"

/* Callgrind's process-wide switch. */
extern Bool windows_instrumentation;
/* While this is off, the simulators keep their contents and see nothing. */
extern Bool windows_are_simulating;

/* If it is set, windows_update() tells this whether a window covers the running thread, and
 * whether the simulators must see all threads. */
extern void (*windows_on_change)(Bool is_in_window, Bool is_warming);

/* Charges the costs so far to their owner, if they are being collected. */
void windows_settle(void);
void windows_update(void);

/* Whether some window covers the thread. */
Bool windows_count(const Thread *thread);

/* These are for costs that do not follow from a block's having run. */
/* One miss or the like, of an instruction of the running function. `block` is an id. */
void windows_charge_running(UInt block, UInt instruction, Metric metric);
/* For the system call that ends the block. */
void windows_charge(const Block *block, Metric metric, ULong amount);
/* For a call to an allocator, which ends the block, while it is counted. */
void windows_charge_heap(const Block *block, ULong allocs, ULong frees, ULong bytes);

/* Counts one more call of the innermost hook. */
void windows_count_repeated_hook(void);

/* For the functions that an option names; just after their frame was pushed or popped. */
void windows_function_entered(const Function *function);
void windows_function_left(const Function *function);

/* What the running thread's costs are charged to, or would be inside a window. */
typedef struct {
    Bool is_counting;
    Component *component;
    ULong event; /* its number, or 0 */
} CostOwner;

CostOwner windows_cost_owner(void);

#endif
