/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The life of the process: its start, forks, execs, unloaded libraries and end. */
#ifndef ALGPROF_VGTOOL_PROCESS_H
#define ALGPROF_VGTOOL_PROCESS_H

#include "pub_tool_basics.h"

/* Registers the callbacks, before the options are read. */
void process_track(void);
void process_start(void);
void process_finish(Int exit_code);

#endif
