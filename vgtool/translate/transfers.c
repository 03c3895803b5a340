/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/translate/transfers.h"

#include "vgtool/base/options.h"
#include "vgtool/core/inserts.h"
#include "vgtool/core/postponed.h"
#include "vgtool/heap/heap.h"
#include "vgtool/stacks/flow.h"
#include "vgtool/stacks/transfer.h"

#define GUEST_SP at(RBP, ARCH_STACK_POINTER_OFFSET)
#define GUEST_IP at(RBP, ARCH_IP_OFFSET)

/* In all of this file %rdx is a frame, %rax its arc, and %r11 the context that is to run. */
#define FRAME(field) AT_FIELD(RDX, Frame, field)
#define ARC(field) AT_FIELD(RAX, Arc, field)
#define CONTEXT(field) AT_FIELD(R11, Context, field)

static void rarely_unless_equal(Operation comparison, Register with, Operand operand)
{
    asm_op(comparison, with, operand);
    asm_rarely(IF_NOT_EQUAL);
}

static void rarely_unless(ConstantOperation comparison, Operand operand, Int constant)
{
    asm_op_constant(comparison, operand, constant);
    asm_rarely(IF_NOT_EQUAL);
}

static void copy(Operand to, Operand from)
{
    asm_op(LOAD, RCX, from);
    asm_op(STORE, RCX, to);
}

/* It leaves the flags as they are. */
static void read_clock(Register to, UInt column)
{
    asm_op(LOAD, to, at_variable(&metrics.now[column]));
    asm_op(LOAD_ADDRESS, to, at(to, postponed_amount(&metrics.now[column])));
}

static void check_owner(void)
{
    asm_op(LOAD | OF_32_BITS, RCX, at_variable(&contexts_owner));
    rarely_unless_equal(COMPARE | OF_32_BITS, RCX, CONTEXT(owner));
}

static void run_context(void)
{
    asm_op(STORE, R11, at_variable(&context_running));
    copy(at_variable(&context_running_slots), CONTEXT(slots));
    insert_variable_in_rcx = &context_running_slots;
}

static void finish_slow_path(const void *helper)
{
    postponed_write_additions(1);
    insert_call_and_stay(helper);
    postponed_write_additions(-1);
    asm_op(LOAD, RCX, at_variable(&context_running_slots));
    asm_jump_back();
    asm_end_rare();
}

static void write_call(const void *data, Register unused)
{
    const Arc *arc = data;

    asm_op(LOAD, R11, at_variable(&context_running));
    asm_op(LOAD, R11, CONTEXT(callees));
    asm_op(LOAD, R11, at(R11, (Word)(arc->slot * sizeof(Context *))));
    asm_op(TEST, R11, in(R11));
    asm_rarely(IF_EQUAL);
    check_owner();
    asm_op(LOAD, RDX, at_variable(&stack_top));
    rarely_unless(COMPARE_CONSTANT | OF_32_BITS, FRAME(flags), 0);
    asm_set(RAX, (UWord)arc);
    rarely_unless(COMPARE_BYTE, ARC(is_touched), True);
    if (!arc->is_call) {
        asm_op(LOAD, RCX, GUEST_SP);
        rarely_unless_equal(COMPARE, RCX, FRAME(sp));
    }
    asm_op(LOAD, RCX, ARC(callee));
    if (!arc->is_call)
        rarely_unless(COMPARE_CONSTANT, AT_FIELD(RCX, Function, active), 0);

    asm_op_constant(ADD_CONSTANT, AT_FIELD(RCX, Function, active), 1);
    asm_op_constant(ADD_CONSTANT, ARC(calls), 1);
    asm_op_constant(ADD_CONSTANT, in(RDX), sizeof(Frame));
    asm_op(STORE, RDX, at_variable(&stack_top));
    asm_op(STORE, RAX, FRAME(arc));
    copy(FRAME(sp), GUEST_SP);
    copy(FRAME(outer), at_variable(&context_running));
    for (UInt i = 0; i < metrics.inline_count; i++) {
        read_clock(RCX, i);
        asm_op(STORE, RCX, FRAME(entered[i]));
    }
    if (metrics.count > metrics.inline_count)
        asm_op_constant(STORE_BYTE, FRAME(has_readings), False);
    run_context();
    asm_op_constant(ADD_CONSTANT, at(RCX, SLOT_OF_CALLS), 1);

    asm_begin_rare();
    asm_set(RAX, (UWord)arc);
    asm_op(LOAD, R11, GUEST_SP);
    finish_slow_path(arc->is_call ? flow_call : flow_tail_call);
}

void emit_call(const Emitter *emitter, const Arc *arc)
{
    insert_add(emitter->out, INSERT_TRANSFER, write_call, arc, NULL);
}

