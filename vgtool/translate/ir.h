/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shorthand for adding flat IR, on words, to a superblock. Every expression returned is an atom. */
#ifndef ALGPROF_VGTOOL_TRANSLATE_IR_H
#define ALGPROF_VGTOOL_TRANSLATE_IR_H

#include "vgtool/base/arch.h"

#include "pub_tool_basics.h"
#include "pub_tool_machine.h"
#include "pub_tool_tooliface.h"

static inline IRExpr *ir_word(UWord value)
{
    return mkIRExpr_HWord(value);
}

static inline IRExpr *ir_pointer(const void *pointer)
{
    return ir_word((UWord)pointer);
}

static inline IRExpr *ir_assign(IRSB *out, IRExpr *value)
{
    IRTemp temporary = newIRTemp(out->tyenv, typeOfIRExpr(out->tyenv, value));

    addStmtToIRSB(out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static inline IRExpr *ir_unop(IRSB *out, IROp operation, IRExpr *operand)
{
    return ir_assign(out, IRExpr_Unop(operation, operand));
}

static inline IRExpr *ir_binop(IRSB *out, IROp operation, IRExpr *left, IRExpr *right)
{
    return ir_assign(out, IRExpr_Binop(operation, left, right));
}

static inline IRExpr *ir_offset(IRSB *out, IRExpr *base, Word offset)
{
    return offset == 0 ? base : ir_binop(out, Iop_Add64, base, ir_word(offset));
}

static inline IRExpr *ir_get(IRSB *out, Int offset)
{
    return ir_assign(out, IRExpr_Get(offset, Ity_I64));
}

static inline IRExpr *ir_load(IRSB *out, IRExpr *address)
{
    return ir_assign(out, IRExpr_Load(ARCH_ENDIANNESS, Ity_I64, address));
}

static inline void ir_store(IRSB *out, IRExpr *address, IRExpr *value)
{
    addStmtToIRSB(out, IRStmt_Store(ARCH_ENDIANNESS, address, value));
}

/* `guard` may be NULL. */
static inline void ir_call_named(IRSB *out, IRExpr *guard, const HChar *name, void *helper,
                                 IRExpr **arguments)
{
    IRDirty *call = unsafeIRDirty_0_N(0, name, VG_(fnptr_to_fnentry)(helper), arguments);

    if (guard)
        call->guard = guard;
    addStmtToIRSB(out, IRStmt_Dirty(call));
}

#define IR_CALL(out, guard, helper, arguments) ir_call_named(out, guard, #helper, helper, arguments)

#endif
