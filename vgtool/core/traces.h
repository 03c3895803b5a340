/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has VEX make one translation of several superblocks. These are for use while instrumenting. */
#ifndef ALGPROF_VGTOOL_CORE_TRACES_H
#define ALGPROF_VGTOOL_CORE_TRACES_H

#include "pub_tool_basics.h"

#include "libvex.h"

/* False for the few translations that may not jump straight to others. */
Bool core_can_make_trace(void);

/* Makes this translation end also when the code from `start` to `end` goes. False if it cannot. */
Bool core_extend_trace(Addr start, Addr end);
/* The superblock that VEX would translate at `address`. Its temporaries follow those of `trace`. */
IRSB *core_read_superblock(Addr address, const IRSB *trace);
/* The last step, after which core_is_translating_trace() is true. */
IRSB *core_optimise_trace(IRSB *trace);
Bool core_is_translating_trace(void);

/* An address at which nothing lies but this translation, so that it can be discarded alone. */
Addr core_private_address(void);

/* For the rest of this folder. */
void traces_start(VexTranslateArgs *arguments);

#endif
