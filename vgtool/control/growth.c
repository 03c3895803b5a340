/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/control/growth.h"

#include "vgtool/stacks/thread.h"

Growth growth_unsettled;

static Long kept_outside_hooks;

/* The unsettled growth, as part of a call that had `*kept` bytes before it. */
static Growth continue_call(Long *kept)
{
    Growth growth = {*kept + growth_unsettled.peak, growth_unsettled.kept};

    *kept += growth_unsettled.kept;
    return growth;
}

static void charge(DumpCosts *dump_costs, Event *event, Component *component,
                   ComponentGrowth growth)
{
    component_growth_merge(
        &collected_component(dump_costs, thread_running->number, component)->growth, growth);
    if (event)
        event_charge_growth(event, component, growth);
}

void growth_settle(DumpCosts *dump_costs, Event *event)
{
    const OpenHooks *hooks = thread_running->hooks;

    if (growth_unsettled.peak == 0 && growth_unsettled.kept == 0)
        return;
    for (UWord i = 0; i < hooks->list.count; i++) {
        OpenHook *hook = &hooks->list.items[i];
        ComponentGrowth growth = {.inclusive = continue_call(&hook->inclusive_kept)};
        if (hook->component == open_hooks_innermost(hooks))
            growth.self = continue_call(&hook->self_kept);
        if (hook->is_repeated)
            growth.self.kept = growth.inclusive.kept = 0;
        charge(dump_costs, event, hook->component, growth);
    }
    if (hooks->list.count == 0) {
        Growth growth = continue_call(&kept_outside_hooks);
        charge(dump_costs, event, &collected_no_component, (ComponentGrowth){growth, growth});
    }
    growth_unsettled = (Growth){0};
}

void growth_begin_window(void)
{
    kept_outside_hooks = 0;
}
