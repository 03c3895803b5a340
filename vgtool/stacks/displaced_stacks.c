/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/stacks/displaced_stacks.h"

#include "vgtool/base/arch.h"
#include "vgtool/base/guest.h"
#include "vgtool/base/map.h"
#include "vgtool/journal/journal.h"
#include "vgtool/stacks/open_hooks.h"
#include "vgtool/stacks/suspended_stacks.h"

/* Bytes on each side of the innermost return address. Many switches push registers below it. */
#define MOST_ABOVE 4096UL
#define BELOW (6 * sizeof(Addr))

/* Until the job has shown that it copies any stack back. */
#define MOST_KEPT_WITH_HOOKS 4096
#define MOST_KEPT_WITHOUT 256

/* After so many jumps in a row that fit no stack, the job is assumed to move its stack pointer in
 * other ways, as the JVM does. Searching for each of its jumps would be slow. */
#define MOST_MISSES 16384

/* A stack that fits wholly is compared with only so many others, to see if there is doubt. */
#define MOST_TIES 16

typedef enum {
    FIT_NONE,
    FIT_CALLS, /* its return addresses are in place */
    FIT_FRAMES,
    FIT_REGISTERS,
} Fit;

static Map lists; /* by the chunk of the innermost return address; the newest first */
static UWord kept[2], misses;
static Bool are_copied, has_lost_hooks;

static Addr slot_of(const Stack *stack)
{
    return stack_code_top(stack)->sp;
}

static UWord chunk_of(Addr address)
{
    return address / STACK_LARGEST_FRAME + 1;
}

static UWord hash_words(Addr start, SizeT size)
{
    UWord result = 0;

    if (size == 0 || !guest_page_is_readable(start) || !guest_page_is_readable(start + size - 1))
        return 0;
    for (SizeT i = 0; i < size / sizeof(UWord); i++)
        result = (result ^ result >> 29 ^ ((const UWord *)start)[i]) * 0x9e3779b97f4a7c15UL;
    return result;
}

static StackHashes hash_memory(const Stack *stack, StackHashes known)
{
    Addr slot = slot_of(stack);
    Addr start = slot + ARCH_RETURN_ADDRESS_SIZE;
    Addr end = VG_MAX(start, VG_MIN(stack->frames[1].sp, start + MOST_ABOVE));

    if (known.start == start && known.end == end)
        return known;
    return (StackHashes){start, end, hash_words(start, end - start),
                         hash_words(slot - BELOW, BELOW)};
}

static Bool can_be_displaced(const Stack *stack)
{
    return stack->is_coroutine && stack->goroutine == 0 && stack_code_top(stack) != stack->frames;
}

static void displace(Stack *stack)
{
    Bool has_hooks = open_hooks_on(stack);
    UWord most = has_hooks ? MOST_KEPT_WITH_HOOKS : MOST_KEPT_WITHOUT;

    suspended_remove(stack);
    if (!can_be_displaced(stack) || (kept[has_hooks] >= most && !are_copied)) {
        has_lost_hooks |= has_hooks;
        suspended_discard(stack);
        return;
    }

    Stack **list = (Stack **)map_at(&lists, chunk_of(slot_of(stack)));
    kept[has_hooks]++;
    suspended_watched += stack->watched != 0;
    stack->next_displaced = *list;
    *list = stack;
}

void displaced_suspend(Stack *stack)
{
    Stack *overwritten = suspended_at(suspended_address(stack));

    if (overwritten)
        displace(overwritten);
    if (can_be_displaced(stack))
        stack->hashes = hash_memory(stack, (StackHashes){0});
    suspended_add(stack);
}

void displaced_clear_base(Addr base)
{
    Stack *neighbours[SUSPENDED_MOST_NEIGHBOURS];
    UInt count = suspended_below(base, neighbours);

    for (UInt i = 0; i < count; i++)
        if (neighbours[i]->is_coroutine &&
            addresses_are_near(neighbours[i]->frames[1].sp, base, STACK_START_UP_SLACK))
            displace(neighbours[i]);
}

static void remove_from_list(Stack *stack)
{
    Stack **link = (Stack **)map_at(&lists, chunk_of(slot_of(stack)));

    while (*link != stack)
        link = &(*link)->next_displaced;
    *link = stack->next_displaced;
    suspended_watched -= stack->watched != 0;
    are_copied = stack->was_copied = True;
    misses = 0;
}

