/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * VEX brings the whole guest state up to date at the end of each superblock. In a trace the next
 * one soon writes the same registers, the flags above all, and stores are what limits its speed. So
 * such writes are made only by the exits that lie between.
 */
#include "vgtool/base/memory.h"
#include "vgtool/core/inserts.h"
#include "vgtool/core/postponed.h"
#include "vgtool/core/restart.h"
#include "vgtool/core/traces.h"
#include "vgtool/core/wrap.h"

/* A value that waits any longer would crowd others out of the processor's registers. */
#define MOST_EXITS 2

typedef Bool IsPrecise(Int first_offset, Int last_offset, VexRegisterUpdates precision);

typedef struct {
    const IRSB *superblock;
    Bool is_precise; /* it must have been made before any fault */
    Int offset, size;
} Write;

static IsPrecise *is_precise_for_vex;
static ARRAY_OF(IRStmt *) waiting;

/* A block is counted at its end, so VEX must not move a load past that. */
static Bool is_precise(Int first_offset, Int last_offset, VexRegisterUpdates precision)
{
    return insert_is_at(first_offset) || is_precise_for_vex(first_offset, last_offset, precision);
}

static Bool is_insert(const IRStmt *statement, InsertKind kind)
{
    return statement->tag == Ist_Put && insert_is_at(statement->Ist.Put.offset) &&
           insert_kind_at(statement->Ist.Put.offset) == kind;
}

/* Much vector code tests the alignment of its operands. */
static Bool is_rare_exit(const IRStmt *statement)
{
    return statement->tag == Ist_Exit
               ? statement->Ist.Exit.jk == Ijk_Boring || statement->Ist.Exit.jk == Ijk_SigSEGV
               : is_insert(statement, INSERT_EXIT);
}

static Bool needs_everything(const IRStmt *statement)
{
    return statement->tag == Ist_Dirty || (statement->tag == Ist_Exit && !is_rare_exit(statement));
}

static Int size_of(const IRSB *superblock, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(superblock->tyenv, value));
}

static Bool overlaps(const Write *write, Int offset, Int size)
{
    return write->offset < offset + size && offset < write->offset + write->size;
}

static Bool needs(const IRStmt *statement, const Write *write)
{
    const IRExpr *value = statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;

    switch (statement->tag) {
    case Ist_NoOp:
    case Ist_IMark:
    case Ist_AbiHint:
        return False;
    case Ist_Store:
        return write->is_precise;
    case Ist_WrTmp:
        if (value->tag == Iex_Get)
            return overlaps(write, value->Iex.Get.offset, sizeofIRType(value->Iex.Get.ty));
        return value->tag == Iex_GetI || (value->tag == Iex_Load && write->is_precise);
    case Ist_Put:
        if (is_insert(statement, INSERT_TRANSFER))
            return overlaps(write, offsetof(Guest, guest_RSP), 2 * sizeof(UWord)) ||
                   overlaps(write, offsetof(Guest, guest_RAX), sizeof(UWord));
        return overlaps(write, statement->Ist.Put.offset,
                        size_of(write->superblock, statement->Ist.Put.data));
    default:
        return !is_rare_exit(statement);
    }
}

static Bool is_constant_word(const IRStmt *put)
{
    return put->Ist.Put.data->tag == Iex_Const && put->Ist.Put.data->Iex.Const.con->tag == Ico_U64;
}

/* Whatever runs after the trace sets these again. */
static Bool is_only_for_faults(Int offset)
{
    return offset == offsetof(Guest, guest_RIP) || offset == CORE_POSITION_OFFSET;
}

/* Whether the statement at `index` is a write that only some exits need, before it is replaced. */
static Bool can_wait(const IRSB *superblock, Int index, VexRegisterUpdates precision)
{
    const IRStmt *put = superblock->stmts[index];
    Write write = {superblock, False, put->Ist.Put.offset, size_of(superblock, put->Ist.Put.data)};
    Int exits_left = write.size == sizeof(UWord) ? MOST_EXITS : 0;

    if (is_constant_word(put))
        exits_left = superblock->stmts_used;
    else if (precision == VexRegUpdAllregsAtEachInsn)
        return False;
    else
        write.is_precise = precision == VexRegUpdAllregsAtMemAccess ||
                           is_precise(write.offset, write.offset + write.size - 1, precision);
    while (++index < superblock->stmts_used) {
        const IRStmt *next = superblock->stmts[index];
        if (next->tag == Ist_Put && next->Ist.Put.offset == write.offset &&
            size_of(superblock, next->Ist.Put.data) == write.size)
            return True;
        if (needs(next, &write) || (is_rare_exit(next) && exits_left-- == 0))
            return False;
    }
    return is_only_for_faults(write.offset);
}

