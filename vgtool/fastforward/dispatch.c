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
    Overhead overhead;
    Addr translation;  /* of its next instruction, if that is known */
    Addr escapes_from; /* the stack pointer at which an exception or a longjmp began, or 0 */
    Bool is_prepared;
    Bool is_outside;       /* all windows; other threads read it without the lock */
    Bool tolerates_floats; /* for one run, since it cannot leave where it is */
} DispatchThread;

ULong dispatch_native_runs, dispatch_blocks_outside;
Bool dispatch_has_followed, dispatch_expects_coroutines;

static DispatchThread *threads; /* by ThreadId */
static Map own_places; /* stack pointers at hooks, and whether they were on a thread's own stack */
static UInt untranslated_threads;
static Bool has_given_up, is_warming;

/* Of the running thread. */
static Bool is_in_window;           /* or is simulated as if it were */
static DispatchThread *translating; /* while it is inside the core's dispatcher */
static Int blocks_withheld;         /* from its timeslice, to make it come back early */

static void follow(DispatchThread *self)
{
    const Guest *guest = self->guest;

    if (thread_running->is_followed)
        return;
    if (!dispatch_has_followed) {
        core_discard_translations();
        self->translation = CORE_NO_TRANSLATION;
        dispatch_has_followed = True;
    }
    UnwindRegisters registers = {guest->guest_RIP, guest->guest_RSP, guest->guest_RBP};
    overhead_note_unwinding(&self->overhead, callers_follow(&self->history, registers));
}

/* Anyone might resume a coroutine that is inside a watched function or a hook, or copy another
 * into its place. */
static Bool all_must_be_followed(void)
{
    return has_given_up || is_warming || suspended_watched != 0 || open_hooks_on_coroutines != 0 ||
           runtimes_have_greenlets;
}

static Bool must_be_followed(const DispatchThread *self)
{
    const Guest *guest = self->guest;

    return is_in_window || all_must_be_followed() || stack_running->toggles != 0 ||
           guest->guest_RSP <= self->escapes_from || guest->guest_RIP >= VSYSCALL_PAGE ||
           guest->guest_GS_CONST != 0 || !registers_can_leave(guest);
}

