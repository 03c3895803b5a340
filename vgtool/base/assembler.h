/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes the machine code of one translation. Code that rarely runs goes after all the rest, so
 * that the usual path takes no jump and fills few lines of the processor's cache.
 */
#ifndef ALGPROF_VGTOOL_BASE_ASSEMBLER_H
#define ALGPROF_VGTOOL_BASE_ASSEMBLER_H

#include "pub_tool_basics.h"

/* Those that the tool names, by their numbers in machine code. */
typedef enum {
    RAX = 0,
    RCX = 1,
    RDX = 2,
    RSP = 4,
    RBP = 5,
    RSI = 6,
    RDI = 7,
    R11 = 11,
    NO_REGISTER = 16,
} Register;

/* A register, or the memory at base + 8 * index + offset. */
typedef struct {
    Bool is_memory;
    UChar base, index;
    Int offset;
} Operand;

static inline Operand in(Register base)
{
    return (Operand){False, base, NO_REGISTER, 0};
}

static inline Operand at(Register base, Word offset)
{
    return (Operand){True, base, NO_REGISTER, (Int)offset};
}

/* The tool is linked below 2 GiB, so an instruction can hold any of its variables' addresses. */
static inline Operand at_variable(const void *variable)
{
    return at(NO_REGISTER, (Word)variable);
}

#define AT_FIELD(base, Type, field) at(base, offsetof(Type, field))

/* An operation works on 64 bits unless it has this flag. */
#define OF_32_BITS 0x10000

/* Of a register and an operand. The result goes to the register, unless the name says otherwise. */
typedef enum {
    ADD_TO_OPERAND = 0x01,
    ADD = 0x03,
    SUBTRACT = 0x2b,
    COMPARE = 0x3b,
    TEST = 0x85,
    STORE = 0x89,
    LOAD = 0x8b,
    LOAD_ADDRESS = 0x8d,
    LOAD_IF_NOT_EQUAL = 0x0f45,
} Operation;

/* Of an operand and a constant. */
typedef enum {
    ADD_CONSTANT = 0x8100,
    AND_CONSTANT = 0x8104,
    COMPARE_CONSTANT = 0x8107,
    STORE_CONSTANT = 0xc700,
    SHIFT_LEFT = 0xc104,
    SHIFT_RIGHT = 0xc105,
    COMPARE_BYTE = 0x8007 | OF_32_BITS,
    STORE_BYTE = 0xc600 | OF_32_BITS,
} ConstantOperation;

typedef enum {
    IF_EQUAL = 4,
    IF_NOT_EQUAL = 5,
    IF_ABOVE = 7,
    IF_NEGATIVE = 8,
} Condition;

void asm_start(void);
/* Puts all the code together, and returns its size. If that is more than `room`, it writes none. */
SizeT asm_finish(UChar *code, SizeT room);

/* How many bytes of usual code there are so far. */
UInt asm_position(void);

void asm_bytes(const UChar *bytes, SizeT size);
void asm_op(Operation operation, Register with, Operand operand);
void asm_op_constant(ConstantOperation operation, Operand operand, Int constant);
void asm_set(Register to, UWord value);
/* Goes through %r11 if it needs more than 32 bits. */
void asm_store(Operand to, UWord value);
/* These two go through %r11. */
void asm_call(const void *function);
void asm_jump(const void *code);

/* A jump to the rare code that is begun next. Rare code may have rare code of its own. */
void asm_rarely(Condition condition);
void asm_begin_rare(void);
/* A jump to what is written after the rare code has ended. */
void asm_jump_back(void);
void asm_end_rare(void);

#endif
