/* SPDX-License-Identifier: MIT */
#include "sidecar/costs/process_costs.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/escape.h"

struct ledger_event {
    struct ledger_event *next;
    struct ledger_event **link;
    const struct algprof_event *controlled;
    bool will_be_dumped;
    struct table own;    /* its account, if it will be dumped */
    struct table shares; /* group: component */
};

void ledger_init(struct ledger *ledger, struct spool_file *file)
{
    *ledger = (struct ledger){
        .spool = {.file = file}, .general = {.width = NATIVE_METRICS}, .batch = 1, .last_batch = 1};
    ledger_add_component(ledger, "", "");
}

static void free_events(struct ledger_event **list)
{
    while (*list != NULL) {
        struct ledger_event *event = *list;
        *list = event->next;
        table_release(&event->own);
        table_release(&event->shares);
        free(event);
    }
}

static void free_accounts(struct ledger *ledger)
{
    free_events(&ledger->open_events);
    free_events(&ledger->spare_events);
    table_release(&ledger->general);
}

void ledger_release(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->component_count; i++) {
        free(ledger->components[i].name);
        free(ledger->components[i].hook);
    }
    free(ledger->components);
    free_accounts(ledger);
    names_release(&ledger->intervals);
    spool_release(&ledger->spool);
}

uint32_t ledger_add_component(struct ledger *ledger, const char *name, const char *hook)
{
    size_t id = ledger->component_count++;
    ledger->components = memory_extend(ledger->components, id, sizeof *ledger->components);
    ledger->components[id] = (struct ledger_component){text_copy(name), text_copy(hook)};
    return (uint32_t)id;
}

void ledger_note(struct ledger *ledger, const char *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *start = text_vformat(format, arguments);
    va_end(arguments);
    char *field = escape_record_field(text);
    char *line = text_format("%s\t%s\n", start, field);
    spool_add_number(&ledger->spool, LEDGER_LINE);
    spool_add_text(&ledger->spool, line);
    free(line);
    free(field);
    free(start);
}

/* Readings are bounded where they come in, so this needs no test, and can use vectors. */
static void add(cost_t *restrict sums, const cost_t *restrict costs)
{
    for (size_t i = 0; i < NATIVE_METRICS; i++)
        sums[i] += costs[i];
}

static void charge_entry(struct entry *entry, bool is_innermost, bool is_repeated, uint64_t calls,
                         const cost_t *costs)
{
    if (is_innermost) {
        entry->count += calls;
        add(entry->self, costs);
    }
    if (!is_repeated)
        add(entry->self + NATIVE_METRICS, costs);
}

void ledger_charge(struct ledger *ledger, const struct payee *payee, uint64_t calls,
                   const cost_t *costs)
{
    static const struct ledger_hook outside = {0};
    const struct ledger_hook *hook = payee->depth > 0 ? payee->hooks : &outside;
    const struct ledger_hook *innermost = payee->depth > 0 ? hook + payee->depth - 1 : hook;
    struct ledger_event *event = payee->event;
    struct table *account = event != NULL && event->will_be_dumped ? &event->own : &ledger->general;

    for (uint32_t caller = 0; hook <= innermost; caller = hook++->component) {
        if (hook->is_repeated && hook != innermost)
            continue;
        struct key key = {hook->component, caller, payee->thread};
        charge_entry(table_entry(account, key), hook == innermost, hook->is_repeated, calls, costs);
        if (event != NULL)
            charge_entry(table_entry(&event->shares, (struct key){.group = hook->component}),
                         hook == innermost, hook->is_repeated, calls, costs);
    }
    for (size_t i = 0; i < payee->interval_count; i++) {
        struct key key = {innermost->component, LEDGER_INTERVAL, payee->intervals[i]};
        add(table_entry(account, key)->self, costs);
    }
}

void ledger_count_opening(struct ledger *ledger, uint32_t interval, uint32_t component,
                          uint64_t times)
{
    table_entry(&ledger->general, (struct key){component, LEDGER_INTERVAL, interval})->count +=
        times;
}

void ledger_zero(struct ledger *ledger)
{
    table_release(&ledger->general);
}

