/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Decides how a thread runs next, each time that the scheduler lets it:
 *
 *   translated   and followed, as without fast-forward: in a window, or where it stops too often
 *   untranslated until it makes a system call, reaches a site, faults, or is sent a signal
 *   by steps     of translated code that is not instrumented, over what the processor may not run
 */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_DISPATCH_H
#define ALGPROF_VGTOOL_FASTFORWARD_DISPATCH_H

#include "vgtool/core/core.h"

extern ULong dispatch_native_runs;
extern ULong dispatch_blocks_outside; /* that have run translated outside windows */

/* Until some thread has had to be followed, no translation is instrumented or needs symbols. */
extern Bool dispatch_has_followed;
/* Then the stack pointer does not show that a thread is on its own stack. */
extern Bool dispatch_expects_coroutines;

void dispatch_init(void);
void dispatch_forked(void);

/* For CoreHooks. */
Outcome dispatch(Guest *guest, Addr translation);
Bool dispatch_is_outside(ThreadId tid);

void dispatch_stop_all(void);
/* Translates the rest of the job, and says why. */
void dispatch_give_up(const HChar *cause);

#endif
