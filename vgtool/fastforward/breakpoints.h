/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The processor's own breakpoints, which stop a thread and leave the code as it is. There are only
 * four, and each thread must set them for itself.
 */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_BREAKPOINTS_H
#define ALGPROF_VGTOOL_FASTFORWARD_BREAKPOINTS_H

#include "pub_tool_basics.h"

/* The si_code of their SIGTRAP. */
#define TRAP_PERF 6
/* A stop takes this long in a virtual machine, whose host sees it first. */
#define BREAKPOINT_TICKS 30000

UInt breakpoints_free(void);
void breakpoints_add(Addr address);
void breakpoints_remove(Addr start, Addr end);

/* The running thread calls this before it runs untranslated. Returns an address at which the kernel
 * would not set one, or 0. */
Addr breakpoints_set(ThreadId tid);
/* The thread is new or has forked, or those that it set have been turned off. */
void breakpoints_reset(ThreadId tid);

#endif
