/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/dwarf/units.h"

#include "vgtool/dwarf/ranges.h"
#include "vgtool/dwarf/values.h"

/* Entries. */

typedef struct {
    UInt name, form;
    ULong constant; /* for DW_FORM_implicit_const */
} AttributeForm;

static inline Bool take_attribute_form(Bytes *from, AttributeForm *attribute)
{
    attribute->name = take_leb128(from);
    attribute->form = take_leb128(from);
    attribute->constant = attribute->form == DW_FORM_implicit_const ? take_leb128(from) : 0;
    return attribute->name != 0;
}

static inline Value take_attribute(Bytes *from, AttributeForm attribute, Encoding encoding)
{
    Value value = take_value(from, attribute.form, encoding);

    value.number += attribute.constant;
    return value;
}

/* What follows the code in .debug_abbrev. */
static Abbreviation take_definition(Bytes *from, Encoding encoding)
{
    Abbreviation abbreviation = {.tag = take_leb128(from)};

    abbreviation.has_children = take_number(from, 1) != 0;
    abbreviation.attributes = *from;
    for (AttributeForm attribute; take_attribute_form(from, &attribute);) {
        Int size = form_size(attribute.form, encoding);
        abbreviation.size = size < 0 || abbreviation.size < 0 ? -1 : abbreviation.size + size;
        abbreviation.has_code |= attribute.name == DW_AT_high_pc || attribute.name == DW_AT_ranges;
    }
    return abbreviation;
}

UnitIndex *unit_index(Unit *unit)
{
    if (unit->index)
        return unit->index;

    UnitIndex *index = unit->index = VG_(calloc)("algprof.dwarf", 1, sizeof *index);
    Bytes table = section_from(unit->file, SECTION_ABBREV, unit->abbreviations_offset);
    for (UWord code; (code = take_leb128(&table)) != 0;) {
        ARRAY_PUSH(index->abbreviations) = take_definition(&table, unit->encoding);
        *map_at(&index->by_code, code) = index->abbreviations.count;
    }
    return index;
}

const Abbreviation *take_abbreviation(Unit *unit, Bytes *from)
{
    const UnitIndex *index = unit_index(unit);
    UWord code = take_leb128(from);

    if (code == 0)
        return NULL;

    UWord number = map_get(&index->by_code, code);
    if (number == 0)
        core_give_up_reading();
    return &index->abbreviations.items[number - 1];
}

Attributes take_attributes(const Unit *unit, const Abbreviation *abbreviation, Bytes *from)
{
    Attributes found = {0};
    Bytes forms = abbreviation->attributes;

    for (AttributeForm attribute; take_attribute_form(&forms, &attribute);) {
        Value value = take_attribute(from, attribute, unit->encoding);
        UInt name = attribute.name;
        if (name == DW_AT_name)
            found.name = value;
        else if (name == DW_AT_linkage_name || name == DW_AT_MIPS_linkage_name)
            found.linkage_name = value;
        else if (name == DW_AT_abstract_origin || name == DW_AT_specification)
            found.origin = value;
        else if (name == DW_AT_low_pc)
            found.low_pc = value;
        else if (name == DW_AT_high_pc)
            found.high_pc = value;
        else if (name == DW_AT_ranges)
            found.ranges = value;
        else if (name == DW_AT_call_file)
            found.call_file = value;
        else if (name == DW_AT_call_line)
            found.call_line = value;
    }
    return found;
}

void skip_attributes(const Unit *unit, const Abbreviation *abbreviation, Bytes *from)
{
    if (abbreviation->size >= 0)
        take_bytes(from, abbreviation->size);
    else
        take_attributes(unit, abbreviation, from);
}

/* Units. */

/* Reads no more of the unit's abbreviations than it must, and keeps none. */
static Abbreviation take_first_abbreviation(const Unit *unit, Bytes *from)
{
    Bytes table = section_from(unit->file, SECTION_ABBREV, unit->abbreviations_offset);
    ULong wanted = take_leb128(from);

    for (ULong code; (code = take_leb128(&table)) != 0;) {
        Abbreviation abbreviation = take_definition(&table, unit->encoding);
        if (code == wanted)
            return abbreviation;
    }
    core_give_up_reading();
}

static void take_unit_attributes(Unit *unit, Bytes forms, Bytes from)
{
    for (AttributeForm attribute; take_attribute_form(&forms, &attribute);) {
        Value value = take_attribute(&from, attribute, unit->encoding);
        if (attribute.name == DW_AT_stmt_list)
            unit->lines = value;
        else if (attribute.name == DW_AT_comp_dir)
            unit->directory = value;
        else if (attribute.name == DW_AT_addr_base || attribute.name == DW_AT_GNU_addr_base)
            unit->addr_base = value.number;
        else if (attribute.name == DW_AT_str_offsets_base)
            unit->str_offsets_base = value.number;
        else if (attribute.name == DW_AT_rnglists_base)
            unit->rnglists_base = value.number;
        else if (attribute.name == DW_AT_GNU_dwo_name)
            unit->is_split = True;
    }
}

