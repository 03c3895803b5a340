/* SPDX-License-Identifier: MIT */
/*
 * Warnings about a framework's calls. A fault tends to recur in every event, so each is given once.
 * Private to the controller, whose thread rule applies.
 */
#ifndef ALGPROF_INTERVALS_WARNINGS_H
#define ALGPROF_INTERVALS_WARNINGS_H

#include "intervals/state.h"

/*
 * The thread's hooks above `depth` are about to be closed: by the end of `event` or, if that is
 * NULL, by the `after` of the hook below them.
 */
void algprof_warn_left_open(struct algprof_controller *controller,
                            const struct algprof_thread *thread, size_t depth,
                            const struct algprof_event *event);

/* The thread is ending, with any hooks that it still has open. */
void algprof_warn_never_closed(struct algprof_controller *controller,
                               const struct algprof_thread *thread, bool is_counting);

/* The hook is nested at ALGPROF_DEEP_NESTING or deeper. */
void algprof_warn_too_deep(struct algprof_controller *controller,
                           const struct algprof_open_hook *hook);

/* An event was ended though no EndEvent came. */
void algprof_warn_missing_end(struct algprof_controller *controller,
                              const struct algprof_event_change *change);

void algprof_warn_unmatched(struct algprof_controller *controller);

#endif
