/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/stacks/suspended_stacks.h"

#include "vgtool/control/open_hooks.h"
#include "vgtool/stacks/displaced_stacks.h"
#include "vgtool/stacks/transfer.h"

#include "pub_tool_mallocfree.h"
#include "pub_tool_oset.h"

typedef struct {
    UWord key;
    Stack *stack;
} Entry;

UWord parked_watched;

/* An OSet can only be walked upwards. */
static UWord key_of(Addr sp)
{
    return ~sp;
}

/* A goroutine's stack may move while it waits. */
static Addr address_of(const Stack *stack)
{
    return stack->goroutine != 0 ? stack->goroutine : stack_code_top(stack)->sp;
}

static OSet *entries(void)
{
    static OSet *set;

    if (!set)
        set = VG_(OSetGen_Create)(offsetof(Entry, key), NULL, VG_(malloc), "algprof.parked",
                                  VG_(free));
    return set;
}

Stack *parked_at(Addr sp)
{
    UWord key = key_of(sp);
    const Entry *entry = VG_(OSetGen_Lookup)(entries(), &key);

    return entry ? entry->stack : NULL;
}

void parked_remove(Stack *stack)
{
    UWord key = key_of(address_of(stack));

    parked_watched -= stack->watched != 0;
    VG_(OSetGen_FreeNode)(entries(), VG_(OSetGen_Remove)(entries(), &key));
}

void parked_discard(Stack *stack)
{
    if (stack->hooks)
        open_hooks_free(stack->hooks);
    stack_release(stack);
}

void parked_displace(Stack *stack)
{
    parked_remove(stack);
    displaced_add(stack);
}

void parked_add(Stack *stack)
{
    Addr sp = address_of(stack);
    Stack *overwritten = parked_at(sp);

    if (overwritten)
        parked_displace(overwritten);
    displaced_note_contents(stack);

    Entry *entry = VG_(OSetGen_AllocNode)(entries(), sizeof *entry);
    *entry = (Entry){key_of(sp), stack};
    parked_watched += stack->watched != 0;
    VG_(OSetGen_Insert)(entries(), entry);
}

UInt parked_below(Addr sp, Stack *found[PARKED_MOST_NEIGHBOURS])
{
    UWord key = key_of(sp);
    const Entry *entry;
    UInt count = 0;

    VG_(OSetGen_ResetIterAt)(entries(), &key);
    while (count < PARKED_MOST_NEIGHBOURS && (entry = VG_(OSetGen_Next)(entries())))
        if (entry->stack->goroutine == 0)
            found[count++] = entry->stack;
    return count;
}

void parked_vacate(Addr base)
{
    Stack *neighbours[PARKED_MOST_NEIGHBOURS];
    UInt count = parked_below(base, neighbours);

    for (UInt i = 0; i < count; i++)
        if (neighbours[i]->is_coroutine &&
            addresses_are_near(neighbours[i]->frames[1].sp, base, TRANSFER_START_UP_SLACK))
            parked_displace(neighbours[i]);
}