/* False if the unit is of no use, since it is empty or describes only a type. */
static Bool take_header(Unit *unit, Bytes *from)
{
    Bytes *rest = &unit->entries;
    UInt type = DW_UT_compile;

    unit->start = from->at;
    *rest = take_with_length(from, &unit->encoding.offset_size);
    if (bytes_size(*rest) == 0)
        return False;
    unit->encoding.version = take_number(rest, 2);
    if (unit->encoding.version >= 5)
        type = take_number(rest, 2) & 0xff; /* the size of an address follows */
    unit->abbreviations_offset = take_number(rest, unit->encoding.offset_size);
    unit->is_split = type == DW_UT_skeleton;
    take_bytes(rest, unit->encoding.version < 5 ? 1 : unit->is_split ? 8 : 0);
    return type != DW_UT_type && bytes_size(*rest) != 0 && *rest->at != 0;
}

/* Clang writes no .debug_aranges, so the addresses are taken from each unit's first entry. */
static void find_units(DebugFile *file)
{
    if (file->has_units)
        return;
    file->has_units = True;
    for (Bytes info = sections_get(&file->sections, SECTION_INFO); bytes_size(info) >= 4;) {
        Unit unit = {.file = file};
        if (!take_header(&unit, &info))
            continue;

        Bytes first = unit.entries;
        Abbreviation abbreviation = take_first_abbreviation(&unit, &first);
        take_unit_attributes(&unit, abbreviation.attributes, first);
        Attributes attributes = take_attributes(&unit, &abbreviation, &first);
        unit.low_pc = value_address(&unit, attributes.low_pc);
        /* Of several units that have one template's code, the linker kept the first one's. */
        ranges_add(&unit, &attributes, &file->by_address, ~(UInt)file->units.count);
        ARRAY_PUSH(file->units) = unit;
    }
}

Unit *unit_at(DebugFile *file, Addr address)
{
    find_units(file);
    /* If that gave up, the units before the damage serve from the next call on. */
    if (!file->are_units_sorted)
        spans_sort(&file->by_address);
    file->are_units_sorted = True;

    UInt value = spans_find(&file->by_address, address);
    return value != 0 ? &file->units.items[~value] : NULL;
}

static Entry entry_in(DebugFile *file, ULong offset)
{
    if (file)
        find_units(file);
    if (!file || file->units.count == 0)
        return (Entry){0};

    const UChar *at = section_from(file, SECTION_INFO, offset).at;
    UWord low = 0;
    for (UWord high = file->units.count; low + 1 < high;) {
        UWord middle = (low + high) / 2;
        *(file->units.items[middle].start <= at ? &low : &high) = middle;
    }

    Unit *unit = &file->units.items[low];
    return (Entry){at < unit->entries.end ? unit : NULL, at};
}

Entry value_entry(Unit *unit, Value value)
{
    switch (value.form) {
    case DW_FORM_ref1 ... DW_FORM_ref_udata:
        return (Entry){unit, bytes_from((Bytes){unit->start, unit->entries.end}, value.number).at};
    case DW_FORM_ref_addr:
        return entry_in(unit->file, value.number);
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
    case DW_FORM_GNU_ref_alt:
        return entry_in(unit->file->supplement, value.number);
    default:
        return (Entry){0};
    }
}

static void free_index(UnitIndex *index)
{
    ARRAY_FREE(index->abbreviations);
    map_free(&index->by_code);
    ARRAY_FREE(index->functions);
    ARRAY_FREE(index->scopes);
    VG_(free)(index);
}

static void free_line_table(LineTable *table)
{
    for (UWord i = 0; i < table->sequences.count; i++)
        ARRAY_FREE(table->sequences.items[i]);
    ARRAY_FREE(table->sequences);
    ARRAY_FREE(table->by_address);
    ARRAY_FREE(table->files);
    VG_(free)(table);
}

void debug_file_close(DebugFile *file)
{
    for (UWord i = 0; i < file->units.count; i++) {
        const Unit *unit = &file->units.items[i];
        if (unit->index)
            free_index(unit->index);
        if (unit->line_table)
            free_line_table(unit->line_table);
    }
    ARRAY_FREE(file->units);
    ARRAY_FREE(file->by_address);
    sections_close(&file->sections);
}
