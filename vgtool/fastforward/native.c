/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/native.h"

#include "vgtool/base/arch.h"
#include "vgtool/base/memory.h"
#include "vgtool/base/text.h"
#include "vgtool/compat/limits.h"
#include "vgtool/core/registers.h"
#include "vgtool/fastforward/breakpoints.h"
#include "vgtool/fastforward/switch.h"

#include "pub_tool_libcsignal.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vkiscnums.h"

#include <cpuid.h>
#include <elf.h>

/* From the kernel's headers, which may be older than the kernel. */
enum {
    PR_SYS_DISPATCH_ON = 1,
    SYS_USER_DISPATCH = 2,
    SEGV_PKUERR = 4,
    HWCAP2_FSGSBASE = 2,
    SIGSYS_ARCHITECTURE = 3, /* which of the signal's fields */
    AUDIT_ARCH_X86_64 = (Int)0xc000003e,
};

enum {
    TRAP_BREAKPOINT = 3,
    TRAP_PAGE_FAULT = 14,
    TRAP_X87 = 16,
    PAGE_FAULT_ON_FETCH = 16,
};

/* What the kernel writes into the unused end of an xsave area's first part. */
typedef struct {
    UChar registers[464];
    UInt magic, size;
    ULong components;
} XsaveDescription;

/* Room for the frames between the dispatcher and switch_out(). */
#define FRAMES_SIZE 4096
#define MOST_HELD_SIGNALS 8
#define CALIBRATION_RUNS 8
#define XSAVE_PKRU (1UL << 9) /* slow to restore, and the same on both sides */

typedef enum {
    IN_CORE,
    IN_JOB,    /* from before it releases the lock */
    RETURNING, /* until it has the lock again */
} Location;

typedef struct {
    Switch switching; /* first, since the GS base points at it */
    ThreadId tid;
    Int kernel_tid;
    volatile Location location;
    volatile Bool is_asked_to_stop, has_signal;
    Int signal; /* that brought it back, or 0 */
    vki_siginfo_t info;
    vki_siginfo_t held[MOST_HELD_SIGNALS]; /* from the kernel, and not yet given to the core */
    volatile UInt held_count;
} NativeThread;

Bool (*native_on_code_read)(Addr address);
Bool native_is_forking;

static NativeThread **threads; /* by ThreadId */
static ThreadId highest_tid;
static Addr stub_sites[SWITCH_STUB_COUNT];
/* Of runs that end at once: out by sigreturn and back by a signal; by a jump and by a stub. */
static ULong trap_ticks, stub_ticks;

static Bool can_set_thread_pointers(void)
{
    Text vector = {0};
    Bool can = False;

    text_read_file(&vector, "/proc/self/auxv", VKI_PAGE_SIZE);
    for (SizeT i = 0; i < vector.size / sizeof(Elf64_auxv_t); i++) {
        const Elf64_auxv_t *entry = (const Elf64_auxv_t *)vector.bytes + i;
        can |= entry->a_type == AT_HWCAP2 && (entry->a_un.a_val & HWCAP2_FSGSBASE);
    }
    text_free(&vector);
    return can;
}

static Bool trap_system_calls(void)
{
    Addr start;
    SizeT size;

    core_tool_code(&start, &size);
    return ARCH_SYSCALL(__NR_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, start, size,
                        0) == 0;
}

const HChar *native_init(void)
{
    UInt features;
    UInt unused;

    __cpuid(1, unused, unused, features, unused);
    if ((~features & (bit_AVX | bit_OSXSAVE)) != 0)
        return "the processor has no AVX";
    if (!can_set_thread_pointers())
        return "the kernel or the processor does not allow FSGSBASE instructions";
    if (!trap_system_calls())
        return "the kernel does not allow Syscall User Dispatch, which came with Linux 5.11";
    registers_init();
    threads = limits_table_by_thread(sizeof(NativeThread *));
    return NULL;
}

Addr native_stub_for(Addr site)
{
    for (UInt i = 0; i < SWITCH_STUB_COUNT; i++) {
        if (stub_sites[i] == 0 || stub_sites[i] == site) {
            stub_sites[i] = site;
            return switch_stub(i);
        }
    }
    return 0;
}

/* Signals. */

static Bool is_from_processor(Int number, const vki_siginfo_t *info)
{
    if (number == VKI_SIGSYS)
        return info->si_code == SYS_USER_DISPATCH;
    return info->si_code > 0 && !(core_mask().sig[0] & SIGNAL_BIT(number));
}

