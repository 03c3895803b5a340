/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/translate/segment.h"

#include "vgtool/base/decode.h"
#include "vgtool/base/guest.h"
#include "vgtool/base/options.h"

#include "pub_tool_libcassert.h"

#define MOST_ACCESSES 255 /* of one kind, in one Instruction */

/* The segment being read. */
static Instruction instructions[BLOCK_MAX_LENGTH];
static Block shape;

/* By temporary: whether it is the stack pointer give or take something. */
static ARRAY_OF(Bool) from_stack_pointer;

void segment_start(Segment *segment, const IRSB *superblock, Int first, Place place)
{
    *segment = (Segment){
        .superblock = superblock, .place = place, .end = first, .accesses = segment->accesses};
    from_stack_pointer.count = 0;
    for (Int i = 0; i < superblock->tyenv->types_used; i++)
        ARRAY_PUSH(from_stack_pointer) = False;
}

static Instruction *add_instruction(Addr address, UInt size)
{
    tl_assert(shape.length < BLOCK_MAX_LENGTH);
    if (shape.length == 0)
        shape.address = address;

    Instruction *instruction = &instructions[shape.length++];
    VG_(memset)(instruction, 0, sizeof *instruction); /* blocks are compared byte by byte */
    instruction->size = size;
    return instruction;
}

static Instruction *current_instruction(const Segment *segment)
{
    if (shape.length == 0)
        add_instruction(segment->last_instruction,
                        segment->next_instruction - segment->last_instruction)
            ->is_continued = True;
    return &instructions[shape.length - 1];
}

/* An instruction that changes memory in place makes one access, which counts as a write. */
static Bool merge_with_read(Segment *segment, const Access *write)
{
    Access *read =
        segment->accesses.count != 0 ? &segment->accesses.items[segment->accesses.count - 1] : NULL;

    if (!read || read->kind != ACCESS_READ || read->guard ||
        read->instruction != write->instruction || read->size != write->size ||
        !eqIRAtom(read->address, write->address))
        return False;
    read->kind = ACCESS_WRITE;
    instructions[read->instruction].reads--;
    instructions[read->instruction].writes++;
    return True;
}

static void add_access(Segment *segment, AccessKind kind, IRExpr *address, UInt size, IRExpr *guard)
{
    Instruction *instruction = current_instruction(segment);
    Access access = {kind, segment->end, shape.length - 1, address, size, guard};

    if (kind == ACCESS_WRITE && !guard && merge_with_read(segment, &access))
        return;
    if (kind != ACCESS_FETCH && !guard) {
        UChar *count = kind == ACCESS_READ ? &instruction->reads : &instruction->writes;
        tl_assert(*count < MOST_ACCESSES);
        ++*count;
    }
    ARRAY_PUSH(segment->accesses) = access;
}

static UInt size_of(const Segment *segment, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(segment->superblock->tyenv, value));
}

static void note_accesses(Segment *segment, const IRStmt *statement)
{
    if (statement->tag == Ist_IMark && statement->Ist.IMark.len != 0) {
        add_access(segment, ACCESS_FETCH, mkIRExpr_HWord(statement->Ist.IMark.addr),
                   statement->Ist.IMark.len, NULL);
    } else if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load) {
        const IRExpr *load = statement->Ist.WrTmp.data;
        add_access(segment, ACCESS_READ, load->Iex.Load.addr, size_of(segment, load), NULL);
    } else if (statement->tag == Ist_Store) {
        add_access(segment, ACCESS_WRITE, statement->Ist.Store.addr,
                   size_of(segment, statement->Ist.Store.data), NULL);
    } else if (statement->tag == Ist_LoadG) {
        const IRLoadG *load = statement->Ist.LoadG.details;
        IRType result;
        IRType loaded;
        typeOfIRLoadGOp(load->cvt, &result, &loaded);
        add_access(segment, ACCESS_READ, load->addr, sizeofIRType(loaded), load->guard);
    } else if (statement->tag == Ist_StoreG) {
        const IRStoreG *store = statement->Ist.StoreG.details;
        add_access(segment, ACCESS_WRITE, store->addr, size_of(segment, store->data), store->guard);
    } else if (statement->tag == Ist_CAS) {
        const IRCAS *swap = statement->Ist.CAS.details;
        UInt size = size_of(segment, swap->dataLo) * (swap->dataHi ? 2 : 1);
        add_access(segment, ACCESS_READ, swap->addr, size, NULL);
        add_access(segment, ACCESS_WRITE, swap->addr, size, NULL);
    } else if (statement->tag == Ist_Dirty) {
        const IRDirty *call = statement->Ist.Dirty.details;
        if (call->mFx == Ifx_Read || call->mFx == Ifx_Modify)
            add_access(segment, ACCESS_READ, call->mAddr, call->mSize, NULL);
        if (call->mFx == Ifx_Write || call->mFx == Ifx_Modify)
            add_access(segment, ACCESS_WRITE, call->mAddr, call->mSize, NULL);
    }
}

