/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/translate/instrument.h"

#include "vgtool/base/options.h"
#include "vgtool/core/core.h"
#include "vgtool/costs/faults.h"
#include "vgtool/heap/heap.h"
#include "vgtool/stacks/transfer.h"
#include "vgtool/translate/exits.h"
#include "vgtool/translate/ir.h"
#include "vgtool/translate/simulate.h"

#include "pub_tool_options.h"

void instrument_set_defaults(void)
{
    /* Only the stack pointer need be exact at each memory access, as in callgrind. */
    VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdSpAtMemAccess;
    VG_(clo_px_file_backed) = VexRegUpdSpAtMemAccess;
}

void instrument_init(void)
{
    /* Chasing runs some instructions speculatively, and hides calls inside superblocks. */
    VG_(clo_vex_control).guest_chase = False;
    /* An unrolled loop has lost its jumps, and runs one instruction at several places. */
    if (options.cache_sim || options.branch_sim || options.collect_jumps)
        VG_(clo_vex_control).iropt_unroll_thresh = 0;
}

/* Whether a jump that is not taken leaves the superblock too, or goes round its unrolled loop. */
static Bool jumps_either_way(const Segment *segment)
{
    const IRSB *in = segment->superblock;
    Int next = segment->end + 1;

    if (!segment_exit(segment) || segment_exit(segment)->Ist.Exit.jk != Ijk_Boring)
        return False;
    while (next < in->stmts_used && in->stmts[next]->tag == Ist_NoOp)
        next++;
    if (next == in->stmts_used)
        return in->jumpkind == Ijk_Boring;
    return in->stmts[next]->tag == Ist_IMark &&
           in->stmts[next]->Ist.IMark.addr < segment->next_instruction;
}

/* VEX sets the program counter before a conditional jump, although every way out of the superblock
 * sets it again, and in a loop it is right already. Returns that statement, or -1. */
static Int find_dead_store(const Segment *segment)
{
    const IRSB *in = segment->superblock;

    if (!jumps_either_way(segment))
        return -1;
    for (Int i = segment->end - 1; i >= segment->first; i--) {
        const IRStmt *statement = in->stmts[i];
        if (statement->tag == Ist_Put && statement->Ist.Put.offset == in->offsIP)
            return i;
        if (statement->tag != Ist_IMark && statement->tag != Ist_NoOp &&
            (statement->tag != Ist_WrTmp || statement->Ist.WrTmp.data->tag == Iex_Load))
            break;
    }
    return -1;
}

static void emit_segment(Emitter *emitter)
{
    const Segment *segment = emitter->segment;
    IRStmt *const *statements = segment->superblock->stmts;
    Int dead_store = find_dead_store(segment);
    UWord access = 0;

    if (faults_are_precise() && !segment->is_empty)
        addStmtToIRSB(emitter->out, IRStmt_Put(CORE_POSITION_OFFSET, ir_word(segment->block->id)));
    for (Int i = segment->first; i < segment->end; i++) {
        if (i != dead_store)
            addStmtToIRSB(emitter->out, statements[i]);
        for (; access < segment->accesses.count && segment->accesses.items[access].statement == i;
             access++)
            simulate_access(emitter, segment->block, &segment->accesses.items[access]);
    }

    /* Counting comes last, so that a fault leaves the counters and the clock in step. */
    if (segment->is_empty)
        return;
    emit_run(emitter, segment->block);
    simulate_segment_end(emitter);
}

static Bool is_plain_jump(const IRSB *superblock, Int first)
{
    for (Int i = first; i < superblock->stmts_used; i++)
        if (superblock->stmts[i]->tag == Ist_Exit)
            return False;
    return superblock->jumpkind == Ijk_Boring;
}

static IRExpr *argument(IRSB *out, UInt number, UWord otherwise)
{
    return number != 0 ? ir_get(out, arch_argument_offset(number - 1)) : ir_word(otherwise);
}

/* All the registers are up to date at the start of a superblock. */
static void watch_allocator(IRSB *out, Addr address, const Function *function)
{
    const Allocator *allocator = allocator_at(address);

    if (allocator)
        IR_CALL(out, NULL, heap_enter,
                mkIRExprVec_6(ir_pointer(allocator), ir_pointer(function),
                              ir_word(allocator_is_in_glibc(function)), argument(out, 1, 0),
                              argument(out, allocator->size, 0),
                              argument(out, allocator->count, 1)));
}

/* For code that whoever leads to it may have taken for another function's. */
static void check_context(IRSB *out, Function *function)
{
    IRExpr *context = ir_load(out, ir_pointer(&context_running));
    IRExpr *running = ir_load(out, ir_offset(out, context, offsetof(Context, function)));
    IRExpr *is_unknown = ir_binop(out, Iop_CmpEQ64, running, ir_word(0));

    running = ir_assign(out, IRExpr_ITE(is_unknown, ir_pointer(function), running));
    IR_CALL(out, ir_binop(out, Iop_CmpNE64, running, ir_pointer(function)), stack_run_in,
            mkIRExprVec_1(ir_pointer(function)));
}

Int instrument_first_mark(const IRSB *superblock)
{
    Int first = 0;

    while (first < superblock->stmts_used && superblock->stmts[first]->tag != Ist_IMark)
        first++;
    return first;
}

void instrument(Emitter *emitter, const IRSB *in, Addr reached_at, Addr return_address)
{
    Segment *segment = emitter->segment;
    Int first = instrument_first_mark(in);
    Addr address = in->stmts[first]->Ist.IMark.addr;
    Bool counts_exits = emitter->counts && !emitter->is_trace;

    /* What comes before the first instruction is the core's own. */
    for (Int i = 0; i < first; i++)
        addStmtToIRSB(emitter->out, in->stmts[i]);
    if (counts_exits)
        emit_countdown(emitter, reached_at);

    Place place = place_at(address, REACHED_BY_JUMP, stack_code_top(stack_running)->arc->callee);
    if (!place.function && (!transfer_stub_caller || !is_plain_jump(in, first)))
        place = (Place){.function = function_unnamed(address)};
    if (place.function && (!place.is_certain || address != reached_at))
        check_context(emitter->out, place.function);
    if (options.heap && place.function)
        watch_allocator(emitter->out, address, place.function);

    segment_start(segment, in, first, place);
    for (segment_read_next(segment); !segment_is_last(segment); segment_read_next(segment)) {
        emit_segment(emitter);
        if (segment_exit(segment)) {
            exits_follow_side(emitter, segment_exit(segment));
            addStmtToIRSB(emitter->out, in->stmts[segment->end]);
        }
    }
    emit_segment(emitter);
    if (counts_exits && !is_plain_jump(in, first))
        emit_increment(emitter, &emitter->counts->runs_to_end);
    exits_follow_final(emitter, return_address);
}
