/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/translate/exits.h"

#include "vgtool/base/options.h"
#include "vgtool/control/systime.h"
#include "vgtool/heap/heap.h"
#include "vgtool/journal/journal.h"
#include "vgtool/stacks/flow.h"
#include "vgtool/stacks/transfer.h"
#include "vgtool/translate/ir.h"

static Bool is_within(const Place *place, Addr address)
{
    return address - place->start < place->end - place->start;
}

static Addr constant_of(const IRExpr *expression)
{
    return expression->Iex.Const.con->Ico.U64;
}

static void exit_if(const Emitter *emitter, IRExpr *guard, IRJumpKind kind, Addr target)
{
    addStmtToIRSB(emitter->out,
                  IRStmt_Exit(guard, kind, IRConst_U64(target), emitter->out->offsIP));
}

/* The arguments of flow.h's helpers, for a known callee and for any target. */
static IRExpr **arguments_to(Emitter *emitter, Function *callee)
{
    Block *site = emitter->segment->block;

    return mkIRExprVec_3(ir_pointer(context_arc(site, callee)), emit_read_stack_pointer(emitter),
                         emit_read_clock(emitter));
}

static IRExpr **arguments(Emitter *emitter, const void *origin, IRExpr *target)
{
    return mkIRExprVec_4(ir_pointer(origin), target, emit_read_stack_pointer(emitter),
                         emit_read_clock(emitter));
}

static Place place_from(const Segment *segment, Addr target)
{
    if (segment->superblock->jumpkind == Ijk_Call && segment_is_last(segment))
        return place_at(target, REACHED_BY_CALL, NULL);
    if (is_within(&segment->place, target))
        return (Place){.function = segment->place.function};
    return place_at(target, REACHED_BY_JUMP, segment->place.function);
}

/* A call or jump to a known address, if `guard` is NULL or holds. */
static void go_to(Emitter *emitter, Addr target, Place place, IRExpr *guard)
{
    Block *site = emitter->segment->block;
    IRSB *out = emitter->out;
    /* The job may put another function in the place of generated code, and leave this code be. */
    Bool is_fixed = object_at(target)->is_elf;

    if (!place.function) {
        /* It does no harm if the branch is not taken, so it needs no guard. */
        ir_store(out, ir_pointer(&transfer_stub_caller), ir_pointer(site));
    } else if (site->ends_in_call && is_fixed) {
        IR_CALL(out, guard, flow_call, arguments_to(emitter, place.function));
    } else if (!site->ends_in_call && place.function == site->function) {
        if (options.collect_jumps && target != emitter->segment->next_instruction)
            emit_count(emitter, block_jump(site, target),
                       guard ? ir_unop(out, Iop_1Uto64, guard) : ir_word(1));
    } else if (place.is_entry && is_fixed) {
        IR_CALL(out, guard, flow_tail_call, arguments_to(emitter, place.function));
    } else {
        IR_CALL(out, guard, flow_transfer, arguments(emitter, site, ir_word(target)));
    }
}

void exits_follow_side(Emitter *emitter, const IRStmt *exit)
{
    Addr target = exit->Ist.Exit.dst->Ico.U64;

    if (exit->Ist.Exit.jk == Ijk_Boring)
        go_to(emitter, target, place_from(emitter->segment, target), exit->Ist.Exit.guard);
}

/* The stub that the final exit leads to, if generated code could do its work instead. */
static Bool find_bypass(const Segment *segment, Addr target, Stub *stub)
{
    /* The simulators must see the stub's own accesses and branch. */
    return !options.cache_sim && !options.branch_sim && !is_within(&segment->place, target) &&
           arch_decode_stub(target, stub) && stub->only_jumps &&
           !place_at(target, REACHED_BY_JUMP, segment->place.function).function;
}

JumpTargets *exits_prepare(Emitter *emitter, Addr address)
{
    const Segment *segment = emitter->segment;
    const IRSB *in = segment->superblock;
    IRSB *out = emitter->out;
    Stub stub;

    if (!segment->place.function ||
        (in->jumpkind != Ijk_Boring && in->jumpkind != Ijk_Call && in->jumpkind != Ijk_Ret) ||
        (in->next->tag == Iex_Const && !find_bypass(segment, constant_of(in->next), &stub)))
        return NULL;

    JumpTargets *jumps = jump_targets_at(address);
    if (!jump_targets_are_known(jumps)) {
        addStmtToIRSB(out, IRStmt_Put(ARCH_DISCARD_START_OFFSET, ir_word(address)));
        addStmtToIRSB(out, IRStmt_Put(ARCH_DISCARD_SIZE_OFFSET, ir_word(1)));
        exit_if(emitter,
                ir_binop(out, Iop_CmpEQ64, ir_load(out, ir_pointer(&jumps->runs_left)), ir_word(0)),
                Ijk_InvalICache, address);
    }
    return jumps;
}

static void watch(const Emitter *emitter, JumpTargets *jumps, IRExpr *target)
{
    IR_CALL(emitter->out, NULL, jump_targets_watch, mkIRExprVec_2(ir_pointer(jumps), target));
}

/* What depends on the function at the target must stop holding when its library is unloaded. */
static IRExpr *compare_with_targets(IRSB *out, IROp comparison, IRExpr *target,
                                    const JumpTargets *jumps, UInt rank)
{
    return ir_binop(out, comparison, target, ir_load(out, ir_pointer(&jumps->targets[rank])));
}

