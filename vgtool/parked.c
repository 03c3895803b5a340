/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/parked.h"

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
    UWord key = key_of(stack_code_top(stack)->sp);

    parked_watched -= stack->watched != 0;
    VG_(OSetGen_FreeNode)(entries(), VG_(OSetGen_Remove)(entries(), &key));
}

void parked_add(Stack *stack)
{
    Addr sp = stack_code_top(stack)->sp;
    Stack *overwritten = parked_at(sp);

    if (overwritten) {
        parked_remove(overwritten);
        stack_release(overwritten);
    }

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
        found[count++] = entry->stack;
    return count;
}
