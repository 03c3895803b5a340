/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The counters of one function, as it ran on one call path for one owner. The first counts its
 * calls. Each of its blocks has a slot among the others, which generated code increments. The rest
 * are for its arcs, and hold no costs.
 */
#ifndef ALGPROF_VGTOOL_COSTS_COUNTERS_H
#define ALGPROF_VGTOOL_COSTS_COUNTERS_H

#include "vgtool/costs/blocks.h"

#include "pub_tool_basics.h"

#define SLOT_OF_CALLS 0

typedef struct {
    const Function *function;
    UWord size;
    ULong slots[];
} Counters;

/* The block that a slot after the first has counted, or NULL if it has no count. */
static inline Block *counters_block(const Counters *counters, UWord slot)
{
    return counters->slots[slot] != 0 ? counters->function->blocks.items[slot - 1] : NULL;
}

/* The least of the sizes that counters come in which has so many slots. */
UWord counters_size_for(UWord slots);

/* These two take NULL for none, and return the counters, which may have moved. */
Counters *counters_grow(Counters *counters, const Function *function, UWord size);
Counters *counters_add(Counters *sums, const Counters *counters);

void counters_free(Counters *counters);

#endif
