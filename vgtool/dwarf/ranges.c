/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/dwarf/ranges.h"

#include "vgtool/dwarf/values.h"

typedef struct {
    const Unit *unit;
    Spans *to;
    UInt value;
} RangeTarget;

static void add_range(const RangeTarget *target, Addr start, Addr end)
{
    if (start < end && debug_file_has_code_at(target->unit->file, start))
        spans_add(target->to, start, end, target->value);
}

static void add_dwarf4_ranges(const RangeTarget *target, Bytes list)
{
    for (Addr base = target->unit->low_pc;;) {
        Addr start = take_number(&list, sizeof(Addr));
        Addr end = take_number(&list, sizeof(Addr));
        if (start == 0 && end == 0)
            return;
        if (start == ~0UL)
            base = end;
        else
            add_range(target, base + start, base + end);
    }
}

static Addr take_address(const Unit *unit, Bytes *from, Bool is_index)
{
    return value_address(unit,
                         take_value(from, is_index ? DW_FORM_addrx : DW_FORM_addr, unit->encoding));
}

static void add_dwarf5_ranges(const RangeTarget *target, Bytes list)
{
    const Unit *unit = target->unit;
    Addr base = unit->low_pc;
    Addr start;
    Bool is_dropped = False;

    for (UInt kind; (kind = take_number(&list, 1)) != DW_RLE_end_of_list;) {
        Bool is_index = kind < DW_RLE_offset_pair;
        switch (kind) {
        case DW_RLE_base_addressx:
        case DW_RLE_base_address:
            base = take_address(unit, &list, is_index);
            is_dropped = base == 0;
            break;
        case DW_RLE_startx_endx:
        case DW_RLE_start_end:
            start = take_address(unit, &list, is_index);
            add_range(target, start, take_address(unit, &list, is_index));
            break;
        case DW_RLE_startx_length:
        case DW_RLE_start_length:
            start = take_address(unit, &list, is_index);
            add_range(target, start, start + take_leb128(&list));
            break;
        case DW_RLE_offset_pair:
            start = base + take_leb128(&list);
            add_range(target, is_dropped ? 0 : start, base + take_leb128(&list));
            break;
        default:
            core_give_up_reading();
        }
    }
}

void ranges_add(const Unit *unit, const Attributes *attributes, Spans *to, UInt value)
{
    RangeTarget target = {unit, to, value};
    Value high = attributes->high_pc;
    ULong offset = attributes->ranges.number;

    if (attributes->ranges.form == DW_FORM_rnglistx)
        offset =
            unit->rnglists_base + section_item(unit->file, SECTION_RNGLISTS, unit->rnglists_base,
                                               offset, unit->encoding.offset_size);
    if (attributes->ranges.form == 0) {
        Addr low = value_address(unit, attributes->low_pc);
        Bool is_length = high.form != DW_FORM_addr && !form_is_address_index(high.form);
        add_range(&target, low, is_length ? low + high.number : value_address(unit, high));
    } else if (unit->encoding.version < 5) {
        add_dwarf4_ranges(&target, section_from(unit->file, SECTION_RANGES, offset));
    } else {
        add_dwarf5_ranges(&target, section_from(unit->file, SECTION_RNGLISTS, offset));
    }
}
