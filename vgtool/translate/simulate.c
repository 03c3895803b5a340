/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/translate/simulate.h"

#include "vgtool/base/options.h"
#include "vgtool/control/windows.h"
#include "vgtool/costs/cache.h"
#include "vgtool/costs/predictor.h"
#include "vgtool/stacks/transfer.h"
#include "vgtool/translate/ir.h"

/* An access's time is the Ir clock at the start of its superblock, then its number within that. */
#define ACCESS_NUMBER_BITS 12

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

static inline void charge_misses(UWord source, CacheResult result, Metric first_level,
                                 Metric last_level)
{
    if (result != CACHE_HIT)
        charge(source, first_level);
    if (result == CACHE_MISSED_BOTH_LEVELS)
        charge(source, last_level);
}

static void on_fetch(UWord source)
{
    const Block *block = block_by_id(source >> 16);
    Addr address = block->address;

    for (UInt i = 0; i < (UChar)(source >> 8); i++)
        address += block->instructions[i].size;
    charge_misses(source, cache_access(CACHE_I1, address, size_of(source)), METRIC_I1MR,
                  METRIC_ILMR);
}

static void on_read(UWord source, Addr address)
{
    charge_misses(source, cache_access(CACHE_D1, address, size_of(source)), METRIC_D1MR,
                  METRIC_DLMR);
}

static void on_write(UWord source, Addr address)
{
    charge_misses(source, cache_access(CACHE_D1, address, size_of(source)), METRIC_D1MW,
                  METRIC_DLMW);
}

static void on_guarded_access(UWord source, Addr address, UWord is_write)
{
    if (!windows_are_simulating)
        return;
    charge(source, is_write ? METRIC_DW : METRIC_DR);
    (is_write ? on_write : on_read)(source, address);
}

static void on_conditional_branch(UWord source, Addr branch, UWord taken)
{
    if (windows_are_simulating && predictor_misses_conditional(branch, taken))
        charge(source, METRIC_BCM);
}

static void on_indirect_branch(UWord source, Addr branch, Addr target)
{
    if (windows_are_simulating && predictor_misses_indirect(branch, target))
        charge(source, METRIC_BIM);
}

static void begin_access(Simulation *simulation)
{
    IRSB *out = simulation->emitter->out;

    if (simulation->accesses++ == 0) {
        simulation->directories = ir_load(out, ir_pointer(&cache_directories));
        simulation->start_time =
            ir_shift_left(out, emit_read_clock(simulation->emitter), ACCESS_NUMBER_BITS);
    }
}

/* Of one column of the directory, in the form that VEX turns into a single operand. */
static IRExpr *cell(const Simulation *simulation, FirstLevel level, SizeT column, IRExpr *place)
{
    IRSB *out = simulation->emitter->out;
    Word offset = (Word)(level * sizeof(CacheDirectory) + column);

    if (place->tag == Iex_Const)
        return ir_offset(out, simulation->directories,
                         offset + (Word)(place->Iex.Const.con->Ico.U64 * sizeof(UWord)));
    IRExpr *scaled = ir_shift_left(out, place, VG_(log2)(sizeof(UWord)));
    return ir_binop(out, Iop_Add64, ir_binop(out, Iop_Add64, simulation->directories, scaled),
                    ir_word(offset));
}

static IRExpr *listed_line(const Simulation *simulation, FirstLevel level, IRExpr *place)
{
    return ir_load(simulation->emitter->out,
                   cell(simulation, level, offsetof(CacheDirectory, lines), place));
}

static void note_use(const Simulation *simulation, FirstLevel level, IRExpr *place)
{
    IRSB *out = simulation->emitter->out;

    ir_store(out, cell(simulation, level, offsetof(CacheDirectory, used_at), place),
             ir_offset(out, simulation->start_time, 2L * simulation->accesses));
}

