/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/translate/emitter.h"

#include "vgtool/base/options.h"
#include "vgtool/core/inserts.h"
#include "vgtool/core/postponed.h"
#include "vgtool/core/traces.h"
#include "vgtool/costs/contexts.h"
#include "vgtool/translate/ir.h"

#include "libvex_trc_values.h"

IRExpr *emit_read_stack_pointer(const Emitter *emitter)
{
    return ir_get(emitter->out, ARCH_STACK_POINTER_OFFSET);
}

static Operand counter_of(const Block *block)
{
    Register slots = RCX;

    if (insert_variable_in_rcx != &context_running_slots) {
        if (options.cache_sim)
            slots = RAX; /* the caches have more use for %rcx */
        else
            insert_variable_in_rcx = &context_running_slots;
        asm_op(LOAD, slots, at_variable(&context_running_slots));
    }
    return at(slots, (Word)(block->slot * sizeof(ULong)));
}

static void write_count(const void *block, Register amount)
{
    asm_op(ADD_TO_OPERAND, amount, counter_of(block));
}

void emit_count(const Emitter *emitter, Block *block, IRExpr *amount)
{
    context_slot_of(block);
    insert_add(emitter->out, INSERT_PLAIN, write_count, block, amount);
}

static void write_run(const void *data, Register unused)
{
    const Block *block = data;
    Int costs[METRICS_MOST_INLINE] = {0};

    if (block->kind != BLOCK_STUB)
        asm_op_constant(ADD_CONSTANT, counter_of(block), 1);
    for (UInt i = 0; i < block->length; i++) {
        costs[METRIC_IR] += !block->instructions[i].is_continued;
        costs[METRIC_DR] += block->instructions[i].reads;
        costs[METRIC_DW] += block->instructions[i].writes;
    }
    for (UInt i = 0; i < METRICS_MOST_INLINE; i++)
        postponed_add(&metrics.now[i], costs[i]);
}

void emit_run(Emitter *emitter, Block *block)
{
    if (block->kind != BLOCK_STUB)
        context_slot_of(block);
    insert_add(emitter->out, INSERT_PLAIN, write_run, block, NULL);
    if (block->length > block->instructions[0].is_continued)
        emitter->accesses = 0;
}

typedef struct {
    const Int *runs_left;
    Addr address, private_address;
} Countdown;

static void write_countdown(const void *data, Register unused)
{
    const Countdown *countdown = data;

    asm_set(RAX, (UWord)countdown->runs_left);
    asm_op_constant(ADD_CONSTANT | OF_32_BITS, at(RAX, 0), -1);
    asm_rarely(IF_NEGATIVE);
    asm_begin_rare();
    asm_store(at(RBP, ARCH_DISCARD_START_OFFSET), countdown->private_address);
    asm_store(at(RBP, ARCH_DISCARD_SIZE_OFFSET), 1);
    insert_go_to_scheduler(countdown->address, VEX_TRC_JMP_INVALICACHE);
    asm_end_rare();
}

void emit_countdown(const Emitter *emitter, Addr address)
{
    insert_add(emitter->out, INSERT_PLAIN, write_countdown,
               INSERT_DATA(Countdown, &emitter->counts->runs_left, address, core_private_address()),
               NULL);
}

static void write_increment(const void *count, Register unused)
{
    asm_set(RAX, (UWord)count);
    asm_op_constant(ADD_CONSTANT | OF_32_BITS, at(RAX, 0), 1);
}

void emit_increment(const Emitter *emitter, UInt *count)
{
    insert_add(emitter->out, INSERT_PLAIN, write_increment, count, NULL);
}
