/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/translate/emitter.h"

#include "vgtool/base/metrics.h"
#include "vgtool/core/core.h"
#include "vgtool/costs/contexts.h"
#include "vgtool/translate/ir.h"

#define SHADOW(emitter, field) ((emitter)->shadow_offset + (Int)offsetof(ShadowRegisters, field))

IRExpr *emit_read_clock(Emitter *emitter)
{
    if (!emitter->clock)
        emitter->clock = ir_get(emitter->out, SHADOW(emitter, clock));
    return emitter->clock;
}

IRExpr *emit_read_stack_pointer(const Emitter *emitter)
{
    const Segment *segment = emitter->segment;

    return segment->stack_pointer ? segment->stack_pointer
                                  : ir_get(emitter->out, segment->stack_pointer_offset);
}

/* It is computed anew each time, so that its use can fold it in. */
static IRExpr *counter_address(Emitter *emitter, Block *block)
{
    if (!emitter->slots)
        emitter->slots = ir_get(emitter->out, SHADOW(emitter, slots));
    return ir_offset(emitter->out, emitter->slots, (Word)(context_slot_of(block) * sizeof(ULong)));
}

void emit_count(Emitter *emitter, Block *block, IRExpr *amount)
{
    IRSB *out = emitter->out;

    if (block != emitter->counted) {
        emitter->count = ir_load(out, counter_address(emitter, block));
        emitter->counted = block;
    }
    emitter->count = ir_binop(out, Iop_Add64, emitter->count, amount);
    ir_store(out, counter_address(emitter, block), emitter->count);
}

void emit_advance_clock(Emitter *emitter, UInt instructions)
{
    if (instructions == 0)
        return;
    emitter->clock = ir_offset(emitter->out, emit_read_clock(emitter), instructions);
    addStmtToIRSB(emitter->out, IRStmt_Put(SHADOW(emitter, clock), emitter->clock));
}

void emit_run(Emitter *emitter, Block *block, UInt instructions)
{
    /* A loop is quicker if it keeps both in registers. */
    if (emitter->is_unrolled) {
        emit_count(emitter, block, ir_word(1));
        emit_advance_clock(emitter, instructions);
    } else {
        core_add_increments(emitter->out, counter_address(emitter, block), instructions);
        emitter->clock = NULL;
    }
}
