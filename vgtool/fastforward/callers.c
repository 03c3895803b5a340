/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/callers.h"

#include "vgtool/base/guest.h"
#include "vgtool/control/threads.h"
#include "vgtool/fastforward/calls.h"
#include "vgtool/fastforward/pages.h"
#include "vgtool/fastforward/scan.h"
#include "vgtool/fastforward/switch.h"
#include "vgtool/fastforward/unwind.h"
#include "vgtool/journal/journal.h"
#include "vgtool/stacks/suspended_stacks.h"
#include "vgtool/stacks/transfer.h"

#include "pub_tool_machine.h"

/* A hook that is nested more deeply is placed as if it had just been opened. */
#define MOST_SNAPSHOTS 64

/* The dynamic linker's entry, the program's, and two functions of the C library. */
#define MOST_FRAMES_BELOW_MAIN 4

/* In bytes, of the code at which a process or a thread begins. */
#define LONGEST_START 256

/* Two stacks whose bases are no further apart are the same. */
#define BASE_SLACK 1024

/* Hooks that are not on the shadow stack. */

static UWord first_waiting_hook(void)
{
    UWord depth = thread_running->hooks->list.count;

    while (depth > 0 && !thread_running->hooks->list.items[depth - 1].stack)
        depth--;
    return depth;
}

void callers_note_hooks(History *history, Addr sp)
{
    for (UWord depth = VG_MIN(thread_running->hooks->list.count, MOST_SNAPSHOTS); depth-- > 0;) {
        OpenHook *hook = &thread_running->hooks->list.items[depth];
        if (hook->stack || hook->has_snapshot)
            break;
        while (history->snapshots.count <= depth)
            ARRAY_PUSH(history->snapshots).size = 0;

        Snapshot *snapshot = &history->snapshots.items[depth];
        snapshot->sp = sp;
        snapshot->size = 0;
        if (guest_page_is_readable(sp))
            snapshot->size = guest_page_is_readable(sp + sizeof snapshot->bytes - 1)
                                 ? sizeof snapshot->bytes
                                 : VG_PGROUNDUP(sp + 1) - sp;
        switch_copy(snapshot->bytes, (const void *)sp, snapshot->size);
        hook->has_snapshot = True;
    }
}

static Bool has_lasted(const Level *level, const Snapshot *snapshot)
{
    SizeT offset = level->slot - snapshot->sp;

    return level->slot >= snapshot->sp &&
           (level->kind != LEVEL_CALL || offset + sizeof(Addr) > snapshot->size ||
            *(const Addr *)&snapshot->bytes[offset] == block_end(level->site));
}

/* How many levels have lasted since the hook at this depth was opened; all, without such a hook. */
static UWord levels_below_hook(const History *history, const Backtrace *trace, UWord depth)
{
    UWord count = 1;

    if (depth >= thread_running->hooks->list.count ||
        !thread_running->hooks->list.items[depth].has_snapshot)
        return trace->levels.count;
    while (count < trace->levels.count &&
           has_lasted(&trace->levels.items[count], &history->snapshots.items[depth]))
        count++;
    return count;
}

/* The choice of a shadow stack. */

/* A coroutine's stack may lie in the outermost frames of a thread's. */
static Bool has_base(const Stack *stack, Addr base, Bool is_own)
{
    return stack_code_top(stack) != stack->frames && stack->is_coroutine != is_own &&
           addresses_are_near(stack->frames[1].sp, base, BASE_SLACK);
}

/* A function is being called if the thread stands at its entry, and that is of interest. */
static Place place_of(const Level *level)
{
    Place place = place_at(level->address, REACHED_BY_JUMP, NULL);

    if (!place.function)
        place.function = function_unnamed(level->address);
    place.is_entry &= !level->is_calling && place.function->watches != 0;
    return place;
}

