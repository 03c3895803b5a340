/* SPDX-License-Identifier: MIT */
/*
 * A profile as TAU has it, for the writers of its files and of PerfDBF XML: for each thread a flat
 * list of timers, which only their names tell apart. Nodes and threads are numbered without gaps,
 * since pprof stops at the first. There is always at least one thread.
 */
#ifndef ALGPROF_DUMPS_WRITE_TIMER_TABLE_H
#define ALGPROF_DUMPS_WRITE_TIMER_TABLE_H

#include "dumps/read/timers.h"

struct sheet_thread {
    struct timers_place place;
    uint32_t process;  /* NOT_FOUND in an empty profile */
    struct table rows; /* subject: timer */
};

struct timer_sheet {
    struct names timers; /* escaped, and each of one function */
    struct table totals; /* in the order of the timers; group: function */
    struct table made;   /* subject: function; count: the calls that it made */
    struct sheet_thread *threads;
    size_t thread_count;
};

struct sheet_row {
    uint32_t timer;
    const char *name;
    uint64_t calls;
    uint64_t calls_made; /* the model has these for all threads, so they are shared as calls are */
    cost_t exclusive;
    cost_t inclusive;
};

/* The profile must keep BY_WORKER. */
void timer_sheet_build(struct timer_sheet *sheet, const struct profile *profile);
/* `rows` is a thread's, or the totals. */
struct sheet_row timer_sheet_row(const struct timer_sheet *sheet, const struct table *rows,
                                 size_t index, uint32_t metric);
void timer_sheet_release(struct timer_sheet *sheet);

#endif