static void write_return(const void *site, Register target)
{
    asm_op(LOAD, RDX, at_variable(&stack_top));
    asm_op(LOAD, RAX, FRAME(arc));
    rarely_unless_equal(COMPARE, target, ARC(quick_return));
    asm_op(LOAD, RCX, GUEST_SP);
    asm_op_constant(ADD_CONSTANT, in(RCX), -ARCH_RETURN_ADDRESS_SIZE);
    rarely_unless_equal(COMPARE, RCX, FRAME(sp));
    if (options.heap) {
        asm_op(LOAD, R11, at_variable(&stack_running));
        asm_op(COMPARE, RCX, AT_FIELD(R11, Stack, allocator_sp));
        asm_rarely(IF_EQUAL);
    }
    asm_op(LOAD, R11, FRAME(outer));
    check_owner();
    if (metrics.count > metrics.inline_count)
        rarely_unless(COMPARE_BYTE, FRAME(has_readings), False);

    asm_op_constant(ADD_CONSTANT, at_variable(&stack_top), -(Int)sizeof(Frame));
    run_context();
    asm_op(LOAD, R11, ARC(callee));
    asm_op_constant(ADD_CONSTANT, AT_FIELD(R11, Function, active), -1);
    for (UInt i = 0; i < metrics.inline_count; i++) {
        /* Only the outermost frame of a function is charged. */
        if (i != 0) {
            asm_op(LOAD, R11, ARC(callee));
            asm_op_constant(COMPARE_CONSTANT, AT_FIELD(R11, Function, active), 0);
        }
        read_clock(R11, i);
        asm_op(LOAD_IF_NOT_EQUAL, R11, FRAME(entered[i]));
        asm_op(SUBTRACT, R11, FRAME(entered[i]));
        asm_op(ADD_TO_OPERAND, R11, ARC(inclusive[i]));
    }

    asm_begin_rare();
    asm_set(RAX, (UWord)site);
    asm_op(LOAD, R11, in(target));
    asm_op(LOAD, RDX, GUEST_SP);
    asm_op(LOAD, RCX, at(RBP, ARCH_RESULT_OFFSET));
    finish_slow_path(options.heap ? (void *)heap_return : (void *)flow_return);
}

void emit_return(const Emitter *emitter, IRExpr *target)
{
    insert_add(emitter->out, INSERT_TRANSFER, write_return, emitter->segment->block, target);
}

static void write_other_target(const Choice *choice, Register target)
{
    if (choice->stub != 0) {
        asm_set(RAX, (UWord)choice->site);
        asm_op(STORE, RAX, at_variable(&transfer_stub_caller));
        insert_go_to(choice->stub);
        return;
    }

    asm_op(STORE, target, GUEST_IP);
    if (choice->start != choice->end) {
        asm_set(RAX, -choice->start);
        asm_op(ADD, RAX, in(target));
        asm_op_constant(COMPARE_CONSTANT, in(RAX), (Int)(choice->end - choice->start - 1));
        asm_rarely(IF_ABOVE);
        insert_go_to_unknown();
        asm_begin_rare();
    }
    if (choice->site) {
        asm_op(LOAD, RSI, in(target));
        asm_set(RDI, (UWord)choice->site);
        asm_op(LOAD, RDX, GUEST_SP);
        asm_call(flow_transfer);
    }
    insert_go_to_unknown();
    if (choice->start != choice->end)
        asm_end_rare();
}

static void test_way(const Way *way, Register target)
{
    if (way->variable) {
        rarely_unless_equal(COMPARE, target, at_variable(way->variable));
    } else if ((Word)way->address == (Int)way->address) {
        rarely_unless(COMPARE_CONSTANT, in(target), (Int)way->address);
    } else {
        asm_set(RAX, way->address);
        rarely_unless_equal(COMPARE, target, in(RAX));
    }
}

static void test_first_way(const void *choice, Register target)
{
    test_way(((const Choice *)choice)->ways, target);
}

/* Each way is rare code of the one before it. */
static void write_other_ways(const void *data, Register target)
{
    const Choice *choice = data;

    for (UInt rank = 1; rank < choice->count; rank++) {
        test_way(&choice->ways[rank], target);
        asm_begin_rare();
    }
    write_other_target(choice, target);
    for (UInt rank = choice->count - 1; rank > 0; rank--) {
        asm_end_rare();
        if (choice->ways[rank].arc)
            write_call(choice->ways[rank].arc, NO_REGISTER);
        insert_go_to(choice->ways[rank].address);
    }
}

void emit_choice(const Emitter *emitter, const Choice *choice, IRExpr *target)
{
    Choice *kept = LibVEX_Alloc(sizeof *kept);

    *kept = *choice;
    insert_add_exit(emitter->out, test_first_way, write_other_ways, kept, target);
}
