/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sizes of the blocks of memory that were allocated in windows, and have not been seen to be
 * freed. One that is freed outside a window stays here until its address is used again.
 */
#ifndef ALGPROF_VGTOOL_HEAP_LIVE_H
#define ALGPROF_VGTOOL_HEAP_LIVE_H

#include "pub_tool_basics.h"

/* `is_from_glibc` says that the call went through the C library's allocator. */
void live_add(Addr address, SizeT size, Bool is_from_glibc);
/* Forgets a block that is about to be freed, and returns its size; 0 if that is not known. */
SizeT live_take(Addr address);

#endif
