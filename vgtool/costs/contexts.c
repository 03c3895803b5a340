/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/costs/contexts.h"

#include "dumps/format.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcprint.h"

/* Once either is reached, new paths lead to FORMAT_OTHER_PATHS. docs/source.md states them. The
 * second is of the slots that contexts need beyond the first few of each. */
#define MOST_CONTEXTS 3000000
#define MOST_EXTRA_SLOTS 3000000
#define FEW_SLOTS 32

Context context_root = {.id = 1};
Context context_unknown = {.id = 2, .owner = NO_OWNER};
Context *context_running = &context_unknown;
ULong *context_running_slots;
UInt contexts_owner = NO_OWNER;

static ComponentCosts *owner_costs;
static ARRAY_OF(Context *) contexts; /* by id - 1 */
static Map callees;                  /* by key_of() */

static UWord extra_slots;

void contexts_init(void)
{
    ARRAY_PUSH(contexts) = &context_root;
    ARRAY_PUSH(contexts) = &context_unknown;
    /* Address space only: pages that are never touched cost nothing. */
    context_unknown.slots = memory_untouched(BLOCK_LIMIT * sizeof(ULong));
    context_unknown.callees = memory_untouched(BLOCK_LIMIT * sizeof(Context *));
    if (!context_unknown.slots || !context_unknown.callees) {
        VG_(fmsg)("algprof: there is no address space for the counters: raise ulimit -v\n");
        VG_(exit)(1);
    }
}

void contexts_set_owner(ComponentCosts *owner)
{
    owner_costs = owner;
    contexts_owner = owner ? owner->number : NO_OWNER;
}

Bool contexts_are_counted(void)
{
    return owner_costs != NULL;
}

Context *context_by_id(UInt id)
{
    return contexts.items[id - 1];
}

/* The tree. */

static UWord extra_slots_of(const Function *function)
{
    return VG_MAX(function->counters_size, FEW_SLOTS) - FEW_SLOTS;
}

/* `arc` is NULL if the place of the call is not known, or says nothing about the path. */
static UWord key_of(const Context *caller, const Arc *arc, const Function *callee)
{
    return (UWord)caller->id << 32 | (arc ? 2 * arc->id : 2 * callee->id + 1);
}

static Context *child(Context *caller, const Arc *arc, Function *callee)
{
    Context **known = (Context **)map_at(&callees, key_of(caller, arc, callee));

    if (!*known) {
        ARRAY_PUSH(contexts) = *known = memory_permanent(sizeof(Context));
        **known = (Context){.id = contexts.count,
                            .function = callee,
                            .parent = caller,
                            .site = arc ? arc->site : NULL,
                            .next_of_function = callee->contexts};
        callee->contexts = *known;
        extra_slots += extra_slots_of(callee);
    }
    return *known;
}

/*
 * The context that a recursive call leads back to, or NULL. A library's function that is called
 * again by its callback works for another caller, so a call leads back past another object's code
 * only if it repeats a call between the two.
 */
static Context *find_on_path(Context *caller, const Function *callee)
{
    Bool changes_object = caller != &context_root && caller->function->object != callee->object;
    Bool is_past_other_object = False;

    for (Context *context = caller; context != &context_root; context = context->parent) {
        if (context->function == callee &&
            (callee->is_node || !is_past_other_object ||
             (changes_object && context->parent->function == caller->function)))
            return context;
        if (context->function->is_node && !callee->is_node)
            break;
        is_past_other_object |= context->function->object != callee->object;
    }
    return NULL;
}

/* There is one such context for each function of a component, however it is reached. */
static Context *among_other_paths(Context *caller, Function *callee)
{
    static Function *other;

    if (!other)
        other = function_node(name_of(FORMAT_OTHER_PATHS));
    while (!caller->function->is_node)
        caller = caller->parent;
    return child(caller->function == other ? caller : child(caller, NULL, other), NULL, callee);
}

static Context *find_or_add(Context *caller, const Arc *arc, Function *callee)
{
    if (!owner_costs || caller == &context_unknown)
        return &context_unknown;

    Context *found = (Context *)map_get(&callees, key_of(caller, arc, callee));
    if (found || (found = find_on_path(caller, callee)))
        return found;

    Bool is_full = contexts.count >= MOST_CONTEXTS || extra_slots >= MOST_EXTRA_SLOTS;
    return is_full && caller != &context_root ? among_other_paths(caller, callee)
                                              : child(caller, arc, callee);
}

Context *context_after(Context *caller, const Arc *arc)
{
    return find_or_add(caller, arc->site && !arc->callee->is_node ? arc : NULL, arc->callee);
}

Context *context_in(Context *context, Function *function)
{
    return context->function == function ? context : find_or_add(context, NULL, function);
}

/* Counters. */

ULong *context_slots(Context *context)
{
    if (!owner_costs || context == &context_unknown)
        return context_unknown.slots;
    if (context->owner != contexts_owner) {
        Counters **counters = costs_counters(owner_costs, context->id);
        *counters = counters_grow(*counters, context->function,
                                  VG_MAX(context->function->counters_size, 1));
        context->slots = (*counters)->slots;
        context->callees = (Context **)context->slots;
        context->owner = contexts_owner;
    }
    return context->slots;
}

static UInt add_slot(Function *function, Block *block)
{
    ARRAY_PUSH(function->blocks) = block;

    UInt slot = function->blocks.count;
    if (slot >= function->counters_size) {
        /* Each context's counters grow when it next runs. */
        UWord before = extra_slots_of(function);
        function->counters_size = counters_size_for(slot + 1);
        for (Context *context = function->contexts; context; context = context->next_of_function) {
            context->owner = 0;
            extra_slots += extra_slots_of(function) - before;
        }
    }
    return slot;
}

UInt context_slot_of(Block *block)
{
    if (block->slot == 0)
        block->slot = add_slot(block->function, block);
    return block->slot;
}

Arc *context_arc(Block *site, Function *callee)
{
    Arc *arc = arc_get(site, site->function, callee);

    if (arc->slot == 0)
        arc->slot = add_slot(site->function, NULL);
    return arc;
}

void context_prepare_call(const Arc *arc)
{
    context_run(context_running);

    Context *callee = context_after(context_running, arc);
    context_running->callees[arc->slot] = callee;
    context_slots(callee);
}

void context_run(Context *context)
{
    context_running = owner_costs ? context : &context_unknown;
    context_running_slots = context_slots(context);
}

void context_count(Block *block)
{
    UInt slot = context_slot_of(block);

    context_slots(context_in(context_running, block->function))[slot]++;
    context_run(context_running);
}