/* Only the first instruction to reach into a line can miss it. */
static void simulate_fetch(Simulation *simulation, const Block *block, const Access *fetch)
{
    IRSB *out = simulation->emitter->out;
    Addr address = fetch->address->Iex.Const.con->Ico.U64;
    UWord first = address >> cache_line_bits(CACHE_I1);
    UWord last = (address + fetch->size - 1) >> cache_line_bits(CACHE_I1);

    if (last < simulation->lines_fetched_to)
        return;

    Bool needs_both = first != last && first >= simulation->lines_fetched_to;
    begin_access(simulation);
    IRExpr *places[] = {ir_word(first % CACHE_DIRECTORY_SIZE),
                        ir_word(last % CACHE_DIRECTORY_SIZE)};
    IRExpr *found = listed_line(simulation, CACHE_I1, places[1]);
    if (needs_both) /* then it is the last line only if both are listed */
        found = ir_assign(
            out, IRExpr_ITE(ir_binop(out, Iop_CmpEQ64, listed_line(simulation, CACHE_I1, places[0]),
                                     ir_word(first)),
                            found, ir_word(0)));
    IR_CALL(out, ir_binop(out, Iop_CmpNE64, found, ir_word(last)), on_fetch,
            mkIRExprVec_1(ir_source(block, fetch->instruction, fetch->size)));
    for (UInt i = !needs_both; i < 2; i++)
        note_use(simulation, CACHE_I1, places[i]);
    simulation->lines_fetched_to = last + 1;
}

void simulate_access(Simulation *simulation, const Block *block, const Access *access)
{
    if (access->kind == ACCESS_FETCH) {
        simulate_fetch(simulation, block, access);
        return;
    }

    IRSB *out = simulation->emitter->out;
    UInt bits = cache_line_bits(CACHE_D1);
    UInt size =
        VG_MIN(VG_MIN(access->size, 128), VG_MIN(options.d1.line_size, options.ll.line_size));
    IRExpr *source = ir_source(block, access->instruction, size);
    begin_access(simulation);
    if (access->guard) {
        IR_CALL(out, access->guard, on_guarded_access,
                mkIRExprVec_3(source, access->address, ir_word(access->kind == ACCESS_WRITE)));
        return;
    }

    /* An access that spans two lines always calls the helper, since its last line is never listed
     * in the place of its first. */
    IRExpr *first = ir_shift_right(out, access->address, bits);
    IRExpr *last =
        size == 1 ? first : ir_shift_right(out, ir_offset(out, access->address, size - 1), bits);
    IRExpr *place = ir_binop(out, Iop_And64, first, ir_word(CACHE_DIRECTORY_SIZE - 1));
    IRExpr *guard = ir_binop(out, Iop_CmpNE64, last, listed_line(simulation, CACHE_D1, place));
    if (access->kind == ACCESS_READ)
        IR_CALL(out, guard, on_read, mkIRExprVec_2(source, access->address));
    else
        IR_CALL(out, guard, on_write, mkIRExprVec_2(source, access->address));
    note_use(simulation, CACHE_D1, place);
}

static void advance_clock(IRSB *out, Metric metric, UInt amount)
{
    if (amount != 0) {
        IRExpr *clock = ir_pointer(&metrics.now[metrics.column[metric]]);
        ir_store(out, clock, ir_offset(out, ir_load(out, clock), amount));
    }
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
    UInt divisions = 0;

    for (UInt i = 0; i < segment->block->length; i++) {
        reads += segment->block->instructions[i].reads;
        writes += segment->block->instructions[i].writes;
        divisions += segment->block->instructions[i].is_division;
    }
    advance_clock(simulation->emitter->out, METRIC_DR, reads);
    advance_clock(simulation->emitter->out, METRIC_DW, writes);
    advance_clock(simulation->emitter->out, METRIC_DIV, divisions);
    if (options.branch_sim)
        simulate_branch(simulation->emitter->out, segment);
}
