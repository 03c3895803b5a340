/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/costs/contexts.h"

#include "dumps/format.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcprint.h"

/* Once either is reached, new paths lead to FORMAT_OTHER_PATHS. docs/source.md states them. */
#define MOST_CONTEXTS 3000000
#define MOST_COUNTER_BYTES (128UL << 20)

Context context_root = {.id = 1};
Context context_unknown = {.id = 2, .owner = NO_OWNER};
Context *context_running = &context_unknown;
UInt contexts_owner = NO_OWNER;
RecentCall contexts_recent_calls[1 << RECENT_CALL_BITS];

static ComponentCosts *owner_costs;
static ARRAY_OF(Context *) contexts; /* by id - 1 */
static Map callees;                  /* by context_call_key() */

void contexts_init(void)
{
    ARRAY_PUSH(contexts) = &context_root;
    ARRAY_PUSH(contexts) = &context_unknown;
    /* Address space only: pages that are never touched cost nothing. */
    context_unknown.slots = memory_untouched(BLOCK_LIMIT * sizeof(ULong));
    if (!context_unknown.slots) {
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

const Context *context_by_id(UInt id)
{
    return contexts.items[id - 1];
}

/* The tree. */

static Context *child(Context *parent, const Arc *arc)
{
    Context **known = (Context **)map_at(&callees, context_call_key(parent, arc));
    Function *function = arc->callee;

    if (!*known) {
        ARRAY_PUSH(contexts) = *known = memory_permanent(sizeof(Context));
        **known = (Context){.id = contexts.count,
                            .function = function,
                            .parent = parent,
                            .site = arc->site,
                            .next_of_function = function->contexts};
        function->contexts = *known;
    }
    return *known;
}

static const Arc *arc_without_site(Function *callee)
{
    return arc_get_unreturning(NULL, callee, callee);
}

static Context *find_on_path(Context *context, const Function *function)
{
    for (; context != &context_root; context = context->parent) {
        if (context->function == function)
            return context;
        if (context->function->is_node && !function->is_node)
            break;
        /* Each Python function calls the interpreter again, and folding that would lose it. */
        if (context->function->is_generated && !function->is_generated && !function->is_node)
            break;
    }
    return NULL;
}

/* There is one such context for each function of a component, however it is reached. */
static Context *among_other_paths(Context *caller, Function *callee)
{
    Function *other = function_node(name_of(FORMAT_OTHER_PATHS));

    while (!caller->function->is_node)
        caller = caller->parent;
    if (caller->function != other)
        caller = child(caller, arc_without_site(other));
    return child(caller, arc_without_site(callee));
}

static Context *find_or_add(Context *caller, const Arc *arc)
{
    static Bool is_full;

    /* Where a node is entered says nothing about the path. */
    if (arc->callee->is_node)
        arc = arc_without_site(arc->callee);

    Context *callee = (Context *)map_get(&callees, context_call_key(caller, arc));
    if (!callee)
        callee = find_on_path(caller, arc->callee);
    if (callee)
        return callee;
    is_full |= contexts.count >= MOST_CONTEXTS || counters_bytes >= MOST_COUNTER_BYTES;
    return is_full && caller != &context_root ? among_other_paths(caller, arc->callee)
                                              : child(caller, arc);
}

Context *context_after(Context *caller, const Arc *arc)
{
    if (!owner_costs)
        caller = &context_unknown;

    UWord key = context_call_key(caller, arc);
    RecentCall *recent = context_recent_call(key);
    if (recent->key != key)
        *recent = (RecentCall){key, caller == &context_unknown ? caller : find_or_add(caller, arc)};
    return recent->callee;
}

Context *context_in(Context *context, Function *function)
{
    return context->function == function || context == &context_unknown
               ? context
               : context_after(context, arc_without_site(function));
}

/* Counters. */

ULong *context_slots(Context *context)
{
    if (!owner_costs || context == &context_unknown)
        return context_unknown.slots;
    if (context->owner != contexts_owner) {
        Counters **counters = costs_counters(owner_costs, context->id);
        *counters = counters_grow(*counters, 1 + context->function->room_for_blocks);
        context->slots = (*counters)->slots;
        context->owner = contexts_owner;
    }
    return context->slots;
}

UInt context_slot_of(Block *block)
{
    Function *function = block->function;

    if (block->slot != 0)
        return block->slot;
    ARRAY_PUSH(function->blocks) = block;
    block->slot = function->blocks.count;
    if (block->slot > function->room_for_blocks) {
        /* Each context's counters grow when it next runs. */
        function->room_for_blocks = block->slot + block->slot / 8;
        for (Context *context = function->contexts; context; context = context->next_of_function)
            context->owner = 0;
    }
    return block->slot;
}

void context_run(Context *context)
{
    context_running = owner_costs ? context : &context_unknown;
    shadow_registers->slots = context_slots(context);
}

void context_count(Block *block)
{
    UInt slot = context_slot_of(block);

    context_slots(context_in(context_running, block->function))[slot]++;
    context_run(context_running);
}
