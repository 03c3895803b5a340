/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/instrument.h"

#include "vgtool/counters.h"
#include "vgtool/flow.h"
#include "vgtool/ir.h"
#include "vgtool/journal.h"
#include "vgtool/options.h"
#include "vgtool/segment.h"
#include "vgtool/simulate.h"
#include "vgtool/systime.h"
#include "vgtool/threads.h"
#include "vgtool/transfer.h"

#include "pub_tool_options.h"

typedef struct {
    IRSB *out;
    Int shadow_offset;
    const Segment *segment;
    IRExpr *base, *clock; /* NULL until they are needed */
} Emitter;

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
    VG_(clo_vex_control).iropt_unroll_thresh = 0;
}

static IRExpr *read_clock(Emitter *emitter)
{
    if (!emitter->clock)
        emitter->clock =
            ir_get(emitter->out, emitter->shadow_offset + (Int)offsetof(ShadowRegisters, clock));
    return emitter->clock;
}

static IRExpr *read_stack_pointer(const Emitter *emitter)
{
    const Segment *segment = emitter->segment;

    return segment->stack_pointer ? segment->stack_pointer
                                  : ir_get(emitter->out, segment->stack_pointer_offset);
}

static void count(Emitter *emitter, const Block *block, IRExpr *amount)
{
    IRSB *out = emitter->out;

    if (!emitter->base)
        emitter->base =
            ir_get(out, emitter->shadow_offset + (Int)offsetof(ShadowRegisters, counters_base));
    ir_add_to(out, emitter->base, counters_count_offset(block->id), amount);
    ir_store(out, ir_offset(out, emitter->base, counters_flag_offset(block->id)),
             ir_unop(out, Iop_64to8, emitter->base));
}

static void count_segment(Emitter *emitter)
{
    const Segment *segment = emitter->segment;

    if (segment->is_empty)
        return;
    if (segment->block->kind == BLOCK_CODE)
        count(emitter, segment->block, ir_word(1));
    if (segment->instructions != 0) {
        emitter->clock = ir_offset(emitter->out, read_clock(emitter), segment->instructions);
        addStmtToIRSB(emitter->out,
                      IRStmt_Put(emitter->shadow_offset + (Int)offsetof(ShadowRegisters, clock),
                                 emitter->clock));
    }
}

/* The arguments that most of flow.h takes. */
static IRExpr **arguments(Emitter *emitter, const void *origin, IRExpr *target)
{
    return mkIRExprVec_4(ir_pointer(origin), target, read_stack_pointer(emitter),
                         read_clock(emitter));
}

