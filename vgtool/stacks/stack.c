/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/stacks/stack.h"

#include "vgtool/base/guest.h"
#include "vgtool/base/memory.h"
#include "vgtool/base/metrics.h"
#include "vgtool/base/options.h"

#include "pub_tool_libcassert.h"

#define FIRST_CAPACITY 8 /* a job may have very many coroutines */

/* A frame that is not the outermost of its function costs nothing. Its `entered` may hold this
 * flag, plus the number of such frames in a row that end with it. That lets a loop skip deep
 * recursion in one step. */
#define REPEAT (1ULL << 63)

Stack *stack_running;
Frame *stack_top;
Bool stack_costs_matter;

static UWord other_count(void)
{
    return metrics.count - metrics.inline_count;
}

static SizeT readings_size(UWord frames)
{
    return frames * other_count() * sizeof(ULong);
}

static ULong *readings_of(const Stack *stack, const Frame *frame)
{
    return &stack->readings[(frame - stack->frames) * other_count()];
}

static void set_capacity(Stack *stack, UWord capacity)
{
    stack->frames = VG_(realloc)("algprof.stack", stack->frames, capacity * sizeof(Frame));
    VG_(memset)(&stack->frames[stack->capacity], 0, (capacity - stack->capacity) * sizeof(Frame));
    if (other_count() != 0)
        stack->readings = VG_(realloc)("algprof.stack", stack->readings, readings_size(capacity));
    if (stack->capacity != 0)
        stack->frames[stack->capacity - 1].flags &= ~FRAME_LAST;
    stack->frames[capacity - 1].flags = FRAME_LAST;
    stack->capacity = capacity;
}

Stack *stack_new(Function *root)
{
    Stack *stack = VG_(calloc)("algprof.stack", 1, sizeof *stack);

    set_capacity(stack, FIRST_CAPACITY);
    stack->top = stack->frames;
    stack->top->sp = ~(Addr)0;
    stack->top->arc = arc_get_unreturning(NULL, root, root);
    stack->top->outer = &context_root;
    stack->context = &context_unknown;
    return stack;
}

void stack_release(Stack *stack)
{
    stack->is_released = True;
    if (stack->nodes != 0)
        return;
    VG_(free)(stack->readings);
    ARRAY_FREE(stack->activations);
    ARRAY_FREE(stack->allocator_calls);
    VG_(free)(stack->frames);
    VG_(free)(stack);
}

void stack_read_other_clocks(Frame *frame)
{
    ULong *restrict readings = readings_of(stack_running, frame);
    const UWord count = other_count();

    for (UWord i = 0; i < count; i++)
        readings[i] = metrics.now[metrics.inline_count + i];
    frame->has_readings = True;
}

void stack_charge_other_clocks(const Frame *frame)
{
    const ULong *readings = readings_of(stack_running, frame);
    ULong *restrict inclusive = frame->arc->inclusive;
    const UWord count = other_count();

    for (UWord i = 0; i < count; i++)
        inclusive[metrics.inline_count + i] += metrics.now[metrics.inline_count + i] - readings[i];
}

static inline void start(Frame *frame)
{
    arc_touch(frame->arc);
    for (UInt i = 0; i < metrics.inline_count; i++)
        frame->entered[i] = metrics.now[i];
    if (other_count() != 0)
        stack_read_other_clocks(frame);
}

/* False if it is not the outermost of its function. */
static inline Bool stop(const Frame *frame)
{
    if (--frame->arc->callee->active != 0)
        return False;
    stack_charge_frame(frame);
    return True;
}

void stack_suspend(void)
{
    for (const Frame *frame = stack_top; frame > stack_running->frames; frame--)
        stop(frame);
    stack_running->top = stack_top;
    stack_running->context = context_running;
    stack_running = NULL;
    stack_top = NULL;
}

void stack_resume(Stack *stack)
{
    stack_running = stack;
    stack_top = stack->top;
    context_running = stack->context;
    for (Frame *frame = stack_top; frame > stack->frames; frame--) {
        frame->arc->callee->active++;
        start(frame);
    }
}

static UWord repeats_from(const Frame *frame)
{
    return frame->entered[0] & REPEAT ? frame->entered[0] - REPEAT : 0;
}

/* The frames above the highest repeat may be new. Each one below it has been looked at before. */
void stack_charge(void)
{
    Frame *known = stack_top;

    for (; known > stack_running->frames && !(known->entered[0] & REPEAT); known--)
        if (!stop(known))
            known->entered[0] = REPEAT;
    for (Frame *frame = known + 1; frame <= stack_top; frame++) {
        frame->arc->callee->active++;
        if (frame->entered[0] & REPEAT)
            frame->entered[0] += 1 + repeats_from(frame - 1);
    }
    for (; (known -= repeats_from(known)) > stack_running->frames; known--)
        stack_charge_frame(known);
}

void stack_restart(void)
{
    for (Frame *frame = stack_top; (frame -= repeats_from(frame)) > stack_running->frames; frame--)
        start(frame);
}

static Frame *top_of(const Stack *stack)
{
    return stack == stack_running ? stack_top : stack->top;
}

Frame *stack_code_top(const Stack *stack)
{
    Frame *frame = top_of(stack);

    while (frame->flags & FRAME_NODE)
        frame--;
    return frame;
}

Bool stack_frame_seems_alive(const Frame *frame)
{
    Addr return_address;

    return !frame->arc->is_call || (guest_read(&return_address, frame->sp, sizeof(Addr)) &&
                                    return_address == block_end(frame->arc->site));
}

/* `context` is that of the code below any nodes that end with `top`. */
static Context *above_nodes(Context *context, const Frame *top)
{
    const Frame *frame = top;

    while (frame->flags & FRAME_NODE)
        frame--;
    while (++frame <= top)
        context = context_after(context, frame->arc);
    return context;
}

