/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/control/windows.h"

#include "vgtool/base/options.h"
#include "vgtool/control/controller_actions.h"
#include "vgtool/control/growth.h"
#include "vgtool/control/warming.h"
#include "vgtool/costs/cache.h"
#include "vgtool/costs/events.h"
#include "vgtool/costs/misses.h"
#include "vgtool/dump/dump.h"
#include "vgtool/journal/journal.h"

Bool windows_instrumentation, windows_are_simulating;
void (*windows_on_change)(Bool is_in_window, Bool is_warming);

#define RECENT_SITES 1024

static ULong settled_at[METRIC_LIMIT];

/* What the running thread's costs are charged to now. */
static struct {
    Bool counting;
    DumpCosts *dump_costs;
    Event *event;
    Component *component;
    ComponentCosts *costs; /* while it is counting */
} owner;

static ComponentCosts *costs_of(Component *component)
{
    return collected_component(owner.dump_costs, thread_running->number, component);
}

static void charge_code(void)
{
    stack_count_node();
    stack_charge();
    arcs_drain(owner.costs);
    stack_restart();
}

static void charge_hooks(const ULong *cost)
{
    UWord count = thread_running->hooks->list.count;
    UInt calls = 0;

    for (UWord i = 0; i < count; i++) {
        const OpenHook *hook = &thread_running->hooks->list.items[i];
        if (hook->is_repeated)
            continue;
        ComponentCosts *costs =
            hook->component == owner.component ? owner.costs : costs_of(hook->component);
        costs_add_cost(costs, COST_COMPONENT, 0, cost);
        if (owner.event)
            event_charge(owner.event, hook->component, 0, NULL, cost);
    }

    /* A hook's call counts when it first has a cost of its own. */
    if (count != 0) {
        calls = !thread_running->hooks->list.items[count - 1].is_counted;
        thread_running->hooks->list.items[count - 1].is_counted = True;
        costs_add(owner.costs, cost_key(COST_COMPONENT, 0, 0, FIELD_CALLS), calls);
    } else {
        costs_add_cost(owner.costs, COST_COMPONENT, 0, cost);
    }
    if (owner.event)
        event_charge(owner.event, owner.component, calls, cost, count == 0 ? cost : NULL);
}

static void charge_thread_and_intervals(const ULong *cost)
{
    costs_add_cost(owner.costs, COST_THREAD, thread_running->number, cost);
    for (UWord i = 0; i < controller_intervals.count; i++)
        if (algprof_thread_in_interval(controller, thread_running->hooks->controller_thread, i))
            costs_add_cost(owner.costs, COST_INTERVAL, controller_intervals.items[i], cost);
}

void windows_settle(void)
{
    static ULong cost[METRIC_LIMIT];
    ULong any = 0;

    for (UInt i = 0; i < metrics.count; i++) {
        cost[i] = metrics.now[i] - settled_at[i];
        settled_at[i] = metrics.now[i];
        any |= cost[i];
    }
    if (any != 0 && owner.counting) {
        misses_drain(owner.costs);
        charge_code();
        charge_hooks(cost);
        charge_thread_and_intervals(cost);
        growth_settle(owner.dump_costs, owner.event);
    } else if (any != 0) {
        thread_running->uncounted += cost[0];
    }
    contexts_set_owner(NULL);
}

/* The windows that the controller does not know of. */
static Bool has_own_window(const Thread *thread)
{
    const Stack *stack = thread == thread_running ? stack_running : thread->stack;

    return thread->raw_windows != 0 ||
           (windows_instrumentation && thread->collect_switch != (stack->toggles != 0));
}

static Bool is_in_own_window(const Thread *thread)
{
    if (!algprof_controller_rules(controller)->all_threads)
        return has_own_window(thread);
    for (thread = threads_all; thread; thread = thread->next)
        if (has_own_window(thread))
            return True;
    return False;
}

Bool windows_count(const Thread *thread)
{
    return algprof_thread_attribution(controller, thread->hooks->controller_thread).counting ||
           is_in_own_window(thread);
}

/* The running thread has entered a window, or left one. */
static void note_window(Bool is_in_window)
{
    Bool was_open = False;

    for (Thread *thread = threads_all; thread; thread = thread->next) {
        thread->is_in_window = thread->is_in_window && windows_count(thread);
        was_open |= thread->is_in_window;
    }
    if (!was_open)
        growth_begin_window();
    thread_running->is_in_window = is_in_window;
}

