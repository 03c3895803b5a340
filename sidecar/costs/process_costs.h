/* SPDX-License-Identifier: MIT */
/*
 * The costs of one process, by component, thread, event and interval. What can no longer change
 * goes to a spool: the dumps, the shares of ended events and the journal's other records.
 */
#ifndef ALGPROF_SIDECAR_COSTS_PROCESS_COSTS_H
#define ALGPROF_SIDECAR_COSTS_PROCESS_COSTS_H

#include "base/memory.h"
#include "base/names.h"
#include "intervals/controller.h"
#include "sidecar/costs/spool.h"
#include "sidecar/input/metrics.h"

/*
 * A cost table's key has a component as its group. The subject is the component that called it,
 * and the detail a thread; or the subject is this, and the detail the number of an interval.
 */
#define SUBJECT_INTERVAL UINT32_MAX

#define ENTRY_COSTS (2 * (size_t)NATIVE_METRICS) /* self, then inclusive */

/* Each item of the spool starts with one of these. An entry is a count, and sparse costs. */
enum spool_item {
    SPOOL_END,
    SPOOL_LINE,     /* a journal's record, as text */
    SPOOL_SHARE,    /* BATCH EVENT COMPONENT, and an entry */
    SPOOL_EVENT_ID, /* EVENT ID */
    SPOOL_DUMP,     /* CAUSES BATCH CUT-SHORT COUNT, and so many keys with entries, in order */
};

struct component_name {
    char *name;
    char *hook;
};

struct open_hook {
    uint32_t component;
    bool is_repeated; /* it is also open further out, where its inclusive cost is counted */
    bool is_counted;
};

struct open_event;

/* What a thread's costs are charged to. */
struct cost_owner {
    uint32_t thread;
    struct open_hook *hooks; /* outermost first */
    size_t depth;
    struct open_event *event; /* or NULL */
    uint32_t *intervals;
    size_t interval_count;
};

struct process_costs {
    struct spool spool;
    struct component_name *components; /* the first is for cost outside any hook */
    size_t component_count;
    struct names intervals;

    struct table general;
    uint64_t batch; /* of the general cost table */
    uint64_t last_batch;
    struct open_event *open_events;
    struct open_event *spare_events;
};

void process_costs_init(struct process_costs *process, struct spool_file *file);
void process_costs_release(struct process_costs *process);

uint32_t process_costs_add_component(struct process_costs *process, const char *name,
                                     const char *hook);
/* Adds a record to the journal. Only `text`, its last field, is escaped. */
void process_costs_note(struct process_costs *process, const char *text, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* `costs` has NATIVE_METRICS items. */
void process_costs_charge(struct process_costs *process, const struct cost_owner *owner,
                          uint64_t calls, const cost_t *costs);
void process_costs_count_opening(struct process_costs *process, uint32_t interval,
                                 uint32_t component, uint64_t times);
/* Forgets the costs outside events that are in no dump yet. */
void process_costs_zero(struct process_costs *process);

struct open_event *process_costs_begin_event(struct process_costs *process,
                                             const struct algprof_event *event,
                                             bool will_be_dumped);
void process_costs_end_event(struct process_costs *process, struct open_event *event);

/* `ended` is the event whose end is among the causes, or NULL. */
void process_costs_dump(struct process_costs *process, const char *causes,
                        struct open_event *ended);
/* Dumps all that is left, if anything is. No cost may be added after this. */
void process_costs_close(struct process_costs *process, const char *causes, bool is_cut_short);

#endif
