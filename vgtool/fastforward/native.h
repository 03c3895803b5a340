/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs a thread untranslated, and gets control back. It comes back by a signal, or by a jump to a
 * stub. The kernel's Syscall User Dispatch turns each system call that it makes into a signal.
 */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_NATIVE_H
#define ALGPROF_VGTOOL_FASTFORWARD_NATIVE_H

#include "vgtool/core/core.h"

/* Returns why this machine cannot do it, or NULL. */
const HChar *native_init(void);

/* A thread calls this from the dispatcher before its first run, and again in a forked child.
 * False if the kernel refuses. */
Bool native_prepare_thread(ThreadId tid);
void native_forked(void);

#define SYSCALL_SIZE 2
#define PR_SET_SYSCALL_USER_DISPATCH 59

typedef enum {
    NATIVE_INTERRUPTED, /* by a signal for the job, or by native_stop_thread() */
    NATIVE_SYSTEM_CALL, /* it is just past the instruction, which has not been carried out */
    NATIVE_SITE,        /* it is one byte into a breakpoint, or into a jump to a stub */
    NATIVE_BREAKPOINT,  /* it is at one of the processor's own */
    NATIVE_FAULT,
} NativeStop;

typedef struct {
    NativeStop stop;
    Bool could_not_fetch, could_not_read_code; /* for a fault at `address` */
    Addr address;
    ULong ticks;      /* that the job ran for */
    ULong lost_ticks; /* on the way out and back */
} NativeRun;

/* Releases the core's lock meanwhile. The guest state is right before and after. */
NativeRun native_run(ThreadId tid, Guest *guest);

Bool native_is_running(ThreadId tid);
/* When this returns, the thread will run no more of the job's code until it has had the lock. */
void native_stop_thread(ThreadId tid);

/* A thread that came back by a stub takes signals, and holds them, until this is called. That
 * must be before it makes a system call for the job. */
void native_block_signals(ThreadId tid);

/* Whether the thread has taken a signal that the core should be asked to deliver. */
Bool native_has_signal(ThreadId tid, Bool will_be_asked);

/* The address to jump to from `site`, with all registers intact; 0 if there are no more. */
Addr native_stub_for(Addr site);

/* Called when Valgrind's own code has read a page that only the processor may read. */
extern Bool (*native_on_code_read)(Addr address);

/* For CoreHooks. */
void native_signal(Int number, vki_siginfo_t *info, struct vki_ucontext *context);
Bool native_take_signal(const vki_sigset_t *set, vki_siginfo_t *info);
Bool native_interrupt(void);
Int native_kernel_tid(void);
extern Bool native_is_forking; /* so that the id may change */

#endif
