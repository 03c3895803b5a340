/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Feeds the cache and branch simulators from generated code, and charges what they report. */
#ifndef ALGPROF_VGTOOL_TRANSLATE_SIMULATE_H
#define ALGPROF_VGTOOL_TRANSLATE_SIMULATE_H

#include "vgtool/translate/emitter.h"

#include "pub_tool_basics.h"

void simulate_access(Emitter *emitter, const Block *block, const Access *access);
/* The accesses of a stub that is bypassed. */
void simulate_stub(Emitter *emitter, const Block *use, Addr table_entry);
/* For a segment that is not empty, just before its exit. */
void simulate_segment_end(Emitter *emitter);

#endif
