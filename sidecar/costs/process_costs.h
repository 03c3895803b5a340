/* SPDX-License-Identifier: MIT */
/*
 * The costs of one process, by component, thread, event and interval. What is settled, which is
 * the dumps, the shares of ended events and the journal's other records, goes to a spool.
 */
#ifndef ALGPROF_SIDECAR_COSTS_PROCESS_COSTS_H
#define ALGPROF_SIDECAR_COSTS_PROCESS_COSTS_H

#include "base/memory.h"
#include "base/names.h"
#include "intervals/controller.h"
#include "sidecar/costs/spool.h"
#include "sidecar/input/metrics.h"

/*
 * An account's key has a component as its group. The subject is the component that called it, and
 * the detail a thread; or the subject is this, and the detail one of the ledger's intervals.
 */
#define LEDGER_INTERVAL UINT32_MAX

#define LEDGER_ENTRY_COSTS (2 * (size_t)NATIVE_METRICS) /* self, then inclusive */

/* Each item of the spool starts with one of these. An entry is a count, and sparse costs. */
enum ledger_item {
    LEDGER_END,
    LEDGER_LINE,  /* a journal's record, as text */
    LEDGER_SHARE, /* BATCH EVENT COMPONENT, and an entry */
    LEDGER_DUMP,  /* CAUSES BATCH CUT-SHORT COUNT, and so many keys with entries, in order */
};

struct ledger_component {
    char *name;
    char *hook;
};

struct ledger_hook {
    uint32_t component;
    bool is_repeated; /* further out, where its inclusive cost is counted */
    bool is_counted;
};

struct ledger_event;

/* Who pays. */
struct payee {
    uint32_t thread;
    struct ledger_hook *hooks; /* outermost first */
    size_t depth;
    struct ledger_event *event; /* or NULL */
    uint32_t *intervals;
    size_t interval_count;
};

struct ledger {
    struct spool spool;
    struct ledger_component *components; /* the first is for cost outside any hook */
    size_t component_count;
    struct names intervals;

    struct table general;
    uint64_t batch; /* of the general account */
    uint64_t last_batch;
    struct ledger_event *open_events;
    struct ledger_event *spare_events;
};

void ledger_init(struct ledger *ledger, struct spool_file *file);
void ledger_release(struct ledger *ledger);

uint32_t ledger_add_component(struct ledger *ledger, const char *name, const char *hook);
/* Adds a record to the journal. Only `text`, its last field, is escaped. */
void ledger_note(struct ledger *ledger, const char *text, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* `costs` has NATIVE_METRICS items. */
void ledger_charge(struct ledger *ledger, const struct payee *payee, uint64_t calls,
                   const cost_t *costs);
void ledger_count_opening(struct ledger *ledger, uint32_t interval, uint32_t component,
                          uint64_t times);
/* Forgets the costs outside events that are in no dump yet. */
void ledger_zero(struct ledger *ledger);

struct ledger_event *ledger_begin_event(struct ledger *ledger, const struct algprof_event *event,
                                        bool will_be_dumped);
void ledger_end_event(struct ledger *ledger, struct ledger_event *event);

/* `ended` is the event whose end is among the causes, or NULL. */
void ledger_dump(struct ledger *ledger, const char *causes, struct ledger_event *ended);
/* Dumps all that is left, if anything is. The ledger takes no more costs. */
void ledger_close(struct ledger *ledger, const char *causes, bool is_cut_short);

#endif
