/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives the job the stack that it would have without Valgrind, and names the limit of Valgrind's
 * that ends a job. The core's own message is lost among thousands of lines. */
#ifndef ALGPROF_VGTOOL_COMPAT_LIMITS_H
#define ALGPROF_VGTOOL_COMPAT_LIMITS_H

#include "pub_tool_basics.h"

void limits_init(void);
void limits_before_syscall(UInt number, const UWord *arguments);

/* A zeroed item for each ThreadId that there may be. Only those in use take memory. */
void *limits_table_by_thread(SizeT item_size);

#endif
