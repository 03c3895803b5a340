/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The core gives a signal handler only the integer registers, and takes back only those. These
 * add the flags and the x87 and SSE registers. `context` is the address of a handler's ucontext. */
#ifndef ALGPROF_VGTOOL_CORE_HANDLER_CONTEXT_H
#define ALGPROF_VGTOOL_CORE_HANDLER_CONTEXT_H

#include "pub_tool_basics.h"

void handler_context_fill(ThreadId tid, Addr context);

/* After the core has restored the interrupted registers. */
void handler_context_apply(ThreadId tid, Addr context);

#endif
