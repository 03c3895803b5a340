/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The counters that generated code increments, one for each block, whether or not anything is being
 * collected. They are shared by all threads and components, and emptied when the cost's owner
 * changes. A flag for each group of counters means that emptying them takes time only for the code
 * that ran.
 */
#ifndef ALGPROF_VGTOOL_COSTS_COUNTERS_H
#define ALGPROF_VGTOOL_COSTS_COUNTERS_H

#include "vgtool/costs/collected.h"

#include "pub_tool_basics.h"

/*
 * Everything is reached from this one address, whose lowest byte is not 0: generated code sets a
 * flag by storing that byte, which it has in a register anyway.
 */
extern UChar *counters_base;

static inline Word counters_count_offset(UInt id)
{
    return (Word)(id * sizeof(ULong));
}

static inline Word counters_flag_offset(UInt id)
{
    return -1 - (Word)(id / BLOCKS_PER_GROUP);
}

static inline void counters_increment(UInt id)
{
    ++*(ULong *)(counters_base + counters_count_offset(id));
    counters_base[counters_flag_offset(id)] = 1;
}

void counters_init(void);
/* Ids must be given in rising order. The base never moves. */
void counters_reserve(UInt id);

/* Zeroes the counters, and first adds them to `costs`, unless that is NULL. */
void counters_drain(ComponentCosts *costs);

#endif
