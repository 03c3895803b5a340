/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/costs/events.h"

#include "vgtool/base/metrics.h"
#include "vgtool/base/options.h"
#include "vgtool/journal/journal.h"

Event *events_open;
static Event *spare; /* ended, and kept for their memory */

Event *event_begin(const struct algprof_event *controller_event, Bool will_be_dumped)
{
    Event *event = spare;

    if (event)
        spare = event->next;
    else
        event = memory_permanent(sizeof *event);
    event->controller_event = controller_event;
    event->dump_costs = will_be_dumped ? &event->own : &collected_general;

    event->next = events_open;
    event->link = &events_open;
    if (events_open)
        events_open->link = &event->next;
    events_open = event;
    return event;
}

void event_end(Event *event)
{
    event_write_shares(event);
    if (event->own.by_component.used != 0)
        collected_merge(&collected_general, &event->own);
    journal_event_ended();

    *event->link = event->next;
    if (event->next)
        event->next->link = event->link;
    event->next = spare;
    spare = event;
}

static ULong *costs_of(const Event *event, UWord share)
{
    return &event->costs.items[share * 2 * metrics.count];
}

void event_charge(Event *event, Component *component, UInt calls, const ULong *self,
                  const ULong *inclusive)
{
    UWord *number = map_at(&event->share_numbers, component->id + 1);

    if (*number == 0) {
        ARRAY_PUSH(event->shares) = (Share){.component = component};
        for (UInt i = 0; i < 2 * metrics.count; i++)
            ARRAY_PUSH(event->costs) = 0;
        *number = event->shares.count;
    }

    ULong *costs = costs_of(event, *number - 1);
    event->shares.items[*number - 1].calls += calls;
    for (UInt i = 0; i < metrics.count; i++) {
        costs[i] += self ? self[i] : 0;
        costs[metrics.count + i] += inclusive ? inclusive[i] : 0;
    }
}

void event_charge_growth(Event *event, const Component *component, ComponentGrowth growth)
{
    UWord number = map_get(&event->share_numbers, component->id + 1);

    component_growth_merge(&event->shares.items[number - 1].growth, growth);
}

static void forget_shares(Event *event)
{
    event->shares.count = 0;
    event->costs.count = 0;
    map_clear(&event->share_numbers);
}

void events_define_component(Component *component)
{
    if (component->id == 0 || component->is_in_journal)
        return;

    Text *record = journal_begin("component");

    text_add_number_field(record, component->id);
    text_add_field(record, component->name);
    text_add_field(record, component->hook);
    journal_end();
    component->is_in_journal = True;
}

static void write_id(const struct algprof_event *event)
{
    Text *record = journal_begin("event-id");

    text_add_number_field(record, event->number);
    text_add_number_field(record, event->id);
    journal_end();
}

void event_write_shares(Event *event)
{
    if (event->shares.count != 0 && event->controller_event->has_id)
        write_id(event->controller_event);
    for (UWord i = 0; i < event->shares.count; i++) {
        const Share *share = &event->shares.items[i];
        events_define_component(share->component);

        Text *record = journal_begin("share");
        text_add_number_field(record, event->dump_costs->batches.items[0]);
        text_add_number_field(record, event->controller_event->number);
        text_add_number_field(record, share->component->id);
        text_add_number_field(record, share->calls);
        for (UInt column = 0; column < 2 * metrics.count; column++)
            text_add_number_field(record, costs_of(event, i)[column]);
        if (options.heap)
            component_growth_write(record, share->growth);
        journal_end();
    }
    forget_shares(event);
}

void events_zero(void)
{
    for (Event *event = events_open; event; event = event->next) {
        forget_shares(event);
        collected_clear(&event->own);
    }
}
