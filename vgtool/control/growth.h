/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the heap grows during each call of a component, for --heap. */
#ifndef ALGPROF_VGTOOL_CONTROL_GROWTH_H
#define ALGPROF_VGTOOL_CONTROL_GROWTH_H

#include "vgtool/costs/events.h"

#include "pub_tool_basics.h"

/* Of the running thread, while it has been counted, since its costs were last settled. */
extern Growth growth_unsettled;

static inline void growth_add(Long bytes)
{
    growth_unsettled.kept += bytes;
    growth_unsettled.peak = VG_MAX(growth_unsettled.peak, growth_unsettled.kept);
}

/* Charges it to the running thread's open hooks. `event` may be NULL. */
void growth_settle(DumpCosts *dump_costs, Event *event);

/* What is in no hook has no calls, so it is measured from when no thread was in a window. */
void growth_begin_window(void);

#endif
