/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The costs that have been collected and not yet dumped. */
#ifndef ALGPROF_VGTOOL_COSTS_COLLECTED_H
#define ALGPROF_VGTOOL_COSTS_COLLECTED_H

#include "vgtool/base/map.h"
#include "vgtool/base/memory.h"
#include "vgtool/base/metrics.h"
#include "vgtool/base/tally.h"
#include "vgtool/base/text.h"
#include "vgtool/costs/counters.h"
#include "vgtool/symbols/functions.h"

#include "pub_tool_basics.h"

/* A (component, hook). Lives for ever. */
typedef struct {
    UInt id; /* 0 for cost outside any hook */
    const HChar *name, *hook;
    struct algprof_point *point;
    Function *node;
    Bool is_in_journal;
} Component;

extern Component collected_no_component;

/* Every cost is one number under a key, which says what the number is of. */
typedef enum {
    COST_COMPONENT = 1, /* (0, field): its calls and inclusive cost */
    COST_THREAD,        /* (number, field) */
    COST_INTERVAL,      /* (its text's Name, field) */
    /* These two are summed over the call paths only for a dump. */
    COST_BLOCKS,      /* (): how often those of a function ran */
    COST_INSTRUCTION, /* (block id, instruction, field): a Charge */
    COST_ARC,         /* (id, field) */
} CostKind;

/* A field is a count of calls or openings, or a column of metrics.h. */
#define FIELD_CALLS 0
#define FIELD_OF_COLUMN(column) (1 + (column))

typedef UWord CostKey;

static inline CostKey cost_key(CostKind kind, UInt id, UInt instruction, UInt field)
{
    return (UWord)kind << 48 | (UWord)id << 16 | instruction << 8 | field;
}

static inline CostKind cost_kind(CostKey key)
{
    return (CostKind)(key >> 48);
}

static inline UInt cost_id(CostKey key)
{
    return (UInt)(key >> 16);
}

static inline UInt cost_instruction(CostKey key)
{
    return (UChar)(key >> 8);
}

static inline UInt cost_field(CostKey key)
{
    return (UChar)key;
}

/* What a cost belongs to if it does not follow from a block's having run, such as a miss. */
typedef union {
    struct {
        UWord context : 26, block : 25; /* ids */
        UWord instruction : 8, column : 5;
    };
    UWord key;
} Charge;

#define NO_OWNER 1

/* In bytes: the most that the heap grew by within one call, and what it had grown by at the end. */
typedef struct {
    Long peak, kept;
} Growth;

typedef struct {
    Growth self, inclusive;
} ComponentGrowth;

void component_growth_merge(ComponentGrowth *to, ComponentGrowth from);
/* Adds the four fields that end its record. */
void component_growth_write(Text *record, ComponentGrowth growth);

/* One component's costs. */
typedef struct {
    UInt thread; /* 0 unless threads are kept apart */
    UInt number; /* above NO_OWNER. It gets a new one whenever its counters may have moved */
    Component *component;
    Tally sums;
    Tally charges;  /* by Charge */
    Tally counters; /* by context id. Each sum is the address of its Counters */
    ComponentGrowth growth;
} ComponentCosts;

/* Costs that will go into one dump. A zeroed DumpCosts is empty. */
typedef struct {
    Map by_component;
    /* The journal's names for what is here: its own first, then those of what was merged in. */
    ARRAY_OF(ULong) batches;
} DumpCosts;

/* For whatever does not belong to an event that will have a dump of its own. */
extern DumpCosts collected_general;

/* The result lives until `dump_costs` is merged or cleared. */
ComponentCosts *collected_component(DumpCosts *dump_costs, UInt thread, Component *component);

static inline void costs_add(ComponentCosts *costs, CostKey key, ULong amount)
{
    if (amount != 0)
        tally_add(&costs->sums, key, amount);
}

/* Adds a whole cost, column by column. */
static inline void costs_add_cost(ComponentCosts *costs, CostKind kind, UInt id, const ULong *cost)
{
    for (UInt i = 0; i < metrics.count; i++)
        costs_add(costs, cost_key(kind, id, 0, FIELD_OF_COLUMN(i)), cost[i]);
}

/* NULL at first. The pointer holds until the next call. */
static inline Counters **costs_counters(ComponentCosts *costs, UInt context)
{
    UInt at = tally_position(&costs->counters, context);

    return (Counters **)&costs->counters.entries[at].sum;
}

void costs_clear(ComponentCosts *costs);

/* Adds its self cost to `total`. */
void costs_add_up(const ComponentCosts *costs, ULong *total);
void collected_add_up(const DumpCosts *dump_costs, ULong *total);

/* Leaves `from` empty. */
void collected_merge(DumpCosts *to, DumpCosts *from);
void collected_clear(DumpCosts *dump_costs);

#endif
