/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/core/inserts.h"

#include "vgtool/base/memory.h"
#include "vgtool/core/postponed.h"
#include "vgtool/core/wrap.h"

#include "libvex_trc_values.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_tooliface.h"

/* VEX's offsets have 16 bits, and it uses only the first few thousand. */
#define FIRST_OFFSET 0x8000

#define GUEST_IP AT_FIELD(RBP, Guest, guest_RIP)

enum {
    REX_64_BITS = 0x48,
    REX_HIGH_REGISTER = 4,
    OPCODE_SHORT_JUMP_IF = 0x70,
    MODRM_REGISTER = 0x38,
    MODRM_GUEST_STATE = 0x85, /* %rbp and an offset of 32 bits */
    USAGE_RCX_AND_RDX = 3 << 21,
};

typedef struct __attribute__((packed)) {
    UChar prefix, opcode, modrm;
    Int offset;
} GuestStore;

/* How an HRegUsage begins, and room for the rest. */
typedef struct {
    ULong read, written;
    ULong rest[16];
} RegisterUsage;

typedef struct {
    InsertKind kind;
    InsertWriter *write, *leave;
    const void *data;
    Bool has_value;
} Insert;

void getRegUsage_AMD64Instr(RegisterUsage *usage, const void *instruction, Bool has_64_bits);

const void *insert_variable_in_rcx;

static const VexTranslateArgs *translation;
static ARRAY_OF(Insert) inserts;
static Bool has_vectors;

static enum {
    EXIT_NONE,
    EXIT_IS_NEXT,
    EXIT_IS_OPEN
} rare_exit;

void inserts_start(const VexTranslateArgs *arguments)
{
    translation = arguments;
    inserts.count = 0;
    insert_variable_in_rcx = NULL;
    asm_start();
    postponed_start();
}

Bool inserts_are_used(void)
{
    return inserts.count != 0;
}

Bool inserts_finish(void)
{
    UChar *code = translation->host_bytes;
    Int room = translation->host_bytes_size;

    if (inserts_are_used())
        *translation->host_bytes_used = (Int)postponed_finish(code, asm_finish(code, room), room);
    return *translation->host_bytes_used <= room;
}

void insert_add(IRSB *out, InsertKind kind, InsertWriter *write, const void *data, IRExpr *value)
{
    addStmtToIRSB(out, IRStmt_Put(FIRST_OFFSET + inserts.count, value ? value : mkIRExpr_HWord(0)));
    ARRAY_PUSH(inserts) = (Insert){kind, write, NULL, data, value != NULL};
}

void insert_add_exit(IRSB *out, InsertWriter *test, InsertWriter *leave, const void *data,
                     IRExpr *value)
{
    insert_add(out, INSERT_EXIT, test, data, value);
    inserts.items[inserts.count - 1].leave = leave;
}

/* VEX would write a constant without a register, and the insert could not find its value. */
void inserts_prepare(IRSB *superblock)
{
    has_vectors = False;
    for (Int i = 0; i < superblock->tyenv->types_used; i++)
        has_vectors |= superblock->tyenv->types[i] > Ity_I128;
    for (Int i = 0; i < superblock->stmts_used; i++) {
        IRStmt *put = superblock->stmts[i];
        if (put->tag == Ist_Put && insert_is_at(put->Ist.Put.offset) &&
            put->Ist.Put.data->tag == Iex_Const &&
            inserts.items[put->Ist.Put.offset - FIRST_OFFSET].has_value)
            put->Ist.Put.data =
                IRExpr_Unop(Iop_Not64, mkIRExpr_HWord(~put->Ist.Put.data->Iex.Const.con->Ico.U64));
    }
}

Bool insert_is_at(Int offset)
{
    return offset >= FIRST_OFFSET;
}

InsertKind insert_kind_at(Int offset)
{
    return inserts.items[offset - FIRST_OFFSET].kind;
}

/* Ways out. */

