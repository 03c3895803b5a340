/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/core/restart.h"

#include "vgtool/base/memory.h"

#include "libvex_guest_amd64.h"

#define STACK_POINTER offsetof(VexGuestAMD64State, guest_RSP)

/* Writes to registers, which wait until their instruction has made its accesses to memory. */
static ARRAY_OF(IRStmt *) postponed;

static Bool is_postponed(const IRSB *out, Int offset, Int size)
{
    for (UWord i = 0; i < postponed.count; i++) {
        const IRStmt *put = postponed.items[i];
        Int end = put->Ist.Put.offset + sizeofIRType(typeOfIRExpr(out->tyenv, put->Ist.Put.data));
        if (put->Ist.Put.offset < offset + size && offset < end)
            return True;
    }
    return False;
}

static Bool is_array_postponed(const IRSB *out, const IRRegArray *array)
{
    return is_postponed(out, array->base, array->nElems * sizeofIRType(array->elemTy));
}

static Bool needs_postponed(const IRSB *out, const IRStmt *statement)
{
    const IRExpr *value = statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;

    if (value && value->tag == Iex_Get)
        return is_postponed(out, value->Iex.Get.offset, sizeofIRType(value->Iex.Get.ty));
    if (value && value->tag == Iex_GetI)
        return is_array_postponed(out, value->Iex.GetI.descr);
    if (statement->tag == Ist_PutI)
        return is_array_postponed(out, statement->Ist.PutI.details->descr);
    if (statement->tag == Ist_Dirty)
        return statement->Ist.Dirty.details->nFxState != 0;
    return statement->tag == Ist_IMark || statement->tag == Ist_Exit;
}

static void add_postponed(IRSB *out)
{
    for (UWord i = 0; i < postponed.count; i++)
        addStmtToIRSB(out, postponed.items[i]);
    postponed.count = 0;
}

/* For `bt`, VEX briefly moves the stack pointer far down. That move must not be postponed, since
 * the core grows a stack only near its pointer. */
static Bool borrows_stack(const IRSB *in, Int mark)
{
    UInt moves = 0;

    for (Int i = mark + 1; i < in->stmts_used && in->stmts[i]->tag != Ist_IMark; i++)
        moves += in->stmts[i]->tag == Ist_Put && in->stmts[i]->Ist.Put.offset == STACK_POINTER;
    return moves > 1;
}

IRSB *restart_prepare(const IRSB *in, VexRegisterUpdates *precision)
{
    IRSB *out = deepCopyIRSBExceptStmts(in);
    Bool postpones = False;
    Bool is_first = True;

    for (Int i = 0; i < in->stmts_used; i++) {
        IRStmt *statement = in->stmts[i];
        if (statement->tag == Ist_Put && postpones) {
            ARRAY_PUSH(postponed) = statement;
            continue;
        }
        if (needs_postponed(out, statement))
            add_postponed(out);
        addStmtToIRSB(out, statement);

        if (statement->tag == Ist_IMark) {
            /* If the block is unrolled as a loop, later rounds start with a stale address. */
            if (is_first)
                addStmtToIRSB(out,
                              IRStmt_Put(in->offsIP, mkIRExpr_HWord(statement->Ist.IMark.addr)));
            is_first = False;
            postpones = !borrows_stack(in, i);
        } else if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load) {
            /* Otherwise a load is moved to where its value is used, or dropped if there is none. */
            addStmtToIRSB(out, IRStmt_Put(RESTART_SCRATCH, IRExpr_RdTmp(statement->Ist.WrTmp.tmp)));
        } else if (statement->tag == Ist_PutI) {
            /* Below this precision, writes to x87 registers are dropped across accesses. */
            *precision = VexRegUpdAllregsAtEachInsn;
        }
    }
    add_postponed(out);
    return out;
}
