/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/dump/location.h"

#include "vgtool/base/metrics.h"
#include "vgtool/base/options.h"

Location location_in(Block *block, UInt instruction)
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

void instruction_add_cost(Instruction instruction, ULong runs, ULong *cost)
{
    if (!instruction.is_continued)
        cost[0] += runs;
    cost[metrics.column[METRIC_DR]] += runs * instruction.reads;
    cost[metrics.column[METRIC_DW]] += runs * instruction.writes;
    if (instruction.is_division)
        cost[metrics.column[METRIC_DIV]] += runs;
    if (instruction.is_conditional_branch && options.branch_sim)
        cost[metrics.column[METRIC_BC]] += runs;
    if (instruction.is_indirect_branch && options.branch_sim)
        cost[metrics.column[METRIC_BI]] += runs;
}
