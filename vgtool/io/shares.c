/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/io/shares.h"

#include "vgtool/costs/events.h"
#include "vgtool/journal/journal.h"

#define MOST_WAITING 256

typedef struct {
    ULong event;
    UInt thread;
    Component *component;
    IoCosts self, inclusive;
} IoShare;

ULong shares_batch = 1;

static IoShare waiting[MOST_WAITING];
static UInt waiting_count;
static Map numbers; /* in `waiting`, from 1 */
static Bool batch_has_shares;
static Bool has_named_metrics;

Text *shares_begin_record(const HChar *kind, Component *component)
{
    if (!has_named_metrics) {
        operation_add_names(journal_begin("io-metrics"));
        journal_end();
        has_named_metrics = True;
    }
    if (component)
        events_define_component(component);

    Text *record = journal_begin(kind);
    text_add_number_field(record, shares_batch);
    text_add_number_field(record, component == NULL);
    text_add_number_field(record, component ? component->id : 0);
    return record;
}

static void forget_waiting(void)
{
    waiting_count = 0;
    map_clear(&numbers);
}

Bool shares_write(void)
{
    for (const IoShare *share = waiting; share < waiting + waiting_count; share++) {
        Text *record = shares_begin_record("io-share", share->component);
        text_add_number_field(record, share->event);
        text_add_number_field(record, share->thread);
        operation_add_costs(record, &share->self);
        operation_add_costs(record, &share->inclusive);
        journal_end();
    }
    forget_waiting();
    return batch_has_shares;
}

static IoShare *share_of(const IoOwner *owner, Component *component)
{
    UInt thread = owner->thread->number;
    UWord key = (owner->event << 40 ^ (UWord)thread << 24 ^ (UWord)component) | 1UL << 63;

    if (UNLIKELY(waiting_count == MOST_WAITING))
        shares_write();
    for (UWord *number;; key++) {
        if (*(number = map_at(&numbers, key)) == 0) {
            waiting[waiting_count] = (IoShare){owner->event, thread, component, {{0}}, {{0}}};
            *number = ++waiting_count;
        }
        IoShare *share = &waiting[*number - 1];
        if (share->event == owner->event && share->thread == thread &&
            share->component == component)
            return share;
    }
}

void shares_add(const IoOwner *owner, const Operation *operation)
{
    const Thread *thread = owner->thread;
    IoShare *own = share_of(owner, owner->component);

    batch_has_shares = True;
    operation_add_to(operation, &own->self);
    operation_add_to(operation, &own->inclusive);
    for (UWord i = 0; i < thread->hooks->list.count; i++) {
        const OpenHook *hook = &thread->hooks->list.items[i];
        if (!hook->is_repeated && hook->component != owner->component)
            operation_add_to(operation, &share_of(owner, hook->component)->inclusive);
    }
}

void shares_next_batch(void)
{
    forget_waiting();
    shares_batch++;
    batch_has_shares = False;
}

void shares_forked(void)
{
    has_named_metrics = False;
}
