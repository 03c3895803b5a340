/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads a superblock as a row of segments. A segment ends at an exit, so all of it runs or none,
 * and one counter will do for it. It also ends where an unrolled loop starts again.
 */
#ifndef ALGPROF_VGTOOL_TRANSLATE_SEGMENT_H
#define ALGPROF_VGTOOL_TRANSLATE_SEGMENT_H

#include "vgtool/base/memory.h"
#include "vgtool/costs/blocks.h"

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

typedef enum {
    ACCESS_FETCH,
    ACCESS_READ,
    ACCESS_WRITE,
} AccessKind;

typedef struct {
    AccessKind kind;
    Int statement;
    UInt instruction;
    IRExpr *address;
    UInt size;
    IRExpr *guard; /* or NULL. A guarded access is not in its Instruction's count */
} Access;

/* Valid until the next segment is read. */
typedef struct {
    const IRSB *superblock;
    Place place; /* of the superblock's first instruction */

    Int first, end;            /* statements; `end` is the one after it */
    Block *block;              /* the one before, if the segment is empty */
    Bool is_empty;             /* it has no cost */
    ARRAY_OF(Access) accesses; /* if caches are simulated */

    /* Of the superblock so far. */
    Addr last_instruction, next_instruction;
    Bool sets_stack_pointer, loads_stack_pointer;
} Segment;

/* `first` is the statement of the first instruction's mark. */
void segment_start(Segment *segment, const IRSB *superblock, Int first, Place place);
void segment_read_next(Segment *segment);

static inline Bool segment_is_last(const Segment *segment)
{
    return segment->end == segment->superblock->stmts_used;
}

/* The side exit at its end, or NULL. */
static inline const IRStmt *segment_exit(const Segment *segment)
{
    const IRStmt *next = segment_is_last(segment) ? NULL : segment->superblock->stmts[segment->end];

    return next && next->tag == Ist_Exit ? next : NULL;
}

#endif
