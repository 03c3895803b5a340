/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns the entries and exits of the functions that [hooks] names into calls to the controller, so
 * that an unmodified program is profiled as one that makes them itself.
 */
#ifndef ALGPROF_VGTOOL_CONTROL_HOOKED_H
#define ALGPROF_VGTOOL_CONTROL_HOOKED_H

#include "vgtool/stacks/open_hooks.h"
#include "vgtool/symbols/functions.h"

#include "pub_tool_basics.h"

/* Just before its frame is pushed, and just after it is popped. `function` is NULL if a jump has
 * gone into its middle. */
void hooked_enter(const Function *function, const Function *caller);
void hooked_leave(void);

/* For a call that the running thread reports in any way. As controller_call(). */
Bool hooked_call(const struct algprof_call *call);

/* For a thread that ends: its last event may have outlasted its Event function. */
void hooked_end_lasting_event(OpenHooks *hooks);

/* Whether an event of an Event function is open, on any thread. The job's own event ids are
 * then ignored. */
Bool hooked_event_is_open(void);

#endif
