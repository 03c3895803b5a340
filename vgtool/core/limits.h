/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives the job the stack and the threads that it would have without Valgrind. */
#ifndef ALGPROF_VGTOOL_CORE_LIMITS_H
#define ALGPROF_VGTOOL_CORE_LIMITS_H

#include "pub_tool_basics.h"

/* The size for a table by ThreadId. VG_N_THREADS will not do, since it grows. */
extern UInt VG_(clo_max_threads);

/* The core keeps the job's limit on its stack to itself, so an exec would lose it. */
void limits_prepare_exec(void);

#endif
