/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/stacks/transfer.h"

#include "dumps/format.h"
#include "vgtool/base/arch.h"
#include "vgtool/base/options.h"
#include "vgtool/stacks/displaced_stacks.h"
#include "vgtool/stacks/stack.h"
#include "vgtool/stacks/suspended_stacks.h"
#include "vgtool/stacks/thread.h"
#include "vgtool/symbols/runtimes.h"

#define MOST_HOOKED_TAIL_CALLS 64

TransferCallbacks transfer_callbacks;
Block *transfer_stub_caller;
Bool (*transfer_find_stack)(Addr ip, Addr sp, Bool only_coroutine);

static Map functions_by_address;

Function *transfer_signal_node(void)
{
    static Function *node;

    if (!node)
        node = function_node(name_of(FORMAT_SIGNAL));
    return node;
}

static Frame *code_top(void)
{
    return stack_code_top(stack_running);
}

/* Whether a frame is a root or a signal, which have no stack memory of their own. */
static Bool is_boundary(const Stack *stack, const Frame *frame)
{
    return frame == stack->frames || frame->arc->callee == transfer_signal_node();
}

void transfer_enter(Arc *arc, Addr sp, Bool counts_as_call)
{
    if (arc->callee->watches & WATCH_HOOK) {
        transfer_callbacks.hook_entered(counts_as_call ? arc->callee : NULL,
                                        code_top()->arc->callee);
        arc = arc_from(arc, stack_caller(arc->site));
    }
    stack_push(arc, sp);
    if (arc->callee->watches & ~WATCH_HOOK)
        transfer_callbacks.function_entered(arc->callee);
    if (counts_as_call) {
        arc->calls++;
        stack_count_call();
    }
}

void transfer_leave(void)
{
    const Function *function = stack_pop();

    if (function->watches & WATCH_HOOK)
        transfer_callbacks.hook_left();
    if (function->watches & ~WATCH_HOOK)
        transfer_callbacks.function_left(function);
}

static UWord frames_above(const Frame *frame)
{
    UWord count = 0;

    while (frame++ < stack_top)
        count += !(frame->flags & FRAME_NODE);
    return count;
}

void transfer_leave_frames_above(const Frame *frame)
{
    for (UWord count = frames_above(frame); count > 0; count--)
        transfer_leave();
}

static void leave_through(const Frame *frame)
{
    transfer_leave_frames_above(frame);
    transfer_leave();
}

/* The frame that made the real call, of which `frame` may be a tail call. */
static Frame *first_of_tail_calls(const Stack *stack, Frame *frame)
{
    Frame *first = frame;

    for (; !first->arc->is_call && !is_boundary(stack, frame) && frame->sp == first->sp; frame--)
        if (!(frame->flags & FRAME_NODE))
            first = frame;
    return first;
}

static Bool returns_to(const Frame *frame, Addr target)
{
    return frame->arc->is_call && block_end(frame->arc->site) == target;
}

static void switch_to(Stack *next)
{
    Stack *previous = stack_running;
    Bool changes_collection = (previous->toggles == 0) != (next->toggles == 0) ||
                              (previous->watched == 0) != (next->watched == 0) || previous->hooks ||
                              next->hooks;

    if (changes_collection)
        transfer_callbacks.before_switch();
    stack_suspend();
    stack_resume(next);
    thread_choose_hooks(False);
    displaced_suspend(previous);
    if (changes_collection)
        transfer_callbacks.after_switch();
}

static void switch_to_new_coroutine(void)
{
    Stack *stack = stack_new(function_node(name_of("(coroutine)")));

    stack->is_coroutine = True;
    switch_to(stack);
}

static void enter_without_call(Function *function, Addr sp, Bool counts_as_call)
{
    transfer_enter(arc_get_unreturning(NULL, stack_caller(NULL), function), sp, counts_as_call);
}

void transfer_resume_stack(Stack *stack)
{
    suspended_remove(stack);
    switch_to(stack);
}

