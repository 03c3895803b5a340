/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/dispatch.h"

#include "vgtool/fastforward/callers.h"
#include "vgtool/fastforward/float_modes.h"
#include "vgtool/fastforward/native.h"
#include "vgtool/fastforward/pages.h"
#include "vgtool/fastforward/registers.h"
#include "vgtool/fastforward/scan.h"
#include "vgtool/guest.h"
#include "vgtool/journal.h"
#include "vgtool/options.h"
#include "vgtool/parked.h"
#include "vgtool/transfer.h"
#include "vgtool/windows.h"

#include "pub_tool_threadstate.h"

#include "libvex_trc_values.h"

/*
 * A thread that stops very often is faster translated. Each stop adds its cost to the thread's
 * debt, and each stretch of untranslated code pays some back. At the limit the thread lingers in
 * translated code for a while, and then tries again. The figures are ticks, of which there are two
 * or three to the nanosecond.
 */
#define STEP_TICKS 1000
#define FOLLOW_TICKS 1000
#define FOLLOW_TICKS_PER_FRAME 100
#define TICKS_SAVED_PER_TICK 3
#define MOST_DEBT 20000000
#define MOST_FIRST_DEBT                                                      \
    200000000 /* translated code needs symbols, which take that long to read \
               */
#define LINGER_TICKS 3000000
#define LINGER_PER_FOLLOW 32

/* The scheduler polls for vgdb and for signals after so many blocks, so time must count as some. */
#define TICKS_PER_BLOCK 32
/* How long a thread in a window makes one that is outside wait for the lock. */
#define BLOCKS_BETWEEN_LOOKS 8000

/* A block that begins further from a site than this cannot contain it. */
#define LONGEST_BLOCK 1024

#define SYSCALL_SIZE 2

typedef struct {
    Guest *guest;
    History history;
    Bool is_prepared;
    Bool is_outside; /* all windows; other threads read it without the lock */
    Bool tolerates_floats;
    ULong debt, follow_ticks;
    ULong lingers_until; /* or 0 */
} Runner;

ULong dispatch_native_runs;

static Runner *runners; /* by ThreadId */
static UInt threads_out;
static Bool has_given_up, has_read_symbols;

/* Of the running thread. */
static Bool is_in_window;
static Runner *translating; /* while it is inside the core's dispatcher */
static Int blocks_withheld; /* from its timeslice, to make it come back early */

static UnwindRegisters unwind_registers(const Guest *guest)
{
    return (UnwindRegisters){guest->guest_RIP, guest->guest_RSP, guest->guest_RBP};
}

static void follow(Runner *runner)
{
    if (thread_running->is_followed)
        return;

    UWord depth = callers_follow(&runner->history, unwind_registers(runner->guest));
    runner->follow_ticks = FOLLOW_TICKS + depth * FOLLOW_TICKS_PER_FRAME;
    runner->debt += runner->follow_ticks;
    has_read_symbols = True;
}

/* Anyone might resume a coroutine that is inside a watched function. */
static Bool all_must_be_followed(void)
{
    return has_given_up || parked_watched != 0;
}

static Bool must_be_followed(const Runner *runner)
{
    return is_in_window || all_must_be_followed() || stack_running->toggles != 0 ||
           runner->guest->guest_GS_CONST != 0 || !registers_can_leave(runner->guest);
}

static void linger(Runner *runner)
{
    runner->lingers_until =
        arch_ticks() + VG_MAX(LINGER_TICKS, LINGER_PER_FOLLOW * runner->follow_ticks);
}

static Bool is_lingering(Runner *runner)
{
    if (runner->lingers_until != 0 && arch_ticks() > runner->lingers_until)
        runner->lingers_until = 0;
    return runner->lingers_until != 0;
}

