/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --collect-systime: the count and duration of system calls, charged to the instruction. */
#ifndef ALGPROF_VGTOOL_CONTROL_SYSTIME_H
#define ALGPROF_VGTOOL_CONTROL_SYSTIME_H

#include "vgtool/stacks/thread.h"

#include "pub_tool_basics.h"
#include "pub_tool_vki.h"

/* Generated code sets it to the block that ends in the system call. */
extern Block *systime_block;

void systime_begin(Thread *thread);
void systime_end(Thread *thread);

/* In nanoseconds. */
ULong systime_now(vki_clockid_t clock);

#endif