static void consider_lingering(DispatchThread *self)
{
    if (overhead_is_too_high(&self->overhead) && options.linger &&
        (registers_are_ordinary(self->guest) || !pages_can_run(self->guest->guest_RIP)))
        overhead_linger(&self->overhead);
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

/* The thread has come to code that should not stay translated, or is spinning. */
static void stop_lingering(DispatchThread *self)
{
    scan_around(self->guest->guest_RIP);
    self->tolerates_floats = !pages_can_run(self->guest->guest_RIP);
    if (!self->tolerates_floats)
        self->overhead = (Overhead){0};
}

static Outcome run_translated(DispatchThread *self)
{
    Guest *guest = self->guest;
    Int blocks = (Int)guest->host_EvC_COUNTER;
    Bool began_outside = !is_in_window;

    /* Translated code may go straight into a system call. */
    native_block_signals(thread_running->tid);
    if (native_has_signal(thread_running->tid, False))
        return (Outcome){CORE_CONTINUE, 0};

    blocks_withheld = 0;
    if (dispatch_native_runs != 0 && threads_all->next)
        withhold_blocks(guest, BLOCKS_BETWEEN_LOOKS);
    float_modes_yield = !must_be_followed(self) && !self->tolerates_floats;
    translating = self;
    Outcome outcome = core_run_translations(guest, self->translation);
    translating = NULL;

    if (began_outside && !is_in_window)
        dispatch_blocks_outside += blocks - blocks_withheld - (Int)guest->host_EvC_COUNTER;
    if (began_outside && !is_in_window && self->translation != CORE_NO_TRANSLATION)
        registers_keep_flags(guest);
    if (outcome.action != CORE_TRANSLATE)
        self->tolerates_floats = False;
    else if (self->overhead.lingers_until != 0)
        overhead_note_translation(&self->overhead);
    if (outcome.action == VEX_TRC_JMP_YIELD && float_modes_yield)
        stop_lingering(self);
    if (blocks_withheld != 0)
        give_back_blocks(guest, &outcome);
    return outcome;
}

static Outcome step(DispatchThread *self)
{
    Addr ip = self->guest->guest_RIP;
    Bool is_short = pages_can_run(ip) ||
                    pages_site_in(ip, CORE_LONGEST_BLOCK, SITE_ENTRY | SITE_EXIT | SITE_ESCAPE);

    dispatch_blocks_outside++;
    overhead_note_step(&self->overhead);
    if (overhead_needs_breakpoints(&self->overhead) && pages_fit_breakpoints(ip)) {
        dispatch_stop_all();
        pages_use_breakpoints(ip);
    }
    consider_lingering(self);
    return core_step(thread_running->tid, self->guest, is_short);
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

static Next explain_stop(DispatchThread *self, const NativeRun *run)
{
    if (run->stop == NATIVE_INTERRUPTED || run->stop == NATIVE_FAULT)
        shortcut_back_up(self->guest);
    /* These happen once for each page, and so do not count as overhead. */
    if ((run->could_not_fetch && scan_around(run->address)) ||
        (run->could_not_read_code && pages_unpatch(run->address, 1)))
        return NEXT_DECIDE;

    overhead_note_run(&self->overhead, run->ticks, run->lost_ticks);
    consider_lingering(self);
    switch (run->stop) {
    case NATIVE_SITE:
        return back_up_to_site(self->guest);
    case NATIVE_BREAKPOINT:
        return pages_site_at(self->guest->guest_RIP) != 0 ? NEXT_DECIDE : NEXT_STEP;
    case NATIVE_FAULT:
        return NEXT_STEP;
    case NATIVE_SYSTEM_CALL:
        return NEXT_SYSTEM_CALL;
    default:
        return NEXT_SCHEDULER;
    }
}

static Next run_native(DispatchThread *self)
{
    ThreadId tid = thread_running->tid;
    Guest *guest = self->guest;

    for (Addr refused; (refused = breakpoints_set(tid)) != 0;)
        pages_keep_translated(refused);
    dispatch_native_runs++;
    thread_running->has_run_untranslated = True;
    thread_stop();
    untranslated_threads++;
    NativeRun run = native_run(tid, guest);
    untranslated_threads--;
    thread_start(tid);

    self->translation = CORE_NO_TRANSLATION;
    threads_untranslated_ticks += run.ticks;
    /* A step needs a block or two, and takes the last of them. */
    ULong blocks = (run.ticks + run.lost_ticks) / TICKS_PER_BLOCK;
    Next next = explain_stop(self, &run);
    guest->host_EvC_COUNTER -= VG_MIN(blocks, guest->host_EvC_COUNTER - (next <= NEXT_STEP));

    if (core_is_exiting(tid) || (native_has_signal(tid, False) && next != NEXT_SYSTEM_CALL))
        return NEXT_SCHEDULER;
    return next;
}

/* For a thread that is not followed. */
static Outcome prepare_outcome(DispatchThread *self, Outcome outcome)
{
    if (outcome.action == VEX_TRC_JMP_SYS_SYSCALL) {
        native_block_signals(thread_running->tid);
        if (native_has_signal(thread_running->tid, False)) {
            self->guest->guest_RIP -= SYSCALL_SIZE;
            return (Outcome){CORE_CONTINUE, 0};
        }
    }
    /* Other threads get their turn before a window opens, and not one block into it. */
    if (outcome.action == VEX_TRC_JMP_CLIENTREQ &&
        self->guest->host_EvC_COUNTER < BLOCKS_BETWEEN_LOOKS)
        self->guest->host_EvC_COUNTER = 0;
    /* A watched function may have ended in a way that has no site. */
    if (stack_running->watched != 0 &&
        (outcome.action == VEX_TRC_JMP_SYS_SYSCALL || outcome.action == VEX_TRC_JMP_CLIENTREQ))
        follow(self);
    return outcome;
}

static Outcome make_system_call(DispatchThread *self)
{
    if (options.systime_unit_ns == 0)
        return prepare_outcome(self, (Outcome){VEX_TRC_JMP_SYS_SYSCALL, 0});

    /* A window may open while the call waits, and it must then have a block to be charged to. */
    self->guest->guest_RIP -= SYSCALL_SIZE;
    follow(self);
    overhead_linger(&self->overhead);
    return run_translated(self);
}

/* Follows the thread if it must or should run instrumented code, and otherwise stops doing so. */
static Bool stays_followed(DispatchThread *self, UInt site)
{
    Bool is_lingering = overhead_is_lingering(&self->overhead);

    /* Other threads must learn at once that a watched function has been left that way. */
    if (stack_running->watched == 0 || self->guest->guest_RSP > self->escapes_from)
        self->escapes_from =
            (site & SITE_ESCAPE) && stack_running->watched != 0 ? self->guest->guest_RSP : 0;
    if ((site & SITE_ENTRY) || ((site & SITE_EXIT) && stack_running->watched != 0))
        follow(self);
    if (must_be_followed(self) || (is_lingering && dispatch_has_followed)) {
        follow(self);
        return True;
    }
    if (thread_running->is_followed && !callers_watch_exits()) {
        overhead_linger(&self->overhead);
        self->tolerates_floats = True;
        return True;
    }
    thread_running->is_followed = False;
    callers_note_hooks(&self->history, self->guest->guest_RSP);
    return False;
}

/* Runs the thread until the scheduler has something to do. */
static Outcome run_outside(DispatchThread *self)
{
    Guest *guest = self->guest;
    Next next = NEXT_DECIDE;

    while (next <= NEXT_STEP) {
        scan_around(guest->guest_RIP);

        UInt site = pages_site_at(guest->guest_RIP);
        if (site != 0)
            self->overhead.steps_since_site = 0;
        if (stays_followed(self, site) || self->overhead.lingers_until != 0)
            return run_translated(self);
        if (site & SITE_REQUEST) {
            guest->guest_RIP += REQUEST_SIZE;
            return prepare_outcome(self, (Outcome){VEX_TRC_JMP_CLIENTREQ, 0});
        }
        if (site != 0 || next == NEXT_STEP || !pages_can_run(guest->guest_RIP))
            return prepare_outcome(self, step(self));
        next = run_native(self);
    }
    if (next == NEXT_SYSTEM_CALL)
        return make_system_call(self);
    /* It may have been stopped because the sites at which its watched functions end are gone. */
    if (stack_running->watched != 0 && !core_is_exiting(thread_running->tid))
        follow(self);
    return (Outcome){CORE_CONTINUE, 0};
}

Outcome dispatch(Guest *guest, Addr translation)
{
    ThreadId tid = thread_running->tid;
    DispatchThread *self = &threads[tid];

    translating = NULL;
    if (UNLIKELY(!thread_running->has_begun)) {
        thread_running->has_begun = True;
        *self = (DispatchThread){
            .guest = guest,
            .history = {guest->guest_RIP, guest->guest_RSP, self->history.snapshots},
            .is_outside = !is_in_window};
    }
    if (UNLIKELY(!self->is_prepared)) {
        self->is_prepared = True;
        if (!native_prepare_thread(tid))
            dispatch_give_up("the kernel no longer allows Syscall User Dispatch");
    }
    if (UNLIKELY(native_has_signal(tid, True))) {
        core_deliver_signal(tid);
        return (Outcome){CORE_CONTINUE, 0};
    }
    self->translation = translation;
    if (thread_running->is_followed && (is_in_window || overhead_is_lingering(&self->overhead)))
        return run_translated(self);
    return run_outside(self);
}

/* Calls from the rest of the tool. */

static void stop_threads(Bool is_for_all)
{
    for (const Thread *thread = threads_all; thread && untranslated_threads != 0;
         thread = thread->next)
        if (native_is_running(thread->tid) && (is_for_all || windows_count(thread)))
            native_stop_thread(thread->tid);
}

void dispatch_stop_all(void)
{
    stop_threads(True);
}

void dispatch_give_up(const HChar *cause)
{
    if (!has_given_up)
        journal_tell("cannot fast-forward, so the rest of the job is translated: %s", cause);
    has_given_up = True;
    stop_threads(True);
}

static void windows_changed(Bool running_is_in_window, Bool all_are_simulated)
{
    DispatchThread *self = &threads[thread_running->tid];

    is_warming = all_are_simulated;
    is_in_window = running_is_in_window || is_warming;
    self->is_outside = !is_in_window;
    stop_threads(all_must_be_followed());
    if (self != translating)
        return;
    if (self->guest->guest_RSP > self->escapes_from)
        self->escapes_from = 0;
    float_modes_yield = !must_be_followed(self);
    if (float_modes_yield && self->overhead.lingers_until == 0)
        withhold_blocks(self->guest, 0);
}

Bool dispatch_is_outside(ThreadId tid)
{
    return threads[tid].is_outside;
}

static void before_signal(void)
{
    translating = NULL;
    if (is_in_window || stack_running->watched != 0)
        follow(&threads[thread_running->tid]);
}

/* A hook belongs to a stack, and only unwinding can tell which that is. A coroutine's may even be
 * an array in one of the thread's frames, so each new place is looked at. */
static void before_call(void)
{
    ThreadId tid = thread_running->tid;
    DispatchThread *self = &threads[tid];
    Addr sp = self->guest->guest_RSP;

    dispatch_expects_coroutines |=
        VG_(thread_get_stack_max)(tid) - sp > VG_(thread_get_stack_size)(tid);
    if (thread_running->is_followed)
        return;

    UWord *is_own =
        map_at(&own_places, own_places.used < MOST_EXACT_PLACES ? sp : sp | (VKI_PAGE_SIZE - 1));
    if (dispatch_expects_coroutines || stack_running->is_coroutine || !*is_own)
        follow(self);
    *is_own = !stack_running->is_coroutine;
}

static Bool follow_jump(Addr ip, Addr sp, Bool only_coroutine)
{
    const DispatchThread *self = &threads[thread_running->tid];

    return dispatch_native_runs != 0 &&
           callers_follow_jump(&self->history, (UnwindRegisters){ip, sp, self->guest->guest_RBP},
                               only_coroutine);
}

void dispatch_init(void)
{
    threads = limits_table_by_thread(sizeof *threads);
    threads_before_signal = before_signal;
    threads_before_call = before_call;
    transfer_find_stack = follow_jump;
    windows_on_change = windows_changed;
}

void dispatch_forked(void)
{
    untranslated_threads = 0;
    threads[thread_running->tid].is_prepared = False;
}
