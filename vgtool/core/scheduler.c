/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The core's scheduler and lock. */
#include "vgtool/base/arch.h"
#include "vgtool/core/wrap.h"

#include "libvex_trc_values.h"
#include "pub_tool_options.h"
#include "pub_tool_vkiscnums.h"

enum {
    VgTs_WaitSys = 3,
    try_fair_sched = 2,
    Vg_VgdbFull = 2,
    VGDB_ERROR_NEVER = 999999999,
};

/* How a ThreadState begins. */
typedef struct {
    UInt tid, status, exit_reason;
    _Alignas(16) Guest guest;
} ThreadStateHead;

extern Int VG_(clo_fair_sched);
extern Int VG_(clo_vgdb);
extern UInt VG_(clo_vgdb_stop_at);
extern Word VG_(clo_valgrind_stacksize);
extern const UChar tool_code_start[] __asm__("__executable_start");
extern const UChar tool_code_end[] __asm__("etext");
ThreadStateHead *VG_(get_ThreadState)(ThreadId tid);
Bool VG_(is_exiting)(ThreadId tid);
void VG_(release_BigLock)(ThreadId tid, Int status, const HChar *who);
void VG_(force_vgdb_poll)(void);

const CoreHooks *core_hooks;
static UInt threads_waiting;

void core_set_defaults(void)
{
    /* With the core's default lock, a thread inside a window would starve those outside. */
    VG_(clo_fair_sched) = try_fair_sched;
    VG_(clo_read_inline_info) = True;
}

Bool core_expects_debugger(void)
{
    return VG_(clo_vgdb) == Vg_VgdbFull || VG_(clo_vgdb_error) < VGDB_ERROR_NEVER ||
           VG_(clo_vgdb_stop_at) != 0;
}

Guest *core_guest(ThreadId tid)
{
    return &VG_(get_ThreadState)(tid)->guest;
}

void core_tool_code(Addr *start, SizeT *size)
{
    *start = (Addr)tool_code_start;
    *size = (Addr)tool_code_end - *start;
}

Bool core_is_tool_code(Addr address)
{
    return (Addr)tool_code_start <= address && address < (Addr)tool_code_end;
}

/* Without a translation the scheduler would make one before it called the dispatcher. */
WRAP(Bool, vgPlain_search_transtab, Addr *translation, void *sector, void *entry, Addr address,
     Bool update_cache)
{
    if (real_vgPlain_search_transtab(translation, sector, entry, address, update_cache))
        return True;
    if (!core_hooks || !translation)
        return False;
    *translation = CORE_NO_TRANSLATION;
    return True;
}

WRAP(void, vgPlain_disp_run_translations, Outcome *outcome, Guest *guest, Addr translation)
{
    /* The scheduler cannot put off a call that bypasses a function's wrapper. */
    static Bool bypasses_wrapper;
    Bool goes_straight_on = !core_hooks || bypasses_wrapper;

    bypasses_wrapper = False;
    if (goes_straight_on)
        real_vgPlain_disp_run_translations(outcome, guest, translation);
    else
        *outcome = core_hooks->dispatch(guest, translation);
    bypasses_wrapper = outcome->action == VEX_TRC_JMP_NOREDIR;
}

Outcome core_run_translations(Guest *guest, Addr translation)
{
    Outcome outcome = {CORE_TRANSLATE, 0};

    if (translation != CORE_NO_TRANSLATION)
        real_vgPlain_disp_run_translations(&outcome, guest, translation);
    return outcome;
}

WRAP(void, vgPlain_acquire_BigLock, ThreadId tid, const HChar *who)
{
    Bool is_outside = core_hooks && core_hooks->is_outside(tid);

    if (is_outside)
        __atomic_fetch_add(&threads_waiting, 1, __ATOMIC_RELAXED);
    real_vgPlain_acquire_BigLock(tid, who);
    if (is_outside)
        __atomic_fetch_sub(&threads_waiting, 1, __ATOMIC_RELAXED);
}

WRAP(Int, vgPlain_gettid, void)
{
    Int known = core_hooks ? core_hooks->kernel_tid() : 0;

    return known != 0 ? known : real_vgPlain_gettid();
}

/* To the core it is a thread in a system call, and so is sent a signal when it must exit. */
void core_release_lock(ThreadId tid)
{
    VG_(in_generated_code) = False;
    VG_(release_BigLock)(tid, VgTs_WaitSys, "fast-forward");
}

void core_acquire_lock(ThreadId tid)
{
    wrap_vgPlain_acquire_BigLock(tid, "fast-forward");
    VG_(in_generated_code) = True;
}

Bool core_lock_is_wanted(void)
{
    return __atomic_load_n(&threads_waiting, __ATOMIC_RELAXED) != 0;
}

Bool core_is_exiting(ThreadId tid)
{
    return VG_(is_exiting)(tid);
}

SizeT core_stack_size(void)
{
    return VG_(clo_valgrind_stacksize);
}

void core_forked(void)
{
    threads_waiting = 0;
}

/* vgdb makes a stopped thread call this, on whatever stack it has, and saves no vector register.
 * It takes the process back when that stops itself. */
WRAP(__attribute__((target("general-regs-only"))) void, vgPlain_invoke_gdbserver, Int check)
{
    if (core_hooks && core_hooks->interrupt()) {
        VG_(force_vgdb_poll)();
        ARCH_SYSCALL(__NR_kill, ARCH_SYSCALL(__NR_getpid, 0), VKI_SIGSTOP);
    }
    real_vgPlain_invoke_gdbserver(check);
}
