/* SPDX-License-Identifier: MIT */
/*
 * The distinct (component, hook) pairs that a job has reported, each with the selectors that match
 * it. Those are worked out once, so that a call costs one look-up however many rules there are.
 * Private to the controller, whose thread rule applies.
 */
#ifndef ALGPROF_INTERVALS_POINTS_H
#define ALGPROF_INTERVALS_POINTS_H

#include "intervals/calls.h"
#include "nolibc/table.h"

struct algprof_point_record {
    struct algprof_point point;
    struct algprof_link link;
    bool is_execute;
    bool is_begin_event;
    bool is_end_event;
    bool is_first_id;
    bool reported_open; /* a warning has said that it was left open */
    size_t open_count;  /* on all threads */
    size_t *selectors;  /* NULL until they are known for the rules in force */
    size_t selector_count;
    char names[];
};

struct algprof_component_matches;

/* Starts zeroed but for the allocator. Owns the records. */
struct algprof_points {
    const struct algprof_allocator *allocator;
    struct algprof_table by_name;
    struct algprof_point_record **records; /* by_name.count of them, in order of appearance */
    size_t capacity;
    struct algprof_table matches_by_name;
    struct algprof_component_matches *matches; /* the same, as a list */
};

void algprof_points_release(struct algprof_points *points);

/*
 * Finds or adds the point of a call. `*record` starts as a guess, or NULL. It has its selectors if
 * the outcome is ALGPROF_DONE.
 */
enum algprof_outcome algprof_points_get(struct algprof_points *points,
                                        const struct algprof_rules *rules,
                                        const struct algprof_call *call,
                                        struct algprof_point_record **record);

/* Adds the point of another controller that has the same rules. NULL without memory. */
struct algprof_point_record *algprof_points_copy(struct algprof_points *points,
                                                 const struct algprof_point_record *original);

/* False without memory. */
bool algprof_points_set_matches(struct algprof_points *points, const char *component,
                                const uint8_t *bits, size_t size);
void algprof_points_forget_matches(struct algprof_points *points);

#endif
