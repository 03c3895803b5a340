/* SPDX-License-Identifier: MIT */
/*
 * The interval controller: a framework's calls go in, actions come out.
 *
 * It makes no libc or Valgrind call, so that the library, the tool and the tests can share it.
 * It has no lock either: its owner makes one call at a time, and none from inside a callback
 * except the queries that take a const pointer.
 */
#ifndef ALGPROF_INTERVALS_CONTROLLER_H
#define ALGPROF_INTERVALS_CONTROLLER_H

#include "intervals/calls.h"

/* Where the cost of one thread goes at this moment. */
struct algprof_attribution {
    bool counting;               /* some window of the controller covers the thread */
    struct algprof_point *point; /* its innermost open hook, or NULL */
    struct algprof_event *event; /* the event that it works for, or NULL */
};

/* Starts with the default settings. Copies both structures. NULL without memory. */
struct algprof_controller *algprof_controller_new(const struct algprof_allocator *allocator,
                                                  const struct algprof_backend *backend);
void algprof_controller_free(struct algprof_controller *controller);

/*
 * Replaces the rules, forgets all matches, and takes ownership of `rules`, which must come from
 * the controller's allocator. Refuses, and leaves `rules` to the caller, while a window is open.
 */
bool algprof_controller_set_rules(struct algprof_controller *controller,
                                  struct algprof_rules *rules);
const struct algprof_rules *algprof_controller_rules(const struct algprof_controller *controller);

/*
 * Says which patterns match a component: pattern i is bit i % 8 of byte i / 8, and there are
 * algprof_rules_matches_size() bytes. False without memory.
 */
bool algprof_controller_set_matches(struct algprof_controller *controller, const char *component,
                                    const uint8_t *matches);

enum algprof_outcome algprof_controller_call(struct algprof_controller *controller,
                                             struct algprof_thread *thread,
                                             const struct algprof_call *call);

/* NULL without memory. */
struct algprof_thread *algprof_thread_new(struct algprof_controller *controller, void *thread_data);
/* Leaves the thread's open hooks and closes the windows that they hold, without a dump. */
void algprof_thread_free(struct algprof_controller *controller, struct algprof_thread *thread);

/* Until it is unbound, the thread works for the event with this id, as if inside a hook with it. */
void algprof_thread_bind(struct algprof_controller *controller, struct algprof_thread *thread,
                         uint64_t id);
void algprof_thread_unbind(struct algprof_thread *thread);

/* Opens again a recently ended event with this id, under its old number. False if there is none. */
bool algprof_controller_reopen_event(struct algprof_controller *controller, uint64_t id);

/* A coroutine can be a thread of the controller. While it is suspended, its windows do not make
 * other threads count. */
void algprof_thread_suspend(struct algprof_controller *controller, struct algprof_thread *thread,
                            bool is_suspended);

/* For a thread that ends, or for all if it is NULL: warns of the hooks that have had no `after`. */
void algprof_controller_warn_open(struct algprof_controller *controller,
                                  const struct algprof_thread *only);
/* Turns that warning off for the innermost hook. */
void algprof_thread_allow_innermost_open(struct algprof_thread *thread);

/* In a forked child: restarts the call counts, and leaves the open hooks to the parent to close. */
void algprof_controller_restart(struct algprof_controller *controller);
/* The same, and frees every other thread, without a warning. */
void algprof_controller_forked(struct algprof_controller *controller,
                               struct algprof_thread *survivor);

/*
 * Makes a controller that has had no call what `parent` would be after algprof_controller_forked():
 * with its open events and intervals, and in `child_thread` the open hooks of `forker`, which may
 * be NULL. Both must have the same rules. False without memory.
 */
bool algprof_controller_inherit(struct algprof_controller *controller,
                                struct algprof_thread *child_thread,
                                const struct algprof_controller *parent,
                                const struct algprof_thread *forking_thread);

struct algprof_attribution algprof_thread_attribution(const struct algprof_controller *controller,
                                                      const struct algprof_thread *thread);
/* Whether an entry of ProfiledIntervals is open and counts this thread. */
bool algprof_thread_in_interval(const struct algprof_controller *controller,
                                const struct algprof_thread *thread, size_t interval);
/* Whether any window is open, on any thread. */
bool algprof_controller_collecting(const struct algprof_controller *controller);
/* Whether the job's events or `execute` hooks have begun, and an admitted event is open or next. */
bool algprof_controller_nears_admitted_event(const struct algprof_controller *controller);

/* The points seen so far, in order of first appearance. */
size_t algprof_controller_point_count(const struct algprof_controller *controller);
struct algprof_point *algprof_controller_point(const struct algprof_controller *controller,
                                               size_t index);

/* Whether selector `index` of the rules has matched a call. */
bool algprof_controller_selector_matched(const struct algprof_controller *controller, size_t index);
/* Passes to the warn callback one message for each selector that has never matched. */
void algprof_controller_warn_unmatched(struct algprof_controller *controller);

#endif
