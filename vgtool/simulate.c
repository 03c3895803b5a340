/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/simulate.h"

#include "vgtool/cache.h"
#include "vgtool/ir.h"
#include "vgtool/options.h"
#include "vgtool/predictor.h"
#include "vgtool/transfer.h"
#include "vgtool/windows.h"

static UWord enabled; /* all ones, or 0 */

void simulate_enable(Bool on)
{
    enabled = on ? ~0UL : 0;
}

/* An instruction and the size of its access, in one argument: each costs generated code a move. */
static IRExpr *ir_source(const Block *block, UInt instruction, UInt size)
{
    return ir_word((UWord)block->id << 16 | instruction << 8 | size);
}

static UWord size_of(UWord source)
{
    return (UChar)source;
}

static void charge(UWord source, Metric metric)
{
    const Block *block = block_by_id(source >> 16);

    if (block->kind == BLOCK_STUB)
        block = block_stub_use(block, transfer_stub_caller);
    windows_charge(block, (UChar)(source >> 8), metric, 1);
}

static inline void access(Cache *cache, UWord source, Addr address, Metric first_level,
                          Metric last_level)
{
    CacheResult result = cache_access(cache, address, size_of(source));

    if (result != CACHE_HIT)
        charge(source, first_level);
    if (result == CACHE_MISSED_BOTH_LEVELS)
        charge(source, last_level);
}

static void on_fetch(UWord source, Addr address)
{
    access(&cache_i1, source, address, METRIC_I1MR, METRIC_ILMR);
}

static void on_read(UWord source, Addr address)
{
    access(&cache_d1, source, address, METRIC_D1MR, METRIC_DLMR);
}

static void on_write(UWord source, Addr address)
{
    access(&cache_d1, source, address, METRIC_D1MW, METRIC_DLMW);
}

static void on_guarded_access(UWord source, Addr address, UWord is_write)
{
    if (!enabled)
        return;
    charge(source, is_write ? METRIC_DW : METRIC_DR);
    (is_write ? on_write : on_read)(source, address);
}

static void on_conditional_branch(UWord source, Addr branch, UWord taken)
{
    if (enabled && predictor_misses_conditional(branch, taken))
        charge(source, METRIC_BCM);
}

static void on_indirect_branch(UWord source, Addr branch, Addr target)
{
    if (enabled && predictor_misses_indirect(branch, target))
        charge(source, METRIC_BIM);
}

/* 0 if the line of `last_byte` is the newest in the set of `first_byte`. An access that spans two
 * lines never passes, since the second belongs to the next set. */
static IRExpr *differs_from_newest(IRSB *out, const Cache *cache, IRExpr *first_byte,
                                   IRExpr *last_byte)
{
    if (cache->set_mask == 0)
        return ir_word(1);

    IRExpr *scaled = ir_shift_right(out, first_byte, cache->line_bits - VG_(log2)(sizeof(UWord)));
    IRExpr *offset = ir_binop(out, Iop_And64, scaled, ir_word(cache->set_mask * sizeof(UWord)));
    IRExpr *newest = ir_load(out, ir_offset(out, offset, (Word)cache->newest));
    return ir_binop(out, Iop_Xor64, ir_shift_right(out, last_byte, cache->line_bits), newest);
}

static IRExpr *needs_helper(Simulation *simulation, IRExpr *difference)
{
    IRSB *out = simulation->out;

    if (!options.cache_warm) {
        if (!simulation->enabled)
            simulation->enabled = ir_load(out, ir_pointer(&enabled));
        difference = ir_binop(out, Iop_And64, difference, simulation->enabled);
    }
    return ir_binop(out, Iop_CmpNE64, difference, ir_word(0));
}

/* Only the first instruction to reach into a line can miss it. */
static void simulate_fetch(Simulation *simulation, const Block *block, const Access *fetch)
{
    IRSB *out = simulation->out;
    Addr first = fetch->address->Iex.Const.con->Ico.U64;
    Addr last = first + fetch->size - 1;
    Addr line_size = 1UL << cache_i1.line_bits;

    if (last < simulation->fetched_up_to)
        return;

    IRExpr *difference = differs_from_newest(out, &cache_i1, ir_word(last), ir_word(last));
    if (first >= simulation->fetched_up_to && first / line_size != last / line_size)
        difference = ir_binop(out, Iop_Or64, difference,
                              differs_from_newest(out, &cache_i1, fetch->address, fetch->address));
    IR_CALL(out, needs_helper(simulation, difference), on_fetch,
            mkIRExprVec_2(ir_source(block, fetch->instruction, fetch->size), fetch->address));
    simulation->fetched_up_to = VG_ROUNDUP(last + 1, line_size);
}

static UInt smaller(UInt left, UInt right)
{
    return left < right ? left : right;
}

void simulate_access(Simulation *simulation, const Block *block, const Access *access)
{
    if (access->kind == ACCESS_FETCH) {
        simulate_fetch(simulation, block, access);
        return;
    }

    IRSB *out = simulation->out;
    UInt size =
        smaller(smaller(access->size, 128), smaller(options.d1.line_size, options.ll.line_size));
    IRExpr *source = ir_source(block, access->instruction, size);
    if (access->guard) {
        IR_CALL(out, access->guard, on_guarded_access,
                mkIRExprVec_3(source, access->address, ir_word(access->kind == ACCESS_WRITE)));
        return;
    }

    IRExpr *last_byte = ir_offset(out, access->address, size - 1);
    IRExpr *guard =
        needs_helper(simulation, differs_from_newest(out, &cache_d1, access->address, last_byte));
    if (access->kind == ACCESS_READ)
        IR_CALL(out, guard, on_read, mkIRExprVec_2(source, access->address));
    else
        IR_CALL(out, guard, on_write, mkIRExprVec_2(source, access->address));
}

static void advance_clock(IRSB *out, Metric metric, UInt amount)
{
    if (amount != 0)
        ir_add_to(out, ir_pointer(&metrics.now[metrics.column[metric]]), 0, ir_word(amount));
}

static void simulate_branch(IRSB *out, const Segment *segment)
{
    const Block *block = segment->block;
    const Instruction *branch = &block->instructions[block->length - 1];
    IRExpr *source = ir_source(block, block->length - 1, 0);
    IRExpr *address = ir_word(segment->last_instruction);

    if (branch->is_conditional_branch) {
        const IRStmt *exit = segment->superblock->stmts[segment->end];
        IRExpr *taken = ir_unop(out, Iop_1Uto64, exit->Ist.Exit.guard);
        /* VEX may have turned the condition round. */
        if (exit->Ist.Exit.dst->Ico.U64 == segment->next_instruction)
            taken = ir_binop(out, Iop_Xor64, taken, ir_word(1));
        advance_clock(out, METRIC_BC, 1);
        IR_CALL(out, NULL, on_conditional_branch, mkIRExprVec_3(source, address, taken));
    } else if (branch->is_indirect_branch) {
        advance_clock(out, METRIC_BI, 1);
        IR_CALL(out, NULL, on_indirect_branch,
                mkIRExprVec_3(source, address, segment->superblock->next));
    }
}

void simulate_segment_end(Simulation *simulation, const Segment *segment)
{
    UInt reads = 0;
    UInt writes = 0;

    for (UInt i = 0; i < segment->block->length; i++) {
        reads += segment->block->instructions[i].reads;
        writes += segment->block->instructions[i].writes;
    }
    advance_clock(simulation->out, METRIC_DR, reads);
    advance_clock(simulation->out, METRIC_DW, writes);
    if (options.branch_sim)
        simulate_branch(simulation->out, segment);
}
