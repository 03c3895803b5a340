/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The open events, and each component's share of them, which streams to the journal. */
#ifndef ALGPROF_VGTOOL_COSTS_EVENTS_H
#define ALGPROF_VGTOOL_COSTS_EVENTS_H

#include "intervals/controller.h"
#include "vgtool/costs/collected.h"

#include "pub_tool_basics.h"

typedef struct {
    Component *component;
    UWord calls;
    ComponentGrowth growth;
} Share;

typedef struct Event {
    const struct algprof_event *controller_event;
    DumpCosts *dump_costs; /* `own`, or the general one */
    DumpCosts own;
    ARRAY_OF(Share) shares;
    ARRAY_OF(ULong) costs; /* self, then inclusive, share by share */
    Map share_numbers;     /* by component id + 1 */
    struct Event *next, **link;
} Event;

extern Event *events_open;

Event *event_begin(const struct algprof_event *controller_event, Bool will_be_dumped);
void event_end(Event *event);

/* `self` and `inclusive` may be NULL. */
void event_charge(Event *event, Component *component, UInt calls, const ULong *self,
                  const ULong *inclusive);
/* The component must have been charged. */
void event_charge_growth(Event *event, const Component *component, ComponentGrowth growth);

/* To be called before the event's costs are merged, since a share names its batch. */
void event_write_shares(Event *event);
/* Forgets what the open events have cost. */
void events_zero(void);

/* Before a record of the journal uses its id. */
void events_define_component(Component *component);

#endif
