/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The helpers that generated code calls for --heap. They note the arguments of a call to an
 * allocator, and when it returns, charge what it did to the instruction that called it. One
 * allocator often calls another, so only the outermost counts.
 */
#ifndef ALGPROF_VGTOOL_HEAP_HEAP_H
#define ALGPROF_VGTOOL_HEAP_HEAP_H

#include "vgtool/costs/blocks.h"
#include "vgtool/heap/allocators.h"

#include "pub_tool_basics.h"

/* At the first instruction of an allocator. The last three are its arguments. */
void heap_enter(const Allocator *allocator, const Function *function, UWord is_in_glibc,
                UWord first, SizeT size, SizeT count);

/* Stands in for flow_return(), at every return. */
void heap_return(Block *site, Addr target, Addr sp, UWord result);

/* For a process that collected costs. Warns if its allocations may have been missed. */
void heap_warn_if_unseen(void);

#endif