/* They keep the registers that VEX allocates. The function is above the return address. */
__asm__(".text\n"
        "call_keeping_vectors:\n"
        "    sub $160, %rsp\n"
        "    .irp number, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12\n"
        "    movups %xmm\\number, 16 * (\\number - 3)(%rsp)\n"
        "    .endr\n"
        "    push 168(%rsp)\n"
        "    call call_keeping_words\n"
        "    .irp number, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12\n"
        "    movups 16 * (\\number - 3)(%rsp), %xmm\\number\n"
        "    .endr\n"
        "    add $160, %rsp\n"
        "    ret $8\n"
        "call_keeping_words:\n"
        "    .irp register, rcx, rdx, rsi, rdi, r8, r9, r10, r10\n" /* twice, for alignment */
        "    push %\\register\n"
        "    .endr\n"
        "    mov %rax, %rdi\n"
        "    mov %r11, %rsi\n"
        "    call *72(%rsp)\n"
        "    .irp register, r10, r10, r9, r8, rdi, rsi, rdx, rcx\n"
        "    pop %\\register\n"
        "    .endr\n"
        "    ret $8\n");
extern const UChar call_keeping_vectors[], call_keeping_words[];

void insert_call_and_stay(const void *function)
{
    static const void *const entries[] = {call_keeping_words, call_keeping_vectors};
    struct __attribute__((packed)) {
        UChar push;
        UInt function;
        UChar call[3];
        UInt entry;
    } code = {0x68, (Addr)function, {0xff, 0x14, 0x25}, (Addr)&entries[has_vectors]};

    asm_bytes((const UChar *)&code, sizeof code);
}

void insert_go_to_scheduler(Addr target, UInt reason)
{
    asm_store(GUEST_IP, target);
    asm_set(RBP, reason);
    asm_jump(translation->disp_cp_xassisted);
}

void insert_go_to_unknown(void)
{
    asm_jump(translation->disp_cp_xindir);
}

/* The core turns this call into a jump to the target's translation. Every loop has a jump that
 * does not go forward, so only those need to look for the end of the timeslice. */
void insert_go_to(Addr target)
{
    struct __attribute__((packed)) {
        UChar load_r11[2];
        const void *chainer;
        UChar call_r11[3];
    } code = {{0x49, 0xbb},
              target > VG_MAX(translation->guest_bytes_addr,
                              ((VgCallbackClosure *)translation->callback_opaque)->nraddr)
                  ? translation->disp_cp_chain_me_to_fastEP
                  : translation->disp_cp_chain_me_to_slowEP,
              {0x41, 0xff, 0xd3}};

    asm_store(GUEST_IP, target);
    asm_bytes((const UChar *)&code, sizeof code);
}

/* Rare exits. The writes come after the jump, and all the code between it and the last of them is
 * in the rare path. The usual path gets a copy of whatever VEX has put there, such as spills. */

static void write_exit_start(const void *data, Register value)
{
    rare_exit = EXIT_IS_NEXT;
}

static void write_jump(const void *data, Register value)
{
    const IRStmt *exit = data;

    if (exit->Ist.Exit.jk == Ijk_Boring)
        insert_go_to(exit->Ist.Exit.dst->Ico.U64);
    else
        insert_go_to_scheduler(exit->Ist.Exit.dst->Ico.U64, VEX_TRC_JMP_SIGSEGV);
}

static void write_rare_put(const void *data, Register value)
{
    const IRStmt *put = data;

    asm_begin_rare();
    asm_op(STORE, value, at(RBP, put->Ist.Put.offset));
    asm_end_rare();
}

typedef struct {
    InsertWriter *leave;
    const void *data;
    const IRSB *constants; /* its statements are the writes */
} ExitEnd;

static void write_exit_end(const void *data, Register value)
{
    const ExitEnd *end = data;
    const void *kept = insert_variable_in_rcx;

    tl_assert(rare_exit == EXIT_IS_OPEN);
    asm_begin_rare();
    for (Int i = 0; i < end->constants->stmts_used; i++) {
        const IRStmt *put = end->constants->stmts[i];
        asm_store(at(RBP, put->Ist.Put.offset), put->Ist.Put.data->Iex.Const.con->Ico.U64);
    }
    postponed_write_additions(1);
    postponed_hide_additions(True);
    end->leave(end->data, value);
    postponed_hide_additions(False);
    asm_end_rare();
    insert_variable_in_rcx = kept;
    rare_exit = EXIT_NONE;
}

