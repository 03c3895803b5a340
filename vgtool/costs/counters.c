/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/costs/counters.h"

#include "pub_tool_mallocfree.h"

SizeT counters_bytes;

Counters *counters_grow(Counters *counters, const Function *function, UWord size)
{
    UWord old_size = counters ? counters->size : 0;

    if (size <= old_size)
        return counters;
    counters = VG_(realloc)("algprof.counters", counters, sizeof *counters + size * sizeof(ULong));
    for (UWord slot = old_size; slot < size; slot++)
        counters->slots[slot] = 0;
    counters->function = function;
    counters->size = size;
    counters_bytes += (size - old_size) * sizeof(ULong);
    return counters;
}

Counters *counters_add(Counters *sums, const Counters *counters)
{
    sums = counters_grow(sums, counters->function, counters->size);
    for (UWord slot = 0; slot < counters->size; slot++)
        if (slot == SLOT_OF_CALLS || counters_block(counters, slot))
            sums->slots[slot] += counters->slots[slot];
    return sums;
}

void counters_free(Counters *counters)
{
    counters_bytes -= counters->size * sizeof(ULong);
    VG_(free)(counters);
}
