/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/float_modes.h"

#include "vgtool/core/registers.h"
#include "vgtool/translate/ir.h"

#include "pub_tool_libcbase.h"

#define EXTRA(field) ((Int)(EXTRA_REGISTERS_OFFSET + offsetof(ExtraRegisters, field)))

/* VEX calls a helper for each instruction that reads or writes a register of modes. */
typedef struct {
    const HChar *writer, *reader;
    Int offset;
    UWord initial;
    UWord forgotten; /* the modes that the guest state lacks */
} ModeRegister;

static const ModeRegister mode_registers[] = {
    {"amd64g_check_ldmxcsr", "amd64g_create_mxcsr", EXTRA(mxcsr), DEFAULT_MXCSR, 0x9fc0},
    {"amd64g_check_fldcw", "amd64g_create_fpucw", EXTRA(x87_control), DEFAULT_X87_CONTROL, 0x033f},
};

UWord float_modes_yield;

static Bool is_called(const IRCallee *callee, const HChar *name)
{
    return VG_(strcmp)(callee->name, name) == 0;
}

static const ModeRegister *mode_register_of(const IRStmt *statement)
{
    if (statement->tag != Ist_WrTmp || statement->Ist.WrTmp.data->tag != Iex_CCall)
        return NULL;

    const IRCallee *callee = statement->Ist.WrTmp.data->Iex.CCall.cee;
    for (UInt i = 0; i < sizeof mode_registers / sizeof mode_registers[0]; i++)
        if (is_called(callee, mode_registers[i].writer) ||
            is_called(callee, mode_registers[i].reader))
            return &mode_registers[i];
    return NULL;
}

static Bool resets_x87(const IRStmt *statement)
{
    return statement->tag == Ist_Dirty &&
           (is_called(statement->Ist.Dirty.details->cee, "amd64g_dirtyhelper_FLDENV") ||
            is_called(statement->Ist.Dirty.details->cee, "amd64g_dirtyhelper_FINIT"));
}

/* The x87's registers are the guest state's only array. Its status word is built from FC3210. */
static Bool uses_x87(const IRStmt *statement)
{
    const IRExpr *value = statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;

    return statement->tag == Ist_PutI || resets_x87(statement) ||
           (statement->tag == Ist_Dirty &&
            is_called(statement->Ist.Dirty.details->cee, "amd64g_dirtyhelper_FSTENV")) ||
           (value && value->tag == Iex_GetI) ||
           (value && value->tag == Iex_Get &&
            value->Iex.Get.offset == offsetof(Guest, guest_FC3210));
}

static void add_statement(IRSB *out, IRStmt *statement)
{
    const ModeRegister *modes = mode_register_of(statement);
    IRExpr *call = modes ? statement->Ist.WrTmp.data : NULL;

    if (modes && is_called(call->Iex.CCall.cee, modes->reader)) {
        IRExpr *changes =
            ir_binop(out, Iop_And64, ir_get(out, modes->offset), ir_word(modes->forgotten));
        statement = IRStmt_WrTmp(statement->Ist.WrTmp.tmp,
                                 IRExpr_Binop(Iop_Xor64, ir_assign(out, call), changes));
    } else if (modes) {
        IRExpr *changes =
            ir_binop(out, Iop_Xor64, call->Iex.CCall.args[0], ir_word(modes->initial));
        addStmtToIRSB(out, IRStmt_Put(modes->offset, changes));
    } else if (resets_x87(statement)) {
        addStmtToIRSB(out, IRStmt_Put(EXTRA(x87_control), ir_word(0)));
        addStmtToIRSB(out, IRStmt_Put(EXTRA(x87_flags), ir_word(0)));
    }
    addStmtToIRSB(out, statement);
}

IRSB *float_modes_instrument(IRSB *in, Bool may_yield)
{
    Bool is_concerned = False;

    for (Int i = 0; i < in->stmts_used && !is_concerned; i++)
        is_concerned = uses_x87(in->stmts[i]) || mode_register_of(in->stmts[i]);
    if (!is_concerned)
        return in;

    IRSB *out = deepCopyIRSBExceptStmts(in);
    for (Int i = 0; i < in->stmts_used; i++) {
        if (may_yield && in->stmts[i]->tag == Ist_IMark) {
            IRExpr *yields = ir_binop(out, Iop_CmpNE64,
                                      ir_load(out, ir_pointer(&float_modes_yield)), ir_word(0));
            addStmtToIRSB(out, IRStmt_Exit(yields, Ijk_Yield,
                                           IRConst_U64(in->stmts[i]->Ist.IMark.addr), in->offsIP));
            may_yield = False;
        }
        add_statement(out, in->stmts[i]);
    }
    return out;
}
