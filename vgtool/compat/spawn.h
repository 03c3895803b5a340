/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * posix_spawn() makes a child that shares its memory, and that leaves the cause of a failure on the
 * parent's stack. Valgrind gives the child a copy instead, so what it writes there is carried back.
 */
#ifndef ALGPROF_VGTOOL_COMPAT_SPAWN_H
#define ALGPROF_VGTOOL_COMPAT_SPAWN_H

#include "pub_tool_basics.h"

void spawn_before_syscall(ThreadId tid, UInt number, const UWord *arguments);
void spawn_after_syscall(UInt number, SysRes result);

#endif
