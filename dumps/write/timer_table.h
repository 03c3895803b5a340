/* SPDX-License-Identifier: MIT */
/*
 * A profile as TAU has it, for the writers of its files and of PerfDBF XML: for each thread a flat
 * list of timers, which only their names tell apart. Nodes and threads are numbered without gaps,
 * since pprof stops at the first. There is always at least one thread.
 */
#ifndef ALGPROF_DUMPS_WRITE_TIMER_TABLE_H
#define ALGPROF_DUMPS_WRITE_TIMER_TABLE_H

#include "dumps/read/timers.h"

struct timer_table_thread {
    struct timers_place place;
    uint32_t process;  /* NOT_FOUND in an empty profile */
    struct table rows; /* subject: timer */
};

struct timer_table {
    struct names timers; /* escaped, and each of one function */
    struct table totals; /* in the order of the timers; group: function */
    struct table made;   /* subject: function; count: the calls that it made */
    struct timer_table_thread *threads;
    size_t thread_count;
};

struct timer_row {
    uint32_t timer;
    const char *name;
    uint64_t calls;
    uint64_t calls_made; /* the model has these for all threads, so they are shared as calls are */
    cost_t exclusive;
    cost_t inclusive;
};

/* The profile must keep BY_WORKER. */
void timer_table_build(struct timer_table *timers, const struct profile *profile);
/* `rows` is a thread's, or the totals. */
struct timer_row timer_table_row(const struct timer_table *timers, const struct table *rows,
                                 size_t index, uint32_t metric);
void timer_table_release(struct timer_table *timers);

#endif
