/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/inlining.h"

#include "dumps/format.h"
#include "vgtool/dwarf/function_name.h"
#include "vgtool/dwarf/line_table.h"
#include "vgtool/dwarf/outline.h"
#include "vgtool/dwarf/ranges.h"

/* An inlined call in one function's code. Most never run, so they are named only on demand. */
typedef struct {
    const UChar *entry;
    UInt parent; /* its number, or 0 */
    UInt depth;  /* from 1 */
    UInt id;     /* 0 until it is needed */
} Call;

/* The inlined calls of one function. */
typedef struct {
    Unit *unit;
    ARRAY_OF(Call) calls; /* by number - 1, so that each comes after its parent */
    Spans by_address;     /* their numbers */
} Body;

/* The arguments and the result of what core_try_reading() calls. */
static struct {
    Source *source;
    Addr address; /* in the file */
    UInt id;
} reading;

Bool inlining_is_read;

static ARRAY_OF(Inlining) inlinings; /* by id - 1 */
static Map ids;                      /* by hash; after a collision, by the next free key */

static UInt intern(Inlining wanted)
{
    UWord key = map_hash((UWord)wanted.parent << 32 | wanted.function) << 31 ^
                map_hash((UWord)wanted.call.file << 32 | wanted.call.line);
    UWord *id;

    for (key |= 1UL << 63; *(id = map_at(&ids, key)) != 0; key++)
        if (VG_(memcmp)(&inlinings.items[*id - 1], &wanted, sizeof wanted) == 0)
            return *id;
    ARRAY_PUSH(inlinings) = wanted;
    *id = inlinings.count;
    return *id;
}

/* Reads the children of the function's entry, which `from` has just passed. */
static void read_calls(Body *body, Bytes from)
{
    /* For each open list of children, the number of the call that it is in, or 0. */
    static ARRAY_OF(UInt) open;
    const UInt in_other_function = ~0U;

    open.count = 0;
    ARRAY_PUSH(open) = 0;
    while (open.count != 0) {
        const UChar *entry = from.at;
        const Abbreviation *abbreviation = take_abbreviation(body->unit, &from);
        if (!abbreviation) {
            open.count--;
            continue;
        }

        UInt call =
            abbreviation->tag == DW_TAG_subprogram ? in_other_function : open.items[open.count - 1];
        UInt depth = call == 0 || call == in_other_function ? 0 : body->calls.items[call - 1].depth;
        if (abbreviation->tag == DW_TAG_inlined_subroutine && call != in_other_function &&
            depth < FORMAT_MAX_INLINE_DEPTH) {
            Attributes attributes = take_attributes(body->unit, abbreviation, &from);
            ARRAY_PUSH(body->calls) = (Call){entry, call, depth + 1, 0};
            call = body->calls.count;
            ranges_add(body->unit, &attributes, &body->by_address, call);
        } else {
            skip_attributes(body->unit, abbreviation, &from);
        }
        if (abbreviation->has_children)
            ARRAY_PUSH(open) = call;
    }
    spans_sort(&body->by_address);
}

static Body *body_of(Source *source, Entry function)
{
    Body **body = (Body **)map_at(&source->bodies, (UWord)function.at);

    if (*body)
        return *body;
    *body = VG_(calloc)("algprof.inlining", 1, sizeof **body);
    (*body)->unit = function.unit;

    Bytes from = {function.at, function.unit->entries.end};
    const Abbreviation *abbreviation = take_abbreviation(function.unit, &from);
    skip_attributes(function.unit, abbreviation, &from);
    if (abbreviation->has_children)
        read_calls(*body, from);
    return *body;
}

static Name callee_name(Source *source, Entry callee)
{
    if (!callee.unit)
        return name_unknown();

    UWord *name = map_at(&source->names, (UWord)callee.at);
    if (*name == 0)
        *name = function_name(callee);
    return *name;
}

static void identify(Source *source, const Body *body, Call *call)
{
    Unit *unit = body->unit;
    Bytes from = {call->entry, unit->entries.end};
    const Abbreviation *abbreviation = take_abbreviation(unit, &from);
    Attributes attributes = take_attributes(unit, abbreviation, &from);
    Inlining inlining = {
        .parent = call->parent != 0 ? body->calls.items[call->parent - 1].id : 0,
        .function = callee_name(source, value_entry(unit, attributes.origin)),
        .call = {name_unknown(), attributes.call_line.number},
    };

    if (attributes.call_file.form != 0)
        inlining.call.file = line_table_file(unit, attributes.call_file.number);
    call->id = intern(inlining);
}

/* A call's id depends on its parent's, so the outermost one that has none comes first. */
static UInt id_of(Source *source, const Body *body, Call *call)
{
    while (call->id == 0) {
        Call *outermost = call;
        while (outermost->parent != 0 && body->calls.items[outermost->parent - 1].id == 0)
            outermost = &body->calls.items[outermost->parent - 1];
        identify(source, body, outermost);
    }
    return call->id;
}

static void look_up(void)
{
    Source *source = reading.source;
    Unit *unit = unit_at(&source->file, reading.address);
    Entry function = unit ? outline_function_at(unit, reading.address) : (Entry){0};

    if (function.unit) {
        Body *body = body_of(source, function);
        UInt number = spans_find(&body->by_address, reading.address);
        if (number != 0)
            reading.id = id_of(source, body, &body->calls.items[number - 1]);
    } else if (unit && unit->is_split) {
        source_warn(source, "its inlined calls are in .dwo files; build without -gsplit-dwarf");
    }
}

UInt inlining_at(Addr address)
{
    Source *source = source_at(address);

    if (!inlining_is_read || !source || source->is_damaged)
        return 0;
    reading = (__typeof__(reading)){.source = source, .address = address - source->bias};
    source_read(source, look_up);
    return reading.id;
}

Inlining inlining_by_id(UInt id)
{
    return inlinings.items[id - 1];
}

void inlining_forget(Source *source)
{
    for (MapEntry *entry = NULL; (entry = map_next(&source->bodies, entry));) {
        Body *body = (Body *)entry->value;
        ARRAY_FREE(body->calls);
        ARRAY_FREE(body->by_address);
    }
    map_free_with_values(&source->bodies);
    map_free(&source->names);
}
