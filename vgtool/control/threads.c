/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/control/threads.h"

#include "dumps/format.h"
#include "vgtool/base/options.h"
#include "vgtool/compat/limits.h"
#include "vgtool/control/controller_actions.h"
#include "vgtool/control/hooked.h"
#include "vgtool/control/windows.h"
#include "vgtool/costs/faults.h"
#include "vgtool/journal/journal.h"
#include "vgtool/journal/signalled.h"
#include "vgtool/stacks/suspended_stacks.h"
#include "vgtool/stacks/transfer.h"

#include "pub_tool_libcprint.h"
#include "pub_tool_machine.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_tooliface.h"

void (*threads_before_signal)(void);
void (*threads_before_call)(void);

static Thread **threads_by_tid;
static UInt last_number;
static Bool in_generated_code;
static struct {
    UInt threads;
    ULong instructions;
    Bool has_run_untranslated;
} missed;

static void suspend_running_thread(void)
{
    windows_settle();
    thread_running->stack = stack_running;
    thread_running->stub_caller = transfer_stub_caller;
    stack_suspend();
    thread_running = NULL;
}

void thread_follow_move(Thread *thread)
{
    if (LIKELY(thread->pending_move == MOVE_NONE))
        return;

    Addr ip = VG_(get_IP)(thread->tid);
    Addr sp = VG_(get_SP)(thread->tid);

    if (thread->pending_move == MOVE_TO_START)
        transfer_start_thread(ip, sp, True);
    else if (thread->pending_move == MOVE_TO_HANDLER)
        transfer_start_handler(ip, sp);
    else
        transfer_end_handler(ip, sp);
    thread->pending_move = MOVE_NONE;
}

Thread *thread_run(ThreadId tid)
{
    Thread *thread = threads_by_tid[tid];

    if (UNLIKELY(thread != thread_running)) {
        /* A fatal fault ends the other threads before the core says that its own has stopped. */
        in_generated_code = False;
        if (thread_running)
            suspend_running_thread();
        thread_running = thread;
        transfer_stub_caller = thread->stub_caller;
        stack_resume(thread->stack);
        windows_update();
    }
    return thread;
}

void thread_start(ThreadId tid)
{
    static Bool has_started;
    Thread *thread = thread_run(tid);

    if (UNLIKELY(!has_started)) {
        has_started = True;
        journal_running();
    }
    thread_follow_move(thread);
    if (thread->is_followed)
        transfer_arrive(VG_(get_IP)(tid));
    else
        context_run(&context_unknown);
    in_generated_code = True;
}

void thread_stop(void)
{
    in_generated_code = False;
}

static void start_client_code(ThreadId tid, ULong blocks_dispatched)
{
    thread_start(tid);
}

static void stop_client_code(ThreadId tid, ULong blocks_dispatched)
{
    thread_stop();
}

static void pre_deliver_signal(ThreadId tid, Int signal, Bool alternate_stack)
{
    Thread *thread = thread_run(tid);

    signalled_handler(signal);
    if (in_generated_code && thread->is_followed) {
        stack_take_readings();
        faults_count_partial_block(tid);
    }
    in_generated_code = False;
    if (threads_before_signal)
        threads_before_signal();
    if (!thread->is_followed)
        return;
    thread_follow_move(thread);
    transfer_interrupt(VG_(get_IP)(tid), VG_(get_SP)(tid));
    thread->pending_move = MOVE_TO_HANDLER;
}

static void post_deliver_signal(ThreadId tid, Int signal)
{
    Thread *thread = thread_run(tid);

    if (thread->is_followed)
        thread->pending_move = MOVE_FROM_HANDLER;
}

static void create(ThreadId parent, ThreadId tid)
{
    Thread *thread = VG_(malloc)("algprof.thread", sizeof *thread);

    if (!threads_by_tid)
        threads_by_tid = limits_table_by_thread(sizeof(Thread *));
    if (parent != VG_INVALID_THREADID)
        thread_run(parent);

    *thread = (Thread){.number = ++last_number,
                       .tid = tid,
                       .next = threads_all,
                       .stack = stack_new(function_node(name_of("(thread)"))),
                       .stub_caller = transfer_stub_caller,
                       .is_followed = options.why_translated != NULL,
                       .pending_move = options.why_translated ? MOVE_TO_START : MOVE_NONE,
                       .collect_switch = options.collect_atstart};
    thread->hooks = thread->own_hooks = open_hooks_new(controller);
    threads_all = thread;
    threads_by_tid[tid] = thread;
    thread->missed_window =
        parent != VG_INVALID_THREADID && windows_count(thread_running) && !windows_count(thread);
}

static void note_if_missed(Thread *thread)
{
    if (thread->missed_window && (thread->uncounted != 0 || thread->has_run_untranslated)) {
        missed.threads++;
        missed.has_run_untranslated |= thread->has_run_untranslated;
        missed.instructions += thread->uncounted;
    }
    thread->missed_window = False;
}

/* The thread must not be running. */
static void destroy(Thread *thread)
{
    Thread **link = &threads_all;

    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
    threads_by_tid[thread->tid] = NULL;

    open_hooks_free(thread->own_hooks);
    suspended_discard(thread->stack);
    VG_(free)(thread);
}

static void exit_thread(ThreadId tid)
{
    if (!threads_by_tid[tid]) /* left behind by a fork */
        return;

    Thread *thread = thread_run(tid);
    hooked_end_lasting_event(thread->own_hooks);
    suspend_running_thread();
    note_if_missed(thread);
    destroy(thread);
}

void threads_forked(void)
{
    for (Thread *thread = threads_all, *next; thread; thread = next) {
        next = thread->next;
        if (thread != thread_running)
            destroy(thread);
    }
    algprof_controller_restart(controller);
    thread_running->number = last_number = 1;
    thread_running->missed_window = False;
    VG_(memset)(&missed, 0, sizeof missed);
}

void threads_warn_uncounted(void)
{
    HChar amount[sizeof " 18446744073709551615 instructions"] = "";

    for (Thread *thread = threads_all; thread; thread = thread->next)
        note_if_missed(thread);
    if (!missed.has_run_untranslated)
        VG_(sprintf)(amount, " %llu instructions", missed.instructions);
    if (missed.threads != 0)
        journal_warn("%u %s" FORMAT_UNCOUNTED_THREADS "%s uncounted: "
                     "set Threads = all to count every thread",
                     missed.threads, missed.threads == 1 ? "thread" : "threads", amount);
    VG_(memset)(&missed, 0, sizeof missed);
}

void threads_track(void)
{
    VG_(track_pre_thread_ll_create)(create);
    VG_(track_pre_thread_ll_exit)(exit_thread);
    VG_(track_start_client_code)(start_client_code);
    VG_(track_stop_client_code)(stop_client_code);
    VG_(track_pre_deliver_signal)(pre_deliver_signal);
    VG_(track_post_deliver_signal)(post_deliver_signal);
}
