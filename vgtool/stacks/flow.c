/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/stacks/flow.h"

#include "vgtool/base/arch.h"
#include "vgtool/base/metrics.h"
#include "vgtool/stacks/stack.h"
#include "vgtool/stacks/transfer.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"

#define NOINLINE __attribute__((noinline))

/* Where a site went, the last time that it went to this address. One table for all sites serves
 * a virtual call with many targets as well as one with a single target. */
typedef struct {
    const Block *site;
    Addr target;
    Arc *arc;       /* NULL if the stack is not concerned */
    UWord stub_use; /* the slot of the stub that led there, or 0 */
} Route;

#define ROUTE_COUNT (1 << 12)

static Route routes[ROUTE_COUNT] __attribute__((aligned(sizeof(Route))));

static inline Route *route_of(const Block *site, Addr target)
{
    return &routes[((Addr)site / 8 ^ target / 16 ^ target / 4096) % ROUTE_COUNT];
}

void flow_forget_targets(void)
{
    VG_(memset)(routes, 0, sizeof routes);
    transfer_forget_addresses();
}

/* These are given what their callers have read, which the compiler would read again. */
static inline void push(Frame *frame, Arc *arc, Context *outer, Addr sp)
{
    stack_top = frame;
    frame->sp = sp;
    frame->arc = arc;
    for (UInt i = 0; i < metrics.inline_count; i++)
        frame->entered[i] = metrics.now[i];
    frame->has_readings = False;
    arc->callee->active++;
    frame->outer = outer;
}

static inline void pop(Frame *frame)
{
    stack_top = frame - 1;
    if (--frame->arc->callee->active == 0)
        stack_charge_frame(frame);
}

/* Whether a call along this arc needs no more than push(). */
static inline Bool is_plain(const Arc *arc)
{
    return (stack_top->flags | arc->is_watched) == 0;
}

/* The context that it leads to, if that is prepared; otherwise NULL. */
static inline Context *quick_callee(const Arc *arc)
{
    Context *callee = context_running->callees[arc->slot];

    return callee && callee->owner == contexts_owner && is_plain(arc) ? callee : NULL;
}

static inline void enter(Arc *arc, Context *callee)
{
    ULong *slots = callee->slots;

    context_run_quickly(callee);
    slots[SLOT_OF_CALLS]++;
    arc_touch(arc);
    arc->calls++;
}

static NOINLINE void call_slowly(Arc *arc, Addr sp)
{
    if (is_plain(arc))
        context_prepare_call(arc);
    transfer_call(arc, sp);
    stack_run_in(arc->callee);
}

static inline void call(Arc *arc, Addr sp)
{
    Frame *top = stack_top;
    Context *caller = context_running;
    Context *callee = quick_callee(arc);

    if (UNLIKELY(!callee)) {
        call_slowly(arc, sp);
        return;
    }
    enter(arc, callee);
    push(top + 1, arc, caller, sp);
}

static NOINLINE void tail_call_slowly(const Arc *arc, Addr sp)
{
    if (is_plain(arc))
        context_prepare_call(arc);
    transfer_to(arc->site, (Place){.function = arc->callee, .is_entry = True}, sp);
    stack_run_in(arc->callee);
}

static inline void tail_call(Arc *arc, Addr sp)
{
    Frame *top = stack_top;
    Context *caller = context_running;
    Context *callee = quick_callee(arc);

    if (UNLIKELY(!callee || sp != top->sp)) {
        tail_call_slowly(arc, sp);
        return;
    }
    enter(arc, callee);
    if (arc->callee->active == 0)
        push(top + 1, arc, caller, sp);
}

void flow_call(Arc *arc, Addr sp)
{
    call(arc, sp);
}

void flow_tail_call(Arc *arc, Addr sp)
{
    tail_call(arc, sp);
}

static inline void follow(const Route *route, Addr sp)
{
    if (!route->arc)
        transfer_stub_caller = (Block *)route->site;
    else if (route->arc->is_call)
        call(route->arc, sp);
    else
        tail_call(route->arc, sp);
}

static NOINLINE void find_route(Block *site, Addr target, Addr sp, UInt stub_use)
{
    Function *caller = site->function;
    tl_assert(caller);

    Reached reached = site->ends_in_call || stub_use != 0 ? REACHED_BY_CALL : REACHED_BY_JUMP;
    Place place = place_at(target, reached, caller);
    Bool stays = place.function == caller && !site->ends_in_call;
    Route route = {site, target, NULL, stub_use};

    if (place.function && !stays)
        route.arc = context_arc(site, place.function);
    if (!caller->is_resolver && (!place.function || site->ends_in_call ||
                                 (stays ? !site->loads_stack_pointer : place.is_entry)))
        *route_of(site, target) = route;

    transfer_to(site, place, sp);
    stack_run_in(place.function ? place.function : transfer_stub_caller->function);
}

void flow_transfer(Block *site, Addr target, Addr sp)
{
    const Route *route = route_of(site, target);

    if (LIKELY(route->site == site && route->target == target))
        follow(route, sp);
    else
        find_route(site, target, sp, 0);
}

static UInt count_stub(const Block *stub)
{
    Block *use = block_stub_use(stub, transfer_stub_caller);

    context_count(use);
    return use->slot;
}

void flow_leave_stub(Block *stub, Addr target, Addr sp)
{
    Block *site = transfer_stub_caller;
    const Route *route = route_of(site, target);

    if (LIKELY(route->site == site && route->target == target && route->stub_use != 0 &&
               route->arc)) {
        context_running->slots[route->stub_use]++;
        follow(route, sp);
    } else {
        find_route(site, target, sp, count_stub(stub));
    }
}

void flow_leave_stub_for_resolver(Block *stub, Addr target, Addr sp)
{
    Place place = place_at(target, REACHED_BY_CALL, NULL);

    count_stub(stub);
    if (place.function)
        place.function->is_resolver = True;
    transfer_to(transfer_stub_caller, place, sp + ARCH_RESOLVER_ARGUMENTS_SIZE);
    transfer_arrive(target);
}

static NOINLINE void return_slowly(Block *site, Addr target, Addr sp)
{
    Addr slot = sp - ARCH_RETURN_ADDRESS_SIZE;

    /* Tail calls end with the call that they continued. */
    for (const Frame *frame = stack_top; frame->sp == slot && is_plain(frame->arc); frame--) {
        if (frame->flags != 0)
            break;
        if (frame->arc->quick_return == target) {
            while (stack_top >= frame)
                pop(stack_top);
            context_run(frame->outer);
            return;
        }
    }
    transfer_return(site, target, sp);
    transfer_arrive(target);
}

void flow_return(Block *site, Addr target, Addr sp)
{
    Frame *frame = stack_top;

    if (LIKELY(frame->sp == sp - ARCH_RETURN_ADDRESS_SIZE && frame->arc->quick_return == target &&
               frame->outer->owner == contexts_owner)) {
        context_run_quickly(frame->outer);
        pop(frame);
    } else {
        return_slowly(site, target, sp);
    }
}

void flow_count_jump(Block *site, Addr target)
{
    if (place_at(target, REACHED_BY_JUMP, site->function).function == site->function)
        context_count(block_jump(site, target));
}