static void hold(NativeThread *self, const vki_siginfo_t *info)
{
    if (info->si_signo == core_own_signal())
        return;
    self->has_signal = True;
    for (UInt i = 0; i < self->held_count; i++)
        if (self->held[i].si_signo == info->si_signo && info->si_signo < VKI_SIGRTMIN)
            return;
    if (self->held_count < MOST_HELD_SIGNALS)
        self->held[self->held_count++] = *info;
}

/* For a signal that came while Valgrind's code ran with the job's mask. No more can follow. */
static void hold_and_block(NativeThread *self, const vki_siginfo_t *info,
                           struct vki_ucontext *context)
{
    hold(self, info);
    context->uc_sigmask = core_mask();
    self->switching.has_job_mask = False;
}

static void signal_in_core(NativeThread *self, Int number, vki_siginfo_t *info,
                           struct vki_ucontext *context)
{
    if (number == VKI_SIGSEGV && info->si_code == SEGV_PKUERR &&
        native_on_code_read((Addr)info->_sifields._sigfault._addr))
        return;

    /* The core leaves SIGSYS unblocked, but can take it only in a system call. */
    Bool is_in_system_call = !(context->uc_sigmask.sig[0] & SIGNAL_BIT(core_own_signal()));
    if (self && !is_from_processor(number, info) &&
        (self->switching.has_job_mask || (number == VKI_SIGSYS && !is_in_system_call))) {
        hold_and_block(self, info, context);
        return;
    }
    if (self && self->switching.has_job_mask) {
        context->uc_sigmask = core_mask();
        self->switching.has_job_mask = False;
    }
    core_handle_signal(number, info, context);
    if (self && !is_from_processor(number, info))
        self->has_signal = True;
}

static void save_context(Switch *to, const struct vki_ucontext *context)
{
    const XsaveDescription *description = (const void *)context->uc_mcontext.fpstate;
    void *area = to->context.uc_mcontext.fpstate;

    switch_copy(&to->context, context, sizeof *context);
    switch_copy(area, description, description->size);
    to->context.uc_mcontext.fpstate = area;
    to->components = description->components & ~XSAVE_PKRU;
}

/* A new thread inherits the GS base, but has a stack of its own. */
static NativeThread *this_thread(void)
{
    NativeThread *self = (NativeThread *)switch_of_this_thread();
    const vki_stack_t *stack = self ? &self->switching.context.uc_stack : NULL;
    Addr sp = (Addr)__builtin_frame_address(0);

    return stack && sp - (Addr)stack->ss_sp < stack->ss_size + 2UL * FRAMES_SIZE ? self : NULL;
}

void native_signal(Int number, vki_siginfo_t *info, struct vki_ucontext *context)
{
    NativeThread *self = this_thread();
    Addr ip = context->uc_mcontext.rip;

    if (!self || self->location == IN_CORE) {
        signal_in_core(self, number, info, context);
    } else if (core_is_tool_code(ip) && !switch_is_leaving(ip) &&
               !is_from_processor(number, info)) {
        hold_and_block(self, info, context);
    } else {
        self->location = RETURNING;
        self->switching.has_job_mask = False;
        self->signal = number;
        self->info = *info;
        if (!switch_is_leaving(ip))
            save_context(&self->switching, context);
        switch_back(&self->switching);
    }
}

void native_block_signals(ThreadId tid)
{
    Switch *switching = &threads[tid]->switching;
    vki_sigset_t mask = core_mask();

    if (switching->has_job_mask)
        VG_(sigprocmask)(VKI_SIG_SETMASK, &mask, NULL);
    switching->has_job_mask = False;
}

Int native_kernel_tid(void)
{
    const NativeThread *self = native_is_forking ? NULL : this_thread();

    return self ? self->kernel_tid : 0;
}

Bool native_take_signal(const vki_sigset_t *set, vki_siginfo_t *info)
{
    NativeThread *self = threads[VG_(get_running_tid)()];

    for (UInt i = 0; self && i < self->held_count; i++) {
        if (set->sig[0] & SIGNAL_BIT(self->held[i].si_signo)) {
            *info = self->held[i];
            self->held_count--;
            VG_(memmove)(&self->held[i], &self->held[i + 1], (self->held_count - i) * sizeof *info);
            self->has_signal = self->held_count != 0;
            return True;
        }
    }
    return False;
}

