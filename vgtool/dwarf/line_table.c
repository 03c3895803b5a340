/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/dwarf/line_table.h"

#include "vgtool/dwarf/file_table.h"
#include "vgtool/dwarf/values.h"

#define LAST_OPCODE 255

/* What the header of a unit's lines says about its opcodes. */
typedef struct {
    UInt address_step;
    Int line_base;
    UInt line_range;
    UInt first_special;
    const UChar *operand_counts; /* by opcode - 1 */
} Opcodes;

/* The registers of the standard's state machine that are of use. */
typedef struct {
    Addr address;
    ULong file;
    UInt line;
} Registers;

typedef enum {
    MAKES_NOTHING,
    MAKES_ROW,
    ENDS_SEQUENCE,
} Effect;

static Effect take_extended(Bytes *from, Registers *registers)
{
    Bytes operands = take_bytes(from, take_leb128(from));
    UInt opcode = take_number(&operands, 1);

    if (opcode == DW_LNE_set_address)
        registers->address = take_number(&operands, sizeof(Addr));
    return opcode == DW_LNE_end_sequence ? ENDS_SEQUENCE : MAKES_NOTHING;
}

static Addr special_step(const Opcodes *opcodes, UInt opcode)
{
    return (Addr)((opcode - opcodes->first_special) / opcodes->line_range) * opcodes->address_step;
}

static Effect take_instruction(Bytes *from, const Opcodes *opcodes, Registers *registers)
{
    UInt opcode = take_number(from, 1);

    if (opcode >= opcodes->first_special) {
        registers->address += special_step(opcodes, opcode);
        registers->line +=
            opcodes->line_base + (opcode - opcodes->first_special) % opcodes->line_range;
        return MAKES_ROW;
    }
    switch (opcode) {
    case 0:
        return take_extended(from, registers);
    case DW_LNS_copy:
        return MAKES_ROW;
    case DW_LNS_advance_pc:
        registers->address += take_leb128(from) * opcodes->address_step;
        break;
    case DW_LNS_advance_line:
        registers->line += take_signed_leb128(from);
        break;
    case DW_LNS_set_file:
        registers->file = take_leb128(from);
        break;
    case DW_LNS_const_add_pc:
        registers->address += special_step(opcodes, LAST_OPCODE);
        break;
    case DW_LNS_fixed_advance_pc:
        registers->address += take_number(from, 2);
        break;
    default:
        for (UInt i = 0; i < opcodes->operand_counts[opcode - 1]; i++)
            take_leb128(from);
    }
    return MAKES_NOTHING;
}

static Name file_of(const LineTable *table, ULong number)
{
    return number < table->files.count ? table->files.items[number] : name_unknown();
}

/* Of several rows at one address, the last holds. A row with the line number of the one before it
 * continues that one, even in another file, as it does for Valgrind's own tools. */
static void add_row(LineSequence *rows, LineRow row)
{
    if (rows->count != 0 && rows->items[rows->count - 1].address == row.address)
        rows->count--;
    if (rows->count == 0 || rows->items[rows->count - 1].position.line != row.position.line)
        ARRAY_PUSH(*rows) = row;
}

static void take_sequence(const Unit *unit, Bytes *from, const Opcodes *opcodes)
{
    LineTable *table = unit->line_table;
    LineSequence *rows = &ARRAY_PUSH(table->sequences);
    Registers registers = {.file = 1, .line = 1};

    *rows = (LineSequence){0};
    for (Effect effect; (effect = take_instruction(from, opcodes, &registers)) != ENDS_SEQUENCE;)
        if (effect == MAKES_ROW)
            add_row(rows,
                    (LineRow){registers.address, {file_of(table, registers.file), registers.line}});
    if (rows->count != 0 && debug_file_has_code_at(unit->file, rows->items[0].address))
        spans_add(&table->by_address, rows->items[0].address, registers.address,
                  table->sequences.count);
}

static Opcodes take_opcodes(Bytes *header, Encoding encoding)
{
    Opcodes opcodes = {.address_step = take_number(header, 1)};

    take_bytes(header, encoding.version >= 4 ? 2 : 1); /* about bundles and breakpoints */
    opcodes.line_base = (Int)(Char)take_number(header, 1);
    opcodes.line_range = take_number(header, 1);
    opcodes.first_special = take_number(header, 1);
    opcodes.operand_counts = take_bytes(header, opcodes.first_special - 1).at;
    if (opcodes.line_range == 0)
        core_give_up_reading();
    return opcodes;
}

static void read_table(const Unit *unit)
{
    Bytes rest = section_from(unit->file, SECTION_LINE, unit->lines.number);
    Encoding encoding;
    Bytes from = take_with_length(&rest, &encoding.offset_size);

    encoding.version = take_number(&from, 2);
    take_bytes(&from, encoding.version >= 5 ? 2 : 0); /* the sizes of addresses and segments */

    Bytes header = take_bytes(&from, take_number(&from, encoding.offset_size));
    Opcodes opcodes = take_opcodes(&header, encoding);
    file_table_read(unit, header, encoding);
    while (bytes_size(from) != 0)
        take_sequence(unit, &from, &opcodes);
    spans_sort(&unit->line_table->by_address);
}

static const LineTable *table_of(Unit *unit)
{
    if (!unit->line_table) {
        unit->line_table = VG_(calloc)("algprof.dwarf", 1, sizeof(LineTable));
        if (unit->lines.form != 0)
            read_table(unit);
    }
    return unit->line_table;
}

Position line_table_find(Unit *unit, Addr address)
{
    const LineTable *table = table_of(unit);
    UInt number = spans_find(&table->by_address, address);

    if (number == 0)
        return (Position){name_unknown(), 0};

    const LineSequence *rows = &table->sequences.items[number - 1];
    const LineRow *row = rows->items;
    for (UWord count = rows->count; count > 1; count -= count / 2)
        if (row[count / 2].address <= address)
            row += count / 2;
    return row->position;
}

Name line_table_file(Unit *unit, ULong number)
{
    return file_of(table_of(unit), number);
}
