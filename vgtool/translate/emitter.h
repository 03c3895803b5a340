/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The superblock being built, and the counting that generated code does for itself. */
#ifndef ALGPROF_VGTOOL_TRANSLATE_EMITTER_H
#define ALGPROF_VGTOOL_TRANSLATE_EMITTER_H

#include "vgtool/translate/segment.h"

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

typedef struct {
    IRSB *out;
    Int shadow_offset; /* of the ShadowRegisters in the guest state */
    const Segment *segment;
    Bool is_unrolled;
    IRExpr *slots, *clock; /* NULL until they are needed */
    const Block *counted;  /* last, which an unrolled loop will count again */
    IRExpr *count;         /* its counter's value */
} Emitter;

IRExpr *emit_read_clock(Emitter *emitter);
IRExpr *emit_read_stack_pointer(const Emitter *emitter);

/* Adds to a block's counter. */
void emit_count(Emitter *emitter, Block *block, IRExpr *amount);
void emit_advance_clock(Emitter *emitter, UInt instructions);
/* Both of those, for one run of the block. */
void emit_run(Emitter *emitter, Block *block, UInt instructions);

#endif
