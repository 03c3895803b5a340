/* SPDX-License-Identifier: MIT */
#include "intervals/hooks.h"

#include "intervals/rules.h"
#include "intervals/warnings.h"

enum {
    FIRST_CAPACITY = 16
};

bool algprof_hooks_reserve(struct algprof_controller *controller, struct algprof_thread *thread)
{
    if (thread->depth < thread->capacity)
        return true;

    size_t capacity = thread->capacity ? 2 * thread->capacity : FIRST_CAPACITY;
    struct algprof_open_hook *hooks = algprof_grow_array(&controller->allocator, thread->hooks,
                                                         thread->depth, capacity, sizeof *hooks);
    if (!hooks)
        return false;
    thread->hooks = hooks;
    thread->capacity = capacity;
    return true;
}

struct algprof_event_record *algprof_hooks_bound_event(const struct algprof_thread *thread)
{
    if (thread->depth == 0 || !thread->hooks[thread->depth - 1].bound)
        return thread->event;
    return thread->hooks[thread->depth - 1].event;
}

struct algprof_event_record *algprof_hooks_event(const struct algprof_controller *controller,
                                                 const struct algprof_thread *thread)
{
    struct algprof_event_record *bound = algprof_hooks_bound_event(thread);

    return bound ? bound : algprof_events_sole(&controller->events);
}

/* The outermost of the thread's hooks that work for its bound event because of an id, or NULL. */
static struct algprof_open_hook *outermost_bound(const struct algprof_thread *thread)
{
    const struct algprof_event_record *event = algprof_hooks_bound_event(thread);

    for (size_t i = 0; event && i < thread->depth; i++)
        if (thread->hooks[i].has_id && thread->hooks[i].event == event)
            return &thread->hooks[i];
    return NULL;
}

bool algprof_hooks_can_hold(const struct algprof_thread *thread)
{
    return outermost_bound(thread) != NULL;
}

void algprof_hooks_hold(struct algprof_thread *thread)
{
    struct algprof_open_hook *hook = outermost_bound(thread);

    hook->holds_event = hook->event->is_held = true;
}

struct algprof_event_record *algprof_hooks_held_event(const struct algprof_thread *thread)
{
    const struct algprof_event_record *event = algprof_hooks_bound_event(thread);
    const struct algprof_open_hook *hook = event && event->is_held ? outermost_bound(thread) : NULL;

    return hook && hook->holds_event ? hook->event : NULL;
}

static void leave_innermost(struct algprof_controller *controller, struct algprof_thread *thread)
{
    const struct algprof_open_hook *hook = &thread->hooks[thread->depth - 1];

    if (controller->backend.leave)
        controller->backend.leave(controller->backend.data, thread->data, &hook->point->point);
    algprof_windows_close_held(&controller->windows, &thread->windows, hook->point, hook->held);
    if (hook->event)
        hook->event->hook_count--;
    if (hook->event && hook->holds_event)
        algprof_events_let_go(&controller->events, hook->event);
    hook->point->open_count--;
    thread->depth--;
}

/* The innermost of the hooks below `depth` that is at this point, or NULL. */
static struct algprof_open_hook *find_below(const struct algprof_thread *thread, size_t depth,
                                            const struct algprof_point_record *point)
{
    while (depth > 0 && thread->hooks[depth - 1].point != point)
        depth--;
    return depth > 0 ? &thread->hooks[depth - 1] : NULL;
}

static void merge_repeats(struct algprof_controller *controller, struct algprof_thread *thread)
{
    for (;; leave_innermost(controller, thread)) {
        const struct algprof_open_hook *inner = &thread->hooks[thread->depth - 1];
        struct algprof_open_hook *outer = inner->point->open_count > 1
                                              ? find_below(thread, thread->depth - 1, inner->point)
                                              : NULL;
        if (!outer)
            return;
        outer->merged += 1 + inner->merged;
    }
}

void algprof_hooks_enter(struct algprof_controller *controller, struct algprof_thread *thread,
                         struct algprof_point_record *point, const struct algprof_call *call,
                         struct algprof_event_record *named)
{
    struct algprof_event_record *event = named ? named : algprof_hooks_event(controller, thread);

    if (thread->depth >= ALGPROF_DEEP_NESTING) {
        algprof_warn_too_deep(controller, &thread->hooks[thread->depth - 1]);
        merge_repeats(controller, thread);
    }
    if (thread->depth == 2UL * ALGPROF_DEEP_NESTING)
        return;
    if (thread->depth > 0)
        thread->hooks[thread->depth - 1].has_inner = true;

    struct algprof_open_hook *hook = &thread->hooks[thread->depth];
    *hook = (struct algprof_open_hook){
        .point = point,
        .event = event,
        .bound = named || algprof_hooks_bound_event(thread),
        .has_id = call->has_id,
        .id = call->id,
    };
    thread->depth++;
    point->open_count++;
    controller->has_executed |= point->is_execute;
    if (event)
        event->hook_count++;
    if (controller->backend.enter)
        controller->backend.enter(controller->backend.data, thread->data, &point->point);

    bool admitted = event ? event->event.admitted : !algprof_rules_filter_events(controller->rules);
    hook->held = algprof_windows_open(&controller->windows, &thread->windows, point, admitted);
}

/* Does for the hooks above `depth` what their missing `after` calls would have done. */
static void unwind(struct algprof_controller *controller, struct algprof_thread *thread,
                   size_t depth)
{
    while (thread->depth > depth) {
        const struct algprof_point_record *point = thread->hooks[thread->depth - 1].point;
        leave_innermost(controller, thread);
        algprof_windows_close_two_point(&controller->windows, point);
    }
}

void algprof_hooks_leave(struct algprof_controller *controller, struct algprof_thread *thread,
                         const struct algprof_point_record *point, const struct algprof_call *call)
{
    for (size_t depth = point->open_count ? thread->depth : 0; depth > 0; depth--) {
        struct algprof_open_hook *hook = &thread->hooks[depth - 1];
        if (hook->point == point && hook->merged > 0) {
            hook->merged--;
            return;
        }
        if (hook->point != point || (hook->has_id && call->has_id && hook->id != call->id))
            continue;
        if (depth < thread->depth) {
            algprof_warn_left_open(controller, thread, depth, NULL);
            unwind(controller, thread, depth);
        }
        leave_innermost(controller, thread);
        return;
    }
}

void algprof_hooks_leave_event(struct algprof_controller *controller,
                               const struct algprof_event_record *event)
{
    for (struct algprof_thread *thread = controller->threads; thread && event->hook_count > 0;
         thread = thread->next) {
        for (size_t depth = 0; depth < thread->depth; depth++) {
            if (thread->hooks[depth].event == event && thread->hooks[depth].point->is_execute) {
                algprof_warn_left_open(controller, thread, depth, &event->event);
                unwind(controller, thread, depth);
            }
        }
    }
}

void algprof_hooks_leave_all(struct algprof_controller *controller, struct algprof_thread *thread)
{
    while (thread->depth > 0)
        leave_innermost(controller, thread);
}
