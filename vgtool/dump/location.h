/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a dump puts the costs of an instruction. */
#ifndef ALGPROF_VGTOOL_DUMP_LOCATION_H
#define ALGPROF_VGTOOL_DUMP_LOCATION_H

#include "vgtool/base/options.h"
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
static inline Location location_in(Block *block, UInt instruction)
{
    Location where = {.position = block->function->position};

    if (block->kind == BLOCK_STUB_USE) {
        block = block->origin;
        instruction = block->length - 1;
    }
    if (options.dump_line) {
        SourceLine source = block_lines(block)[instruction];
        where.position = source.position;
        where.inlining = source.inlining;
    }
    if (options.dump_instr) {
        where.offset = block->address - block->bias;
        for (UInt i = 0; i < instruction; i++)
            where.offset += block->instructions[i].size;
    }
    return where;
}

/* Instructions in a row that a dump puts in one place. */
typedef struct {
    Location where;
    const Instruction *first, *end;
} Stretch;

static inline UInt end_of_stretch(Block *block, UInt first)
{
    if (options.dump_instr)
        return first + 1;
    if (options.dump_line && block->kind != BLOCK_STUB_USE)
        return block_lines(block)[first].end;
    return block->length;
}

/* The block's stretch after this one, or its first if this is zeroed. False if there is none. */
static inline Bool stretch_next(Stretch *stretch, Block *block)
{
    UInt first = stretch->end ? stretch->end - block->instructions : 0;

    if (first == block->length)
        return False;
    *stretch = (Stretch){location_in(block, first), &block->instructions[first],
                         &block->instructions[end_of_stretch(block, first)]};
    return True;
}

/* Adds to `cost` what follows from its having run so many times. */
void stretch_add_cost(const Stretch *stretch, ULong runs, ULong *cost);

#endif
