/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/unwind.h"

#include "vgtool/base/guest.h"
#include "vgtool/fastforward/calls.h"
#include "vgtool/stacks/transfer.h"
#include "vgtool/symbols/eh_frame.h"

#define RED_ZONE_SIZE 128
#define MOST_GUARDS 3
#define OPCODE_RETURN 0xc3
#define LONGEST_TRAMPOLINE 64
#define MOST_LEVELS (1 << 22) /* against a circle of signal contexts */

/* The memory that frames may be read from. */
typedef struct {
    Addr low, high;
} Bounds;

static Bounds bounds_around(Addr sp)
{
    const NSegment *segment = VG_(am_find_nsegment)(sp);

    /* The main stack grows only when it is touched, and any stack may have overflowed. */
    for (UInt i = 0; i < MOST_GUARDS && segment && !segment->hasR; i++)
        segment = VG_(am_find_nsegment)(segment->end + 1);
    if (!segment || !guest_mapped(segment->start, 1))
        return (Bounds){sp, sp};
    return (Bounds){VG_MAX(segment->start, sp - RED_ZONE_SIZE), segment->end + 1};
}

static Bool is_end_of_handler(Addr address)
{
    static const UChar sigreturn[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
    UChar code[sizeof sigreturn];

    return guest_read(code, address, sizeof code) && VG_(memcmp)(code, sigreturn, sizeof code) == 0;
}

static Bool holds_return_address(Addr slot, Bounds bounds)
{
    return bounds.low <= slot && slot < bounds.high && bounds.high - slot >= sizeof(Addr) &&
           call_before(*(const Addr *)slot);
}

/* The size of the frame, if all that is left to do is `add $SIZE, %rsp; ret`, as in the code that
 * Python generates for each function. Otherwise 0. */
static UInt frame_before_return(Addr ip)
{
    static const UChar add_to_sp[] = {0x48, 0x83, 0xc4};
    UChar code[sizeof add_to_sp + 2];

    return guest_read(code, ip, sizeof code) &&
                   VG_(memcmp)(code, add_to_sp, sizeof add_to_sp) == 0 &&
                   code[sizeof add_to_sp + 1] == OPCODE_RETURN
               ? code[sizeof add_to_sp]
               : 0;
}

/* Other code that has no unwind table is taken to have no frame, or else a frame pointer. */
static Bool step_out(UnwindRegisters *registers, const Level *level, Bounds bounds)
{
    UnwindRegisters outer = {level->address, registers->sp, registers->fp};
    const Addr *fp = (const Addr *)registers->fp;

    if (bounds.low == bounds.high)
        return False;
    if (core_unwind(&outer, bounds.low, bounds.high) && outer.sp > registers->sp) {
        *registers = outer;
        return True;
    }

    UInt frame_size = frame_before_return(registers->ip);
    const Addr *sp = (const Addr *)(registers->sp + frame_size);
    if ((frame_size != 0 || !level->is_calling) && holds_return_address((Addr)sp, bounds))
        *registers = (UnwindRegisters){sp[0], (Addr)&sp[1], (Addr)fp};
    else if ((Addr)fp >= registers->sp && (Addr)fp >= bounds.low &&
             holds_return_address((Addr)&fp[1], bounds))
        *registers = (UnwindRegisters){fp[1], (Addr)&fp[2], fp[0]};
    else
        return False;
    return True;
}

/* For a level that has no caller. A few instructions whose unwind table says so begin either the
 * thread or a coroutine. */
static Bool begins_coroutine(const Level *level, Addr first_sp)
{
    Addr table = object_at(level->address)->eh_frame_header;

    return level->is_calling && table != 0 &&
           !addresses_are_near(first_sp, level->slot, STACK_START_UP_SLACK) &&
           level->address - function_start(level->address) < LONGEST_TRAMPOLINE &&
           eh_frame_find(table, level->address, &(CodeRange){0});
}

static void reverse(Level *levels, UWord count)
{
    for (UWord i = 0; i < count / 2; i++) {
        Level level = levels[i];
        levels[i] = levels[count - 1 - i];
        levels[count - 1 - i] = level;
    }
}

/* Adds the levels up to a signal handler, or up to the base. True in the first case, and the
 * registers are then those of the code that was interrupted. */
static Bool unwind_to_signal(Backtrace *trace, UnwindRegisters *registers, Addr first_sp)
{
    Bounds bounds = bounds_around(registers->sp);
    Bool is_stub = !place_at(registers->ip, REACHED_BY_JUMP, NULL).function;
    Level level = {.address = registers->ip};
    struct vki_ucontext context;

    for (;; is_stub = False, level = (Level){.is_calling = True, .address = registers->ip - 1}) {
        level.slot = registers->sp;
        if (registers->sp == first_sp || !step_out(registers, &level, bounds)) {
            trace->is_coroutine = begins_coroutine(&level, first_sp);
            break;
        }
        level.slot = registers->sp - ARCH_RETURN_ADDRESS_SIZE;
        level.site = call_before(registers->ip);
        if (!level.site) {
            trace->is_coroutine = !is_end_of_handler(registers->ip) ||
                                  !guest_read(&context, registers->sp, sizeof context);
            level.kind = trace->is_coroutine ? LEVEL_BASE : LEVEL_HANDLER;
            break;
        }
        level.kind = LEVEL_CALL;
        if (!is_stub)
            ARRAY_PUSH(trace->levels) = level;
        else if (trace->levels.count == 0)
            trace->stub_caller = level.site;
    }
    ARRAY_PUSH(trace->levels) = level;
    if (level.kind == LEVEL_BASE)
        return False;

    const struct vki_sigcontext *saved = &context.uc_mcontext;
    *registers = (UnwindRegisters){saved->rip, saved->rsp, saved->rbp};
    ARRAY_PUSH(trace->levels) =
        (Level){LEVEL_SIGNAL, .slot = saved->rsp - ARCH_RETURN_ADDRESS_SIZE};
    return True;
}

const Backtrace *unwind(UnwindRegisters registers, Addr first_sp)
{
    static Backtrace trace;

    trace.levels.count = 0;
    trace.is_coroutine = False;
    trace.stub_caller = NULL;
    while (unwind_to_signal(&trace, &registers, first_sp))
        if (trace.levels.count > MOST_LEVELS)
            first_sp = registers.sp;
    reverse(trace.levels.items, trace.levels.count);
    return &trace;
}
