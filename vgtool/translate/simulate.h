/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Feeds the cache and branch simulators from generated code, and charges what they report. */
#ifndef ALGPROF_VGTOOL_TRANSLATE_SIMULATE_H
#define ALGPROF_VGTOOL_TRANSLATE_SIMULATE_H

#include "vgtool/translate/emitter.h"

#include "pub_tool_basics.h"

/* For one superblock. All but `emitter` starts zeroed. */
typedef struct {
    Emitter *emitter;
    IRExpr *directories, *start_time; /* NULL until they are needed */
    UInt accesses;
    UWord lines_fetched_to;
} Simulation;

void simulate_access(Simulation *simulation, const Block *block, const Access *access);
/* For a segment that is not empty, just before its exit. */
void simulate_segment_end(Simulation *simulation, const Segment *segment);

#endif
