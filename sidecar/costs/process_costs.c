/* SPDX-License-Identifier: MIT */
#include "sidecar/costs/process_costs.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/escape.h"

struct open_event {
    struct open_event *next;
    struct open_event **link;
    const struct algprof_event *controlled;
    bool will_be_dumped;
    struct table own;    /* its cost table, if it will be dumped */
    struct table shares; /* group: component */
};

void process_costs_init(struct process_costs *process, struct spool_file *file)
{
    *process = (struct process_costs){
        .spool = {.file = file}, .general = {.width = NATIVE_METRICS}, .batch = 1, .last_batch = 1};
    process_costs_add_component(process, "", "");
}

static void free_events(struct open_event **list)
{
    while (*list != NULL) {
        struct open_event *event = *list;
        *list = event->next;
        table_release(&event->own);
        table_release(&event->shares);
        free(event);
    }
}

static void free_cost_tables(struct process_costs *process)
{
    free_events(&process->open_events);
    free_events(&process->spare_events);
    table_release(&process->general);
}

void process_costs_release(struct process_costs *process)
{
    for (size_t i = 0; i < process->component_count; i++) {
        free(process->components[i].name);
        free(process->components[i].hook);
    }
    free(process->components);
    free_cost_tables(process);
    names_release(&process->intervals);
    spool_release(&process->spool);
}

uint32_t process_costs_add_component(struct process_costs *process, const char *name,
                                     const char *hook)
{
    APPEND(process->components, process->component_count,
           (struct component_name){text_copy(name), text_copy(hook)});
    return (uint32_t)process->component_count - 1;
}

void process_costs_note(struct process_costs *process, const char *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *start = text_vformat(format, arguments);
    va_end(arguments);
    char *field = escape_record_field(text);
    char *line = text_format("%s\t%s\n", start, field);
    spool_add_number(&process->spool, SPOOL_LINE);
    spool_add_text(&process->spool, line);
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

void process_costs_charge(struct process_costs *process, const struct cost_owner *owner,
                          uint64_t calls, const cost_t *costs)
{
    static const struct open_hook outside = {0};
    const struct open_hook *hook = owner->depth > 0 ? owner->hooks : &outside;
    const struct open_hook *innermost = owner->depth > 0 ? hook + owner->depth - 1 : hook;
    struct open_event *event = owner->event;
    struct table *table = event != NULL && event->will_be_dumped ? &event->own : &process->general;

    for (uint32_t caller = 0; hook <= innermost; caller = hook++->component) {
        if (hook->is_repeated && hook != innermost)
            continue;
        struct key key = {hook->component, caller, owner->thread};
        charge_entry(table_entry(table, key), hook == innermost, hook->is_repeated, calls, costs);
        if (event != NULL)
            charge_entry(table_entry(&event->shares, (struct key){.group = hook->component}),
                         hook == innermost, hook->is_repeated, calls, costs);
    }
    for (size_t i = 0; i < owner->interval_count; i++) {
        struct key key = {innermost->component, SUBJECT_INTERVAL, owner->intervals[i]};
        add(table_entry(table, key)->self, costs);
    }
}

void process_costs_count_opening(struct process_costs *process, uint32_t interval,
                                 uint32_t component, uint64_t times)
{
    table_entry(&process->general, (struct key){component, SUBJECT_INTERVAL, interval})->count +=
        times;
}

void process_costs_zero(struct process_costs *process)
{
    table_release(&process->general);
}

struct open_event *process_costs_begin_event(struct process_costs *process,
                                             const struct algprof_event *event, bool will_be_dumped)
{
    struct open_event *begun = process->spare_events;
    if (begun != NULL) {
        process->spare_events = begun->next;
    } else {
        begun = memory_zeroed(1, sizeof *begun);
        begun->own.width = NATIVE_METRICS;
        begun->shares.width = NATIVE_METRICS;
    }
    begun->controlled = event;
    begun->will_be_dumped = will_be_dumped;
    begun->next = process->open_events;
    begun->link = &process->open_events;
    if (begun->next != NULL)
        begun->next->link = &begun->next;
    process->open_events = begun;
    return begun;
}

static void spool_entry(struct spool *spool, const struct entry *entry)
{
    spool_add_number(spool, entry->count);
    spool_add_sparse(spool, entry->self, ENTRY_COSTS);
}

static void spool_shares(struct process_costs *process, struct open_event *event, uint64_t batch)
{
    if (event->shares.count > 0 && event->controlled->has_id) {
        spool_add_number(&process->spool, SPOOL_EVENT_ID);
        spool_add_number(&process->spool, event->controlled->number);
        spool_add_number(&process->spool, event->controlled->id);
    }
    for (size_t i = 0; i < event->shares.count; i++) {
        const struct entry *share = table_at(&event->shares, i);
        spool_add_number(&process->spool, SPOOL_SHARE);
        spool_add_number(&process->spool, batch);
        spool_add_number(&process->spool, event->controlled->number);
        spool_add_number(&process->spool, share->key.group);
        spool_entry(&process->spool, share);
    }
    table_clear(&event->shares);
}

static void move_to_general(struct process_costs *process, struct open_event *event)
{
    spool_shares(process, event, process->batch);
    for (size_t i = 0; i < event->own.count; i++) {
        struct entry *entry = table_at(&event->own, i);
        table_add(&process->general, entry->key, entry->count, entry->self,
                  table_inclusive(&event->own, entry));
    }
    table_release(&event->own);
}

void process_costs_end_event(struct process_costs *process, struct open_event *event)
{
    move_to_general(process, event);
    *event->link = event->next;
    if (event->next != NULL)
        event->next->link = event->link;
    event->next = process->spare_events;
    process->spare_events = event;
}

static void spool_dump(struct spool *spool, struct table *table, const char *causes, uint64_t batch,
                       bool is_cut_short)
{
    spool_add_number(spool, SPOOL_DUMP);
    spool_add_text(spool, causes);
    spool_add_number(spool, batch);
    spool_add_number(spool, is_cut_short);
    spool_add_number(spool, table->count);
    uint32_t *order = table_order(table);
    for (size_t i = 0; i < table->count; i++) {
        const struct entry *entry = table_at(table, order[i]);
        spool_add_number(spool, entry->key.group);
        spool_add_number(spool, entry->key.subject);
        spool_add_number(spool, entry->key.detail);
        spool_entry(spool, entry);
    }
    free(order);
    table_release(table);
}

/* An event that overlaps others keeps its costs for its own dump, unless there will be none. */
static bool keeps_its_costs(const struct open_event *event)
{
    return event->will_be_dumped && event->controlled->overlapped;
}

void process_costs_dump(struct process_costs *process, const char *causes, struct open_event *ended)
{
    if (ended != NULL && keeps_its_costs(ended)) {
        spool_shares(process, ended, ++process->last_batch);
        spool_dump(&process->spool, &ended->own, causes, process->last_batch, false);
        return;
    }
    for (struct open_event *event = process->open_events; event != NULL; event = event->next) {
        if (!keeps_its_costs(event))
            move_to_general(process, event);
    }
    spool_dump(&process->spool, &process->general, causes, process->batch, false);
    process->batch = ++process->last_batch;
}

void process_costs_close(struct process_costs *process, const char *causes, bool is_cut_short)
{
    for (struct open_event *event = process->open_events; event != NULL; event = event->next)
        move_to_general(process, event);
    if (process->general.count > 0)
        spool_dump(&process->spool, &process->general, causes, process->batch, is_cut_short);
    free_cost_tables(process);
}