static void go_through_stub(Emitter *emitter, Addr address, JumpTargets *jumps)
{
    Block *site = emitter->segment->block;
    IRSB *out = emitter->out;
    Stub stub;

    go_to(emitter, address, (Place){0}, NULL);
    arch_decode_stub(address, &stub);
    IRExpr *target = ir_load(out, ir_word(stub.table_entry));
    if (!jump_targets_are_known(jumps)) {
        watch(emitter, jumps, target);
        return;
    }

    Addr expected = jump_target_by_rank(jumps, 0);
    Place place = expected != 0 ? place_at(expected, REACHED_BY_CALL, NULL) : (Place){0};
    if (!place.function)
        return;
    exit_if(emitter, compare_with_targets(out, Iop_CmpNE64, target, jumps, 0), Ijk_Boring, address);
    emit_run(emitter, block_stub_bypass(address, &stub, site), stub.length);
    if (site->ends_in_call || place.function != site->function)
        go_to(emitter, expected, place, NULL);
    out->next = ir_word(expected);
}

static void go_indirectly(Emitter *emitter, IRExpr *target, JumpTargets *jumps)
{
    const Segment *segment = emitter->segment;
    IRSB *out = emitter->out;
    Bool is_jump = !segment->block->ends_in_call;
    IRExpr *leaves = NULL;

    if (jumps && !jump_targets_are_known(jumps))
        watch(emitter, jumps, target);
    for (UInt rank = 0;
         jumps && !(is_jump && segment->loads_stack_pointer) && rank < JUMP_TARGETS_KEPT; rank++) {
        Addr expected = jump_target_by_rank(jumps, rank);
        if (expected == 0)
            continue;
        IRExpr *as_expected = compare_with_targets(out, Iop_CmpEQ64, target, jumps, rank);
        go_to(emitter, expected, place_from(segment, expected), as_expected);
        exit_if(emitter, as_expected, Ijk_Boring, expected);
    }

    if (is_jump && options.collect_jumps)
        IR_CALL(out, NULL, flow_count_jump, mkIRExprVec_2(ir_pointer(segment->block), target));
    /* A switch stays within its function. */
    if (is_jump && segment->place.start != segment->place.end && !segment->loads_stack_pointer)
        leaves = ir_binop(out, Iop_CmpLE64U, ir_word(segment->place.end - segment->place.start),
                          ir_offset(out, target, -(Word)segment->place.start));
    IR_CALL(out, leaves, flow_transfer, arguments(emitter, segment->block, target));
}

static void go_back(Emitter *emitter, IRExpr *target, JumpTargets *jumps)
{
    IRSB *out = emitter->out;
    IRExpr **given = arguments(emitter, emitter->segment->block, target);

    if (options.heap)
        IR_CALL(
            out, NULL, heap_return,
            mkIRExprVec_5(given[0], given[1], given[2], given[3], ir_get(out, ARCH_RESULT_OFFSET)));
    else
        IR_CALL(out, NULL, flow_return, given);
    if (!jump_targets_are_known(jumps))
        watch(emitter, jumps, target);
    for (UInt rank = 0; rank < JUMP_TARGETS_KEPT; rank++) {
        Addr expected = jump_target_by_rank(jumps, rank);
        if (expected != 0)
            exit_if(emitter, ir_binop(out, Iop_CmpEQ64, target, ir_word(expected)), Ijk_Boring,
                    expected);
    }
}

static void leave_stub(Emitter *emitter, IRExpr *target)
{
    Block *stub = emitter->segment->block;
    Bool pushes = emitter->segment->stack_pointer != NULL;

    if (pushes && target->tag != Iex_Const)
        IR_CALL(emitter->out, NULL, flow_leave_stub_for_resolver, arguments(emitter, stub, target));
    else
        IR_CALL(emitter->out, NULL, flow_leave_stub, arguments(emitter, stub, target));
}

static void warn_undecodable(Addr address, const Function *function)
{
    journal_warn("Valgrind cannot decode an instruction in %s (%s). %s", name_text(function->name),
                 name_text(function->object), arch_undecodable_advice(address));
}

/* Such a call only asks for its own address. */
static Bool calls_next_instruction(const Segment *segment, Addr target)
{
    return segment->block->ends_in_call && target == segment->next_instruction &&
           is_within(&segment->place, target);
}

void exits_follow_final(Emitter *emitter, JumpTargets *jumps)
{
    const Segment *segment = emitter->segment;
    IRJumpKind kind = segment->superblock->jumpkind;
    IRExpr *target = segment->superblock->next;

    if (kind == Ijk_NoDecode) {
        if (arch_undecodable_advice(constant_of(target)))
            IR_CALL(emitter->out, NULL, warn_undecodable,
                    mkIRExprVec_2(target, ir_pointer(segment->place.function)));
    } else if (kind == Ijk_Sys_syscall) {
        if (options.systime_unit_ns != 0)
            ir_store(emitter->out, ir_pointer(&systime_block), ir_pointer(segment->block));
    } else if (kind == Ijk_Ret) {
        go_back(emitter, target, jumps);
    } else if (kind != Ijk_Boring && kind != Ijk_Call && kind != Ijk_NoRedir) {
        return;
    } else if (segment->block->kind == BLOCK_STUB) {
        leave_stub(emitter, target);
    } else if (target->tag != Iex_Const) {
        go_indirectly(emitter, target, jumps);
    } else if (jumps) {
        go_through_stub(emitter, constant_of(target), jumps);
    } else if (!calls_next_instruction(segment, constant_of(target))) {
        go_to(emitter, constant_of(target), place_from(segment, constant_of(target)), NULL);
    }
}
