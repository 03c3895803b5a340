/* SPDX-License-Identifier: MIT */
#include "intervals/controller.h"

#include "intervals/hooks.h"
#include "intervals/rules.h"
#include "intervals/state.h"
#include "intervals/warnings.h"

struct algprof_controller *algprof_controller_new(const struct algprof_allocator *allocator,
                                                  const struct algprof_backend *backend)
{
    struct algprof_controller *controller = allocator->allocate(sizeof *controller);

    if (!controller)
        return NULL;
    controller->allocator = *allocator;
    controller->backend = *backend;
    controller->points.allocator = &controller->allocator;
    controller->events.allocator = &controller->allocator;
    /* Zeroed rules select nothing and filter nothing, which is the default. */
    controller->rules = allocator->allocate(sizeof *controller->rules);
    if (controller->rules && algprof_windows_init(&controller->windows, allocator,
                                                  controller->rules, &controller->backend))
        return controller;
    algprof_rules_free(allocator, controller->rules);
    allocator->release(controller);
    return NULL;
}

void algprof_controller_free(struct algprof_controller *controller)
{
    if (!controller)
        return;
    controller->backend = (struct algprof_backend){0};
    while (controller->threads)
        algprof_thread_free(controller, controller->threads);
    algprof_windows_release(&controller->windows, &controller->allocator);
    algprof_events_release(&controller->events);
    algprof_points_release(&controller->points);
    algprof_rules_free(&controller->allocator, controller->rules);
    controller->allocator.release(controller);
}

bool algprof_controller_set_rules(struct algprof_controller *controller,
                                  struct algprof_rules *rules)
{
    struct algprof_windows windows;

    if (algprof_controller_collecting(controller) ||
        !algprof_windows_init(&windows, &controller->allocator, rules, &controller->backend))
        return false;
    algprof_windows_release(&controller->windows, &controller->allocator);
    algprof_rules_free(&controller->allocator, controller->rules);
    algprof_points_forget_matches(&controller->points);
    controller->windows = windows;
    controller->rules = rules;
    return true;
}

const struct algprof_rules *algprof_controller_rules(const struct algprof_controller *controller)
{
    return controller->rules;
}

bool algprof_controller_set_matches(struct algprof_controller *controller, const char *component,
                                    const uint8_t *matches)
{
    return algprof_points_set_matches(&controller->points, component, matches,
                                      algprof_rules_matches_size(controller->rules));
}

/* The steps are in the order that struct algprof_backend promises. */
static void apply_call(struct algprof_controller *controller, struct algprof_thread *thread,
                       const struct algprof_call *call, struct algprof_point_record *point)
{
    const struct algprof_backend *backend = &controller->backend;
    struct algprof_windows *windows = &controller->windows;

    if (call->kind == ALGPROF_CALL_AFTER)
        algprof_hooks_leave(controller, thread, point, call);
    else
        point->point.calls++;

    const struct algprof_event_call source = {
        .call = call,
        .point = point,
        .thread = thread,
        .working_for = algprof_hooks_event(controller, thread),
        .can_hold = point->is_end_event && algprof_hooks_can_hold(thread),
        .held = algprof_hooks_held_event(thread),
    };
    struct algprof_event_change change =
        algprof_events_apply(&controller->events, controller->rules, &source);
    if (change.must_hold)
        algprof_hooks_hold(thread);
    if (change.ended && change.ending != ALGPROF_ENDED_BY_INCIDENT)
        algprof_warn_missing_end(controller, &change);
    if (change.ended)
        algprof_hooks_leave_event(controller, change.ended);
    if (change.begun && backend->event_begin)
        backend->event_begin(backend->data, &change.begun->event);

    if (call->kind == ALGPROF_CALL_BEFORE) {
        algprof_hooks_enter(controller, thread, point, call, change.named);
    } else {
        if (call->kind == ALGPROF_CALL_INCIDENT)
            algprof_windows_close_held(
                windows, &thread->windows, point,
                algprof_windows_open(windows, &thread->windows, point, false));
        algprof_windows_close_two_point(windows, point);
        algprof_windows_note_incident(windows, point);
    }

    algprof_windows_dump(windows, change.ended ? &change.ended->event : NULL);
    if (change.ended && backend->event_end)
        backend->event_end(backend->data, &change.ended->event);
}

enum algprof_outcome algprof_controller_call(struct algprof_controller *controller,
                                             struct algprof_thread *thread,
                                             const struct algprof_call *call)
{
    struct algprof_point_record *point = NULL;

    /* An `after` nearly always names the innermost hook, which saves a look-up. */
    if (call->kind == ALGPROF_CALL_AFTER && thread->depth > 0)
        point = thread->hooks[thread->depth - 1].point;
    /* All that can fail comes first, so that a call is carried out whole or not at all. */
    if (call->kind != ALGPROF_CALL_AFTER &&
        !(algprof_hooks_reserve(controller, thread) &&
          algprof_events_reserve(&controller->events) &&
          algprof_windows_reserve(&controller->windows, &controller->allocator, &thread->windows)))
        return ALGPROF_NO_MEMORY;
    enum algprof_outcome outcome =
        algprof_points_get(&controller->points, controller->rules, call, &point);
    if (outcome == ALGPROF_DONE)
        apply_call(controller, thread, call, point);
    return outcome;
}

struct algprof_thread *algprof_thread_new(struct algprof_controller *controller, void *thread_data)
{
    struct algprof_thread *thread = controller->allocator.allocate(sizeof *thread);

