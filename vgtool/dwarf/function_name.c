/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/dwarf/function_name.h"

#include "vgtool/base/text.h"
#include "vgtool/dwarf/outline.h"
#include "vgtool/dwarf/values.h"

/* Damaged entries can refer to each other in a circle. */
#define MOST_ORIGINS 8
#define MOST_SCOPES 32

/* What an entry and its origins say together. */
typedef struct {
    UInt tag;
    const HChar *name, *symbol; /* either may be NULL */
    Entry declaration;          /* the last origin, which is the one that is in its scope */
} Description;

static Description describe(Entry entry)
{
    Description found = {0};

    for (UInt i = 0; entry.unit && !found.symbol && i < MOST_ORIGINS; i++) {
        Bytes from = {entry.at, entry.unit->entries.end};
        const Abbreviation *abbreviation = take_abbreviation(entry.unit, &from);
        if (!abbreviation)
            core_give_up_reading();

        Attributes attributes = take_attributes(entry.unit, abbreviation, &from);
        found.tag = abbreviation->tag;
        found.declaration = entry;
        if (found.tag == DW_TAG_subprogram)
            found.symbol = value_string(entry.unit, attributes.linkage_name);
        if (!found.name)
            found.name = value_string(entry.unit, attributes.name);
        entry = value_entry(entry.unit, attributes.origin);
    }
    return found;
}

static const HChar *name_of_scope(Description scope, const HChar *member)
{
    if (scope.symbol)
        return core_demangle(scope.symbol);
    if (scope.name)
        return scope.name;
    if (scope.tag == DW_TAG_namespace)
        return "(anonymous namespace)";
    return VG_(strncmp)(member, "operator()", 10) == 0 ? "{lambda}" : "{unnamed type}";
}

Name function_name(Entry function)
{
    static Text name;
    static Text outer;
    Description part = describe(function);

    if (part.symbol)
        return name_of(core_demangle(part.symbol));
    if (!part.name)
        return name_unknown();
    name.size = 0;
    text_add(&name, part.name);
    for (UInt i = 0; !part.symbol && i < MOST_SCOPES; i++) {
        Description scope = describe(outline_scope_of(part.declaration));
        /* The symbol of a nested function in C or Fortran does not name what it is in. */
        if (scope.tag == 0 || (scope.tag == DW_TAG_subprogram && part.tag == DW_TAG_subprogram))
            break;

        const HChar *inner = text_string(&name);
        outer.size = 0;
        text_printf(&outer, "%s::%s", name_of_scope(scope, inner), inner);
        name.size = 0;
        text_add(&name, text_string(&outer));
        part = scope;
    }
    return name_of(text_string(&name));
}