static Bool resume_stack_with_base(Addr base, Bool is_own)
{
    Stack *neighbours[SUSPENDED_MOST_NEIGHBOURS];

    if (has_base(stack_running, base, is_own))
        return True;
    for (UInt i = 0, count = suspended_below(base + BASE_SLACK, neighbours); i < count; i++) {
        /* A coroutine in a hook is never resumed untranslated, so this is another in its place. */
        if (has_base(neighbours[i], base, is_own) && (is_own || !open_hooks_on(neighbours[i]))) {
            transfer_resume_stack(neighbours[i]);
            return True;
        }
    }
    return False;
}

static Bool is_on_own_stack(const History *history, const Backtrace *trace)
{
    return !trace->is_coroutine &&
           history->first_sp + STACK_START_UP_SLACK - trace->levels.items[0].slot <=
               VG_(thread_get_stack_size)(thread_running->tid);
}

static void choose_stack(const History *history, const Backtrace *trace)
{
    const Level *outermost = &trace->levels.items[0];
    Bool is_own = is_on_own_stack(history, trace);
    Addr base = is_own ? history->first_sp + STACK_START_UP_SLACK : outermost->slot;

    if (!resume_stack_with_base(base, is_own)) {
        transfer_start_coroutine(base);
        stack_running->is_coroutine = !is_own;
    } else if (!is_own && stack_running->frames[1].sp < base && stack_running->watched == 0) {
        transfer_leave_frames_above(stack_running->frames); /* it was first seen part way down */
    } else {
        return;
    }

    Place place = place_of(outermost);
    transfer_enter(arc_get_unreturning(NULL, stack_caller(NULL), place.function), base,
                   place.is_entry);
}

/* Frames. */

static Bool is_tail_call(const Frame *frame)
{
    const Frame *outer = frame - 1;

    while (outer->flags & FRAME_NODE)
        outer--;
    return !frame->arc->is_call && outer->sp == frame->sp;
}

static Bool is_frame_of(const Frame *frame, const Level *level)
{
    return frame->sp == level->slot && frame->arc->is_call == (level->kind == LEVEL_CALL) &&
           (!level->site || block_end(frame->arc->site) == block_end(level->site));
}

/* Returns how many levels the remaining frames stand for, which is no more than `most`. */
static UWord leave_ended_frames(const Level *levels, UWord most)
{
    const Frame *kept = &stack_running->frames[1];
    UWord count = 1;

    for (const Frame *frame = kept + 1; frame <= stack_top; frame++) {
        if (frame->flags & FRAME_NODE)
            continue;
        if (count < most && is_frame_of(frame, &levels[count]))
            count++;
        else if (!is_tail_call(frame) &&
                 !(count == 1 && frame->sp >= levels[0].slot && stack_frame_seems_alive(frame)))
            break;
        kept = frame;
    }
    transfer_leave_frames_above(kept);
    return count;
}

/* The innermost call may have gone on to another function, or have been made again for one.
 * False if it is best entered anew. */
static Bool update_innermost(const Level *level)
{
    Place place = place_of(level);

    for (const Frame *top; (top = stack_code_top(stack_running))->arc->callee != place.function;) {
        Bool is_first = !is_tail_call(top);
        Block *jump = call_by_jump(top->arc->callee, place);
        if (jump || top->arc->callee->watches != 0 || (is_first && level->kind == LEVEL_BASE)) {
            transfer_jump(jump, place);
            break;
        }
        transfer_leave();
        if (is_first)
            return False;
    }
    return True;
}

static void enter_level(const Level *level)
{
    Place place =
        level->kind == LEVEL_SIGNAL ? (Place){.function = transfer_signal_node()} : place_of(level);

    if (level->kind != LEVEL_CALL) {
        transfer_enter(arc_get_unreturning(NULL, stack_caller(NULL), place.function), level->slot,
                       place.is_entry);
        return;
    }
    Bool may_call_main =
        thread_running->tid == 1 && stack_top - stack_running->frames <= MOST_FRAMES_BELOW_MAIN;
    for (Arc *const *arc = call_path(level->site, place, may_call_main); *arc; arc++) {
        transfer_enter(arc_from(*arc, stack_caller((*arc)->site)), level->slot,
                       place.is_entry && !arc[1]);
    }
}