void insert_rare_exit(IRSB *out, IRStmt *exit, IRStmt *const *puts, UWord count)
{
    IRSB *constants = emptyIRSB();
    ExitEnd *end = INSERT_DATA(ExitEnd, write_jump, exit, constants);

    if (exit->tag == Ist_Exit) {
        insert_add(out, INSERT_PLAIN, write_exit_start, NULL, NULL);
    } else {
        const Insert *insert = &inserts.items[exit->Ist.Put.offset - FIRST_OFFSET];
        *end = (ExitEnd){insert->leave, insert->data, constants};
    }
    addStmtToIRSB(out, exit);
    for (UWord i = 0; i < count; i++) {
        if (puts[i]->Ist.Put.data->tag == Iex_Const)
            addStmtToIRSB(constants, puts[i]);
        else
            insert_add(out, INSERT_PLAIN, write_rare_put, puts[i], puts[i]->Ist.Put.data);
    }
    insert_add(out, INSERT_PLAIN, write_exit_end, end,
               exit->tag == Ist_Exit ? NULL : exit->Ist.Put.data);
}

/* Emitting. */

static Bool is_insert(const UChar *code, Int size)
{
    const GuestStore *candidate = (const GuestStore *)code;

    return size >= (Int)sizeof *candidate &&
           (candidate->prefix & ~REX_HIGH_REGISTER) == REX_64_BITS &&
           (candidate->opcode == STORE || candidate->opcode == STORE_CONSTANT >> 8) &&
           (candidate->modrm & ~MODRM_REGISTER) == MODRM_GUEST_STATE &&
           insert_is_at(candidate->offset);
}

static void write_insert(const GuestStore *store)
{
    const Insert *insert = &inserts.items[store->offset - FIRST_OFFSET];
    Register value =
        (store->prefix & REX_HIGH_REGISTER) << 1 | (store->modrm & MODRM_REGISTER) >> 3;

    if (insert->write)
        insert->write(insert->data, value);
    if (insert->kind == INSERT_EXIT)
        rare_exit = EXIT_IS_OPEN;
}

/* It ends by calling %r11, or by jumping there. */
static Bool is_conditional_exit(const UChar *code, Int size)
{
    return (code[0] & 0xf0) == OPCODE_SHORT_JUMP_IF && code[size - 3] == 0x41 &&
           code[size - 2] == 0xff;
}

static void copy_instruction(const void *instruction, const UChar *code, Int size)
{
    RegisterUsage usage;

    asm_bytes(code, size);
    if (rare_exit == EXIT_IS_OPEN) {
        asm_begin_rare();
        asm_bytes(code, size);
        asm_end_rare();
    }
    if (insert_variable_in_rcx) {
        getRegUsage_AMD64Instr(&usage, instruction, True);
        if (usage.written & USAGE_RCX_AND_RDX)
            insert_variable_in_rcx = NULL;
    }
}

WRAP(Int, emit_AMD64Instr, Bool *is_profiling, UChar *code, Int room, const void *instruction,
     UWord mode, UWord host, UWord exit_1, UWord exit_2, UWord exit_3, UWord exit_4)
{
    Int size = real_emit_AMD64Instr(is_profiling, code, room, instruction, mode, host, exit_1,
                                    exit_2, exit_3, exit_4);
    if (!inserts_are_used())
        return size;
    if (is_insert(code, size)) {
        write_insert((const GuestStore *)code);
    } else if (rare_exit == EXIT_IS_NEXT && is_conditional_exit(code, size)) {
        asm_rarely((code[0] & 0xf) ^ 1); /* VEX jumps over the exit */
        rare_exit = EXIT_IS_OPEN;
    } else {
        copy_instruction(instruction, code, size);
    }
    /* The core's own profiling patches an instruction that comes before all inserts. */
    return size;
}