Bool native_has_signal(ThreadId tid, Bool will_be_asked)
{
    NativeThread *self = threads[tid];

    if (LIKELY(!self->has_signal))
        return False;
    self->has_signal = !will_be_asked;
    return True;
}

/* Threads. */

static NativeThread *new_thread(void)
{
    NativeThread *self = memory_permanent(sizeof *self);
    UInt largest_area;
    UInt unused;

    __cpuid_count(0xd, 0, unused, unused, largest_area, unused);
    self->switching.context.uc_mcontext.fpstate =
        (void *)VG_ROUNDUP(VG_(malloc)("algprof.native", largest_area + 128), 64);
    return self;
}

static ULong time_switch(Switch *switching, SwitchWay way)
{
    ULong began = arch_ticks();

    switch_out(switching, way);
    return arch_ticks() - began;
}

/* With an allowance, since the job leaves the caches colder than this does. */
static ULong usual_ticks(Switch *switching, SwitchWay way)
{
    ULong least = ~0ULL;
    Addr ip = switching->context.uc_mcontext.rip;

    for (UInt i = 0; i < CALIBRATION_RUNS; i++) {
        switching->context.uc_mcontext.rip = way == SWITCH_JUMP ? switch_stub(0) : ip;
        switching->has_job_mask = True;
        ULong ticks = time_switch(switching, way);
        least = VG_MIN(least, ticks);
    }
    return least + least / 4;
}

/* A signal gives the first context, of the form that sigreturn accepts. */
static void probe(NativeThread *self)
{
    self->location = IN_JOB;
    switch_out(&self->switching, SWITCH_PROBE);
    if (trap_ticks == 0) {
        trap_ticks = usual_ticks(&self->switching, SWITCH_SIGRETURN);
        stub_ticks = usual_ticks(&self->switching, SWITCH_JUMP);
    }
    self->switching.has_job_mask = False;
    self->location = IN_CORE;
}

Bool native_prepare_thread(ThreadId tid)
{
    if (!threads[tid])
        threads[tid] = new_thread();
    highest_tid = VG_MAX(highest_tid, tid);

    /* Handlers run on the unused part of the stack that Valgrind's code has for this thread. */
    NativeThread *self = threads[tid];
    HChar *top = (HChar *)__builtin_frame_address(0) - FRAMES_SIZE;
    self->switching.context.uc_stack =
        (vki_stack_t){.ss_sp = top - core_stack_size(), .ss_size = core_stack_size()};
    self->tid = tid;
    self->kernel_tid = (Int)ARCH_SYSCALL(__NR_gettid, 0);
    self->held_count = 0;
    breakpoints_reset(tid);
    switch_set_for_this_thread(&self->switching);
    if (ARCH_SYSCALL(__NR_sigaltstack, (UWord)&self->switching.context.uc_stack, 0) != 0 ||
        !trap_system_calls())
        return False;
    probe(self);
    return True;
}

void native_forked(void)
{
    for (ThreadId tid = 1; tid <= highest_tid; tid++) {
        if (threads[tid]) {
            threads[tid]->location = IN_CORE;
            threads[tid]->held_count = 0;
            threads[tid]->kernel_tid = 0;
        }
    }
}

Bool native_is_running(ThreadId tid)
{
    return threads[tid] && threads[tid]->location == IN_JOB;
}

__attribute__((target("general-regs-only"))) static void ask_to_stop(NativeThread *thread)
{
    thread->is_asked_to_stop = True;
    ARCH_SYSCALL(__NR_tkill, thread->kernel_tid, core_own_signal());
}

void native_stop_thread(ThreadId tid)
{
    if (!native_is_running(tid))
        return;
    ask_to_stop(threads[tid]);
    while (native_is_running(tid))
        ARCH_SYSCALL(__NR_sched_yield, 0);
}

__attribute__((target("general-regs-only"))) Bool native_interrupt(void)
{
    Bool any = False;

    for (ThreadId tid = 1; tid <= highest_tid; tid++) {
        if (native_is_running(tid))
            ask_to_stop(threads[tid]);
        any |= threads[tid] && threads[tid]->location != IN_CORE;
    }
    return any;
}

