/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/dwarf/values.h"

Int form_size(UInt form, Encoding encoding)
{
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_data1:
    case DW_FORM_flag:
    case DW_FORM_ref1:
        return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
        return 2;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
        return 4;
    case DW_FORM_addr:
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8:
        return 8;
    case DW_FORM_data16:
        return 16;
    case DW_FORM_strx1 ... DW_FORM_strx4:
        return (Int)form - DW_FORM_strx1 + 1;
    case DW_FORM_addrx1 ... DW_FORM_addrx4:
        return (Int)form - DW_FORM_addrx1 + 1;
    case DW_FORM_ref_addr:
        return encoding.version == 2 ? 8 : encoding.offset_size;
    case DW_FORM_sec_offset:
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return encoding.offset_size;
    default:
        return -1;
    }
}

Value take_value(Bytes *from, UInt form, Encoding encoding)
{
    while (form == DW_FORM_indirect)
        form = take_leb128(from);

    Int size = form_size(form, encoding);
    if (size >= 0)
        return (Value){form, take_number(from, size)};
    switch (form) {
    case DW_FORM_string:
        return (Value){form, (Addr)take_string(from)};
    case DW_FORM_sdata:
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        return (Value){form, take_leb128(from)};
    case DW_FORM_block:
    case DW_FORM_exprloc:
        take_bytes(from, take_leb128(from));
        return (Value){form, 0};
    case DW_FORM_block1:
    case DW_FORM_block2:
    case DW_FORM_block4:
        size = form == DW_FORM_block1 ? 1 : form == DW_FORM_block2 ? 2 : 4;
        take_bytes(from, take_number(from, size));
        return (Value){form, 0};
    default:
        core_give_up_reading();
    }
}

Bytes section_from(DebugFile *file, SectionKind kind, ULong offset)
{
    return bytes_from(sections_get(&file->sections, kind), offset);
}

ULong section_item(DebugFile *file, SectionKind kind, ULong base, ULong index, UInt size)
{
    Bytes item = section_from(file, kind, base + index * size);

    return take_number(&item, size);
}

static const HChar *string_in(DebugFile *file, SectionKind kind, ULong offset)
{
    if (!file || !sections_get(&file->sections, kind).at)
        return NULL;

    Bytes string = section_from(file, kind, offset);
    return take_string(&string);
}

const HChar *value_string(const Unit *unit, Value value)
{
    switch (value.form) {
    case DW_FORM_string:
        return (const HChar *)value.number;
    case DW_FORM_strp:
        return string_in(unit->file, SECTION_STR, value.number);
    case DW_FORM_line_strp:
        return string_in(unit->file, SECTION_LINE_STR, value.number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
        return string_in(unit->file->supplement, SECTION_STR, value.number);
    case DW_FORM_strx:
    case DW_FORM_strx1 ... DW_FORM_strx4:
        return string_in(unit->file, SECTION_STR,
                         section_item(unit->file, SECTION_STR_OFFSETS, unit->str_offsets_base,
                                      value.number, unit->encoding.offset_size));
    default:
        return NULL;
    }
}

Bool form_is_address_index(UInt form)
{
    return form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
           (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

Addr value_address(const Unit *unit, Value value)
{
    if (!form_is_address_index(value.form))
        return value.number;
    return section_item(unit->file, SECTION_ADDR, unit->addr_base, value.number, sizeof(Addr));
}
