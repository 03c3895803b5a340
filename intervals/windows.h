/* SPDX-License-Identifier: MIT */
/*
 * The windows that the selectors open and close, and the causes for a dump that this gives.
 * Private to the controller, whose thread rule applies.
 */
#ifndef ALGPROF_INTERVALS_WINDOWS_H
#define ALGPROF_INTERVALS_WINDOWS_H

#include "intervals/points.h"
#include "nolibc/text.h"

/* The windows that one thread holds. Starts zeroed. */
struct algprof_thread_windows {
    size_t algorithms;
    size_t intervals; /* open one-point intervals */
    size_t *depths;   /* for each interval, how many of the thread's open hooks match its point */
    size_t depth_count;
    bool is_suspended;
};

/* The windows that one open hook holds. */
struct algprof_held_windows {
    bool algorithm;
    bool intervals; /* every one-point interval that its point matches */
};

struct algprof_interval_state {
    size_t open_count;   /* a one-point interval can be open on several threads */
    uint64_t named_dump; /* the last dump whose causes named it */
};

struct algprof_windows {
    const struct algprof_rules *rules;
    const struct algprof_backend *backend;
    size_t algorithms; /* the sums over all threads that are not suspended */
    size_t one_point_intervals;
    size_t suspended; /* the same two, over the other threads */
    size_t two_point_intervals;
    struct algprof_interval_state *intervals;
    bool *matched;              /* for each selector */
    struct algprof_text causes; /* of the dump that the present call will make; has room for all */
    uint64_t dump_number;
};

/* `rules` and `backend` must outlive the windows. False without memory. */
bool algprof_windows_init(struct algprof_windows *windows,
                          const struct algprof_allocator *allocator,
                          const struct algprof_rules *rules, const struct algprof_backend *backend);
void algprof_windows_release(struct algprof_windows *windows,
                             const struct algprof_allocator *allocator);

/* Must come before a thread opens windows. False without memory. */
bool algprof_windows_reserve(const struct algprof_windows *windows,
                             const struct algprof_allocator *allocator,
                             struct algprof_thread_windows *thread);

/* Opens what starts at a point. `admitted` says whether the event filters let it pass. */
struct algprof_held_windows algprof_windows_open(struct algprof_windows *windows,
                                                 struct algprof_thread_windows *thread,
                                                 const struct algprof_point_record *point,
                                                 bool admitted);
/* Closes the windows that a hook held. */
void algprof_windows_close_held(struct algprof_windows *windows,
                                struct algprof_thread_windows *thread,
                                const struct algprof_point_record *point,
                                struct algprof_held_windows held);
void algprof_windows_suspend(struct algprof_windows *windows, struct algprof_thread_windows *thread,
                             bool is_suspended);
/* Closes the two-point intervals that end at a point. */
void algprof_windows_close_two_point(struct algprof_windows *windows,
                                     const struct algprof_point_record *point);

/* Makes an incident a cause for a dump, if DumpAfterIncident names it. */
void algprof_windows_note_incident(struct algprof_windows *windows,
                                   const struct algprof_point_record *point);
/* Ends a call, with a dump if there is a cause. `ended` is the event that it ended, or NULL. */
void algprof_windows_dump(struct algprof_windows *windows, struct algprof_event *ended);
void algprof_windows_drop_causes(struct algprof_windows *windows);

#endif
