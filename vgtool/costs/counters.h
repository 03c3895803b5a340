/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The counters of one function, as it ran on one call path for one owner. The first counts its
 * calls. Each of its blocks has a slot among the others, which generated code increments.
 */
#ifndef ALGPROF_VGTOOL_COSTS_COUNTERS_H
#define ALGPROF_VGTOOL_COSTS_COUNTERS_H

#include "pub_tool_basics.h"

#define SLOT_OF_CALLS 0

typedef struct {
    UWord size;
    ULong slots[];
} Counters;

/* Of all that exist. */
extern SizeT counters_bytes;

/* These two take NULL for none, and return the counters, which may have moved. */
Counters *counters_grow(Counters *counters, UWord size);
Counters *counters_add(Counters *sums, const Counters *counters);

void counters_free(Counters *counters);

#endif