void transfer_start_coroutine(Addr sp)
{
    displaced_clear_base(sp);
    switch_to_new_coroutine();
}

/* In a long chain of tail calls, each hook takes the place of the one before it. */
static void make_room_for_hook(void)
{
    const Frame *first = first_of_tail_calls(stack_running, code_top());

    while (stack_top - first >= MOST_HOOKED_TAIL_CALLS && code_top() != first)
        transfer_leave();
}

void transfer_jump(Block *site, Place target)
{
    Function *callee = target.function;
    /* A hook needs a frame even if it has one already, since it may now be another component's. */
    Bool is_hook = target.is_entry && (callee->watches & WATCH_HOOK);

    if (is_hook)
        make_room_for_hook();
    if (callee->active == 0 || is_hook) {
        transfer_enter(arc_get_unreturning(site, stack_caller(site), callee), code_top()->sp,
                       target.is_entry);
    } else if (target.is_entry) {
        /* It already has a frame that will outlast this call. Pushing no other keeps endless tail
         * calls from using up memory. */
        Arc *arc = arc_get_unreturning(site, stack_caller(site), callee);
        arc_touch(arc);
        arc->calls++;
        stack_jump(arc);
        stack_count_call();
    } else {
        /* Back from a part that the compiler split off. */
        while (code_top()->arc->callee != callee &&
               code_top() != first_of_tail_calls(stack_running, code_top()))
            transfer_leave();
    }
}

/* The innermost frame of `function` whose stack memory holds `sp`. NULL stands for any function. */
static Frame *find_frame(const Stack *stack, Addr sp, const Function *function)
{
    Frame *frame = stack_code_top(stack);
    Addr low = frame->sp - STACK_LARGEST_FRAME;

    for (Addr high = frame->sp; frame > stack->frames; frame--) {
        if (frame->flags & FRAME_NODE)
            continue;
        if (frame->sp != high) {
            low = high;
            high = frame->sp;
        }
        if (low < sp && sp <= high && !is_boundary(stack, frame) &&
            (!function || frame->arc->callee == function))
            return frame;
    }
    return NULL;
}

/* Unwinds to such a frame, on whichever stack has one. */
static Bool resume_frame(Addr sp, const Function *function)
{
    const Frame *frame = find_frame(stack_running, sp, function);

    if (!frame) {
        displaced_exchange(sp);

        Stack *neighbours[SUSPENDED_MOST_NEIGHBOURS];
        UInt count = suspended_below(sp + STACK_LARGEST_FRAME, neighbours);
        for (UInt i = 0; i < count && !frame; i++)
            if ((frame = find_frame(neighbours[i], sp, function)))
                transfer_resume_stack(neighbours[i]);
    }
    if (frame)
        transfer_leave_frames_above(frame);
    return frame != NULL;
}

/*
 * Stacks may lie anywhere, even inside each other's frames, so the stack pointer alone does not say
 * where a jump has landed. A frame of the target's function around it does.
 */
static void follow_jump_to(Block *site, Place target, Addr sp, Bool may_change_stack)
{
    const Frame *top = code_top();
    Bool within_top = sp <= top->sp && (!may_change_stack || top->sp - sp < STACK_LARGEST_FRAME);

    if (!target.is_entry && (may_change_stack || !within_top) && resume_frame(sp, target.function))
        return;
    if (!is_boundary(stack_running, top)) {
        /* Do not mistake a coroutine that began untranslated for the frame that holds its stack. */
        if (may_change_stack && !within_top && !target.is_entry && transfer_find_stack &&
            !(stack_running->is_coroutine && find_frame(stack_running, sp, NULL)) &&
            transfer_find_stack(target.address, sp, True))
            return;
        if (within_top || ((!target.is_entry || !may_change_stack) && resume_frame(sp, NULL))) {
            transfer_jump(site, target);
            return;
        }
        if (!target.is_entry && transfer_find_stack &&
            transfer_find_stack(target.address, sp, False))
            return;
        transfer_start_coroutine(sp);
    }
    enter_without_call(target.function, sp, True);
}

