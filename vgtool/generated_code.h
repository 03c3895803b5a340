/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the rest of the tool in step with the job's perf map, which names the code it generates. */
#ifndef ALGPROF_VGTOOL_GENERATED_CODE_H
#define ALGPROF_VGTOOL_GENERATED_CODE_H

#include "pub_tool_basics.h"

void generated_code_before_translating(Addr address);
/* For a system call that has succeeded. */
void generated_code_after_syscall(UInt number, const UWord *arguments);
/* Before the last dump. */
void generated_code_finish(void);

#endif
