/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/costs/collected.h"

#include "vgtool/base/options.h"

Component collected_no_component = {.name = "", .hook = ""};
DumpCosts collected_general;

static UInt last_number = NO_OWNER;

ComponentCosts *collected_component(DumpCosts *dump_costs, UInt thread, Component *component)
{
    static ULong last_batch;

    if (!options.separate_threads)
        thread = 0;

    UWord key = (UWord)thread << 32 | (component->id + 1);
    ComponentCosts **costs = (ComponentCosts **)map_at(&dump_costs->by_component, key);
    if (!*costs) {
        *costs = VG_(malloc)("algprof.costs", sizeof **costs);
        **costs =
            (ComponentCosts){.thread = thread, .number = ++last_number, .component = component};
        if (dump_costs->batches.count == 0)
            ARRAY_PUSH(dump_costs->batches) = ++last_batch;
    }
    return *costs;
}

static Growth merged(Growth a, Growth b)
{
    return (Growth){VG_MAX(a.peak, b.peak), a.kept + b.kept};
}

void component_growth_merge(ComponentGrowth *to, ComponentGrowth from)
{
    *to = (ComponentGrowth){merged(to->self, from.self), merged(to->inclusive, from.inclusive)};
}

void component_growth_write(Text *record, ComponentGrowth growth)
{
    text_printf(record, "\t%lld\t%lld\t%lld\t%lld", growth.self.peak, growth.self.kept,
                growth.inclusive.peak, growth.inclusive.kept);
}

void costs_clear(ComponentCosts *costs)
{
    for (UInt i = 0; i < costs->counters.count; i++)
        counters_free((Counters *)costs->counters.entries[i].sum);
    tally_free(&costs->counters);
    tally_free(&costs->charges);
    tally_free(&costs->sums);
    costs->growth = (ComponentGrowth){0};
    costs->number = ++last_number;
}

static void merge(ComponentCosts *to, ComponentCosts *from)
{
    tally_merge(&to->sums, &from->sums);
    tally_merge(&to->charges, &from->charges);
    component_growth_merge(&to->growth, from->growth);
    if (to->counters.count == 0)
        tally_merge(&to->counters, &from->counters);
    for (UInt i = 0; i < from->counters.count; i++) {
        const TallyEntry *entry = &from->counters.entries[i];
        Counters **sums = costs_counters(to, entry->key);
        *sums = counters_add(*sums, (const Counters *)entry->sum);
    }
    to->number = ++last_number;
}

void costs_add_up(const ComponentCosts *costs, ULong *total)
{
    for (UInt i = 0; i < costs->sums.count; i++) {
        const TallyEntry *entry = &costs->sums.entries[i];
        if (cost_kind(entry->key) == COST_THREAD)
            total[cost_field(entry->key) - FIELD_OF_COLUMN(0)] += entry->sum;
    }
}

void collected_add_up(const DumpCosts *dump_costs, ULong *total)
{
    for (MapEntry *entry = NULL; (entry = map_next(&dump_costs->by_component, entry));)
        costs_add_up((const ComponentCosts *)entry->value, total);
}

void collected_merge(DumpCosts *to, DumpCosts *from)
{
    for (UWord i = 0; i < from->batches.count; i++)
        ARRAY_PUSH(to->batches) = from->batches.items[i];
    /* Components arrive in hash order, and would pile up in a map that grew meanwhile. */
    map_reserve(&to->by_component, from->by_component.used);
    for (MapEntry *entry = NULL; (entry = map_next(&from->by_component, entry));) {
        ComponentCosts *costs = (ComponentCosts *)entry->value;
        merge(collected_component(to, costs->thread, costs->component), costs);
    }
    collected_clear(from);
}

void collected_clear(DumpCosts *dump_costs)
{
    for (MapEntry *entry = NULL; (entry = map_next(&dump_costs->by_component, entry));) {
        ComponentCosts *costs = (ComponentCosts *)entry->value;
        costs_clear(costs);
        VG_(free)(costs);
    }
    map_free(&dump_costs->by_component);
    ARRAY_FREE(dump_costs->batches);
}