/* Go's runtime moves stacks, and changes them by calls, so the stack pointer says too little. */

static void leave_goroutine(Function *runtime, Addr sp)
{
    if (runtime->roles & GO_STOPS)
        stack_running->goroutine = arch_goroutine(thread_running->tid);
    if ((runtime->roles & GO_SUSPENDS) && stack_running->goroutine != 0) {
        switch_to_new_coroutine();
        enter_without_call(runtime, sp, False);
    }
}

static void move_frames(Frame *call, Addr slot)
{
    Addr moved_by = slot - call->sp;

    for (Frame *frame = call; moved_by != 0 && frame > stack_running->frames; frame--)
        frame->sp += moved_by;
}

static void resume_goroutine(Place target, Addr sp)
{
    Addr goroutine = arch_goroutine(thread_running->tid);

    if (stack_running->goroutine != goroutine) {
        Stack *waiting = suspended_at(goroutine);
        transfer_leave_frames_above(stack_running->frames);
        stack_running->goroutine = 0;
        if (waiting)
            transfer_resume_stack(waiting);
        else
            switch_to_new_coroutine();
    }

    /* It goes on after the call by which it stopped, unless it is new or has caught a panic. */
    Frame *call = stack_top;
    while (call > stack_running->frames && !returns_to(call, target.address))
        call--;
    if (call > stack_running->frames) {
        move_frames(call, sp - ARCH_RETURN_ADDRESS_SIZE);
        leave_through(call);
    } else if (target.is_entry || !resume_frame(sp, target.function)) {
        transfer_leave_frames_above(stack_running->frames);
        enter_without_call(target.function, sp, target.is_entry);
    }
}

/* Greenlets share their thread's stack, and the first of each thread is never seen to start. */
static void switch_greenlet(Arc *call, Addr sp, Addr caller_sp)
{
    Addr first = (Addr)thread_running->number << 47;
    Addr target = first | arch_argument(thread_running->tid, 1); /* after the result's place */
    Function *starter = call->site->function;

    if (stack_running->goroutine == 0)
        stack_running->goroutine = first;
    if (starter->roles & GREENLET_STARTS) {
        switch_to_new_coroutine();
        stack_running->goroutine = target;
        enter_without_call(starter, caller_sp, False);
        transfer_enter(call, sp, False);
    } else if (stack_running->goroutine != target) {
        Stack *waiting = suspended_at(suspended_at(target) ? target : first);
        if (waiting)
            transfer_resume_stack(waiting);
    }
}

void transfer_call(Arc *arc, Addr sp)
{
    /* Code that calls and then drops the return address would pile up frames for ever. */
    if (stack_top->flags & FRAME_LAST)
        while (code_top()->sp == sp && code_top()->arc->is_call)
            transfer_leave();

    Addr caller_sp = code_top()->sp;
    transfer_enter(arc_from(arc, stack_caller(arc->site)), sp, True);
    leave_goroutine(arc->callee, sp);
    if (arc->callee->roles & GREENLET_SWITCHES)
        switch_greenlet(arc, sp, caller_sp);
}

void transfer_to(Block *site, Place target, Addr sp)
{
    const Arc *top = code_top()->arc;

    if (site->function->is_resolver && !site->ends_in_call && top->callee == site->function &&
        top->site) {
        transfer_leave();
        site = top->site;
    }
    if (!target.function)
        transfer_stub_caller = site;
    else if (site->ends_in_call)
        transfer_call(arc_get(site, site->function, target.function), sp);
    else if (site->loads_stack_pointer && (site->function->roles & GO_RESUMES))
        resume_goroutine(target, sp);
    else if (target.function != site->function || site->loads_stack_pointer)
        follow_jump_to(site, target, sp, site->loads_stack_pointer);
}

