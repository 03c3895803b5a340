/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The superblock being built, and the counting that generated code does for itself. */
#ifndef ALGPROF_VGTOOL_TRANSLATE_EMITTER_H
#define ALGPROF_VGTOOL_TRANSLATE_EMITTER_H

#include "vgtool/translate/exit_counts.h"
#include "vgtool/translate/segment.h"

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

typedef struct {
    IRSB *out;
    Bool is_trace;
    Segment *segment;
    ExitCounts *counts; /* of the superblock that is being read, or NULL */

    /* For simulate.c. */
    UInt accesses;      /* since the clock was advanced */
    UWord fetched_line; /* last, or 0 */
} Emitter;

IRExpr *emit_read_stack_pointer(const Emitter *emitter);

/* Adds to a block's counter. */
void emit_count(const Emitter *emitter, Block *block, IRExpr *amount);
/* Counts one run of the block, unless it is a stub, and advances the clocks. */
void emit_run(Emitter *emitter, Block *block);

/* Has the superblock at `address` translated again once it is hot. */
void emit_countdown(const Emitter *emitter, Addr address);
void emit_increment(const Emitter *emitter, UInt *count);

#endif
