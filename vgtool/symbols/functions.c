/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/functions.h"

#include "dumps/format.h"
#include "nolibc/generated_name.h"
#include "vgtool/base/arch.h"
#include "vgtool/base/memory.h"
#include "vgtool/symbols/eh_frame.h"
#include "vgtool/symbols/generated.h"
#include "vgtool/symbols/runtimes.h"
#include "vgtool/symbols/sources.h"
#include "vgtool/symbols/watches.h"

#include "pub_tool_debuginfo.h"
#include "pub_tool_libcprint.h"

/* A longer jump in generated code that has no name yet is taken to lead to another function. */
#define LONGEST_GENERATED_FUNCTION (128 * 1024UL)

/* What is known of an unwind table entry, or of one address that has none. */
typedef struct {
    Function *function;
    Bool starts_function;
    Bool has_symbol;
    Bool is_mixed; /* several symbols share the range, so it says nothing */
    Bool is_guess; /* neither a symbol nor the unwind table confirms it */
} Finding;

void (*functions_read_symbols)(Addr address);

static Map functions_by_name;
static UInt function_count;

static Function *function_get(Name name, Name object, Position position, Addr offset)
{
    Function **first = (Function **)map_at(&functions_by_name, name);

    for (Function *function = *first; function; function = function->next_with_name)
        if (function->name == name && function->object == object &&
            function->position.file == position.file)
            return function;

    Function *function = memory_permanent(sizeof *function);
    *function = (Function){.id = ++function_count,
                           .name = name,
                           .object = object,
                           .position = position,
                           .offset = offset,
                           .next_with_name = *first};
    *first = function;
    return function;
}

Function *function_node(Name name)
{
    Function *node =
        function_get(name, name_of(FORMAT_NODE_OBJECT), (Position){name_unknown(), 0}, 0);

    node->is_node = True;
    return node;
}

static Function *code_function(Name name, const Object *object, Addr start, Bool has_symbol)
{
    UInt known = function_count;
    Function *function = function_get(name, object->path, position_at(start), start - object->bias);

    if (function->id > known) {
        function->roles = runtime_roles(name_text(name));
        runtimes_check_function(name_text(name), function->roles, object, start);
        function->watches =
            watches_actions_of(name, function->position.file, has_symbol, &function->hook);
    }
    return function;
}

const HChar *function_address_name(const Object *object, Addr start)
{
    static HChar text[sizeof "0x0123456789abcdef"];

    VG_(sprintf)(text, "0x%016lx", start - object->bias);
    return text;
}

static Function *unnamed_function(const Object *object, Addr start)
{
    return code_function(name_of(function_address_name(object, start)), object, start, False);
}

Function *function_unnamed(Addr start)
{
    return unnamed_function(object_at(start), start);
}

static Position generated_position(const HChar *name)
{
    const HChar *file = generated_name_split(name).file;

    return (Position){file ? name_of(file) : name_unknown(), 0};
}

static Function *generated_function(const GeneratedRange *range)
{
    UInt known = function_count;
    Function *function = function_get(name_of(range->name), name_of(FORMAT_GENERATED_OBJECT),
                                      generated_position(range->name), range->entry);

    if (function->id > known)
        function->watches =
            watches_actions_of(function->name, function->position.file, True, &function->hook);
    return function;
}

/* It stays a Function of its own, and readers add up those that have the same name. */
void function_name_late(Function *function, Addr address)
{
    const GeneratedRange *range = generated_at(address);

    if (!range ||
        !VG_STREQ(name_text(function->name), function_address_name(object_at(address), address)))
        return;
    function->name = name_of(range->name);
    function->object = name_of(FORMAT_GENERATED_OBJECT);
    function->position = generated_position(range->name);
}

static Name symbol_at(Addr address)
{
    const HChar *text;

    return VG_(get_fnname)(VG_(current_DiEpoch)(), address, &text) ? name_of(text) : 0;
}

/* How far into its symbol, which is called `name`, an address lies. */
static UWord offset_in_symbol(Addr address, Name name)
{
    SizeT length = VG_(strlen)(name_text(name));
    const HChar *text;

    if (!VG_(get_fnname_w_offset)(VG_(current_DiEpoch)(), address, &text) ||
        VG_(strlen)(text) <= length)
        return 0;
    return VG_(strtoull10)(text + length + 1, NULL);
}

Addr function_start(Addr address)
{
    Name name = symbol_at(address);

    return name != 0 ? address - offset_in_symbol(address, name) : 0;
}

/* For an address with no symbol. The SDK knows .plt, but not .plt.sec, .plt.got or .iplt. */
static Bool is_stub(const Object *object, Addr address)
{
    VgSectKind section = VG_(DebugInfo_sect_kind)(NULL, address);
    Stub stub;

    return section == Vg_SectPLT ||
           (section != Vg_SectText && object->end != 0 && arch_decode_stub(address, &stub));
}