static void account(Runner *runner, ULong lost_ticks, ULong native_ticks)
{
    ULong limit = has_read_symbols ? MOST_DEBT : MOST_FIRST_DEBT;
    Guest *guest = runner->guest;

    runner->debt += lost_ticks;
    runner->debt -= VG_MIN(runner->debt, TICKS_SAVED_PER_TICK * native_ticks);
    if (runner->debt >= limit && options.linger) {
        runner->debt = MOST_DEBT;
        if (registers_are_ordinary(guest) || !pages_can_run(guest->guest_RIP))
            linger(runner);
    }
    blocks_withheld = (Int)VG_MIN((lost_ticks + native_ticks) / TICKS_PER_BLOCK, 1U << 30);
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

static Outcome run_translated(Runner *runner, Addr translation, Bool is_by_choice)
{
    Guest *guest = runner->guest;

    blocks_withheld = 0;
    if (dispatch_native_runs != 0 && threads_all->next)
        withhold_blocks(guest, BLOCKS_BETWEEN_LOOKS);
    float_modes_decline = is_by_choice && !runner->tolerates_floats;
    translating = runner;
    Outcome outcome = core_run_translations(guest, translation);
    translating = NULL;

    if (outcome.action != CORE_TRANSLATE)
        runner->tolerates_floats = False;
    if (outcome.action == VEX_TRC_JMP_YIELD && float_modes_decline) {
        scan_around(guest->guest_RIP);
        runner->tolerates_floats = !pages_can_run(guest->guest_RIP);
        if (!runner->tolerates_floats)
            runner->lingers_until = runner->debt = 0;
    }
    if (blocks_withheld == 0 || (outcome.action == CORE_END_TIMESLICE && core_lock_is_wanted()))
        return outcome;
    if (outcome.action == CORE_END_TIMESLICE) {
        guest->host_EvC_COUNTER = 0;
        outcome.action = CORE_CONTINUE;
    }
    guest->host_EvC_COUNTER += blocks_withheld;
    return outcome;
}

static Outcome step(Runner *runner)
{
    Addr ip = runner->guest->guest_RIP;
    Bool is_short =
        pages_can_run(ip) || pages_has_site_in(ip, LONGEST_BLOCK, SITE_ENTRY | SITE_EXIT);

    account(runner, STEP_TICKS, 0);
    return core_step(thread_running->tid, runner->guest, is_short);
}

/* Untranslated code. */

typedef enum {
    NEXT_SCHEDULER,
    NEXT_DECIDE,
    NEXT_STEP,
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

static Next run_native(Runner *runner, Outcome *outcome)
{
    ThreadId tid = thread_running->tid;
    Guest *guest = runner->guest;

    dispatch_native_runs++;
    thread_running->has_run_unseen = True;
    thread_stop();
    threads_out++;
    NativeRun run = native_run(tid, guest);
    threads_out--;
    thread_start(tid);
    threads_unseen_ticks += run.ticks;

    Next next = run.stop == NATIVE_SITE ? back_up_to_site(guest) : NEXT_SCHEDULER;
    if ((run.could_not_fetch && scan_around(run.address)) ||
        (run.could_not_read_code && pages_reveal(run.address, 1)))
        return NEXT_DECIDE;
    account(runner, run.lost_ticks, run.ticks);
    if (run.stop == NATIVE_SYSTEM_CALL)
        outcome->action = VEX_TRC_JMP_SYS_SYSCALL;
    return run.stop == NATIVE_FAULT ? NEXT_STEP : next;
}

static Bool may_leave(Runner *runner)
{
    if (is_lingering(runner))
        return False;
    if (thread_running->is_followed && !callers_watch_exits()) {
        linger(runner);
        runner->tolerates_floats = True;
        return False;
    }
    return True;
}

/* Runs the thread until the scheduler has something to do. */
static Outcome run_outside(Runner *runner, Addr translation)
{
    Outcome outcome = {CORE_CONTINUE, 0};
    Guest *guest = runner->guest;

    for (Next next = NEXT_DECIDE; next != NEXT_SCHEDULER; translation = CORE_NO_TRANSLATION) {
        scan_around(guest->guest_RIP);

        UInt site = pages_site_at(guest->guest_RIP);
        if ((site & SITE_ENTRY) || ((site & SITE_EXIT) && stack_running->watched != 0))
            follow(runner);
        if (must_be_followed(runner) || !may_leave(runner)) {
            follow(runner);
            return run_translated(runner, translation, !must_be_followed(runner));
        }
        thread_running->is_followed = False;
        callers_note_hooks(&runner->history, guest->guest_RSP);
        if (site & SITE_REQUEST) {
            guest->guest_RIP += REQUEST_SIZE;
            return (Outcome){VEX_TRC_JMP_CLIENTREQ, 0};
        }
        if (site != 0 || next == NEXT_STEP || !pages_can_run(guest->guest_RIP))
            return step(runner);
        next = run_native(runner, &outcome);
        if (core_is_exiting(thread_running->tid))
            return (Outcome){CORE_CONTINUE, 0};
        if (native_has_signal(thread_running->tid, False))
            break;
    }
    return outcome;
}

static Outcome run(Runner *runner, Addr translation)
{
    Guest *guest = runner->guest;
    ThreadId tid = thread_running->tid;

    if (native_has_signal(tid, True)) {
        core_deliver_signal(tid);
        return (Outcome){CORE_CONTINUE, 0};
    }
    if (thread_running->is_followed && (is_in_window || is_lingering(runner)))
        return run_translated(runner, translation, !must_be_followed(runner));

    blocks_withheld = 0;
    Outcome outcome = run_outside(runner, translation);
    if (thread_running->is_followed)
        return outcome;

    /* The signal came first, or the call must be seen by instrumented code. */
    if (outcome.action == VEX_TRC_JMP_SYS_SYSCALL &&
        (native_has_signal(tid, False) || options.systime_unit_ns != 0)) {
        guest->guest_RIP -= SYSCALL_SIZE;
        outcome.action = CORE_CONTINUE;
        if (options.systime_unit_ns != 0)
            linger(runner);
    }
    /* An exception may have ended a watched function. */
    if (stack_running->watched != 0 &&
        (outcome.action == VEX_TRC_JMP_SYS_SYSCALL || outcome.action == VEX_TRC_JMP_CLIENTREQ))
        follow(runner);
    if ((Int)guest->host_EvC_COUNTER > 0)
        guest->host_EvC_COUNTER -= VG_MIN(guest->host_EvC_COUNTER, (UInt)blocks_withheld);
    return outcome;
}

Outcome dispatch(Guest *guest, Addr translation)
{
    ThreadId tid = thread_running->tid;
    Runner *runner = &runners[tid];

    translating = NULL;
    if (UNLIKELY(!thread_running->has_begun)) {
        thread_running->has_begun = True;
        *runner = (Runner){guest,
                           {guest->guest_RIP, guest->guest_RSP, runner->history.snapshots},
                           .is_outside = !is_in_window};
    }
    if (UNLIKELY(!runner->is_prepared)) {
        runner->is_prepared = True;
        if (!native_prepare_thread(tid))
            dispatch_give_up("the kernel no longer allows Syscall User Dispatch");
    }
    return run(runner, translation);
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

static void windows_changed(Bool running_is_in_window)
{
    is_in_window = running_is_in_window;
    runners[thread_running->tid].is_outside = !is_in_window;
    recall(all_must_be_followed());
    if (translating != &runners[thread_running->tid])
        return;
    float_modes_decline = !must_be_followed(translating);
    if (float_modes_decline && translating->lingers_until == 0)
        withhold_blocks(translating->guest, 0);
}

Bool dispatch_is_outside(ThreadId tid)
{
    return runners[tid].is_outside;
}

static void before_signal(void)
{
    Runner *runner = &runners[thread_running->tid];

    translating = NULL;
    if (is_in_window || stack_running->watched != 0)
        follow(runner);
}

static Bool follow_jump(Addr ip, Addr sp)
{
    const Runner *runner = &runners[thread_running->tid];

    return dispatch_native_runs != 0 &&
           callers_follow_jump(&runner->history,
                               (UnwindRegisters){ip, sp, runner->guest->guest_RBP});
}

void dispatch_init(void)
{
    runners = VG_(calloc)("algprof.dispatch", VG_N_THREADS, sizeof *runners);
    threads_before_signal = before_signal;
    transfer_find_stack = follow_jump;
    windows_on_change = windows_changed;
}

void dispatch_forked(void)
{
    threads_out = 0;
    runners[thread_running->tid].is_prepared = False;
}