static Bool is_from_stack_pointer(const IRExpr *value)
{
    if (value->tag == Iex_Binop &&
        (value->Iex.Binop.op == Iop_Add64 || value->Iex.Binop.op == Iop_Sub64 ||
         value->Iex.Binop.op == Iop_And64))
        value = value->Iex.Binop.arg1;
    if (value->tag == Iex_Get)
        return value->Iex.Get.offset == ARCH_STACK_POINTER_OFFSET;
    return value->tag == Iex_RdTmp && from_stack_pointer.items[value->Iex.RdTmp.tmp];
}

/* By its bytes, since VEX drops a division whose result is not used. */
static Bool is_division(const IRStmt *mark)
{
    UChar code[DECODE_LOOKAHEAD] = {0};

    return guest_read(code, mark->Ist.IMark.addr, mark->Ist.IMark.len) &&
           decoded_is_division(decode(code));
}

static void note_statement(Segment *segment, const IRStmt *statement)
{
    /* An instruction that cannot be decoded has no length. */
    if (statement->tag == Ist_IMark && statement->Ist.IMark.len != 0) {
        segment->last_instruction = statement->Ist.IMark.addr;
        segment->next_instruction = statement->Ist.IMark.addr + statement->Ist.IMark.len;
        add_instruction(statement->Ist.IMark.addr, statement->Ist.IMark.len)->is_division =
            options.count_divisions && is_division(statement);
    } else if (statement->tag == Ist_WrTmp) {
        from_stack_pointer.items[statement->Ist.WrTmp.tmp] =
            is_from_stack_pointer(statement->Ist.WrTmp.data);
    } else if (statement->tag == Ist_Put &&
               statement->Ist.Put.offset == ARCH_STACK_POINTER_OFFSET) {
        IRExpr *value = statement->Ist.Put.data;
        segment->sets_stack_pointer = True;
        segment->loads_stack_pointer |= !is_from_stack_pointer(value);
    }
    if (options.cache_sim)
        note_accesses(segment, statement);
}

/* An exit that raises a signal is treated as any other fault is: the segment goes uncounted. */
static Bool ends_segment(const Segment *segment, const IRStmt *statement)
{
    if (statement->tag == Ist_IMark)
        return shape.length != 0 && statement->Ist.IMark.addr != segment->next_instruction;
    if (statement->tag != Ist_Exit)
        return False;

    IRJumpKind kind = statement->Ist.Exit.jk;
    return kind != Ijk_SigSEGV && kind != Ijk_SigBUS && kind != Ijk_SigFPE_IntDiv &&
           kind != Ijk_SigFPE_IntOvf;
}

static void note_exit(Segment *segment)
{
    const IRSB *superblock = segment->superblock;

    if (!segment_is_last(segment)) {
        if (segment_exit(segment) && segment_exit(segment)->Ist.Exit.jk == Ijk_Boring)
            current_instruction(segment)->is_conditional_branch = True;
        return;
    }
    shape.ends_in_call = superblock->jumpkind == Ijk_Call || superblock->jumpkind == Ijk_NoRedir;
    if (shape.ends_in_call)
        current_instruction(segment);
    if (superblock->next->tag != Iex_Const &&
        (superblock->jumpkind == Ijk_Call || superblock->jumpkind == Ijk_Boring))
        current_instruction(segment)->is_indirect_branch = True;
}

void segment_read_next(Segment *segment)
{
    const IRSB *superblock = segment->superblock;

    segment->end += segment_exit(segment) != NULL;
    segment->first = segment->end;
    segment->accesses.count = 0;
    shape = (Block){.function = segment->place.function,
                    .kind = segment->place.function ? BLOCK_CODE : BLOCK_STUB};

    for (; !segment_is_last(segment) && !ends_segment(segment, superblock->stmts[segment->end]);
         segment->end++)
        note_statement(segment, superblock->stmts[segment->end]);
    note_exit(segment);

    shape.loads_stack_pointer = segment->loads_stack_pointer;
    segment->is_empty = shape.length == 0;
    if (!segment->is_empty)
        segment->block = block_get(&shape, instructions);
}