static Bool may_continue(const Function *from, const Object *object)
{
    return from && from->object == object->path;
}

static Finding in_symbol(Name name, const Object *object, Addr address)
{
    UWord offset = offset_in_symbol(address, name);

    return (Finding){.function = code_function(name, object, address - offset, True),
                     .starts_function = offset == 0,
                     .has_symbol = True};
}

static Finding examine_range(const Object *object, const CodeRange *range, Addr address,
                             Function *jumped_from)
{
    Name name = symbol_at(range->start);

    if (name != symbol_at(range->end - 1))
        return (Finding){.is_mixed = True};
    if (name != 0)
        return in_symbol(name, object, range->start);
    if (is_stub(object, range->start))
        return (Finding){0};
    /* The cold part of a function, which stripping has left without a name. */
    if (may_continue(jumped_from, object) && (range->is_fragment || address != range->start))
        return (Finding){.function = jumped_from, .is_guess = True};
    return (Finding){.function = unnamed_function(object, range->start), .starts_function = True};
}

static Finding examine_address(const Object *object, Addr address, Function *jumped_from)
{
    Name name = symbol_at(address);

    if (name != 0)
        return in_symbol(name, object, address);
    if (is_stub(object, address))
        return (Finding){0};
    if (may_continue(jumped_from, object))
        return (Finding){.function = jumped_from, .is_guess = True};
    return (Finding){.function = unnamed_function(object, address), .starts_function = True};
}

static Finding *remember(Map *findings, Addr key, Finding finding)
{
    Finding **kept = (Finding **)map_at(findings, key);

    if (!*kept)
        *kept = VG_(malloc)("algprof.finding", sizeof finding);
    **kept = finding;
    return *kept;
}

static Place place_by_address(Object *object, Addr address, Reached reached, Function *jumped_from)
{
    UWord key = address != 0 ? address : 1; /* a call through a null pointer gets this far */
    const Finding *finding = (const Finding *)map_get(&object->places, key);

    if (!finding || (finding->is_guess && reached == REACHED_BY_CALL))
        finding = remember(&object->places, key, examine_address(object, address, jumped_from));
    return (Place){finding->function, finding->starts_function, address, address,
                   address,           finding->has_symbol};
}

static Place generated_place(Object *object, Addr address, Reached reached, Function *jumped_from)
{
    GeneratedRange *range = generated_at(address);

    if (range && range->name[0] != '\0') {
        if (!range->function)
            range->function = generated_function(range);
        return (Place){
            range->function, address == range->entry, range->start, range->end, address, False};
    }

    if (jumped_from && !addresses_are_near(jumped_from->offset, address - object->bias,
                                           LONGEST_GENERATED_FUNCTION))
        jumped_from = NULL;
    if (!range) {
        range = generated_add_unnamed(address);
        /* What is known of the address is about code that has been named and has gone. */
        if (map_get(&object->places, address) != 0)
            remember(&object->places, address, examine_address(object, address, jumped_from));
    }

    Place place = place_by_address(object, address, reached, jumped_from);
    range->function = place.function;
    return place;
}

Place place_at(Addr address, Reached reached, Function *from)
{
    Object *object = object_at(address);
    Function *jumped_from = reached == REACHED_BY_JUMP ? from : NULL;
    const Finding *finding;
    CodeRange range;

    if (UNLIKELY(!object->has_symbols) && functions_read_symbols)
        functions_read_symbols(address);
    object->has_symbols = True;
    if (!object->is_elf && address != ~0UL) /* no range can end after that */
        return generated_place(object, address, reached, jumped_from);
    if (object->eh_frame_header != 0 && eh_frame_find(object->eh_frame_header, address, &range)) {
        finding = (const Finding *)map_get(&object->ranges, range.start);
        if (!finding)
            finding = remember(&object->ranges, range.start,
                               examine_range(object, &range, address, jumped_from));
        if (!finding->is_mixed)
            return (Place){finding->function, finding->starts_function && address == range.start,
                           range.start,       range.end,
                           address,           !finding->is_guess};
    }
    return place_by_address(object, address, reached, jumped_from);
}

Bool place_may_be_outside(Addr address, const Function *function)
{
    const Object *object = object_at(address);
    CodeRange range;

    if (object->eh_frame_header != 0 && eh_frame_find(object->eh_frame_header, address, &range)) {
        const Finding *finding = (const Finding *)map_get(&object->ranges, range.start);
        if (!finding || !finding->is_mixed)
            return !finding || finding->function != function;
    }

    Name name = symbol_at(address);
    return name != 0 && name != function->name;
}
