/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/dispatch.h"

#include "vgtool/base/guest.h"
#include "vgtool/base/options.h"
#include "vgtool/compat/limits.h"
#include "vgtool/control/threads.h"
#include "vgtool/control/windows.h"
#include "vgtool/core/registers.h"
#include "vgtool/fastforward/breakpoints.h"
#include "vgtool/fastforward/callers.h"
#include "vgtool/fastforward/float_modes.h"
#include "vgtool/fastforward/native.h"
#include "vgtool/fastforward/overhead.h"
#include "vgtool/fastforward/pages.h"
#include "vgtool/fastforward/scan.h"
#include "vgtool/fastforward/shortcuts.h"
#include "vgtool/journal/journal.h"
#include "vgtool/stacks/suspended_stacks.h"
#include "vgtool/stacks/transfer.h"
#include "vgtool/symbols/runtimes.h"

#include "pub_tool_machine.h"

#include "libvex_trc_values.h"

/* The scheduler polls for vgdb and for signals after so many blocks, so time must count as some. */
#define TICKS_PER_BLOCK 32
/* How long a translated thread makes one that is outside all windows wait for the lock. */
#define BLOCKS_BETWEEN_LOOKS 8000

/* Unwinding reads symbols, so after this many places each page of a stack counts as one. */
#define MOST_EXACT_PLACES 32

/* The core redirects calls to it, and a step would not. */
#define VSYSCALL_PAGE 0xffffffffff600000

typedef struct {
    Guest *guest;
    History history;
    Pace pace;
    Addr translation;  /* of its next instruction, if that is known */
    Addr escapes_from; /* the stack pointer at which an exception or a longjmp began, or 0 */
    Bool is_prepared;
    Bool is_outside;       /* all windows; other threads read it without the lock */
    Bool tolerates_floats; /* for one run, since it cannot leave where it is */
} Runner;

ULong dispatch_native_runs, dispatch_blocks_outside;
Bool dispatch_has_followed, dispatch_expects_coroutines;

static Runner *runners; /* by ThreadId */
static Map own_places;  /* stack pointers at hooks, and whether they were on a thread's own stack */
static UInt threads_out;
static Bool has_given_up, is_warming;

/* Of the running thread. */
static Bool is_in_window;   /* or is simulated as if it were */
static Runner *translating; /* while it is inside the core's dispatcher */
static Int blocks_withheld; /* from its timeslice, to make it come back early */

static void follow(Runner *runner)
{
    const Guest *guest = runner->guest;

    if (thread_running->is_followed)
        return;
    if (!dispatch_has_followed) {
        core_discard_translations();
        runner->translation = CORE_NO_TRANSLATION;
        dispatch_has_followed = True;
    }
    UnwindRegisters registers = {guest->guest_RIP, guest->guest_RSP, guest->guest_RBP};
    pace_note_unwinding(&runner->pace, callers_follow(&runner->history, registers));
}

/* Anyone might resume a coroutine that is inside a watched function or a hook, or copy another
 * into its place. */
static Bool all_must_be_followed(void)
{
    return has_given_up || is_warming || suspended_watched != 0 || open_hooks_on_coroutines != 0 ||
           runtimes_have_greenlets;
}

static Bool must_be_followed(const Runner *runner)
{
    const Guest *guest = runner->guest;

    return is_in_window || all_must_be_followed() || stack_running->toggles != 0 ||
           guest->guest_RSP <= runner->escapes_from || guest->guest_RIP >= VSYSCALL_PAGE ||
           guest->guest_GS_CONST != 0 || !registers_can_leave(guest);
}

static void consider_lingering(Runner *runner)
{
    if (pace_is_too_slow(&runner->pace) && options.linger &&
        (registers_are_ordinary(runner->guest) || !pages_can_run(runner->guest->guest_RIP)))
        pace_linger(&runner->pace);
}

/* Translated code. */

static void withhold_blocks(Guest *guest, Int allowed)
{
    Int surplus = (Int)guest->host_EvC_COUNTER - allowed;

    if (surplus > 0) {
        blocks_withheld += surplus;
        guest->host_EvC_COUNTER = allowed;
    }
}

static void give_back_blocks(Guest *guest, Outcome *outcome)
{
    if (outcome->action == CORE_END_TIMESLICE) {
        if (core_lock_is_wanted())
            return;
        guest->host_EvC_COUNTER = 0;
        outcome->action = CORE_CONTINUE;
    }
    guest->host_EvC_COUNTER += blocks_withheld;
}

