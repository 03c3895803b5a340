/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/translate/exits.h"

#include "vgtool/base/guest.h"
#include "vgtool/base/options.h"
#include "vgtool/control/systime.h"
#include "vgtool/heap/heap.h"
#include "vgtool/journal/journal.h"
#include "vgtool/stacks/flow.h"
#include "vgtool/stacks/transfer.h"
#include "vgtool/translate/ir.h"
#include "vgtool/translate/simulate.h"
#include "vgtool/translate/transfers.h"

static Bool is_within(const Place *place, Addr address)
{
    return address - place->start < place->end - place->start;
}

static Addr constant_of(const IRExpr *expression)
{
    return expression->Iex.Const.con->Ico.U64;
}

/* The arguments of flow.h's helpers, for any target. */
static IRExpr **arguments(const Emitter *emitter, const void *origin, IRExpr *target)
{
    return mkIRExprVec_3(ir_pointer(origin), target, emit_read_stack_pointer(emitter));
}

static Place place_from(const Segment *segment, Addr target)
{
    if (segment->superblock->jumpkind == Ijk_Call && segment_is_last(segment))
        return place_at(target, REACHED_BY_CALL, NULL);
    if (is_within(&segment->place, target))
        return (Place){.function = segment->place.function};
    return place_at(target, REACHED_BY_JUMP, segment->place.function);
}

static Bool stays_in_function(const Block *site, Place place)
{
    return !site->ends_in_call && place.function == site->function;
}

/* Of a call or tail call to another function, or NULL. The job may put another function in the
 * place of generated code, and leave this code be. */
static Arc *fixed_arc(Block *site, Addr target, Place place)
{
    return place.function && object_at(target)->is_elf && !stays_in_function(site, place) &&
                   (site->ends_in_call || place.is_entry)
               ? context_arc(site, place.function)
               : NULL;
}

/* A call or jump to a known address, if `guard` is NULL or holds. */
static void go_to(Emitter *emitter, Addr target, Place place, IRExpr *guard)
{
    Block *site = emitter->segment->block;
    const Arc *arc = fixed_arc(site, target, place);
    IRSB *out = emitter->out;

    if (!place.function) {
        /* It does no harm if the branch is not taken, so it needs no guard. */
        ir_store(out, ir_pointer(&transfer_stub_caller), ir_pointer(site));
    } else if (stays_in_function(site, place)) {
        if (options.collect_jumps && target != emitter->segment->next_instruction)
            emit_count(emitter, block_jump(site, target),
                       guard ? ir_unop(out, Iop_1Uto64, guard) : ir_word(1));
    } else if (!arc) {
        IR_CALL(out, guard, flow_transfer, arguments(emitter, site, ir_word(target)));
    } else if (emitter->is_trace && !guard && !arc->is_watched) {
        emit_call(emitter, arc);
    } else {
        IR_CALL(out, guard, arc->is_call ? flow_call : flow_tail_call,
                mkIRExprVec_2(ir_pointer(arc), emit_read_stack_pointer(emitter)));
    }
}

void exits_follow_side(Emitter *emitter, const IRStmt *exit)
{
    Addr target = exit->Ist.Exit.dst->Ico.U64;

    if (exit->Ist.Exit.jk == Ijk_Boring)
        go_to(emitter, target, place_from(emitter->segment, target), exit->Ist.Exit.guard);
}

static void watch_targets(const Emitter *emitter, IRExpr *target)
{
    ExitCounts *counts = emitter->counts;

    if (!counts || emitter->is_trace)
        return;
    if (!counts->targets)
        counts->targets = memory_permanent(sizeof(Targets));
    IR_CALL(emitter->out, NULL, targets_vote, mkIRExprVec_2(ir_pointer(counts->targets), target));
}

static Addr common_target(const Emitter *emitter, UInt rank)
{
    return emitter->is_trace ? exit_counts_common_target(emitter->counts, rank) : 0;
}

/* Unless generated code could not follow it without a helper. */
static void add_way(Choice *choice, Block *site, Addr target, Place place)
{
    Way way = {target, target_variable(target), fixed_arc(site, target, place)};

    if (way.variable && (way.arc ? !way.arc->is_watched : stays_in_function(site, place)))
        choice->ways[choice->count++] = way;
}

static void go_first_way(Emitter *emitter, const Choice *choice)
{
    if (choice->ways[0].arc)
        emit_call(emitter, choice->ways[0].arc);
    emitter->out->next = ir_word(choice->ways[0].address);
    emitter->out->jumpkind = Ijk_Boring;
}