static Context *context_of(const Frame *frame)
{
    Context *caller =
        frame == stack_running->frames ? frame->outer : above_nodes(frame->outer, frame - 1);

    return context_after(caller, frame->arc);
}

static Context *caller_of(const Arc *arc, Context *context)
{
    return arc->site ? context_in(context, arc->site->function) : context;
}

Context *stack_context(void)
{
    if (LIKELY(context_running != &context_unknown) || !contexts_are_counted())
        return context_running;

    Frame *frame = stack_top;
    while (frame->outer == &context_unknown)
        frame--;
    for (context_running = context_of(frame); ++frame <= stack_top;) {
        if (frame->flags & FRAME_NODE)
            continue;
        frame->outer = caller_of(frame->arc, context_running);
        context_running = context_of(frame);
    }
    return context_running;
}

void stack_run_in(Function *function)
{
    context_run(context_in(stack_context(), function));
}

void stack_count_call(void)
{
    context_slots(stack_context())[SLOT_OF_CALLS]++;
}

void stack_jump(const Arc *arc)
{
    context_running = context_after(above_nodes(stack_context(), stack_top), arc);
}

void stack_count_node(void)
{
    if (stack_running->nodes == 0)
        return;

    Frame *node = stack_top;
    while (!(node->flags & FRAME_NODE))
        node--;
    arc_touch(node->arc);
    if (!(node->flags & FRAME_UNCOUNTED))
        return;
    node->flags &= ~FRAME_UNCOUNTED;
    node->arc->calls++;

    Context *top = stack_context();
    context_slots(above_nodes(node == stack_top ? top : node[1].outer, node))[SLOT_OF_CALLS]++;
}

static Function *caller_above(const Frame *frame, const Block *site)
{
    return site && !(frame->flags & FRAME_NODE) ? site->function : frame->arc->callee;
}

Function *stack_caller(const Block *site)
{
    return caller_above(stack_top, site);
}

static void push(Arc *arc, Addr sp, Context *outer)
{
    if (stack_top->flags & FRAME_LAST) {
        UWord depth = stack_top - stack_running->frames;
        set_capacity(stack_running, 2 * stack_running->capacity);
        stack_top = stack_running->frames + depth;
    }
    if (other_count() != 0)
        stack_take_readings();
    stack_top++;
    stack_top->sp = sp;
    stack_top->arc = arc;
    stack_top->outer = outer;
    arc->callee->active++;
    stack_running->watched += arc->callee->watches != 0;
    if (arc->callee->watches & WATCH_TOGGLE_COLLECT)
        stack_running->toggles++;
    start(stack_top);
}

void stack_push(Arc *arc, Addr sp)
{
    push(arc, sp, caller_of(arc, context_running));
    context_running = context_of(stack_top);
}

void stack_enter_node(Function *node)
{
    push(arc_get_unreturning(NULL, stack_caller(NULL), node), stack_top->sp, &context_unknown);
    stack_top->flags |= FRAME_NODE | FRAME_UNCOUNTED;
    stack_running->nodes++;
}

/* Closes the gap that `frame` leaves. FRAME_LAST belongs to the slot, and stays. */
static void remove_frame(Stack *stack, Frame *frame)
{
    Frame *top = top_of(stack);

    if (other_count() != 0)
        (void)VG_(memmove)(readings_of(stack, frame), readings_of(stack, frame + 1),
                           readings_size(top - frame));
    for (; frame < top; frame++) {
        *frame = frame[1];
        frame->flags &= ~FRAME_LAST;
        frame->entered[0] &= ~REPEAT;
    }
    top->flags &= FRAME_LAST;
    if (stack == stack_running)
        stack_top--;
    else
        stack->top--;
}

/* This frame returns while the nodes above it stay open, so it counts as having run inside them. */
static void move_nodes_below(Frame *returning)
{
    Arc *call = returning->arc;
    Function *innermost = stack_top->arc->callee;

    if (stack_costs_matter)
        arcs_move_to_callers(innermost, call->callee);
    returning->arc = arc_from(call, innermost);
    arc_touch(returning->arc);
    stop(returning);

    remove_frame(stack_running, returning);
    returning->arc = arc_get_unreturning(call->site, call->caller, returning->arc->callee);
    arc_touch(returning->arc);
    for (Frame *node = returning; node <= stack_top; node++)
        node->sp = returning[-1].sp;
}

Function *stack_pop(void)
{
    Frame *frame = stack_code_top(stack_running);
    Function *function = frame->arc->callee;

    tl_assert(frame > stack_running->frames);
    context_running = frame->outer;
    if (frame == stack_top)
        stop(stack_top--);
    else
        move_nodes_below(frame);
    stack_running->watched -= function->watches != 0;
    if (function->watches & WATCH_TOGGLE_COLLECT)
        stack_running->toggles--;
    return function;
}

void stack_leave_node(Stack *stack, const Function *node)
{
    Frame *frame = top_of(stack);

    while (frame->arc->callee != node)
        frame--;
    if (stack == stack_running)
        frame->arc->callee->active--;
    remove_frame(stack, frame);
    if (frame <= top_of(stack)) {
        frame->arc = arc_from(frame->arc, caller_above(frame - 1, frame->arc->site));
        arc_touch(frame->arc);
        /* The paths of the frames above it have changed. */
        while (++frame <= top_of(stack))
            frame->outer = &context_unknown;
        *(stack == stack_running ? &context_running : &stack->context) = &context_unknown;
    }
    stack->nodes--;
    if (stack->is_released)
        stack_release(stack);
}
