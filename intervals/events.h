/* SPDX-License-Identifier: MIT */
/*
 * Which events are open, and which event a call means. Private to the controller, whose thread
 * rule applies.
 *
 * Memory is bounded. The most recently ended events are remembered, so that a late call with one of
 * their ids does not begin another; and where a framework never says EndEvent, the oldest open
 * event is ended when a new one begins.
 */
#ifndef ALGPROF_INTERVALS_EVENTS_H
#define ALGPROF_INTERVALS_EVENTS_H

#include "intervals/points.h"
#include "nolibc/table.h"

enum {
    ALGPROF_MAX_OPEN_EVENTS = 1024,
    ALGPROF_REMEMBERED_EVENTS = 1024
};

struct algprof_event_record {
    struct algprof_event event;
    struct algprof_link link; /* its hash is the id */
    struct algprof_event_record *previous;
    struct algprof_event_record *next;
    bool has_id;
    bool open;
    bool announced;                       /* BeginEvent came, or would be needed to reuse the id */
    bool serial;                          /* it is open, and its BeginEvent had no id */
    bool is_held;                         /* its EndEvent has come, but a hook keeps it open */
    bool is_due;                          /* that hook has been left */
    const struct algprof_thread *starter; /* of a serial event, while that thread lives */
    size_t hook_count;                    /* open hooks that point here, and so keep the record */
};

struct algprof_event_queue {
    struct algprof_event_record *oldest;
    struct algprof_event_record *newest;
    size_t count;
};

/* Starts zeroed but for the allocator. Owns the records. */
struct algprof_events {
    const struct algprof_allocator *allocator;
    struct algprof_table by_id;
    struct algprof_event_queue open;
    struct algprof_event_queue ended;
    struct algprof_event_record *spare;
    size_t admitted_count; /* among the open ones */
    size_t serial_count;
    size_t due_count;
    uint64_t last_number; /* the highest */
    bool ids_count;       /* events, from first_id on */
    uint64_t first_id;
};

/* A call, as far as it bears on events. */
struct algprof_event_call {
    const struct algprof_call *call;
    const struct algprof_point_record *point;
    const struct algprof_thread *thread;
    struct algprof_event_record *working_for; /* the thread's event before the call, or NULL */
    bool can_hold;                     /* one of its hooks has that event's id. Only for EndEvent */
    struct algprof_event_record *held; /* an event that one of its hooks keeps open, or NULL */
};

enum algprof_event_ending {
    ALGPROF_ENDED_BY_INCIDENT,
    ALGPROF_ENDED_BY_NEXT,  /* its thread's next BeginEvent came first */
    ALGPROF_ENDED_BY_LIMIT, /* too many were open */
};

/* What a call did. Any pointer may be NULL. */
struct algprof_event_change {
    struct algprof_event_record *named; /* the event of the call's id; it may have ended */
    struct algprof_event_record *begun;
    struct algprof_event_record *ended;
    enum algprof_event_ending ending;
    bool must_hold; /* EndEvent came from inside a hook that has the event's id */
};

void algprof_events_release(struct algprof_events *events);

/* Must come before each algprof_events_apply(), which cannot fail. False without memory. */
bool algprof_events_reserve(struct algprof_events *events);
struct algprof_event_change algprof_events_apply(struct algprof_events *events,
                                                 const struct algprof_rules *rules,
                                                 const struct algprof_event_call *source);

/* The hook that kept it open has been left. It ends with this call or, failing that, the next. */
void algprof_events_let_go(struct algprof_events *events, struct algprof_event_record *record);

/* Opens a copy of another controller's open event. Call algprof_events_reserve() first. */
struct algprof_event_record *algprof_events_copy(struct algprof_events *events,
                                                 const struct algprof_event_record *original);

/* NULL unless the event with this id has recently ended. */
struct algprof_event_record *algprof_events_reopen(struct algprof_events *events, uint64_t id);

/* The open or recently ended event with this id, or NULL. */
struct algprof_event_record *algprof_events_find(const struct algprof_events *events, uint64_t id);
/* NULL unless exactly one event is open. */
struct algprof_event_record *algprof_events_sole(const struct algprof_events *events);
void algprof_events_forget_thread(struct algprof_events *events,
                                  const struct algprof_thread *thread);

#endif
