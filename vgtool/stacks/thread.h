/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the tool keeps for each of the job's threads. */
#ifndef ALGPROF_VGTOOL_STACKS_THREAD_H
#define ALGPROF_VGTOOL_STACKS_THREAD_H

#include "vgtool/stacks/open_hooks.h"

#include "pub_tool_basics.h"

/* A jump that the core has made a thread take. It is followed once the registers show it. */
typedef enum {
    MOVE_NONE,
    MOVE_TO_START,
    MOVE_TO_HANDLER,
    MOVE_FROM_HANDLER,
} ThreadMove;

typedef struct Thread {
    UInt number;
    ThreadId tid;
    struct Thread *next;

    /* Whether its shadow stack is kept up to date, which it always is inside a window. */
    Bool is_followed;
    Bool has_begun, has_run_untranslated; /* for fast-forward */

    /* Kept here while another thread runs. */
    Stack *stack;
    Block *stub_caller;
    ThreadMove pending_move;

    OpenHooks *own_hooks;
    OpenHooks *hooks; /* those, or its coroutine's */
    UInt raw_windows;
    UInt pauses;
    Bool collect_switch; /* callgrind's */

    Bool is_in_window;  /* when it last ran; only for --heap */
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
extern ULong threads_untranslated_ticks;

/* Brings the running thread's `hooks` up to date with its stack. */
void thread_choose_hooks(Bool will_open);

#endif
