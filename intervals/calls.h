/* SPDX-License-Identifier: MIT */
/* The calls that a framework makes to the controller, and those that it makes to its back end. */
#ifndef ALGPROF_INTERVALS_CALLS_H
#define ALGPROF_INTERVALS_CALLS_H

#include "intervals/rules.h"

/* From this depth on, a hook that is open further out is merged with that one. From twice this
 * depth, a further `before` is ignored. So time stays linear if a job forgets an `after`. */
#define ALGPROF_DEEP_NESTING 1000

struct algprof_controller;
struct algprof_thread;

/* A distinct (component, hook), or an incident under the hook "incident". Lives as long as the
 * controller. */
struct algprof_point {
    const char *component;
    const char *hook; /* in lower case */
    bool is_incident;
    uint64_t calls;     /* `before` calls or incidents, collected or not, since the last fork */
    void *backend_data; /* starts as NULL */
};

/* An open event. Lives until its event_end callback returns. */
struct algprof_event {
    uint64_t number; /* from 1, in order of beginning or in the framework's own */
    uint64_t id;     /* the framework's, once a call has given one */
    bool has_id;
    bool admitted;      /* passes IgnoreFirstNEvents and ProfiledEvents */
    bool overlapped;    /* has been open together with another event */
    void *backend_data; /* starts as NULL */
};

/*
 * What the controller asks of a back end. Any callback may be NULL. Within one call the order is:
 * leave, event_begin, enter, interval_open, dump, event_end. `thread_data` is the pointer that was
 * given to algprof_thread_new(); a leave may concern a thread other than the caller.
 */
struct algprof_backend {
    void *data;
    void (*enter)(void *data, void *thread_data, struct algprof_point *point);
    /* Always the innermost open hook of that thread. */
    void (*leave)(void *data, void *thread_data, struct algprof_point *point);
    void (*event_begin)(void *data, struct algprof_event *event);
    void (*event_end)(void *data, struct algprof_event *event);
    /* `interval` counts the entries of ProfiledIntervals from 0. */
    void (*interval_open)(void *data, size_t interval);
    /* At most once a call. `event` is the event whose end is among the causes, or NULL. */
    void (*dump)(void *data, const char *causes, struct algprof_event *event);
    void (*warn)(void *data, const char *message);
};

enum algprof_call_kind {
    ALGPROF_CALL_BEFORE,
    ALGPROF_CALL_AFTER,
    ALGPROF_CALL_INCIDENT,
};

struct algprof_call {
    enum algprof_call_kind kind;
    const char *component; /* or the incident's name; copied if it is kept */
    const char *hook;      /* ignored for an incident */
    bool has_id;
    uint64_t id;
};

enum algprof_outcome {
    ALGPROF_DONE,
    /* Nothing has changed. Call algprof_controller_set_matches(), then repeat the call. */
    ALGPROF_NEEDS_MATCHES,
    /* Nothing has changed, and the call is lost. */
    ALGPROF_NO_MEMORY,
};

#endif
