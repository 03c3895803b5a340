/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How many different things there have been, in a fixed space: only a sample of their hashes is
 * kept, which is halved whenever it grows too large. A zeroed Distinct has seen none.
 */
#ifndef ALGPROF_VGTOOL_IO_DISTINCT_H
#define ALGPROF_VGTOOL_IO_DISTINCT_H

#include "vgtool/base/map.h"

#include "pub_tool_basics.h"

typedef struct {
    Map sample;
    UInt halvings;
    ULong additions;
} Distinct;

void distinct_add(Distinct *distinct, UWord hash);
/* Exact for a few thousand. Beyond that it errs upwards, by up to a fifth. */
ULong distinct_at_most(const Distinct *distinct);
void distinct_clear(Distinct *distinct);

#endif