static void note_put(const void *data, Register unused)
{
    const IRStmt *put = data;

    postponed_put(put->Ist.Put.offset, put->Ist.Put.data->Iex.Const.con->Ico.U64);
}

static void cancel_put(const void *put, Register unused)
{
    postponed_cancel_put(((const IRStmt *)put)->Ist.Put.offset);
}

static void make_additions(const void *data, Register unused)
{
    postponed_make_additions();
}

static void add_put(IRSB *out, IRStmt *put, Bool waits)
{
    Bool replaces_constant = is_only_for_faults(put->Ist.Put.offset);

    for (UWord i = 0; i < waiting.count; i++) {
        if (waiting.items[i]->Ist.Put.offset == put->Ist.Put.offset) {
            replaces_constant = is_constant_word(waiting.items[i]);
            waiting.items[i] = waiting.items[--waiting.count];
        }
    }
    if (waits && !is_only_for_faults(put->Ist.Put.offset))
        ARRAY_PUSH(waiting) = put;
    if (!waits)
        addStmtToIRSB(out, put);

    if (waits && is_constant_word(put))
        insert_add(out, INSERT_PLAIN, note_put, put, NULL);
    else if (waits) /* this also has VEX work out the value before an exit changes any register */
        insert_add(out, INSERT_PLAIN, replaces_constant ? cancel_put : NULL, put,
                   size_of(out, put->Ist.Put.data) == sizeof(UWord) ? put->Ist.Put.data : NULL);
    else if (replaces_constant)
        insert_add(out, INSERT_PLAIN, cancel_put, put, NULL);
}

/* An insert keeps a load in its place as well as a write does, and needs no code. */
static void keep_load(IRSB *out, IRStmt *put)
{
    IRType type = typeOfIRExpr(out->tyenv, put->Ist.Put.data);
    IROp widen = type == Ity_I8 ? Iop_8Uto64 : type == Ity_I16 ? Iop_16Uto64 : Iop_32Uto64;
    IRExpr *value = put->Ist.Put.data;

    if (type == Ity_I8 || type == Ity_I16 || type == Ity_I32)
        value = IRExpr_Unop(widen, value);
    if (type <= Ity_I64)
        insert_add(out, INSERT_PLAIN, NULL, NULL, value);
    else
        addStmtToIRSB(out, put);
}

static void move_writes_to_exits(IRSB *superblock, VexRegisterUpdates precision)
{
    IRSB *out = emptyIRSB();

    out->tyenv = superblock->tyenv;
    for (Int i = 0; i < superblock->stmts_used; i++) {
        IRStmt *statement = superblock->stmts[i];
        if (needs_everything(statement))
            insert_add(out, INSERT_PLAIN, make_additions, NULL, NULL);
        if (is_rare_exit(statement))
            insert_rare_exit(out, statement, waiting.items, waiting.count);
        else if (statement->tag == Ist_Put && statement->Ist.Put.offset == RESTART_SCRATCH)
            keep_load(out, statement);
        else if (statement->tag == Ist_Put && !insert_is_at(statement->Ist.Put.offset))
            add_put(out, statement, can_wait(superblock, i, precision));
        else if (statement->tag != Ist_NoOp && statement->tag != Ist_AbiHint)
            addStmtToIRSB(out, statement);
    }
    insert_add(out, INSERT_PLAIN, make_additions, NULL, NULL);
    superblock->stmts = out->stmts;
    superblock->stmts_size = out->stmts_size;
    superblock->stmts_used = out->stmts_used;
}

/* This is the first step after VEX's optimiser, which could still remove an exit. */
WRAP(Addr, ado_treebuild_BB, IRSB *superblock, IsPrecise *vex_is_precise,
     VexRegisterUpdates precision)
{
    is_precise_for_vex = vex_is_precise;
    if (core_is_translating_trace())
        move_writes_to_exits(superblock, precision);
    inserts_prepare(superblock);
    return real_ado_treebuild_BB(superblock, is_precise, precision);
}