    if (thread) {
        thread->data = thread_data;
        thread->next = controller->threads;
        controller->threads = thread;
    }
    return thread;
}

void algprof_thread_bind(struct algprof_controller *controller, struct algprof_thread *thread,
                         uint64_t id)
{
    algprof_thread_unbind(thread);
    thread->event = algprof_events_find(&controller->events, id);
    if (thread->event)
        thread->event->hook_count++;
}

void algprof_thread_unbind(struct algprof_thread *thread)
{
    if (thread->event)
        thread->event->hook_count--;
    thread->event = NULL;
}

void algprof_thread_free(struct algprof_controller *controller, struct algprof_thread *thread)
{
    struct algprof_thread **place = &controller->threads;

    if (!thread)
        return;
    algprof_hooks_leave_all(controller, thread);
    algprof_thread_unbind(thread);
    algprof_windows_drop_causes(&controller->windows);
    algprof_events_forget_thread(&controller->events, thread);
    while (*place != thread)
        place = &(*place)->next;
    *place = thread->next;
    algprof_release(&controller->allocator, thread->windows.depths);
    algprof_release(&controller->allocator, thread->hooks);
    controller->allocator.release(thread);
}

bool algprof_controller_reopen_event(struct algprof_controller *controller, uint64_t id)
{
    struct algprof_event_record *record = algprof_events_reopen(&controller->events, id);

    if (record && controller->backend.event_begin)
        controller->backend.event_begin(controller->backend.data, &record->event);
    return record != NULL;
}

void algprof_thread_suspend(struct algprof_controller *controller, struct algprof_thread *thread,
                            bool is_suspended)
{
    algprof_windows_suspend(&controller->windows, &thread->windows, is_suspended);
}

void algprof_thread_allow_innermost_open(struct algprof_thread *thread)
{
    if (thread->depth > 0)
        thread->hooks[thread->depth - 1].may_stay_open = true;
}

void algprof_controller_restart(struct algprof_controller *controller)
{
    for (struct algprof_thread *thread = controller->threads; thread; thread = thread->next)
        for (size_t i = 0; i < thread->depth; i++)
            thread->hooks[i].may_stay_open = true;
    for (size_t i = 0; i < algprof_controller_point_count(controller); i++)
        algprof_controller_point(controller, i)->calls = 0;
}

void algprof_controller_forked(struct algprof_controller *controller,
                               struct algprof_thread *survivor)
{
    for (struct algprof_thread *thread = controller->threads, *next; thread; thread = next) {
        next = thread->next;
        if (thread != survivor)
            algprof_thread_free(controller, thread);
    }
    algprof_controller_restart(controller);
}

static bool event_window_is_open(const struct algprof_controller *controller)
{
    return controller->events.admitted_count > 0 && algprof_rules_profile_events(controller->rules);
}

struct algprof_attribution algprof_thread_attribution(const struct algprof_controller *controller,
                                                      const struct algprof_thread *thread)
{
    const struct algprof_windows *windows = &controller->windows;
    const struct algprof_event_record *bound = algprof_hooks_bound_event(thread);
    struct algprof_event_record *event = algprof_hooks_event(controller, thread);
    bool all = controller->rules->all_threads;

    bool in_interval = windows->two_point_intervals > 0 ||
                       (all ? windows->one_point_intervals : thread->windows.intervals) > 0;
    bool in_filtered_window = (all ? windows->algorithms : thread->windows.algorithms) > 0 ||
                              event_window_is_open(controller);
    return (struct algprof_attribution){
        .counting = in_interval || (in_filtered_window && (!bound || bound->event.admitted)),
        .point = thread->depth > 0 ? &thread->hooks[thread->depth - 1].point->point : NULL,
        .event = event && event->open ? &event->event : NULL,
    };
}

bool algprof_thread_in_interval(const struct algprof_controller *controller,
                                const struct algprof_thread *thread, size_t interval)
{
    if (controller->rules->all_threads || !controller->rules->intervals[interval].one_point)
        return controller->windows.intervals[interval].open_count > 0;
    return interval < thread->windows.depth_count && thread->windows.depths[interval] > 0;
}

bool algprof_controller_collecting(const struct algprof_controller *controller)
{
    const struct algprof_windows *windows = &controller->windows;

    return windows->algorithms > 0 || windows->one_point_intervals > 0 || windows->suspended > 0 ||
           windows->two_point_intervals > 0 || event_window_is_open(controller);
}

bool algprof_controller_nears_admitted_event(const struct algprof_controller *controller)
{
    const struct algprof_events *events = &controller->events;

    return (events->last_number > 0 || controller->has_executed) &&
           (events->admitted_count > 0 ||
            algprof_rules_admit(controller->rules, events->last_number + 1));
}

size_t algprof_controller_point_count(const struct algprof_controller *controller)
{
    return controller->points.by_name.count;
}

struct algprof_point *algprof_controller_point(const struct algprof_controller *controller,
                                               size_t index)
{
    return &controller->points.records[index]->point;
}

bool algprof_controller_selector_matched(const struct algprof_controller *controller, size_t index)
{
    return controller->windows.matched[index];
}

void algprof_controller_warn_open(struct algprof_controller *controller,
                                  const struct algprof_thread *only)
{
    for (const struct algprof_thread *thread = only ? only : controller->threads; thread;
         thread = only ? NULL : thread->next)
        algprof_warn_never_closed(controller, thread,
                                  algprof_thread_attribution(controller, thread).counting);
}

void algprof_controller_warn_unmatched(struct algprof_controller *controller)
{
    algprof_warn_unmatched(controller);
}
