/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/translate/emitter.h"

#include "vgtool/base/metrics.h"
#include "vgtool/costs/counters.h"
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

void emit_count(Emitter *emitter, const Block *block, IRExpr *amount)
{
    IRSB *out = emitter->out;

    if (!emitter->base)
        emitter->base = ir_get(out, SHADOW(emitter, counters_base));
    /* Each address is computed anew, so that its use can fold it in. */
    Word offset = counters_count_offset(block->id);
    if (block != emitter->counted) {
        ir_store(out, ir_offset(out, emitter->base, counters_flag_offset(block->id)),
                 ir_unop(out, Iop_64to8, emitter->base));
        emitter->count = ir_load(out, ir_offset(out, emitter->base, offset));
        emitter->counted = block;
    }
    emitter->count = ir_binop(out, Iop_Add64, emitter->count, amount);
    ir_store(out, ir_offset(out, emitter->base, offset), emitter->count);
}

void emit_advance_clock(Emitter *emitter, UInt instructions)
{
    if (instructions == 0)
        return;
    emitter->clock = ir_offset(emitter->out, emit_read_clock(emitter), instructions);
    addStmtToIRSB(emitter->out, IRStmt_Put(SHADOW(emitter, clock), emitter->clock));
}
