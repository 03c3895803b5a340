/* SPDX-License-Identifier: MIT */
/* The inside of the controller and its threads, for the files that make it up. */
#ifndef ALGPROF_INTERVALS_STATE_H
#define ALGPROF_INTERVALS_STATE_H

#include "intervals/events.h"
#include "intervals/points.h"
#include "intervals/windows.h"

struct algprof_open_hook {
    struct algprof_point_record *point;
    struct algprof_event_record *event; /* in which it began, or NULL */
    bool bound;                         /* to that event, by its own id or an outer hook's */
    bool has_id;
    bool holds_event;   /* which ends when this is left */
    bool has_inner;     /* another has been opened inside it */
    bool may_stay_open; /* so there is no warning if it gets no `after` */
    uint64_t id;
    size_t merged; /* how many inner hooks of its point it stands for as well */
    struct algprof_held_windows held;
};

struct algprof_thread {
    struct algprof_thread *next;
    void *data;
    struct algprof_open_hook *hooks; /* outermost first */
    size_t depth;
    size_t capacity;
    struct algprof_event_record *event; /* to which it is bound outside any hook, or NULL */
    struct algprof_thread_windows windows;
};

struct algprof_controller {
    struct algprof_allocator allocator;
    struct algprof_backend backend;
    struct algprof_rules *rules;
    struct algprof_points points;
    struct algprof_events events;
    struct algprof_windows windows;
    struct algprof_thread *threads;
    bool has_executed; /* some `execute` hook has begun */
    unsigned warning_count;
    bool warned_of_missing_end, warned_of_depth;
    char message[1024];
};

#endif
