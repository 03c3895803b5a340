/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/scan.h"

#include "vgtool/base/guest.h"
#include "vgtool/fastforward/pages.h"
#include "vgtool/fastforward/shortcuts.h"
#include "vgtool/fastforward/symbols.h"
#include "vgtool/symbols/functions.h"
#include "vgtool/symbols/runtimes.h"
#include "vgtool/symbols/watches.h"

#include "pub_tool_debuginfo.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_seqmatch.h"
#include "pub_tool_vki.h"

/* Most of a large library never runs, and need not be read from its file. */
#define SCANNED_AT_ONCE (64 * 1024UL)

typedef HChar Bytes __attribute__((vector_size(16), aligned(1)));

Bool scan_has_found_go;

static const UChar request[REQUEST_SIZE] = {0x48, 0xc1, 0xc7, 0x03, 0x48, 0xc1, 0xc7,
                                            0x0d, 0x48, 0xc1, 0xc7, 0x3d, 0x48, 0xc1,
                                            0xc7, 0x33, 0x48, 0x87, 0xdb};

/* As far as there is memory, and zeros after that. */
static void read_code(UChar *to, Addr from, SizeT size)
{
    SizeT readable = guest_readable(from, size) ? size : VG_PGROUNDUP(from + 1) - from;

    VG_(memset)(to, 0, size);
    guest_read(to, from, VG_MIN(size, readable));
}

Decoded scan_decode(Addr address)
{
    UChar code[DECODE_LOOKAHEAD];

    if (!guest_readable(address, 1))
        return (Decoded){0};
    read_code(code, address, sizeof code);
    return decode(code);
}

Bool scan_function_around(Addr address, CodeRange *range)
{
    const Object *object = object_at(address);

    if (object->eh_frame_header != 0)
        return eh_frame_find(object->eh_frame_header, address, range);
    symbols_read_names(address);
    *range = (CodeRange){.start = function_start(address), .end = address + 1};
    return range->start != 0;
}

Addr scan_instruction_around(Addr address)
{
    CodeRange function;
    Addr found = 0;

    if (!scan_function_around(address, &function))
        return 0;

    SizeT size = function.end - function.start;
    UChar *code = VG_(malloc)("algprof.scan", size + DECODE_LOOKAHEAD);
    read_code(code, function.start, size + DECODE_LOOKAHEAD);
    SizeT at = 0;
    for (UInt step = 1; at < size && step != 0; at += step) {
        step = decode(code + at).size;
        if (address - (function.start + at) < step)
            found = function.start + at;
    }
    VG_(free)(code);
    /* Data among the code would be unlikely to decode right to the end. */
    return at == size || (at > size && function.end == address + 1) ? found : 0;
}

/* cpuid and xgetbv; and xsave, xrstor and xsaveopt, whose area has the size that cpuid gave. */
static Bool must_be_simulated(UInt opcode, UInt modrm)
{
    return opcode == 0x0fa2 || (opcode == 0x0f01 && modrm == 0xd0) ||
           (opcode == 0x0fae && modrm < 0xc0 && (modrm >> 3 & 7) - 4 < 3);
}

static void examine(Addr address)
{
    UChar code[REQUEST_SIZE];

    read_code(code, address, sizeof code);
    if (VG_(memcmp)(code, request, sizeof request) == 0)
        pages_add_site(address, SITE_REQUEST | (shortcut_open(address) ? SITE_SHORTCUT : 0));
    if (!must_be_simulated(code[0] << 8 | code[1], code[2]))
        return;

    /* Most such bytes are parts of other instructions. */
    Addr start = scan_instruction_around(address);
    if (start == 0) {
        pages_keep_translated(address);
        return;
    }
    Decoded instruction = scan_decode(start);
    if (must_be_simulated(instruction.opcode, instruction.modrm))
        pages_add_site(start, SITE_SIMULATED);
}

/* A bit for each of 16 places that is worth a closer look. */
static UInt candidates_at(Addr address)
{
    Bytes first = *(const Bytes *)address;
    Bytes second = *(const Bytes *)(address + 1);
    Bytes third = *(const Bytes *)(address + 2);

    return __builtin_ia32_pmovmskb128(
        (Bytes)(((first == 0x0f) & ((second == (HChar)0xa2) | (second == (HChar)0xae) |
                                    ((second == 0x01) & (third == (HChar)0xd0)))) |
                ((first == 0x48) & (second == (HChar)0xc1) & (third == (HChar)0xc7))));
}

static Bool is_escape(const HChar *name)
{
    static const HChar *const patterns[] = {"_Unwind_RaiseException*", "_Unwind_Resume*",
                                            "_Unwind_ForcedUnwind*", "*longjmp*"};

    for (UInt i = 0; i < sizeof patterns / sizeof patterns[0]; i++)
        if (VG_(string_match)(patterns[i], name))
            return True;
    return False;
}

static void watch_if_named(Addr entry)
{
    const HChar *name;

    if (!VG_(get_fnname)(VG_(current_DiEpoch)(), entry, &name))
        return;

    UInt roles = runtime_roles(name);
    scan_has_found_go |= roles == (GO_STOPS | GO_SUSPENDS);
    if (is_escape(name))
        pages_add_site(entry, SITE_ESCAPE);
    if (roles == GREENLET_STARTS || watches_would_match(name))
        pages_add_site(entry, SITE_ENTRY);
}

static void find_entries(Addr address)
{
    Object *object = object_at(address);

    if (object->is_searched || object->end == 0)
        return;
    object->is_searched = True;
    if (!watches_exist() && !runtime_is_greenlet(object))
        return;

    const DebugInfo *symbols = symbols_read_names(address);
    if (symbols)
        core_each_function(symbols, watch_if_named);

    /* A function that has no symbol is named by its address. */
    Addr entry;
    for (UInt i = 0;
         watches_may_match_addresses() && (entry = eh_frame_start(object->eh_frame_header, i)) != 0;
         i++)
        if (function_start(entry) == 0 && watches_would_match(function_address_name(object, entry)))
            pages_add_site(entry, SITE_ENTRY);

    /* An address outside the unwind table may be inside an instruction, so it is not patched. */
    for (UInt i = 0; watches_address(i) != 0; i++) {
        entry = object->bias + watches_address(i);
        if (object->start <= entry && entry < object->end &&
            !scan_function_around(entry, &(CodeRange){0})) {
            pages_keep_translated(entry);
            pages_add_site(entry, SITE_ENTRY);
        }
    }
}

Bool scan_is_entry(Addr address)
{
    find_entries(address);
    return (pages_site_at(address) & SITE_ENTRY) != 0;
}

Bool scan_around(Addr address)
{
    Addr start;
    Addr end;

    if (pages_can_run(address))
        return False;
    find_entries(address);
    if (!pages_unscanned(address, SCANNED_AT_ONCE, &start, &end))
        return False;
    while (end > start && !guest_readable(end - 1, 1))
        end -= VKI_PAGE_SIZE;
    if (address >= end)
        return False;

    /* The last loads would reach into the next page, so they overlap the ones before. */
    for (Addr next = start; next < end; next += sizeof(Bytes)) {
        Addr at = VG_MIN(next, end - sizeof(Bytes) - 2);
        for (UInt found = candidates_at(at); found != 0; found &= found - 1)
            examine(at + __builtin_ctz(found));
    }
    examine(end - 2);
    examine(end - 1);
    pages_release(start, end);
    return True;
}
