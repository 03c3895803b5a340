/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows /tmp/perf-PID.map, in which a job names the code that it generates. Each line is
 * "START SIZE NAME", with both numbers in hexadecimal. The file is never changed or kept open.
 */
#ifndef ALGPROF_VGTOOL_SYMBOLS_PERF_MAP_H
#define ALGPROF_VGTOOL_SYMBOLS_PERF_MAP_H

#include "pub_tool_basics.h"

/* `end` is after `start`, and `name` is not empty. */
typedef void PerfMapVisitor(Addr start, Addr end, const HChar *name);

/* For a new process or program. What the file holds already is about an earlier one. */
void perf_map_start(void);

/* Whether a system call that has succeeded may have changed the file. */
Bool perf_map_may_change(UInt number, const UWord *arguments);

/* Visits the lines that are new. A line without its end waits for it, unless `is_last`. */
void perf_map_read(PerfMapVisitor *visit, Bool is_last);

/* Says so if there is a file that may not be read. */
void perf_map_warn_if_refused(void);

#endif