/* The thread has come to code that it should not linger in, or is spinning. */
static void stop_lingering(Runner *runner)
{
    scan_around(runner->guest->guest_RIP);
    runner->tolerates_floats = !pages_can_run(runner->guest->guest_RIP);
    if (!runner->tolerates_floats)
        runner->pace = (Pace){0};
}

static Outcome run_translated(Runner *runner)
{
    Guest *guest = runner->guest;
    Int blocks = (Int)guest->host_EvC_COUNTER;
    Bool began_outside = !is_in_window;

    /* Translated code may go straight into a system call. */
    native_block_signals(thread_running->tid);
    if (native_has_signal(thread_running->tid, False))
        return (Outcome){CORE_CONTINUE, 0};

    blocks_withheld = 0;
    if (dispatch_native_runs != 0 && threads_all->next)
        withhold_blocks(guest, BLOCKS_BETWEEN_LOOKS);
    float_modes_decline = !must_be_followed(runner) && !runner->tolerates_floats;
    translating = runner;
    Outcome outcome = core_run_translations(guest, runner->translation);
    translating = NULL;

    if (began_outside && !is_in_window)
        dispatch_blocks_outside += blocks - blocks_withheld - (Int)guest->host_EvC_COUNTER;
    if (began_outside && !is_in_window && runner->translation != CORE_NO_TRANSLATION)
        registers_keep_flags(guest);
    if (outcome.action != CORE_TRANSLATE)
        runner->tolerates_floats = False;
    else if (runner->pace.lingers_until != 0)
        pace_note_translation(&runner->pace);
    if (outcome.action == VEX_TRC_JMP_YIELD && float_modes_decline)
        stop_lingering(runner);
    if (blocks_withheld != 0)
        give_back_blocks(guest, &outcome);
    return outcome;
}

static Outcome step(Runner *runner)
{
    Addr ip = runner->guest->guest_RIP;
    Bool is_short = pages_can_run(ip) ||
                    pages_site_in(ip, CORE_LONGEST_BLOCK, SITE_ENTRY | SITE_EXIT | SITE_ESCAPE);

    dispatch_blocks_outside++;
    pace_note_step(&runner->pace);
    if (pace_needs_breakpoints(&runner->pace) && pages_fit_breakpoints(ip)) {
        dispatch_recall_all();
        pages_use_breakpoints(ip);
    }
    consider_lingering(runner);
    return core_step(thread_running->tid, runner->guest, is_short);
}

/* Untranslated code. */

typedef enum {
    NEXT_DECIDE,
    NEXT_STEP,
    NEXT_SYSTEM_CALL,
    NEXT_SCHEDULER,
} Next;

/* The job's own `int3` is run again translated, like any other instruction that has faulted. */
static Next back_up_to_site(Guest *guest)
{
    static const UChar int_3[] = {0xcd, 0x03};
    UChar code[sizeof int_3];

    if (pages_site_at(--guest->guest_RIP) != 0)
        return NEXT_DECIDE;
    if (guest_read(code, guest->guest_RIP - 1, sizeof code) &&
        VG_(memcmp)(code, int_3, sizeof code) == 0)
        guest->guest_RIP--;
    return NEXT_STEP;
}

static Next explain_stop(Runner *runner, const NativeRun *run)
{
    if (run->stop == NATIVE_INTERRUPTED || run->stop == NATIVE_FAULT)
        shortcut_back_up(runner->guest);
    /* These happen once for each page, and so say nothing of the pace. */
    if ((run->could_not_fetch && scan_around(run->address)) ||
        (run->could_not_read_code && pages_reveal(run->address, 1)))
        return NEXT_DECIDE;

    pace_note_run(&runner->pace, run->ticks, run->lost_ticks);
    consider_lingering(runner);
    switch (run->stop) {
    case NATIVE_SITE:
        return back_up_to_site(runner->guest);
    case NATIVE_BREAKPOINT:
        return pages_site_at(runner->guest->guest_RIP) != 0 ? NEXT_DECIDE : NEXT_STEP;
    case NATIVE_FAULT:
        return NEXT_STEP;
    case NATIVE_SYSTEM_CALL:
        return NEXT_SYSTEM_CALL;
    default:
        return NEXT_SCHEDULER;
    }
}

