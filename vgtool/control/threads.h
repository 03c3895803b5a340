/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The job's threads. Valgrind runs one at a time, so the clock, the counters and the arcs serve
 * them all, and are settled when another gets its turn.
 */
#ifndef ALGPROF_VGTOOL_CONTROL_THREADS_H
#define ALGPROF_VGTOOL_CONTROL_THREADS_H

#include "intervals/controller.h"
#include "vgtool/base/memory.h"
#include "vgtool/costs/collected.h"
#include "vgtool/stacks/open_hooks.h"

#include "pub_tool_basics.h"

/* What generated code finds in the first shadow of the registers. It is written whenever a thread
 * starts to run, so it is of no matter that the core copies it and rolls it back. */
typedef struct {
    UChar *counters_base;
    ULong clock;
} ShadowRegisters;

/* Where the core has put a thread, once its registers show it. */
typedef enum {
    ARRIVAL_NONE,
    ARRIVAL_START,
    ARRIVAL_HANDLER,
    ARRIVAL_AFTER_HANDLER,
} Arrival;

typedef struct Thread {
    UInt number;
    ThreadId tid;
    struct Thread *next;

    /* Whether its shadow stack is kept up to date, which it always is inside a window. */
    Bool is_followed;
    Bool has_begun, has_run_unseen; /* for fast-forward */

    /* Kept here while another thread runs. */
    Stack *stack;
    Block *stub_caller;
    Arrival arrival;

    OpenHooks *own_hooks;
    OpenHooks *hooks; /* those, or its coroutine's */
    UInt raw_windows;
    UInt pauses;
    Bool collect_switch; /* callgrind's */

    Bool missed_window; /* it was started inside a window that did not count it */
    ULong uncounted;

    struct {
        Block *block;
        ULong began_ns, began_cpu_ns;
    } syscall; /* for systime.c */
} Thread;

extern Thread *threads_all;
extern Thread *thread_running; /* NULL before the first starts and after one has exited */

/* For how long they have run untranslated. A tick stands for about an instruction. */
extern ULong threads_unseen_ticks;

void threads_track(void);

/* Makes a thread the running one, and brings the clock up to date. Every callback begins so. */
Thread *thread_run(ThreadId tid);

/* Around the running of the job's code. */
void thread_start(ThreadId tid);
void thread_stop(void);

/* If they are set, these are called before the running thread is given a signal, and before a
 * hook or an incident that it reports is looked at. */
extern void (*threads_before_signal)(void);
extern void (*threads_before_call)(void);

/* Brings the running thread's `hooks` up to date with its stack. */
void thread_choose_hooks(Bool will_open);

/* Makes the running thread's stack show where the core has put it, if it has moved it. */
void thread_arrive(Thread *thread);

/* In a forked child, where the other threads are gone. */
void threads_forked(void);

/* Warns if threads that were started inside a window have run uncounted. */
void threads_warn_uncounted(void);

#endif
