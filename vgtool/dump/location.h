/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a dump puts the costs of an instruction. */
#ifndef ALGPROF_VGTOOL_DUMP_LOCATION_H
#define ALGPROF_VGTOOL_DUMP_LOCATION_H

#include "vgtool/costs/blocks.h"

#include "pub_tool_basics.h"

typedef struct {
    Position position;
    Addr offset;   /* in the object file's addresses */
    UInt inlining; /* its id, or 0 */
} Location;

static inline Location location_of(const Function *function)
{
    return (Location){function->position, function->offset, 0};
}

/* Only as much of it as the dump shows, so that what looks the same is added up. */
Location location_in(Block *block, UInt instruction);

/* Adds to `cost` what follows from its having run so many times. */
void instruction_add_cost(Instruction instruction, ULong runs, ULong *cost);

#endif