static void match_backtrace(const History *history, const Backtrace *trace)
{
    const Level *levels = trace->levels.items;

    choose_stack(history, trace);

    UWord count =
        leave_ended_frames(levels, levels_below_hook(history, trace, first_waiting_hook()));
    if (levels[count - 1].kind != LEVEL_SIGNAL && !update_innermost(&levels[count - 1]))
        count--;
    for (UWord depth = first_waiting_hook(); depth < thread_running->hooks->list.count; depth++) {
        /* A watched function that is just being entered opens its hook inside the others. */
        const Level *innermost = &levels[trace->levels.count - 1];
        UWord end = levels_below_hook(history, trace, depth);
        end -= end == trace->levels.count && place_of(innermost).is_entry;
        while (count < end)
            enter_level(&levels[count++]);
        open_hooks_place(&thread_running->hooks->list.items[depth]);
    }
    while (count < trace->levels.count)
        enter_level(&levels[count++]);
    if (trace->stub_caller)
        transfer_stub_caller = trace->stub_caller;
}

static void start_thread(const History *history, UnwindRegisters registers)
{
    Addr entry = history->first_ip;
    CodeRange range;

    transfer_start_thread(entry, history->first_sp,
                          registers.ip == entry && registers.sp == history->first_sp);
    /* The dynamic linker's entry may have no symbol and no unwind table, and yet makes calls. */
    for (Addr at = entry; at < entry + LONGEST_START && !scan_function_around(at, &range); at++)
        place_at(at, REACHED_BY_JUMP, stack_code_top(stack_running)->arc->callee);
}

UWord callers_follow(const History *history, UnwindRegisters registers)
{
    thread_running->is_followed = True;
    if (stack_code_top(stack_running) == stack_running->frames)
        start_thread(history, registers);

    const Backtrace *trace = unwind(registers, history->first_sp);
    match_backtrace(history, trace);
    transfer_arrive(registers.ip);
    return trace->levels.count;
}

/* No jump goes deeper into the same stack. */
static void warn_if_coroutine_was_missed(const History *history, const Backtrace *trace, Addr sp)
{
    static Bool has_warned;

    if (has_warned || stack_running->is_coroutine || !is_on_own_stack(history, trace) ||
        sp >= stack_top->sp || stack_running->nodes + stack_running->watched == 0)
        return;
    journal_warn("a coroutine was taken for its thread, so its hooks have the wrong costs: give "
                 "--fast-forward=no, or an unwind table to the code at which it begins");
    has_warned = True;
}

Bool callers_follow_jump(const History *history, UnwindRegisters registers, Bool only_coroutine)
{
    const Backtrace *trace = unwind(registers, history->first_sp);

    if ((trace->levels.count == 1 && !call_before(registers.ip)) ||
        (only_coroutine && !trace->is_coroutine))
        return False;
    warn_if_coroutine_was_missed(history, trace, registers.sp);
    match_backtrace(history, trace);
    return True;
}

/* A function that is left in a way that has no site is seen to have gone at the next stop. The site
 * at the call keeps another from taking its place unnoticed. */
static Bool watch_exit(const Frame *call)
{
    if (!call->arc->is_call)
        return False;

    const Block *site = call->arc->site;
    Addr end = block_end(site);
    Addr start = end - site->instructions[site->length - 1].size;
    if (pages_site_at(start) & pages_site_at(end) & SITE_EXIT)
        return True;
    if (scan_instruction_around(end - 1) != start)
        return False;
    pages_add_site(start, SITE_EXIT);
    pages_add_site(end, SITE_EXIT);
    return True;
}

Bool callers_watch_exits(void)
{
    const Frame *frame = stack_top;

    /* Go might move the stack, or give it to another thread. */
    if (scan_has_found_go)
        return stack_running->watched == 0;
    for (UInt left = stack_running->watched; left != 0; frame--) {
        if (frame->arc->callee->watches == 0)
            continue;
        left--;

        const Frame *call = frame;
        while ((call->flags & FRAME_NODE) || is_tail_call(call))
            call--;
        if (!watch_exit(call))
            return False;
    }
    return True;
}
