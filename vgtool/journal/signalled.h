/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records the signals by which a job ends its own processes, so that readers can tell that from a
 * crash, and from a kill that came from outside. */
#ifndef ALGPROF_VGTOOL_JOURNAL_SIGNALLED_H
#define ALGPROF_VGTOOL_JOURNAL_SIGNALLED_H

#include "pub_tool_basics.h"

/* Before, since a signal to the process's own group may end it too. */
void signalled_before_syscall(UInt number, const UWord *arguments);
/* The job's handler is about to get this signal. */
void signalled_handler(Int signal);
/* The process is about to die of this one. Its journal has been finished. */
void signalled_fatal(Int signal);

#endif
