/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/heap/heap.h"

#include "vgtool/base/guest.h"
#include "vgtool/control/growth.h"
#include "vgtool/control/windows.h"
#include "vgtool/heap/live.h"
#include "vgtool/journal/journal.h"
#include "vgtool/journal/platform.h"
#include "vgtool/stacks/flow.h"
#include "vgtool/stacks/transfer.h"

#define NOINLINE __attribute__((noinline))

/* One that has not been seen to return. An exception or a longjmp may have ended it. */
typedef struct AllocatorCall {
    const Allocator *allocator;
    const Function *function;
    const Function *latest; /* the allocator that it entered last, itself at first */
    Addr sp;                /* that of its frame */
    UWord first_argument;
    SizeT size;
    SizeT freed_size;
    Bool uses_glibc;
} AllocatorCall;

static const Function *new_handler;
static Bool has_entered_outside_rust;

/* There must be one. */
static AllocatorCall *innermost_call(void)
{
    return &stack_running->allocator_calls.items[stack_running->allocator_calls.count - 1];
}

static void forget_innermost_call(void)
{
    stack_running->allocator_calls.count--;
    stack_running->allocator_sp =
        stack_running->allocator_calls.count != 0 ? innermost_call()->sp : 0;
}

/* What these call is the job's own doing, even if they run in the middle of an allocator. */
static Bool is_handler(const Function *function)
{
    return function == new_handler || (function->is_node && function == transfer_signal_node());
}

/* The call's frame, at or below `frame`, or NULL if it has ended. */
static inline const Frame *find_frame(const AllocatorCall *call, const Frame *frame,
                                      Bool *is_in_handler)
{
    /* A signal's handler may have a stack of its own, at any address. */
    for (; frame > stack_running->frames; frame--) {
        if (frame->sp == call->sp && frame->arc->callee == call->function)
            return frame;
        *is_in_handler |= is_handler(frame->arc->callee);
    }
    return NULL;
}

/* The call that the code in `frame` is part of, or NULL. */
static AllocatorCall *enclosing_call(const Frame *frame)
{
    for (; stack_running->allocator_calls.count != 0; forget_innermost_call()) {
        Bool is_in_handler = False;
        if (find_frame(innermost_call(), frame, &is_in_handler))
            return is_in_handler ? NULL : innermost_call();
    }
    return NULL;
}

static AllocatorCall *begin_call(const Allocator *allocator, const Frame *frame, UWord first,
                                 SizeT size, SizeT count)
{
    AllocatorCall *call = &ARRAY_PUSH(stack_running->allocator_calls);

    *call = (AllocatorCall){.allocator = allocator,
                            .function = frame->arc->callee,
                            .sp = frame->sp,
                            .first_argument = first};
    if (__builtin_mul_overflow(size, count, &call->size))
        call->size = ~0UL;
    stack_running->allocator_sp = frame->sp;
    return call;
}

/* For the outermost allocator, and for each that it calls. */
static inline void take_part(AllocatorCall *call, const Allocator *allocator,
                             const Function *function, Bool is_in_glibc, UWord first)
{
    call->latest = function;
    call->uses_glibc |= is_in_glibc;
    has_entered_outside_rust |= !allocator->is_of_rust;
    /* By the time that the call returns, another thread may have been given this address. The block
     * may be known only to an inner allocator, if the outer one's partner was inlined. */
    if (allocator->frees && call->allocator->frees && call->freed_size == 0)
        call->freed_size = live_take(first);
}

static NOINLINE void enter(const Allocator *allocator, const Function *function, UWord is_in_glibc,
                           UWord first, SizeT size, SizeT count)
{
    const Frame *top = stack_code_top(stack_running);
    Bool has_frame = top->arc->callee == function;
    AllocatorCall *call = enclosing_call(top - has_frame);

    if (has_frame && (!call || allocator->result == RETURNS_NEW_HANDLER))
        call = begin_call(allocator, top, first, size, count);
    if (call)
        take_part(call, allocator, function, is_in_glibc, first);
}

void heap_enter(const Allocator *allocator, const Function *function, UWord is_in_glibc,
                UWord first, SizeT size, SizeT count)
{
    if (!stack_costs_matter)
        return;

    /* Most often it was called straight from the allocator that was entered last. */
    if (stack_running->allocator_sp != 0 && stack_top[-1].sp == stack_running->allocator_sp &&
        stack_top[-1].arc->callee == innermost_call()->latest &&
        allocator->result != RETURNS_NEW_HANDLER)
        take_part(innermost_call(), allocator, function, is_in_glibc, first);
    else
        enter(allocator, function, is_in_glibc, first, size, count);
}

/* 0 if the call allocated nothing. */
static Addr block_allocated(const AllocatorCall *call, UWord result)
{
    Addr block = 0;

    switch (call->allocator->result) {
    case RETURNS_BLOCK:
        return result;
    case RETURNS_SIZE:
        return result >= call->size ? call->first_argument : 0;
    case RETURNS_ERROR:
        if ((Int)result == 0)
            guest_read(&block, call->first_argument, sizeof block);
        return block;
    default:
        return 0;
    }
}

static void charge(const AllocatorCall *call, const Block *site, UWord result)
{
    Addr block = block_allocated(call, result);

    if (block == 0 && call->size != 0) {
        if (call->freed_size != 0)
            live_add(call->first_argument, call->freed_size, call->uses_glibc);
        return;
    }

    Bool has_freed = call->allocator->frees && call->first_argument != 0;
    if (block != 0)
        live_add(block, call->size, call->uses_glibc);
    if (block != 0 || has_freed)
        windows_charge_heap(site, block != 0, has_freed, call->size);
    growth_add((Long)(call->size - call->freed_size));
}

static NOINLINE void finish_call(Block *site, Addr target, Addr sp, UWord result)
{
    const AllocatorCall call = *innermost_call();
    const Frame *frame = find_frame(&call, stack_top, &(Bool){False});
    const Arc *arc = frame ? frame->arc : NULL;
    /* Its caller's frame ends with this return too, and must be there to be charged. */
    Bool was_tail_call = arc && !arc->is_call;

    forget_innermost_call();
    if (was_tail_call) {
        transfer_leave_frames_above(frame);
        transfer_leave();
    } else {
        flow_return(site, target, sp);
    }
    if (arc && call.allocator->result == RETURNS_NEW_HANDLER) {
        if (result != 0)
            new_handler = place_at(result, REACHED_BY_CALL, NULL).function;
    } else if (arc && arc->site && stack_costs_matter) {
        charge(&call, arc->site, result);
    }
    if (was_tail_call)
        heap_return(site, target, sp, result);
}

void heap_return(Block *site, Addr target, Addr sp, UWord result)
{
    if (UNLIKELY(sp - ARCH_RETURN_ADDRESS_SIZE == stack_running->allocator_sp))
        finish_call(site, target, sp, result);
    else
        flow_return(site, target, sp);
}

void heap_warn_if_unseen(void)
{
    /* A shared C library has an allocator, even if none of its code was translated. */
    if (!allocators_found.any && !platform_find_libc())
        journal_warn("--heap found no allocator, such as malloc, and so counted no allocations; "
                     "if the program was stripped, profile it with its symbols");
    else if (allocators_found.of_rust && !allocators_found.rusts_default &&
             !has_entered_outside_rust)
        journal_warn("--heap misses the calls of this program's #[global_allocator] that were "
                     "inlined; to count them all, build it without optimisation, or with Rust's "
                     "default allocator");
}
