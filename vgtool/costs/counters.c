/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/costs/counters.h"

#include "vgtool/base/map.h"

/* By size, the first of a list that goes through their first slots. There can be millions of small
 * ones, for which the core's allocator takes too much time and memory. */
static Map unused;

UWord counters_size_for(UWord slots)
{
    UWord step = 1;

    while (slots > 16 * step)
        step *= 2;
    return VG_ROUNDUP(slots, step);
}

static Counters *counters_new(const Function *function, UWord size)
{
    Counters **first = (Counters **)map_at(&unused, size);
    Counters *counters = *first;

    if (counters)
        *first = (Counters *)counters->slots[0];
    else
        counters = VG_(perm_malloc)(sizeof *counters + size * sizeof(ULong), sizeof(ULong));
    *counters = (Counters){function, size};
    return counters;
}

void counters_free(Counters *counters)
{
    UWord *first = map_at(&unused, counters->size);

    counters->slots[0] = *first;
    *first = (UWord)counters;
}

Counters *counters_grow(Counters *counters, const Function *function, UWord size)
{
    UWord old_size = counters ? counters->size : 0;

    if (size <= old_size)
        return counters;

    Counters *grown = counters_new(function, size);
    for (UWord slot = 0; slot < size; slot++)
        grown->slots[slot] = slot < old_size ? counters->slots[slot] : 0;
    if (counters)
        counters_free(counters);
    return grown;
}

Counters *counters_add(Counters *sums, const Counters *counters)
{
    sums = counters_grow(sums, counters->function, counters->size);
    for (UWord slot = 0; slot < counters->size; slot++)
        if (slot == SLOT_OF_CALLS || counters_block(counters, slot))
            sums->slots[slot] += counters->slots[slot];
    return sums;
}
