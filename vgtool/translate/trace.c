/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/translate/trace.h"

#include "vgtool/control/threads.h"
#include "vgtool/core/traces.h"
#include "vgtool/translate/instrument.h"
#include "vgtool/translate/ir.h"

#define MOST_SUPERBLOCKS 16
#define MOST_STATEMENTS 600
#define LEAST_PERCENT 25

typedef struct {
    Emitter emitter;
    Addr starts[MOST_SUPERBLOCKS];
    UInt length;
    Addr return_addresses[MOST_SUPERBLOCKS + 1]; /* a 0, then those of its open calls */
    UInt depth;
    UInt percent; /* of its runs that get this far, at a guess */
} Trace;

/* The conditional jump that ends a superblock, or NULL. */
static IRStmt *final_branch(const IRSB *superblock)
{
    Int last = superblock->stmts_used - 1;

    while (superblock->stmts[last]->tag == Ist_NoOp)
        last--;

    IRStmt *exit = superblock->stmts[last];
    return exit->tag == Ist_Exit && exit->Ist.Exit.jk == Ijk_Boring &&
                   superblock->jumpkind == Ijk_Boring && superblock->next->tag == Iex_Const
               ? exit
               : NULL;
}

static Bool is_unrolled(const IRSB *superblock)
{
    Int first = instrument_first_mark(superblock);

    for (Int i = first + 1; i < superblock->stmts_used; i++)
        if (superblock->stmts[i]->tag == Ist_IMark &&
            superblock->stmts[i]->Ist.IMark.addr == superblock->stmts[first]->Ist.IMark.addr)
            return True;
    return False;
}

/* Makes the commoner way the one that goes on. Returns its share of the runs, in percent. */
static UInt turn_branch(IRSB *superblock, const ExitCounts *counts)
{
    IRStmt *exit = final_branch(superblock);
    UInt percent = exit_counts_percent(counts, counts->runs_to_end);

    if (!exit || is_unrolled(superblock))
        return 100;
    if (percent >= 50)
        return percent;

    IRStmt *turned = deepCopyIRStmt(exit);
    *exit = *IRStmt_NoOp();
    IRConst *taken = turned->Ist.Exit.dst;
    turned->Ist.Exit.guard = ir_unop(superblock, Iop_Not1, turned->Ist.Exit.guard);
    turned->Ist.Exit.dst = superblock->next->Iex.Const.con;
    addStmtToIRSB(superblock, turned);
    superblock->next = IRExpr_Const(taken);
    return 100 - percent;
}

static void append(Trace *trace, IRSB *in, Addr reached_at)
{
    Emitter *emitter = &trace->emitter;
    const ExitCounts *counts = emitter->counts;
    Addr return_address = trace->return_addresses[trace->depth];
    UInt percent = turn_branch(in, counts);

    emitter->out->tyenv = in->tyenv;
    instrument(emitter, in, reached_at, return_address);
    if (in->next->tag != Iex_Const && counts->targets &&
        (in->jumpkind != Ijk_Ret || return_address == 0))
        percent = exit_counts_percent(counts, counts->targets->votes[0]);
    if (in->jumpkind == Ijk_Call)
        trace->return_addresses[++trace->depth] = emitter->segment->next_instruction;
    else if (in->jumpkind == Ijk_Ret && trace->depth != 0)
        trace->depth--;
    if (in->jumpkind != Ijk_Boring || in->next->tag != Iex_Const)
        emitter->fetched_line = 0; /* a window may have opened */
    trace->percent = trace->percent * percent / 100;
    trace->starts[trace->length++] = reached_at;
}

static Addr end_of(const IRSB *superblock)
{
    Addr end = 0;

    for (Int i = 0; i < superblock->stmts_used; i++)
        if (superblock->stmts[i]->tag == Ist_IMark)
            end = VG_MAX(end, superblock->stmts[i]->Ist.IMark.addr +
                                  VG_MAX(superblock->stmts[i]->Ist.IMark.len, 1));
    return end;
}

/* The superblock that the trace is to go on with, or NULL. Sets the emitter's counts. */
static IRSB *read_next(Trace *trace)
{
    const IRSB *out = trace->emitter.out;

    if (out->next->tag != Iex_Const || (out->jumpkind != Ijk_Boring && out->jumpkind != Ijk_Call) ||
        trace->length == MOST_SUPERBLOCKS || out->stmts_used > MOST_STATEMENTS ||
        trace->percent < LEAST_PERCENT)
        return NULL;

    Addr address = out->next->Iex.Const.con->Ico.U64;
    ExitCounts *counts = trace->emitter.counts = exit_counts_find(address);
    if (!counts || !exit_counts_are_enough(counts) || !object_at(address)->is_elf ||
        !place_at(address, REACHED_BY_JUMP, NULL).function)
        return NULL;
    /* Such code has a trace already, which is as good as a copy unless the copy saves a return. */
    if (exit_counts_are_hot(counts) && trace->depth == 0)
        return NULL;
    for (UInt i = 0; i < trace->length; i++)
        if (trace->starts[i] == address && (i == 0 || trace->depth == 0))
            return NULL;
    if (!core_extend_trace(address, address + 1))
        return NULL;

    IRSB *next = core_read_superblock(address, out);
    if (next->stmts_used > MOST_STATEMENTS || is_unrolled(next))
        return NULL;
    core_extend_trace(address, end_of(next));
    exit_counts_restart(counts);
    return next;
}

IRSB *trace_instrument(const VgCallbackClosure *closure, IRSB *in, IRSB *(*prepare)(IRSB *))
{
    static Segment segment;
    Trace trace = {.emitter = {deepCopyIRSBExceptStmts(in), .segment = &segment}, .percent = 100};
    Emitter *emitter = &trace.emitter;

    if (instrument_first_mark(in) == in->stmts_used)
        return in;
    /* The core translates before it says who runs. */
    thread_follow_move(thread_run(closure->tid));

    emitter->counts = core_can_make_trace() ? exit_counts_at(closure->readdr) : NULL;
    emitter->is_trace = emitter->counts && exit_counts_are_hot(emitter->counts);
    if (!emitter->is_trace) {
        instrument(emitter, in, closure->nraddr, 0);
        return emitter->out;
    }

    append(&trace, in, closure->nraddr);
    while ((in = read_next(&trace))) {
        IRExpr *address = emitter->out->next;
        addStmtToIRSB(emitter->out, IRStmt_Put(in->offsIP, address));
        append(&trace, prepare(in), address->Iex.Const.con->Ico.U64);
    }
    return core_optimise_trace(emitter->out);
}