static void discard_those_without_hooks(UWord chunk)
{
    for (Stack **link = (Stack **)map_at(&lists, chunk), *stack; (stack = *link);) {
        if (open_hooks_on(stack)) {
            link = &stack->next_displaced;
        } else {
            *link = stack->next_displaced;
            suspended_discard(stack);
        }
    }
}

static Bool has_calls_in_place(const Stack *stack, Addr sp)
{
    for (const Frame *frame = stack->top; frame > stack->frames; frame--)
        if (frame->sp >= sp && !stack_frame_seems_alive(frame))
            return False;
    return True;
}

/* Others may write to a stack that stays in its place, but not to one that has been copied out.
 * After a longjmp, the frames that it came from need not have been copied back. */
static Fit fit_of(const Stack *stack, Addr sp, Bool is_displaced, StackHashes *memory)
{
    *memory = hash_memory(stack, *memory);
    if (memory->above == stack->hashes.above && memory->start != memory->end)
        return memory->below == stack->hashes.below ? FIT_REGISTERS : FIT_FRAMES;
    if (is_displaced ? sp == memory->start || !open_hooks_on(stack)
                     : sp == memory->start && stack->was_copied && memory->start != memory->end)
        return FIT_NONE;
    return has_calls_in_place(stack, sp) ? FIT_CALLS : FIT_NONE;
}

static void warn_once(const HChar *cause)
{
    static Bool has_warned;

    if (!has_warned)
        journal_warn("coroutines that share one stack %s, so their hooks' costs may be mixed up",
                     cause);
    has_warned = True;
}

typedef struct {
    Stack *stack;
    Fit fit;
    Bool is_displaced, is_in_doubt;
} Choice;

static void consider(Choice *best, Stack *stack, Fit fit, Bool is_displaced)
{
    if (fit > best->fit)
        *best = (Choice){stack, fit, is_displaced, False};
    else if (fit == best->fit && fit != FIT_NONE && is_displaced &&
             open_hooks_innermost(stack->hooks) && open_hooks_innermost(best->stack->hooks))
        best->is_in_doubt |=
            open_hooks_innermost(stack->hooks) != open_hooks_innermost(best->stack->hooks);
}

static Bool is_around(const Stack *stack, Addr sp)
{
    return stack->hashes.start <= sp && sp <= stack->frames[1].sp;
}

static void consider_list(Choice *best, UWord chunk, Addr sp)
{
    StackHashes memory = {0};
    UInt ties = 0;

    if (!map_get(&lists, chunk))
        return;
    if (!best->stack && ++misses > MOST_MISSES)
        discard_those_without_hooks(chunk);
    for (Stack *stack = (Stack *)map_get(&lists, chunk); stack && ties < MOST_TIES;
         stack = stack->next_displaced) {
        if (is_around(stack, sp))
            consider(best, stack, fit_of(stack, sp, True, &memory), True);
        ties += best->fit == FIT_REGISTERS;
    }
}

void displaced_exchange(Addr sp)
{
    Stack *suspended[SUSPENDED_MOST_NEIGHBOURS];
    UInt count = suspended_below(sp + STACK_LARGEST_FRAME, suspended);
    StackHashes memory = {0};
    Choice best = {0};

    for (UInt i = 0; i < count; i++) {
        if (!can_be_displaced(suspended[i]) || sp > suspended[i]->frames[1].sp)
            continue;

        Fit fit = fit_of(suspended[i], sp, False, &memory);
        if (fit == FIT_NONE)
            displace(suspended[i]);
        else if (is_around(suspended[i], sp))
            consider(&best, suspended[i], fit, False);
    }
    consider_list(&best, chunk_of(sp), sp);
    consider_list(&best, chunk_of(sp - STACK_LARGEST_FRAME), sp);

    if (best.is_in_doubt)
        warn_once("look the same while they are in different hooks");
    if (!best.is_displaced)
        return;
    if (has_lost_hooks)
        warn_once("are too many to follow");
    remove_from_list(best.stack);
    displaced_clear_base(best.stack->frames[1].sp);
    displaced_suspend(best.stack);
}
