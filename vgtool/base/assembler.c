/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/base/assembler.h"

#include "vgtool/base/memory.h"

#include "pub_tool_libcassert.h"

#define SECTION_COUNT 8
#define SECTION_SIZE (1 << 16) /* more than the core has room for */

enum {
    REX = 0x40,
    REX_64_BITS = 8,
    MODE_OFFSET_8 = 1,
    MODE_OFFSET_32 = 2,
    MODE_REGISTER = 3,
    HAS_INDEX_BYTE = 4,
    SCALE_8 = 3,
};

/* The usual code is in the first, its rare code in the second, and so on. */
typedef struct {
    UChar bytes[SECTION_SIZE];
    UInt size;
    UInt start; /* in the finished code */
} Section;

typedef struct {
    const Section *section;
    UInt offset;
} Label;

typedef struct {
    Label end, target;
} Jump;

static Section sections[SECTION_COUNT];
static Section *section;
static ARRAY_OF(Jump) jumps;

void asm_start(void)
{
    for (UInt i = 0; i < SECTION_COUNT; i++)
        sections[i].size = 0;
    section = sections;
    jumps.count = 0;
}

SizeT asm_finish(UChar *code, SizeT room)
{
    SizeT size = 0;

    for (UInt i = 0; i < SECTION_COUNT; size += sections[i++].size)
        sections[i].start = size;
    if (size > room)
        return size;
    for (UInt i = 0; i < SECTION_COUNT; i++)
        VG_(memcpy)(code + sections[i].start, sections[i].bytes, sections[i].size);
    for (const Jump *jump = jumps.items; jump < jumps.items + jumps.count; jump++) {
        UInt end = jump->end.section->start + jump->end.offset;
        UInt distance = jump->target.section->start + jump->target.offset - end;
        __builtin_memcpy(code + end - sizeof distance, &distance, sizeof distance);
    }
    return size;
}

UInt asm_position(void)
{
    return sections[0].size;
}

static void add_byte(UInt byte)
{
    section->bytes[section->size++ % SECTION_SIZE] = byte;
}

static void add_number(UWord number, SizeT size)
{
    for (; size > 0; size--, number >>= 8)
        add_byte(number);
}

void asm_bytes(const UChar *bytes, SizeT size)
{
    for (SizeT i = 0; i < size; i++)
        add_byte(bytes[i]);
}

static void add_fields(UInt top, UInt middle, UInt bottom)
{
    add_byte(top << 6 | (middle & 7) << 3 | (bottom & 7));
}

/* `middle` is a register, or a part of the opcode. */
static void add_instruction(UInt opcode, UInt middle, Operand operand)
{
    UInt prefix = REX | (opcode & OF_32_BITS ? 0 : REX_64_BITS) | (middle & 8) >> 1 |
                  (operand.index & 8) >> 2 | (operand.base & 8) >> 3;
    UInt mode = operand.offset == (Char)operand.offset ? MODE_OFFSET_8 : MODE_OFFSET_32;
    UInt index = operand.index == NO_REGISTER ? RSP : operand.index;

    if (prefix != REX)
        add_byte(prefix);
    if (opcode & 0xff00)
        add_byte(opcode >> 8);
    add_byte(opcode);
    if (!operand.is_memory) {
        add_fields(MODE_REGISTER, middle, operand.base);
        return;
    }
    if (operand.base == NO_REGISTER) {
        add_fields(0, middle, HAS_INDEX_BYTE);
        add_fields(SCALE_8, index, RBP);
    } else if (index != RSP || (operand.base & 7) == RSP) {
        add_fields(mode, middle, HAS_INDEX_BYTE);
        add_fields(SCALE_8, index, operand.base);
    } else {
        add_fields(mode, middle, operand.base);
    }
    add_number(operand.offset, mode == MODE_OFFSET_8 && operand.base != NO_REGISTER ? 1 : 4);
}

void asm_op(Operation operation, Register with, Operand operand)
{
    add_instruction(operation, with, operand);
}

void asm_op_constant(ConstantOperation operation, Operand operand, Int constant)
{
    UChar opcode = operation >> 8;

    if (opcode == ADD_CONSTANT >> 8 && constant == (Char)constant)
        opcode = 0x83; /* the same, with a byte for the constant */
    add_instruction((operation & OF_32_BITS) | opcode, operation & 7, operand);
    add_number(constant, opcode == ADD_CONSTANT >> 8 || opcode == STORE_CONSTANT >> 8 ? 4 : 1);
}

void asm_set(Register to, UWord value)
{
    Bool is_wide = value != (UInt)value;

    if (is_wide || to >= 8)
        add_byte(REX | (is_wide ? REX_64_BITS : 0) | to >> 3);
    add_byte(0xb8 | (to & 7));
    add_number(value, is_wide ? 8 : 4);
}

void asm_store(Operand to, UWord value)
{
    if ((Word)value == (Int)value) {
        asm_op_constant(STORE_CONSTANT, to, (Int)value);
    } else {
        asm_set(R11, value);
        asm_op(STORE, R11, to);
    }
}

void asm_call(const void *function)
{
    asm_set(R11, (UWord)function);
    add_instruction(0xff | OF_32_BITS, 2, in(R11));
}

void asm_jump(const void *code)
{
    asm_set(R11, (UWord)code);
    add_instruction(0xff | OF_32_BITS, 4, in(R11));
}

static void add_distance_to_end_of(const Section *target)
{
    add_number(0, sizeof(Int));
    ARRAY_PUSH(jumps) = (Jump){{section, section->size}, {target, target->size}};
}

void asm_rarely(Condition condition)
{
    add_byte(0x0f);
    add_byte(0x80 | condition);
    add_distance_to_end_of(section + 1);
}

void asm_begin_rare(void)
{
    section++;
    tl_assert(section + 1 < sections + SECTION_COUNT);
}

void asm_jump_back(void)
{
    add_byte(0xe9);
    add_distance_to_end_of(section - 1);
}

void asm_end_rare(void)
{
    section--;
}