static Next run_native(Runner *runner)
{
    ThreadId tid = thread_running->tid;
    Guest *guest = runner->guest;

    for (Addr refused; (refused = breakpoints_set(tid)) != 0;)
        pages_keep_translated(refused);
    dispatch_native_runs++;
    thread_running->has_run_unseen = True;
    thread_stop();
    threads_out++;
    NativeRun run = native_run(tid, guest);
    threads_out--;
    thread_start(tid);

    runner->translation = CORE_NO_TRANSLATION;
    threads_unseen_ticks += run.ticks;
    /* A step needs a block or two, and takes the last of them. */
    ULong blocks = (run.ticks + run.lost_ticks) / TICKS_PER_BLOCK;
    Next next = explain_stop(runner, &run);
    guest->host_EvC_COUNTER -= VG_MIN(blocks, guest->host_EvC_COUNTER - (next <= NEXT_STEP));

    if (core_is_exiting(tid) || (native_has_signal(tid, False) && next != NEXT_SYSTEM_CALL))
        return NEXT_SCHEDULER;
    return next;
}

/* For a thread that is not followed. */
static Outcome for_the_core(Runner *runner, Outcome outcome)
{
    if (outcome.action == VEX_TRC_JMP_SYS_SYSCALL) {
        native_block_signals(thread_running->tid);
        if (native_has_signal(thread_running->tid, False)) {
            runner->guest->guest_RIP -= SYSCALL_SIZE;
            return (Outcome){CORE_CONTINUE, 0};
        }
    }
    /* Other threads get their turn before a window opens, and not one block into it. */
    if (outcome.action == VEX_TRC_JMP_CLIENTREQ &&
        runner->guest->host_EvC_COUNTER < BLOCKS_BETWEEN_LOOKS)
        runner->guest->host_EvC_COUNTER = 0;
    /* A watched function may have ended in a way that has no site. */
    if (stack_running->watched != 0 &&
        (outcome.action == VEX_TRC_JMP_SYS_SYSCALL || outcome.action == VEX_TRC_JMP_CLIENTREQ))
        follow(runner);
    return outcome;
}

static Outcome make_system_call(Runner *runner)
{
    if (options.systime_unit_ns == 0)
        return for_the_core(runner, (Outcome){VEX_TRC_JMP_SYS_SYSCALL, 0});

    /* A window may open while the call waits, and it must then have a block to be charged to. */
    runner->guest->guest_RIP -= SYSCALL_SIZE;
    follow(runner);
    pace_linger(&runner->pace);
    return run_translated(runner);
}

/* Follows the thread if it must or should run instrumented code, and otherwise stops doing so. */
static Bool stays_followed(Runner *runner, UInt site)
{
    Bool is_lingering = pace_is_lingering(&runner->pace);

    /* Other threads must learn at once that a watched function has been left that way. */
    if (stack_running->watched == 0 || runner->guest->guest_RSP > runner->escapes_from)
        runner->escapes_from =
            (site & SITE_ESCAPE) && stack_running->watched != 0 ? runner->guest->guest_RSP : 0;
    if ((site & SITE_ENTRY) || ((site & SITE_EXIT) && stack_running->watched != 0))
        follow(runner);
    if (must_be_followed(runner) || (is_lingering && dispatch_has_followed)) {
        follow(runner);
        return True;
    }
    if (thread_running->is_followed && !callers_watch_exits()) {
        pace_linger(&runner->pace);
        runner->tolerates_floats = True;
        return True;
    }
    thread_running->is_followed = False;
    callers_note_hooks(&runner->history, runner->guest->guest_RSP);
    return False;
}

/* Runs the thread until the scheduler has something to do. */
static Outcome run_outside(Runner *runner)
{
    Guest *guest = runner->guest;
    Next next = NEXT_DECIDE;

    while (next <= NEXT_STEP) {
        scan_around(guest->guest_RIP);

        UInt site = pages_site_at(guest->guest_RIP);
        if (site != 0)
            runner->pace.steps_since_site = 0;
        if (stays_followed(runner, site) || runner->pace.lingers_until != 0)
            return run_translated(runner);
        if (site & SITE_REQUEST) {
            guest->guest_RIP += REQUEST_SIZE;
            return for_the_core(runner, (Outcome){VEX_TRC_JMP_CLIENTREQ, 0});
        }
        if (site != 0 || next == NEXT_STEP || !pages_can_run(guest->guest_RIP))
            return for_the_core(runner, step(runner));
        next = run_native(runner);
    }
    if (next == NEXT_SYSTEM_CALL)
        return make_system_call(runner);
    /* It may have been recalled because the sites at which its watched functions end are gone. */
    if (stack_running->watched != 0 && !core_is_exiting(thread_running->tid))
        follow(runner);
    return (Outcome){CORE_CONTINUE, 0};
}

