/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The core cannot return from an exec that the kernel refuses, nor start every kind of program. */
#ifndef ALGPROF_VGTOOL_COMPAT_EXEC_H
#define ALGPROF_VGTOOL_COMPAT_EXEC_H

#include "pub_tool_basics.h"

/* The error that execve() would give, or 0. The two lists are the job's. */
Int exec_predict_error(const HChar *path, Addr arguments, Addr environment);

/* Warns if not. */
Bool exec_can_trace(const HChar *path);

#endif
