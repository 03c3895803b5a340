/* SPDX-License-Identifier: MIT */
/* Each thread's stack of open hooks. Private to the controller, whose thread rule applies. */
#ifndef ALGPROF_INTERVALS_HOOKS_H
#define ALGPROF_INTERVALS_HOOKS_H

#include "intervals/state.h"

/* Must come before algprof_hooks_enter(), which cannot fail. False without memory. */
bool algprof_hooks_reserve(struct algprof_controller *controller, struct algprof_thread *thread);

/* `named` is the event of the call's id, or NULL. */
void algprof_hooks_enter(struct algprof_controller *controller, struct algprof_thread *thread,
                         struct algprof_point_record *point, const struct algprof_call *call,
                         struct algprof_event_record *named);
/* Leaves the hook that an `after` names, if it is open, and those inside it with a warning. */
void algprof_hooks_leave(struct algprof_controller *controller, struct algprof_thread *thread,
                         const struct algprof_point_record *point, const struct algprof_call *call);
/* Leaves an event's execute hooks and those inside them, on every thread, with a warning. */
void algprof_hooks_leave_event(struct algprof_controller *controller,
                               const struct algprof_event_record *event);
/* For a thread that is gone: no warning, and no two-point interval ends. */
void algprof_hooks_leave_all(struct algprof_controller *controller, struct algprof_thread *thread);

/* The event of the thread's innermost hook with an id, or NULL. It may have ended. */
struct algprof_event_record *algprof_hooks_bound_event(const struct algprof_thread *thread);
/* The same, or else the sole open event. */
struct algprof_event_record *algprof_hooks_event(const struct algprof_controller *controller,
                                                 const struct algprof_thread *thread);

/* Whether the thread is inside a hook that has the id of its bound event. */
bool algprof_hooks_can_hold(const struct algprof_thread *thread);
/* Has the outermost such hook keep the event open, past its EndEvent. */
void algprof_hooks_hold(struct algprof_thread *thread);
/* The thread's bound event if one of its own hooks keeps that open, and otherwise NULL. */
struct algprof_event_record *algprof_hooks_held_event(const struct algprof_thread *thread);

#endif
