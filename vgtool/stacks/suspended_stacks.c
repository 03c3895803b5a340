/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/stacks/suspended_stacks.h"

#include "vgtool/stacks/open_hooks.h"

#include "pub_tool_mallocfree.h"
#include "pub_tool_oset.h"

typedef struct {
    UWord key;
    Stack *stack;
} Entry;

UWord suspended_watched;

/* An OSet can only be walked upwards. */
static UWord key_of(Addr sp)
{
    return ~sp;
}

static OSet *entries(void)
{
    static OSet *set;

    if (!set)
        set = VG_(OSetGen_Create)(offsetof(Entry, key), NULL, VG_(malloc), "algprof.suspended",
                                  VG_(free));
    return set;
}

Addr suspended_address(const Stack *stack)
{
    return stack->goroutine != 0 ? stack->goroutine : stack_code_top(stack)->sp;
}

Stack *suspended_at(Addr sp)
{
    UWord key = key_of(sp);
    const Entry *entry = VG_(OSetGen_Lookup)(entries(), &key);

    return entry ? entry->stack : NULL;
}

void suspended_remove(Stack *stack)
{
    UWord key = key_of(suspended_address(stack));

    suspended_watched -= stack->watched != 0;
    VG_(OSetGen_FreeNode)(entries(), VG_(OSetGen_Remove)(entries(), &key));
}

void suspended_discard(Stack *stack)
{
    if (stack->hooks)
        open_hooks_free(stack->hooks);
    stack_release(stack);
}

void suspended_add(Stack *stack)
{
    Entry *entry = VG_(OSetGen_AllocNode)(entries(), sizeof *entry);

    *entry = (Entry){key_of(suspended_address(stack)), stack};
    suspended_watched += stack->watched != 0;
    VG_(OSetGen_Insert)(entries(), entry);
}

UInt suspended_below(Addr sp, Stack *found[SUSPENDED_MOST_NEIGHBOURS])
{
    UWord key = key_of(sp);
    const Entry *entry;
    UInt count = 0;

    VG_(OSetGen_ResetIterAt)(entries(), &key);
    while (count < SUSPENDED_MOST_NEIGHBOURS && (entry = VG_(OSetGen_Next)(entries())))
        if (entry->stack->goroutine == 0)
            found[count++] = entry->stack;
    return count;
}