/* Does the work of a stub that only jumps. False if the code at `address` must be run. */
static Bool bypass_stub(Emitter *emitter, Addr address)
{
    Block *site = emitter->segment->block;
    Choice choice = {.site = site, .stub = address};
    Stub stub;
    Addr target;

    if (options.branch_sim || options.collect_jumps || !arch_decode_stub(address, &stub) ||
        !stub.only_jumps || !guest_read(&target, stub.table_entry, sizeof target) ||
        !object_at(target)->is_elf)
        return False;
    add_way(&choice, site, target, place_at(target, REACHED_BY_CALL, NULL));
    if (choice.count == 0)
        return False;

    Block *use = block_stub_bypass(address, &stub, site);
    emit_choice(emitter, &choice, ir_load(emitter->out, ir_word(stub.table_entry)));
    if (options.cache_sim)
        simulate_stub(emitter, use, stub.table_entry);
    emit_run(emitter, use);
    go_first_way(emitter, &choice);
    return True;
}

static void go_directly(Emitter *emitter, Addr target)
{
    Place place = place_from(emitter->segment, target);

    if (place.function || !emitter->is_trace || !bypass_stub(emitter, target))
        go_to(emitter, target, place, NULL);
}

static void go_indirectly(Emitter *emitter, IRExpr *target)
{
    const Segment *segment = emitter->segment;
    IRSB *out = emitter->out;
    Bool is_jump = !segment->block->ends_in_call;
    Bool is_plain = !is_jump || !(segment->loads_stack_pointer || options.collect_jumps);
    Choice choice = {.site = segment->block};
    IRExpr *leaves = NULL;

    /* A switch stays within its function. */
    if (is_jump && !segment->loads_stack_pointer) {
        choice.start = segment->place.start;
        choice.end = segment->place.end;
    }
    watch_targets(emitter, target);
    for (UInt rank = 0; is_plain && rank < TARGETS_KEPT; rank++) {
        Addr common = common_target(emitter, rank);
        if (object_at(common)->is_elf)
            add_way(&choice, segment->block, common, place_from(segment, common));
    }
    if (choice.count != 0) {
        emit_choice(emitter, &choice, target);
        go_first_way(emitter, &choice);
        return;
    }

    if (is_jump && options.collect_jumps)
        IR_CALL(out, NULL, flow_count_jump, mkIRExprVec_2(ir_pointer(segment->block), target));
    if (choice.start != choice.end)
        leaves = ir_binop(out, Iop_CmpLE64U, ir_word(choice.end - choice.start),
                          ir_offset(out, target, -(Word)choice.start));
    IR_CALL(out, leaves, flow_transfer, arguments(emitter, segment->block, target));
}

static void go_back(Emitter *emitter, IRExpr *target, Addr return_address)
{
    IRSB *out = emitter->out;
    Choice choice = {.count = return_address != 0, .ways = {{.address = return_address}}};

    if (emitter->is_trace)
        emit_return(emitter, target);
    else if (options.heap)
        IR_CALL(out, NULL, heap_return,
                mkIRExprVec_4(ir_pointer(emitter->segment->block), target,
                              emit_read_stack_pointer(emitter), ir_get(out, ARCH_RESULT_OFFSET)));
    else
        IR_CALL(out, NULL, flow_return, arguments(emitter, emitter->segment->block, target));
    watch_targets(emitter, target);
    for (UInt rank = 0; return_address == 0 && rank < TARGETS_KEPT; rank++)
        if (common_target(emitter, rank) != 0)
            choice.ways[choice.count++].address = common_target(emitter, rank);
    if (choice.count != 0) {
        emit_choice(emitter, &choice, target);
        go_first_way(emitter, &choice);
    }
}

static void leave_stub(Emitter *emitter, IRExpr *target)
{
    Block *stub = emitter->segment->block;
    Bool pushes = emitter->segment->sets_stack_pointer;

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

void exits_follow_final(Emitter *emitter, Addr return_address)
{
    const Segment *segment = emitter->segment;
    IRJumpKind kind = segment->superblock->jumpkind;
    IRExpr *target = segment->superblock->next;

    emitter->out->next = target;
    emitter->out->jumpkind = kind;
    if (kind == Ijk_NoDecode) {
        if (arch_undecodable_advice(constant_of(target)))
            IR_CALL(emitter->out, NULL, warn_undecodable,
                    mkIRExprVec_2(target, ir_pointer(segment->place.function)));
    } else if (kind == Ijk_Sys_syscall) {
        if (options.systime_unit_ns != 0)
            ir_store(emitter->out, ir_pointer(&systime_block), ir_pointer(segment->block));
    } else if (kind == Ijk_Ret) {
        go_back(emitter, target, return_address);
    } else if (kind != Ijk_Boring && kind != Ijk_Call && kind != Ijk_NoRedir) {
        return;
    } else if (segment->block->kind == BLOCK_STUB) {
        leave_stub(emitter, target);
    } else if (target->tag != Iex_Const) {
        go_indirectly(emitter, target);
    } else if (!calls_next_instruction(segment, constant_of(target))) {
        go_directly(emitter, constant_of(target));
    }
}
