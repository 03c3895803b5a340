/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/core/postponed.h"

#include "vgtool/base/assembler.h"
#include "vgtool/base/memory.h"
#include "vgtool/core/traces.h"

#define LIST_MARK 0xd1e5f0a7c3b29146UL /* no instruction holds it */
#define MOST_VARIABLES 4

typedef enum {
    CHANGE_ADD,
    CHANGE_PUT,
    CHANGE_CANCEL_PUT,
} ChangeKind;

typedef struct __attribute__((packed)) {
    UShort position; /* in the code */
    UChar kind;
    UInt place; /* a variable's address, or an offset in the guest state */
    Word value;
} Change;

typedef struct {
    UWord mark;
    UShort code_size;  /* of all that comes before this */
    UShort usual_size; /* of the code that can fault */
    UInt count;
    Change changes[];
} List;

typedef struct {
    ULong *variable;
    Int amount;
} Addition;

static ARRAY_OF(Change) changes;
static Addition additions[MOST_VARIABLES];
static Bool are_hidden;

void postponed_start(void)
{
    changes.count = 0;
    VG_(memset)(additions, 0, sizeof additions);
}

static void note(ChangeKind kind, UWord place, Word value)
{
    ARRAY_PUSH(changes) = (Change){asm_position(), kind, place, value};
}

static Addition *addition_to(const ULong *variable)
{
    Addition *addition = additions;

    while (addition->variable && addition->variable != variable)
        addition++;
    return addition;
}

void postponed_add(ULong *variable, Int amount)
{
    if (amount == 0)
        return;
    if (!core_is_translating_trace()) {
        asm_op_constant(ADD_CONSTANT, at_variable(variable), amount);
        return;
    }
    *addition_to(variable) = (Addition){variable, postponed_amount(variable) + amount};
    note(CHANGE_ADD, (Addr)variable, amount);
}

Int postponed_amount(const ULong *variable)
{
    return are_hidden ? 0 : addition_to(variable)->amount;
}

void postponed_write_additions(Int sign)
{
    for (const Addition *addition = additions; addition->variable && !are_hidden; addition++)
        if (addition->amount != 0)
            asm_op_constant(ADD_CONSTANT, at_variable(addition->variable), sign * addition->amount);
}

void postponed_hide_additions(Bool hide)
{
    are_hidden = hide;
}

void postponed_make_additions(void)
{
    postponed_write_additions(1);
    for (const Addition *addition = additions; addition->variable; addition++)
        postponed_add(addition->variable, -addition->amount);
}

void postponed_put(Int offset, UWord constant)
{
    note(CHANGE_PUT, offset, (Word)constant);
}

void postponed_cancel_put(Int offset)
{
    note(CHANGE_CANCEL_PUT, offset, 0);
}

SizeT postponed_finish(UChar *code, SizeT size, SizeT room)
{
    SizeT code_size = VG_ROUNDUP(size, sizeof(UWord));
    SizeT total = code_size + sizeof(List) + changes.count * sizeof(Change);
    List *list = (List *)(code + code_size);

    if (total <= room) {
        *list = (List){LIST_MARK, code_size, asm_position(), changes.count};
        VG_(memcpy)(list->changes, changes.items, changes.count * sizeof(Change));
    }
    return total;
}

/* Every instrumented translation has one. */
static const List *list_after(Addr host_ip)
{
    const NSegment *segment = VG_(am_find_nsegment)(host_ip);

    if (!segment || segment->kind != SkAnonV)
        return NULL;
    for (Addr place = VG_ROUNDUP(host_ip, sizeof(UWord));
         place < VG_MIN(segment->end, host_ip + 0x10000); place += sizeof(UWord))
        if (((const List *)place)->mark == LIST_MARK)
            return (const List *)place;
    return NULL;
}

static Bool is_latest(const Change *change, const Change *end)
{
    for (const Change *later = change + 1; later < end; later++)
        if (later->place == change->place)
            return False;
    return True;
}

static UWord position_of(Addr host_ip, const List *list)
{
    return host_ip - ((Addr)list - list->code_size);
}

Bool postponed_has_writes(Addr host_ip)
{
    const List *list = list_after(host_ip);

    return list && list->count != 0 && position_of(host_ip, list) < list->usual_size;
}

void postponed_catch_up(Addr host_ip, Guest *guest, Int sign)
{
    const List *list = list_after(host_ip);
    const Change *end = list->changes;

    while (end < list->changes + list->count && end->position <= position_of(host_ip, list))
        end++;
    for (const Change *change = list->changes; change < end; change++) {
        if (change->kind == CHANGE_ADD)
            *(ULong *)(Addr)change->place += sign * change->value;
        else if (change->kind == CHANGE_PUT && is_latest(change, end))
            *(Word *)((Addr)guest + change->place) = change->value;
    }
}