struct ledger_event *ledger_begin_event(struct ledger *ledger, const struct algprof_event *event,
                                        bool will_be_dumped)
{
    struct ledger_event *begun = ledger->spare_events;
    if (begun != NULL) {
        ledger->spare_events = begun->next;
    } else {
        begun = memory_zeroed(1, sizeof *begun);
        begun->own.width = NATIVE_METRICS;
        begun->shares.width = NATIVE_METRICS;
    }
    begun->controlled = event;
    begun->will_be_dumped = will_be_dumped;
    begun->next = ledger->open_events;
    begun->link = &ledger->open_events;
    if (begun->next != NULL)
        begun->next->link = &begun->next;
    ledger->open_events = begun;
    return begun;
}

static void spool_entry(struct spool *spool, const struct entry *entry)
{
    spool_add_number(spool, entry->count);
    spool_add_sparse(spool, entry->self, LEDGER_ENTRY_COSTS);
}

static void spool_shares(struct ledger *ledger, struct ledger_event *event, uint64_t batch)
{
    for (size_t i = 0; i < event->shares.count; i++) {
        const struct entry *share = table_at(&event->shares, i);
        spool_add_number(&ledger->spool, LEDGER_SHARE);
        spool_add_number(&ledger->spool, batch);
        spool_add_number(&ledger->spool, event->controlled->number);
        spool_add_number(&ledger->spool, share->key.group);
        spool_entry(&ledger->spool, share);
    }
    table_clear(&event->shares);
}

static void move_to_general(struct ledger *ledger, struct ledger_event *event)
{
    spool_shares(ledger, event, ledger->batch);
    for (size_t i = 0; i < event->own.count; i++) {
        struct entry *entry = table_at(&event->own, i);
        table_add(&ledger->general, entry->key, entry->count, entry->self,
                  table_inclusive(&event->own, entry));
    }
    table_release(&event->own);
}

void ledger_end_event(struct ledger *ledger, struct ledger_event *event)
{
    move_to_general(ledger, event);
    *event->link = event->next;
    if (event->next != NULL)
        event->next->link = event->link;
    event->next = ledger->spare_events;
    ledger->spare_events = event;
}

static void spool_dump(struct spool *spool, struct table *account, const char *causes,
                       uint64_t batch, bool is_cut_short)
{
    spool_add_number(spool, LEDGER_DUMP);
    spool_add_text(spool, causes);
    spool_add_number(spool, batch);
    spool_add_number(spool, is_cut_short);
    spool_add_number(spool, account->count);
    uint32_t *order = table_order(account);
    for (size_t i = 0; i < account->count; i++) {
        const struct entry *entry = table_at(account, order[i]);
        spool_add_number(spool, entry->key.group);
        spool_add_number(spool, entry->key.subject);
        spool_add_number(spool, entry->key.detail);
        spool_entry(spool, entry);
    }
    free(order);
    table_release(account);
}

/* An event that overlaps others keeps its costs for its own dump, unless there will be none. */
static bool keeps_its_costs(const struct ledger_event *event)
{
    return event->will_be_dumped && event->controlled->overlapped;
}

void ledger_dump(struct ledger *ledger, const char *causes, struct ledger_event *ended)
{
    if (ended != NULL && keeps_its_costs(ended)) {
        spool_shares(ledger, ended, ++ledger->last_batch);
        spool_dump(&ledger->spool, &ended->own, causes, ledger->last_batch, false);
        return;
    }
    for (struct ledger_event *event = ledger->open_events; event != NULL; event = event->next) {
        if (!keeps_its_costs(event))
            move_to_general(ledger, event);
    }
    spool_dump(&ledger->spool, &ledger->general, causes, ledger->batch, false);
    ledger->batch = ++ledger->last_batch;
}

void ledger_close(struct ledger *ledger, const char *causes, bool is_cut_short)
{
    for (struct ledger_event *event = ledger->open_events; event != NULL; event = event->next)
        move_to_general(ledger, event);
    if (ledger->general.count > 0)
        spool_dump(&ledger->spool, &ledger->general, causes, ledger->batch, is_cut_short);
    free_accounts(ledger);
}
