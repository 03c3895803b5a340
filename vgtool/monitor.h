/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The monitor commands, which vgdb, and so `algprof control`, sends to a running job. */
#ifndef ALGPROF_VGTOOL_MONITOR_H
#define ALGPROF_VGTOOL_MONITOR_H

#include "pub_tool_basics.h"

/* The costs must have been settled. False if the command is not the tool's. */
Bool monitor_command(const HChar *line);

#endif