Outcome dispatch(Guest *guest, Addr translation)
{
    ThreadId tid = thread_running->tid;
    Runner *runner = &runners[tid];

    translating = NULL;
    if (UNLIKELY(!thread_running->has_begun)) {
        thread_running->has_begun = True;
        *runner =
            (Runner){.guest = guest,
                     .history = {guest->guest_RIP, guest->guest_RSP, runner->history.snapshots},
                     .is_outside = !is_in_window};
    }
    if (UNLIKELY(!runner->is_prepared)) {
        runner->is_prepared = True;
        if (!native_prepare_thread(tid))
            dispatch_give_up("the kernel no longer allows Syscall User Dispatch");
    }
    if (UNLIKELY(native_has_signal(tid, True))) {
        core_deliver_signal(tid);
        return (Outcome){CORE_CONTINUE, 0};
    }
    runner->translation = translation;
    if (thread_running->is_followed && (is_in_window || pace_is_lingering(&runner->pace)))
        return run_translated(runner);
    return run_outside(runner);
}

/* What the rest of the tool tells and asks. */

static void recall(Bool is_for_all)
{
    for (const Thread *thread = threads_all; thread && threads_out != 0; thread = thread->next)
        if (native_is_out(thread->tid) && (is_for_all || windows_count(thread)))
            native_recall(thread->tid);
}

void dispatch_recall_all(void)
{
    recall(True);
}

void dispatch_give_up(const HChar *cause)
{
    if (!has_given_up)
        journal_tell("cannot fast-forward, so the rest of the job is translated: %s", cause);
    has_given_up = True;
    recall(True);
}

static void windows_changed(Bool running_is_in_window, Bool all_are_simulated)
{
    Runner *runner = &runners[thread_running->tid];

    is_warming = all_are_simulated;
    is_in_window = running_is_in_window || is_warming;
    runner->is_outside = !is_in_window;
    recall(all_must_be_followed());
    if (runner != translating)
        return;
    if (runner->guest->guest_RSP > runner->escapes_from)
        runner->escapes_from = 0;
    float_modes_decline = !must_be_followed(runner);
    if (float_modes_decline && runner->pace.lingers_until == 0)
        withhold_blocks(runner->guest, 0);
}

Bool dispatch_is_outside(ThreadId tid)
{
    return runners[tid].is_outside;
}

static void before_signal(void)
{
    translating = NULL;
    if (is_in_window || stack_running->watched != 0)
        follow(&runners[thread_running->tid]);
}

/* A hook belongs to a stack, and only unwinding can tell which that is. A coroutine's may even be
 * an array in one of the thread's frames, so each new place is looked at. */
static void before_call(void)
{
    ThreadId tid = thread_running->tid;
    Runner *runner = &runners[tid];
    Addr sp = runner->guest->guest_RSP;

    dispatch_expects_coroutines |=
        VG_(thread_get_stack_max)(tid) - sp > VG_(thread_get_stack_size)(tid);
    if (thread_running->is_followed)
        return;

    UWord *is_own =
        map_at(&own_places, own_places.used < MOST_EXACT_PLACES ? sp : sp | (VKI_PAGE_SIZE - 1));
    if (dispatch_expects_coroutines || stack_running->is_coroutine || !*is_own)
        follow(runner);
    *is_own = !stack_running->is_coroutine;
}

static Bool follow_jump(Addr ip, Addr sp, Bool only_coroutine)
{
    const Runner *runner = &runners[thread_running->tid];

    return dispatch_native_runs != 0 &&
           callers_follow_jump(&runner->history,
                               (UnwindRegisters){ip, sp, runner->guest->guest_RBP}, only_coroutine);
}

void dispatch_init(void)
{
    runners = limits_table_by_thread(sizeof *runners);
    threads_before_signal = before_signal;
    threads_before_call = before_call;
    transfer_find_stack = follow_jump;
    windows_on_change = windows_changed;
}

void dispatch_forked(void)
{
    threads_out = 0;
    runners[thread_running->tid].is_prepared = False;
}
