/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What decides which variants of library code the job runs. */
#ifndef ALGPROF_VGTOOL_JOURNAL_PLATFORM_H
#define ALGPROF_VGTOOL_JOURNAL_PLATFORM_H

#include "pub_tool_basics.h"

/* Adds the processor and the tunables to the journal, before the job can change its environment. */
void platform_record(void);
/* The C library is not yet mapped when a program starts, so call this late. */
void platform_record_libc(void);
/* Its path, or NULL if it is not a shared library. */
const HChar *platform_find_libc(void);

#endif
