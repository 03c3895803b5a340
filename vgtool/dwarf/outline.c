/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/dwarf/outline.h"

#include "vgtool/dwarf/ranges.h"

/* An entry whose children are being read. */
typedef struct {
    UInt offset;
    UInt tag;
    Bool holds_function;
} Parent;

static Bool is_scope(UInt tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
}

/* Nothing can be skipped: the code of a lambda or a nested function is described inside another. */
static void read_outline(Unit *unit, UnitIndex *index)
{
    static ARRAY_OF(Parent) parents;
    Bytes from = unit->entries;
    Parent parent = {0};

    parents.count = 0;
    while (from.at < from.end) {
        UInt offset = from.at - unit->start;
        const Abbreviation *abbreviation = take_abbreviation(unit, &from);
        if (!abbreviation) {
            if (parents.count == 0)
                break;
            if (parent.holds_function && is_scope(parent.tag))
                spans_add(&index->scopes, parent.offset + 1, offset, parent.offset);
            parents.items[parents.count - 1].holds_function |= parent.holds_function;
            parent = parents.items[--parents.count];
            continue;
        }
        if (abbreviation->tag == DW_TAG_subprogram && abbreviation->has_code) {
            Attributes attributes = take_attributes(unit, abbreviation, &from);
            ranges_add(unit, &attributes, &index->functions, offset);
        } else {
            skip_attributes(unit, abbreviation, &from);
        }
        parent.holds_function |= abbreviation->tag == DW_TAG_subprogram;
        if (abbreviation->has_children) {
            ARRAY_PUSH(parents) = parent;
            parent = (Parent){offset, abbreviation->tag, False};
        }
    }
    spans_sort(&index->functions);
    spans_sort(&index->scopes);
}

static const UnitIndex *outlined(Unit *unit)
{
    UnitIndex *index = unit_index(unit);

    if (!index->has_outline)
        read_outline(unit, index);
    index->has_outline = True;
    return index;
}

static Entry entry_at(Unit *unit, UInt offset)
{
    return (Entry){offset != 0 ? unit : NULL, unit->start + offset};
}

Entry outline_function_at(Unit *unit, Addr address)
{
    return entry_at(unit, spans_find(&outlined(unit)->functions, address));
}

Entry outline_scope_of(Entry entry)
{
    Unit *unit = entry.unit;

    return entry_at(unit, spans_find(&outlined(unit)->scopes, entry.at - unit->start));
}
