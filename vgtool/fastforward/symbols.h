/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Puts off the reading of each object's symbols until they are needed. Reading them all takes
 * longer than many jobs do.
 */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_SYMBOLS_H
#define ALGPROF_VGTOOL_FASTFORWARD_SYMBOLS_H

#include "vgtool/core/core.h"

/* `fd` is the job's descriptor of the file, or -1. */
void symbols_mapped(const NSegment *segment, Int fd);
void symbols_unmapped(Addr start, SizeT size);

/* For the object at this address: everything, or at least its symbol table. The latter gives NULL
 * if there is none, and is valid until the next call. */
void symbols_read(Addr address);
const DebugInfo *symbols_read_names(Addr address);

#endif
