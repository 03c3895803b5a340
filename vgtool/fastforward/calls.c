/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/calls.h"

#include "vgtool/base/guest.h"
#include "vgtool/base/memory.h"
#include "vgtool/core/core.h"
#include "vgtool/fastforward/scan.h"

#include "pub_tool_aspacemgr.h"

#define LONGEST_CALL 8
#define MOST_TAIL_CALLS 3
#define NO_CALL 1

#define CALL_THROUGH_RIP 0x15
#define JUMP_THROUGH_RIP 0x25

static Map calls_by_return_address;
static Map paths_by_site_and_callee;

static Block *block_of_instruction(Addr address)
{
    Decoded decoded = scan_decode(address);
    Block shape = {.address = address,
                   .function = place_at(address, REACHED_BY_JUMP, NULL).function,
                   .length = 1,
                   .ends_in_call = decoded_is_call(decoded)};
    Instruction instruction;

    VG_(memset)(&instruction, 0, sizeof instruction);
    instruction.size = decoded.size;
    return shape.function ? block_get(&shape, &instruction) : NULL;
}

static Bool is_call_up_to(Addr address, Addr end)
{
    Decoded decoded = scan_decode(address);

    return decoded_is_call(decoded) && address + decoded.size == end;
}

static Block *find_call_before(Addr end)
{
    const NSegment *segment = VG_(am_find_nsegment)(end - 1);

    if (!segment || !segment->hasX)
        return NULL;

    Addr start = scan_instruction_around(end - 1);
    for (UInt size = 2; start == 0 && size <= LONGEST_CALL; size++)
        if (is_call_up_to(end - size, end))
            start = end - size;
    return start != 0 && is_call_up_to(start, end) ? block_of_instruction(start) : NULL;
}

Block *call_before(Addr return_address)
{
    UWord known = map_get(&calls_by_return_address, return_address);

    if (known == 0 && return_address != 0) {
        Block *call = find_call_before(return_address);
        known = *map_at(&calls_by_return_address, return_address) = call ? (UWord)call : NO_CALL;
    }
    return known == NO_CALL ? NULL : (Block *)known;
}

/* Where a call or jump leads, through the PLT if need be; 0 if that depends on a register. */
static Addr target_of(Addr address, Decoded decoded)
{
    Addr end = address + decoded.size;
    Addr target = 0;
    Int far;
    Char near;
    Stub stub;

    if (!guest_read(&far, end - sizeof far, sizeof far) || !guest_read(&near, end - 1, 1))
        return 0;
    if (decoded.opcode == OPCODE_CALL || decoded.opcode == OPCODE_JUMP ||
        decoded.opcode >> 4 == 0xf8)
        target = end + far;
    else if (decoded.opcode == OPCODE_SHORT_JUMP || decoded.opcode >> 4 == 0x7)
        target = end + near;
    else if (decoded.opcode == OPCODE_INDIRECT &&
             (decoded.modrm == CALL_THROUGH_RIP || decoded.modrm == JUMP_THROUGH_RIP))
        guest_read(&target, end + far, sizeof target);
    if (target != 0 && arch_decode_stub(target, &stub) && function_start(target) == 0)
        guest_read(&target, stub.table_entry, sizeof target);
    return target;
}

/* Fills in the jumps that lead from the function at `from` to `place`, and returns how many. */
static UInt find_jumps(Addr from, const Place *place, Addr *jumps, UInt most)
{
    CodeRange function;
    Decoded decoded;

    if (most == 0 || !scan_function_around(from, &function))
        return 0;
    for (Addr at = function.start; at < function.end; at += decoded.size) {
        decoded = scan_decode(at);
        if (decoded.size == 0)
            break;
        Addr target = decoded_is_call(decoded) ? 0 : target_of(at, decoded);
        if (target == 0 || (function.start <= target && target < function.end))
            continue;
        jumps[0] = at;
        if (target == function_start(place->address) ||
            (place->start <= target && target < place->end))
            return 1;
        UInt further = find_jumps(target, place, jumps + 1, most - 1);
        if (further != 0)
            return 1 + further;
    }
    return 0;
}

Block *call_by_jump(const Function *from, Place place)
{
    Addr start = from->offset + object_at(place.address)->bias;
    Addr jump;

    return from->object == place.function->object && find_jumps(start, &place, &jump, 1) != 0
               ? block_of_instruction(jump)
               : NULL;
}

/* The C library calls main() through a pointer, and main() may end in a tail call. */
static Addr first_callee(const Block *site, Place place, Bool may_call_main)
{
    Addr target = target_of(site->address, scan_decode(site->address));
    Addr main_entry = target == 0 && may_call_main ? core_find_symbol("main") : 0;
    Addr jumps[MOST_TAIL_CALLS];

    return main_entry != 0 && find_jumps(main_entry, &place, jumps, MOST_TAIL_CALLS) != 0
               ? main_entry
               : target;
}

static Arc **find_path(Block *site, Place place, Bool may_call_main)
{
    Arc **path = memory_permanent((MOST_TAIL_CALLS + 2) * sizeof(Arc *));
    Addr target = first_callee(site, place, may_call_main);
    Function *reached = target != 0 ? place_at(target, REACHED_BY_CALL, NULL).function : NULL;
    Addr jumps[MOST_TAIL_CALLS];
    UInt count = 0;
    UInt length = 0;

    /* A watched function would have been seen. */
    if (!reached || reached->watches != 0)
        reached = place.function;
    path[length++] = arc_get(site, site->function, reached);
    for (UInt most = 1; reached != place.function && count == 0 && most <= MOST_TAIL_CALLS; most++)
        count = find_jumps(target, &place, jumps, most);
    for (UInt i = 0; i < count; i++) {
        Function *next =
            i + 1 < count ? place_at(jumps[i + 1], REACHED_BY_CALL, NULL).function : place.function;
        if (!next || (next->watches != 0 && next != place.function))
            break;
        path[length++] = arc_get_unreturning(block_of_instruction(jumps[i]), reached, next);
        reached = next;
    }
    if (reached != place.function)
        path[length] = arc_get_unreturning(NULL, reached, place.function);
    return path;
}

Arc *const *call_path(Block *site, Place place, Bool may_call_main)
{
    UWord key = (UWord)site->id << 32 | place.function->id;
    Arc **path = (Arc **)map_get(&paths_by_site_and_callee, key);

    if (!path) {
        path = find_path(site, place, may_call_main);
        *map_at(&paths_by_site_and_callee, key) = (UWord)path;
    }
    return path;
}

void calls_forget(void)
{
    map_clear(&calls_by_return_address);
}
