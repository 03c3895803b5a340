/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times calls by the processor's counter, since asking the kernel is as slow as a small read. */
#ifndef ALGPROF_VGTOOL_IO_CLOCK_H
#define ALGPROF_VGTOOL_IO_CLOCK_H

#include "pub_tool_basics.h"

/* An absolute clock does ask the kernel, and gives nanoseconds since 1970. */
void io_clock_init(Bool is_absolute);
ULong io_clock_now(void);
/* In nanoseconds. Each call is converted at once, so that all sums of them agree. */
ULong io_clock_since(ULong began);

#endif