/* It does no harm for a branch that is not taken, so it needs no guard. */
static void enter_stub(const Emitter *emitter)
{
    ir_store(emitter->out, ir_pointer(&transfer_stub_caller), ir_pointer(emitter->segment->block));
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

static Bool is_within(const Place *place, Addr address)
{
    return address - place->start < place->end - place->start;
}

static void jump_to(Emitter *emitter, Addr target, IRExpr *guard)
{
    const Segment *segment = emitter->segment;
    Block *site = segment->block;
    Place place = segment->place;

    if (!is_within(&place, target))
        place = place_at(target, REACHED_BY_JUMP, site->function);

    if (place.function == site->function) {
        if (options.collect_jumps && target != segment->next_instruction)
            count(emitter, block_jump(site, target),
                  guard ? ir_unop(emitter->out, Iop_1Uto64, guard) : ir_word(1));
    } else if (!place.function) {
        enter_stub(emitter);
    } else if (place.is_entry) {
        IR_CALL(emitter->out, guard, flow_tail_call,
                arguments(emitter, arc_get(site, site->function, place.function), ir_word(target)));
    } else {
        IR_CALL(emitter->out, guard, flow_transfer, arguments(emitter, site, ir_word(target)));
    }
}

static void jump_indirectly(Emitter *emitter, IRExpr *target)
{
    const Segment *segment = emitter->segment;
    IRSB *out = emitter->out;
    IRExpr *leaves = NULL;

    /* A switch stays within its function. */
    if (segment->place.start != segment->place.end && !segment->loads_stack_pointer)
        leaves = ir_binop(out, Iop_CmpLE64U, ir_word(segment->place.end - segment->place.start),
                          ir_offset(out, target, -(Word)segment->place.start));
    if (options.collect_jumps)
        IR_CALL(out, NULL, flow_count_jump, mkIRExprVec_2(ir_pointer(segment->block), target));
    IR_CALL(out, leaves, flow_transfer, arguments(emitter, segment->block, target));
}

static void call_to(Emitter *emitter, Addr target)
{
    Block *site = emitter->segment->block;

    if (target == emitter->segment->next_instruction && is_within(&emitter->segment->place, target))
        return; /* it only wants to know its own address */

    Function *callee = place_at(target, REACHED_BY_CALL, NULL).function;
    if (!callee)
        enter_stub(emitter);
    else
        IR_CALL(emitter->out, NULL, flow_call,
                mkIRExprVec_3(ir_pointer(arc_get(site, site->function, callee)),
                              read_stack_pointer(emitter), read_clock(emitter)));
}

static void warn_undecodable(Addr address, const Function *function)
{
    journal_warn("Valgrind cannot decode an instruction in %s (%s). %s", name_text(function->name),
                 name_text(function->object), arch_undecodable_advice(address));
}

static void follow_final_exit(Emitter *emitter)
{
    const Segment *segment = emitter->segment;
    IRJumpKind kind = segment->superblock->jumpkind;
    IRExpr *target = segment->superblock->next;
    Bool is_direct = target->tag == Iex_Const;
    Addr address = is_direct ? target->Iex.Const.con->Ico.U64 : 0;

    if (kind == Ijk_NoDecode) {
        if (segment->place.function && arch_undecodable_advice(address))
            IR_CALL(emitter->out, NULL, warn_undecodable,
                    mkIRExprVec_2(target, ir_pointer(segment->place.function)));
    } else if (segment->block->kind == BLOCK_STUB) {
        leave_stub(emitter, target);
    } else if (kind == Ijk_Ret) {
        IR_CALL(emitter->out, NULL, flow_return, arguments(emitter, segment->block, target));
    } else if (segment->block->ends_in_call && is_direct) {
        call_to(emitter, address);
    } else if (segment->block->ends_in_call) {
        IR_CALL(emitter->out, NULL, flow_transfer, arguments(emitter, segment->block, target));
    } else if (kind == Ijk_Sys_syscall) {
        if (options.systime_unit_ns != 0)
            ir_store(emitter->out, ir_pointer(&systime_block), ir_pointer(segment->block));
    } else if (kind == Ijk_Boring && is_direct) {
        jump_to(emitter, address, NULL);
    } else if (kind == Ijk_Boring) {
        jump_indirectly(emitter, target);
    }
}

static void emit_segment(Emitter *emitter, Simulation *simulation)
{
    const Segment *segment = emitter->segment;
    IRStmt *const *statements = segment->superblock->stmts;
    UWord access = 0;

    for (Int i = segment->first; i < segment->end; i++) {
        addStmtToIRSB(emitter->out, statements[i]);
        for (; access < segment->accesses.count && segment->accesses.items[access].statement == i;
             access++)
            simulate_access(simulation, segment->block, &segment->accesses.items[access]);
    }

    /* Counting comes last, so that a fault leaves the counters and the clock in step. */
    count_segment(emitter);
    if (!segment->is_empty)
        simulate_segment_end(simulation, segment);

    if (segment_is_last(segment)) {
        follow_final_exit(emitter);
        return;
    }
    IRStmt *exit = statements[segment->end];
    if (exit->Ist.Exit.jk == Ijk_Boring && segment->block->kind == BLOCK_CODE)
        jump_to(emitter, exit->Ist.Exit.dst->Ico.U64, exit->Ist.Exit.guard);
    addStmtToIRSB(emitter->out, exit);
}

static Bool is_plain_jump(const IRSB *superblock, Int first)
{
    for (Int i = first; i < superblock->stmts_used; i++)
        if (superblock->stmts[i]->tag == Ist_Exit)
            return False;
    return superblock->jumpkind == Ijk_Boring;
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word)
{
    static Segment segment;
    Emitter emitter = {deepCopyIRSBExceptStmts(in), layout->total_sizeB, &segment, NULL, NULL};
    Simulation simulation = {.out = emitter.out};
    Int first = 0;

    /* What comes before the first instruction is the core's own. */
    for (; first < in->stmts_used && in->stmts[first]->tag != Ist_IMark; first++)
        addStmtToIRSB(emitter.out, in->stmts[first]);
    if (first == in->stmts_used)
        return emitter.out;

    /* The core translates before it says who runs. */
    thread_arrive(thread_run(closure->tid));

    Addr address = in->stmts[first]->Ist.IMark.addr;
    Place place = place_at(address, REACHED_BY_JUMP, stack_code_top(stack_running)->arc->callee);
    if (!place.function && (!transfer_stub_caller || !is_plain_jump(in, first)))
        place = (Place){.function = function_unnamed(address)};

    segment_start(&segment, in, first, layout->offset_SP, place);
    while (segment_read_next(&segment))
        emit_segment(&emitter, &simulation);
    return emitter.out;
}
