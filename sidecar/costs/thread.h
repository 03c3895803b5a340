/* SPDX-License-Identifier: MIT */
/* One thread of a program: its open hooks, the owner of its costs, and the charging of its time. */
#ifndef ALGPROF_SIDECAR_COSTS_THREAD_H
#define ALGPROF_SIDECAR_COSTS_THREAD_H

#include "sidecar/costs/image_state.h"

struct timed_thread {
    struct image *image;
    pid_t id;
    struct algprof_thread *controlled;
    struct meter meter;
    uint64_t seen_at; /* in its latest sample */
    uint64_t end;     /* NEVER until it has gone */

    bool is_counting;
    struct cost_owner owner;
    size_t hook_capacity;
    enum native_metric wait; /* the metric of the wait that it is in; otherwise NATIVE_WALL */

    /* The stretches since its I/O was last read. */
    struct {
        bool are_any;
        bool differ; /* in their components */
        bool some_count;
        bool all_count;
        uint32_t component;
    } unread;

    /* Where the timeline's present stretch began. */
    uint64_t stretch_start;
    cost_t stretch_cpu;
};

struct timed_thread *thread_new(struct image *image, pid_t id, uint32_t number, uint64_t start);
/* Leaves its hooks and windows. */
void thread_free(struct timed_thread *thread);

/* The innermost. */
uint32_t thread_component(const struct timed_thread *thread);
void thread_enter(struct timed_thread *thread, uint32_t component);
void thread_leave(struct timed_thread *thread);
/* Leaves all of them. */
void thread_forget_hooks(struct timed_thread *thread);

/* Asks the controller for the owner of its costs. The old owner is charged up to `time`. */
void thread_update(struct timed_thread *thread, uint64_t time);
/* Each of these charges the costs so far. */
void thread_charge(struct timed_thread *thread, uint64_t time);
void thread_charge_at_record(struct timed_thread *thread, uint64_t time, const struct ring *ring,
                             const struct ring_record *record);
void thread_charge_at_end(struct timed_thread *thread);

/* Counts calls of the innermost hook, which have no time. */
void thread_count_untimed(struct timed_thread *thread, uint64_t calls);

#endif
