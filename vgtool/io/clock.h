/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The time that system calls take. Asking the kernel twice would cost as much as a small read. */
#ifndef ALGPROF_VGTOOL_IO_CLOCK_H
#define ALGPROF_VGTOOL_IO_CLOCK_H

#include "pub_tool_basics.h"

/* With `is_absolute`, a tick is a nanosecond since 1970, and the kernel is asked after all. */
void io_clock_init(Bool is_absolute);
ULong io_clock_now(void);

/* Measures the length of a tick, for what follows. */
void io_clock_calibrate(void);
ULong io_clock_nanoseconds(ULong ticks);

#endif
