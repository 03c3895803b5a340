/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows the job's threads as they start, take turns and end. Valgrind runs one at a time, so the
 * clock, the counters and the arcs serve them all, and are settled when another gets its turn.
 */
#ifndef ALGPROF_VGTOOL_CONTROL_THREADS_H
#define ALGPROF_VGTOOL_CONTROL_THREADS_H

#include "vgtool/stacks/thread.h"

#include "pub_tool_basics.h"

void threads_track(void);

/* Makes a thread the running one, and brings the clock up to date. Call it first in a callback. */
Thread *thread_run(ThreadId tid);

/* Around the running of the job's code. */
void thread_start(ThreadId tid);
void thread_stop(void);

/* If they are set, these are called before the running thread is given a signal, and before a
 * hook or an incident that it reports is looked at. */
extern void (*threads_before_signal)(void);
extern void (*threads_before_call)(void);

/* Applies the running thread's `pending_move`, if it has one, to its shadow stack. */
void thread_follow_move(Thread *thread);

/* In a forked child, where the other threads are gone. */
void threads_forked(void);

/* Warns if threads that were started inside a window have run uncounted. */
void threads_warn_uncounted(void);

#endif