/* Pops the running stack through the call that put `target` at `slot`, if there was one. */
static Bool return_from_call(Addr slot, Addr target)
{
    for (const Frame *frame = stack_top; frame->sp <= slot && frame > stack_running->frames;
         frame--) {
        if (frame->sp == slot && returns_to(frame, target)) {
            leave_through(frame);
            return True;
        }
    }
    return False;
}

void transfer_return(Block *site, Addr target, Addr sp)
{
    Addr slot = sp - ARCH_RETURN_ADDRESS_SIZE;

    if (return_from_call(slot, target))
        return;

    displaced_exchange(sp);

    Stack *suspended = suspended_at(slot);
    if (suspended &&
        returns_to(first_of_tail_calls(suspended, stack_code_top(suspended)), target)) {
        transfer_resume_stack(suspended);
        return_from_call(slot, target);
        return;
    }

    Frame *call = first_of_tail_calls(stack_running, code_top());
    if (returns_to(call, target)) { /* it moved its return address, or Go the whole stack */
        if (site->function->roles & GO_MOVES)
            move_frames(call, slot);
        leave_through(call);
        return;
    }

    /* A return that is used as a jump, or the end of a handler or a coroutine. */
    Place place = place_at(target, REACHED_BY_CALL, NULL);
    if (call->sp == slot && !is_boundary(stack_running, call)) {
        Bool was_put_in = !call->arc->site;
        leave_through(call);
        if (was_put_in && place.function == code_top()->arc->callee)
            return;
    }
    if (place.function)
        follow_jump_to(site, place, sp, True);
    else
        transfer_stub_caller = site;
}

static Function *function_at(Addr ip)
{
    UWord *known = map_at(&functions_by_address, ip + 1); /* 0 is no key */

    if (*known == 0)
        *known = (UWord)place_at(ip, REACHED_BY_JUMP, code_top()->arc->callee).function;
    return (Function *)*known;
}

void transfer_arrive(Addr ip)
{
    Function *function = contexts_are_counted() ? function_at(ip) : NULL;

    /* A stub runs as a part of its caller. */
    if (!function && transfer_stub_caller)
        function = transfer_stub_caller->function;
    if (function)
        stack_run_in(function);
    else
        context_run(&context_unknown);
}

void transfer_forget_addresses(void)
{
    map_clear(&functions_by_address);
}

static void start_at(Addr ip, Addr sp, Bool counts_as_call)
{
    Function *function = place_at(ip, REACHED_BY_CALL, NULL).function;

    if (function)
        enter_without_call(function, sp, counts_as_call);
}

void transfer_start_thread(Addr ip, Addr sp, Bool counts_as_call)
{
    start_at(ip, sp + STACK_START_UP_SLACK, counts_as_call);
}

void transfer_interrupt(Addr ip, Addr sp)
{
    /* The arc remembers who an interrupted stub is working for. */
    Bool in_stub = !place_at(ip, REACHED_BY_JUMP, code_top()->arc->callee).function;
    Block *site = in_stub ? transfer_stub_caller : NULL;

    transfer_enter(arc_get_unreturning(site, stack_caller(site), transfer_signal_node()),
                   sp - ARCH_RETURN_ADDRESS_SIZE, True);
}

void transfer_start_handler(Addr ip, Addr sp)
{
    start_at(ip, sp, True);
}

void transfer_end_handler(Addr ip, Addr sp)
{
    const Frame *frame = stack_top;

    while (!is_boundary(stack_running, frame))
        frame--;

    Bool has_pushed = frame->sp == sp;
    if (frame != stack_running->frames) {
        if (frame->arc->site)
            transfer_stub_caller = frame->arc->site;
        leave_through(frame);
    }

    /* The handler may have changed the context that it returns to. */
    Place place = place_at(ip, REACHED_BY_JUMP, code_top()->arc->callee);
    if (place.is_entry && has_pushed) /* a call, as Go puts in to preempt a goroutine */
        enter_without_call(place.function, sp, True);
    else if (place.function && (place.function->active == 0 || sp > code_top()->sp))
        follow_jump_to(NULL, place, sp, True);
}
