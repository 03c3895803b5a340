/* SPDX-License-Identifier: MIT */
/* Follows a fork, for a controller that runs outside the job and so is not copied by it. */
#include "intervals/controller.h"
#include "intervals/hooks.h"
#include "intervals/rules.h"
#include "intervals/state.h"

static bool inherit_events(struct algprof_controller *controller,
                           const struct algprof_thread *child_thread,
                           const struct algprof_controller *parent,
                           const struct algprof_thread *forking_thread)
{
    const struct algprof_backend *backend = &controller->backend;

    controller->events.last_number = parent->events.last_number;
    controller->events.ids_count = parent->events.ids_count;
    controller->events.first_id = parent->events.first_id;
    for (const struct algprof_event_record *original = parent->events.open.oldest; original;
         original = original->next) {
        if (!algprof_events_reserve(&controller->events))
            return false;
        struct algprof_event_record *record = algprof_events_copy(&controller->events, original);
        if (forking_thread && original->starter == forking_thread)
            record->starter = child_thread;
        if (backend->event_begin)
            backend->event_begin(backend->data, &record->event);
    }
    return true;
}

/* NULL if it has ended. */
static struct algprof_event_record *find_copy(const struct algprof_controller *controller,
                                              const struct algprof_event_record *original)
{
    struct algprof_event_record *record = original ? controller->events.open.oldest : NULL;

    while (record && record->event.number != original->event.number)
        record = record->next;
    return record;
}

static bool inherit_hook(struct algprof_controller *controller, struct algprof_thread *child_thread,
                         const struct algprof_open_hook *original)
{
    struct algprof_point_record *point = algprof_points_copy(&controller->points, original->point);

    if (!point || !algprof_hooks_reserve(controller, child_thread) ||
        !algprof_windows_reserve(&controller->windows, &controller->allocator,
                                 &child_thread->windows))
        return false;

    struct algprof_open_hook *hook = &child_thread->hooks[child_thread->depth++];
    *hook = *original;
    hook->point = point;
    hook->may_stay_open = true;
    hook->event = find_copy(controller, original->event);
    point->open_count++;
    if (hook->event)
        hook->event->hook_count++;
    if (controller->backend.enter)
        controller->backend.enter(controller->backend.data, child_thread->data, &point->point);
    hook->held = algprof_windows_open(&controller->windows, &child_thread->windows, point,
                                      original->held.algorithm);
    return true;
}

bool algprof_controller_inherit(struct algprof_controller *controller,
                                struct algprof_thread *child_thread,
                                const struct algprof_controller *parent,
                                const struct algprof_thread *forking_thread)
{
    if (!inherit_events(controller, child_thread, parent, forking_thread))
        return false;
    for (size_t i = 0; forking_thread && i < forking_thread->depth; i++)
        if (!inherit_hook(controller, child_thread, &forking_thread->hooks[i]))
            return false;

    /* Last, since an inherited hook may have opened one that has closed since. */
    controller->windows.two_point_intervals = parent->windows.two_point_intervals;
    for (size_t i = 0; i < controller->rules->interval_count; i++)
        if (!controller->rules->intervals[i].one_point)
            controller->windows.intervals[i].open_count = parent->windows.intervals[i].open_count;
    return true;
}
