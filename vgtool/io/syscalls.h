/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which system calls are I/O, and what their arguments mean. Both are for the running thread. */
#ifndef ALGPROF_VGTOOL_IO_SYSCALLS_H
#define ALGPROF_VGTOOL_IO_SYSCALLS_H

#include "pub_tool_basics.h"

void io_before_syscall(UInt number, const UWord *arguments);
void io_after_syscall(const UWord *arguments, SysRes result);

#endif