void windows_update(void)
{
    const Thread *thread = thread_running;

    if (!thread)
        return;

    struct algprof_attribution to =
        algprof_thread_attribution(controller, thread->hooks->controller_thread);
    Bool has_own = is_in_own_window(thread);
    Bool is_in_window = to.counting || has_own;
    Bool counting = is_in_window && thread->pauses == 0;
    if (counting && !owner.counting) {
        arcs_drain(NULL);
        stack_restart();
    }
    stack_costs_matter = counting;
    if (options.heap && is_in_window != thread->is_in_window)
        note_window(is_in_window);
    if (counting)
        journal_collecting();
    if (has_own || windows_instrumentation)
        warming_expect_any_window();
    Bool is_warming = warming_is_on();
    windows_are_simulating = counting || is_warming;
    cache_enable(windows_are_simulating);

    owner.counting = counting;
    owner.event = to.event ? to.event->backend_data : NULL;
    owner.dump_costs = owner.event ? owner.event->dump_costs : &collected_general;
    owner.component = to.point ? to.point->backend_data : &collected_no_component;
    owner.costs = counting ? costs_of(owner.component) : NULL;
    contexts_set_owner(owner.costs);
    if (windows_on_change)
        windows_on_change(is_in_window, is_warming);
}

CostOwner windows_cost_owner(void)
{
    return (CostOwner){owner.counting, owner.component,
                       owner.event ? owner.event->controller_event->number : 0};
}

static UInt advance_clock(Metric metric, ULong amount)
{
    stack_take_readings();
    metrics.now[metrics.column[metric]] += amount;
    return metrics.column[metric];
}

void windows_charge_running(UInt block, UInt instruction, Metric metric)
{
    if (owner.counting)
        misses_add(owner.costs,
                   (Charge){{context_running->id, block, instruction, advance_clock(metric, 1)}});
}

void windows_charge(const Block *block, Metric metric, ULong amount)
{
    if (!owner.counting || amount == 0)
        return;

    UInt column = advance_clock(metric, amount);
    Charge charge = {
        {context_in(stack_context(), block->function)->id, block->id, block->length - 1, column}};
    tally_add(&owner.costs->charges, charge.key, amount);
}

/* A site's three charges are always added together, so they lie side by side. */
static TallyEntry *heap_charges(Charge charge)
{
    static UInt positions[RECENT_SITES];
    UInt *position = &positions[map_hash(charge.key) % RECENT_SITES];
    Tally *charges = &owner.costs->charges;

    if (UNLIKELY(*position >= charges->count || charges->entries[*position].key != charge.key)) {
        *position = tally_position(charges, charge.key);
        while (++charge.column <= metrics.column[METRIC_ALLOC_BYTES])
            tally_position(charges, charge.key);
    }
    return &charges->entries[*position];
}

void windows_charge_heap(const Block *block, ULong allocs, ULong frees, ULong bytes)
{
    const ULong amounts[] = {allocs, frees, bytes};
    const UInt first = metrics.column[METRIC_ALLOCS];
    TallyEntry *charges = heap_charges((Charge){
        {context_in(stack_context(), block->function)->id, block->id, block->length - 1, first}});

    stack_take_readings();
#pragma GCC unroll 3
    for (UInt i = 0; i < sizeof amounts / sizeof amounts[0]; i++) {
        metrics.now[first + i] += amounts[i];
        charges[i].sum += amounts[i];
    }
}

void windows_count_repeated_hook(void)
{
    owner.component->point->calls++;
    if (!owner.counting)
        return;
    costs_add(owner.costs, cost_key(COST_COMPONENT, 0, 0, FIELD_CALLS), 1);
    if (owner.event)
        event_charge(owner.event, owner.component, 1, NULL, NULL);
}

static void dump_for(const HChar *option, const Function *function)
{
    dump_now(name_text(name_joined(option, '=', name_text(function->name))), NULL);
}

/* Only the outermost call acts, as in callgrind. `own_frames` is 1 while it is on the stack. */
static Bool is_inner_call(const Function *function, UInt own_frames)
{
    return function->active > own_frames ||
           ((function->watches & ~WATCH_HOOK) == WATCH_TOGGLE_COLLECT &&
            stack_running->toggles > own_frames);
}

void windows_function_entered(const Function *function)
{
    if (is_inner_call(function, 1))
        return;
    windows_settle();
    if (function->watches & WATCH_DUMP_BEFORE)
        dump_for("--dump-before", function);
    if (function->watches & WATCH_ZERO_BEFORE)
        dump_zero();
    windows_update();
}

void windows_function_left(const Function *function)
{
    if (is_inner_call(function, 0))
        return;
    windows_settle();
    if (function->watches & WATCH_DUMP_AFTER)
        dump_for("--dump-after", function);
    windows_update();
}
