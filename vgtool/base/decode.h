/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds what an x86-64 instruction is, and its size. VEX knows too, but it is a hundred times
 * slower, and aborts on some bytes that are not code. This needs only Valgrind's types.
 */
#ifndef ALGPROF_VGTOOL_BASE_DECODE_H
#define ALGPROF_VGTOOL_BASE_DECODE_H

#include "libvex_basictypes.h"

/* decode() may read this many bytes, however short the instruction is. */
#define DECODE_LOOKAHEAD 32

enum {
    OPCODE_CALL = 0xe8,
    OPCODE_JUMP = 0xe9,
    OPCODE_SHORT_JUMP = 0xeb,
    OPCODE_INDIRECT = 0xff, /* a call or a jump, among others */
    OPCODE_VECTOR = 0xf000, /* added to the map and the byte of one with a VEX or EVEX prefix */
};

typedef struct {
    UChar size;    /* 0 if the bytes are no instruction */
    UChar modrm;   /* if it has one */
    UShort opcode; /* 0x0fNN for one of two bytes or more */
} Decoded;

Decoded decode(const UChar *bytes);

/* Whether it is a division or a square root, of integers or of floating-point numbers. */
Bool decoded_is_division(Decoded instruction);

/* The field of the ModRM byte that some opcodes use to choose among several instructions. */
static inline UInt decoded_extension(Decoded instruction)
{
    return instruction.modrm >> 3 & 7;
}

static inline Bool decoded_is_call(Decoded instruction)
{
    return instruction.opcode == OPCODE_CALL ||
           (instruction.opcode == OPCODE_INDIRECT && decoded_extension(instruction) == 2);
}

#endif
