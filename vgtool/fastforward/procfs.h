/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a job that looks at itself through /proc from seeing what was done to its code. */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_PROCFS_H
#define ALGPROF_VGTOOL_FASTFORWARD_PROCFS_H

#include "pub_tool_basics.h"

/* The job has opened the file whose name is at this address. */
void procfs_opened(Addr path_address, Int fd);
/* The same, but also for a job that is translated throughout. */
void procfs_correct_maps(Addr path_address, Int fd);

#endif
