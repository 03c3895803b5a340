/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * VEX has no way to add to memory: it loads, adds and stores. Counting is much of all generated
 * code, so it is written as two stores of constants, whose machine code is changed here.
 */
#include "vgtool/base/metrics.h"
#include "vgtool/core/wrap.h"

#include "pub_tool_libcbase.h"

#define CLOCK_OFFSET (sizeof(Guest) + offsetof(ShadowRegisters, clock))

/* VEX may put code of its own between the two stores, but none of the job's stores. */
#define COUNTER_MARK 0x5eed5eed

enum {
    REX_W = 0x48,
    OPCODE_STORE_CONSTANT = 0xc7,
    OPCODE_ADD_BYTE = 0x83,
    OPCODE_INCREMENT = 0xff,
    MODRM_GUEST_STATE = 0x85, /* %rbp and a displacement of 32 bits */
};

typedef struct __attribute__((packed)) {
    UChar prefix, opcode, modrm;
    UInt offset;
    union __attribute__((packed)) {
        UInt constant;
        UChar amount;
    };
} GuestStateInstruction;

void core_add_increments(IRSB *out, IRExpr *counter, UChar instructions)
{
    addStmtToIRSB(out, IRStmt_Put(CLOCK_OFFSET, mkIRExpr_HWord(instructions)));
    addStmtToIRSB(out, IRStmt_Store(Iend_LE, counter, mkIRExpr_HWord(COUNTER_MARK)));
}

WRAP(Int, emit_AMD64Instr, Bool *is_profiling, UChar *code, Int room, const void *instruction,
     UWord mode, UWord host, UWord exit_1, UWord exit_2, UWord exit_3, UWord exit_4)
{
    static GuestStateInstruction to_clock; /* held back until the counter's store comes */
    Int size = real_emit_AMD64Instr(is_profiling, code, room, instruction, mode, host, exit_1,
                                    exit_2, exit_3, exit_4);
    const GuestStateInstruction *store = (const GuestStateInstruction *)code;
    UInt constant;

    if (size <= (Int)sizeof constant || code[1] != OPCODE_STORE_CONSTANT)
        return size;
    if (size == sizeof *store && store->prefix == REX_W && store->modrm == MODRM_GUEST_STATE &&
        store->offset == CLOCK_OFFSET) {
        to_clock = *store;
        to_clock.opcode = OPCODE_ADD_BYTE;
        return 0;
    }

    SizeT without_constant = size - sizeof constant;
    VG_(memcpy)(&constant, code + without_constant, sizeof constant);
    if (to_clock.opcode == 0 || constant != COUNTER_MARK)
        return size;

    SizeT addition = offsetof(GuestStateInstruction, amount) + sizeof to_clock.amount;
    code[1] = OPCODE_INCREMENT;
    VG_(memcpy)(code + without_constant, &to_clock, addition);
    to_clock.opcode = 0;
    return (Int)(without_constant + addition);
}