/* If it came back for another reason first, the signal would break its next system call. */
static void discard_stop_signal(NativeThread *self)
{
    vki_sigset_t own = {{SIGNAL_BIT(core_own_signal())}};
    struct vki_timespec at_once = {0};

    self->is_asked_to_stop = False;
    native_block_signals(self->tid);
    while (ARCH_SYSCALL(__NR_rt_sigtimedwait, (UWord)&own, 0, (UWord)&at_once, sizeof own) > 0)
        continue;
}

/* Running. */

static NativeRun explain_signal(NativeThread *self)
{
    struct vki_sigcontext *registers = &self->switching.context.uc_mcontext;

    if (!is_from_processor(self->signal, &self->info)) {
        hold(self, &self->info);
        return (NativeRun){.stop = NATIVE_INTERRUPTED};
    }
    if (self->signal == VKI_SIGSYS) {
        if (self->info._sifields._pad[SIGSYS_ARCHITECTURE] == AUDIT_ARCH_X86_64)
            return (NativeRun){.stop = NATIVE_SYSTEM_CALL};
        registers->rip -= SYSCALL_SIZE;
    } else if (self->signal == VKI_SIGTRAP && self->info.si_code == TRAP_PERF) {
        return (NativeRun){.stop = NATIVE_BREAKPOINT, .lost_ticks = BREAKPOINT_TICKS};
    } else if (self->signal == VKI_SIGTRAP) {
        return (NativeRun){.stop = registers->trapno == TRAP_BREAKPOINT ? NATIVE_SITE
                                                                        : NATIVE_INTERRUPTED};
    } else if (registers->trapno == TRAP_X87) {
        /* It is about an earlier instruction, which cannot be run again. */
        registers->fpstate->swd &= 0x7f00;
        hold(self, &self->info);
        return (NativeRun){.stop = NATIVE_INTERRUPTED};
    }
    return (NativeRun){.stop = NATIVE_FAULT,
                       .could_not_fetch = registers->trapno == TRAP_PAGE_FAULT &&
                                          (registers->err & PAGE_FAULT_ON_FETCH),
                       .could_not_read_code =
                           self->signal == VKI_SIGSEGV && self->info.si_code == SEGV_PKUERR,
                       .address = (Addr)self->info._sifields._sigfault._addr};
}

/* A thread that came back by a stub still has the job's mask, and can leave with no system call. */
static SwitchWay prepare_to_leave(NativeThread *self, const Guest *guest)
{
    Switch *switching = &self->switching;
    UWord mask =
        core_job_mask(self->tid).sig[0] & core_mask().sig[0] & ~SIGNAL_BIT(core_own_signal());

    if (mask != switching->context.uc_sigmask.sig[0])
        native_block_signals(self->tid);
    switching->context.uc_sigmask.sig[0] = mask;
    switching->stub = SWITCH_NO_STUB;
    self->signal = 0;
    registers_from_guest(&switching->context.uc_mcontext, guest);
    return switching->has_job_mask ? SWITCH_JUMP : SWITCH_SIGRETURN;
}

NativeRun native_run(ThreadId tid, Guest *guest)
{
    NativeThread *self = threads[tid];
    Switch *switching = &self->switching;
    SwitchWay way = prepare_to_leave(self, guest);
    NativeRun run = {.stop = NATIVE_INTERRUPTED};

    if (self->has_signal)
        return run;
    self->location = IN_JOB;
    core_release_lock(tid);

    UWord tool_fs = switch_swap_fs(guest->guest_FS_CONST);
    ULong ticks = time_switch(switching, way);
    guest->guest_FS_CONST = switch_swap_fs(tool_fs);
    self->location = RETURNING;

    if (self->signal != 0) {
        run = explain_signal(self);
    } else if (switching->stub != SWITCH_NO_STUB) {
        /* As a breakpoint would leave it. */
        switching->context.uc_mcontext.rip = stub_sites[switching->stub] + 1;
        run.stop = NATIVE_SITE;
    }
    ULong switching_ticks = run.lost_ticks +
                            (way == SWITCH_SIGRETURN ? trap_ticks / 3 : stub_ticks / 2) +
                            (self->signal != 0 ? 2 * trap_ticks / 3 : stub_ticks / 2);
    run.ticks = ticks - VG_MIN(ticks, switching_ticks);
    run.lost_ticks = switching_ticks + stub_ticks; /* the lock and the registers take as long */

    core_acquire_lock(tid);
    self->location = IN_CORE;
    if (self->is_asked_to_stop)
        discard_stop_signal(self);
    registers_to_guest(guest, &switching->context.uc_mcontext);
    return run;
}
