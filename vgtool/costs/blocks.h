/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Blocks of straight-line code. Generated code only counts how often each one runs; what that cost,
 * and on which lines, is worked out from these descriptions when a dump is written.
 */
#ifndef ALGPROF_VGTOOL_COSTS_BLOCKS_H
#define ALGPROF_VGTOOL_COSTS_BLOCKS_H

#include "vgtool/base/arch.h"
#include "vgtool/symbols/functions.h"

#include "pub_tool_basics.h"

typedef struct {
    UChar size;
    UChar reads, writes; /* data accesses, if caches are simulated */
    /* It began in the block before, which counted it: it has an exit in its middle. */
    Bool is_continued : 1;
    Bool is_conditional_branch : 1;
    Bool is_indirect_branch : 1;
    Bool is_division : 1; /* if those are counted */
} Instruction;

/* Where an instruction was written. */
typedef struct {
    Position position;
    UInt inlining; /* its id, or 0 */
    UInt end;      /* the next instruction of the block that was written elsewhere, or its length */
} SourceLine;

typedef enum {
    BLOCK_CODE,
    BLOCK_STUB,     /* in the PLT; never counted itself */
    BLOCK_STUB_USE, /* a stub's instructions, charged to the last one of `origin` */
    BLOCK_SITE,     /* one instruction that leads to another function; never counted itself */
    BLOCK_JUMP,     /* no instructions: counts the jumps from `origin` to `address` */
} BlockKind;

/* Lives for ever, since costs may refer to it after its code has gone. */
typedef struct Block {
    Addr address;
    Addr bias; /* of its object */
    Function *function;
    struct Block *origin;
    SourceLine *lines; /* NULL until it is needed */
    UInt id;           /* from 1 */
    UInt slot;         /* in the counters of its function, or 0 until it is counted */
    UChar kind;
    UChar length;
    Bool ends_in_call : 1;
    Bool loads_stack_pointer : 1; /* from something other than the stack pointer */
    Instruction instructions[];
} Block;

#define BLOCK_MAX_LENGTH 255
/* Of ids. Valgrind's translation table holds two million blocks. */
#define BLOCK_LIMIT (1UL << 25)

/* The block that is equal to `shape` and `instructions`: a retranslation finds the one it had. */
Block *block_get(const Block *shape, const Instruction *instructions);
Block *block_stub_use(const Block *stub, Block *caller);
/* The same for a stub that is not run at all, since its caller does its work. */
Block *block_stub_bypass(Addr address, const Stub *stub, Block *caller);
Block *block_jump(Block *origin, Addr target);
/* Its last instruction. Several blocks may end in that, by where their translations began. */
Block *block_site(Block *block);
Block *block_by_id(UInt id);

/* The address after its last instruction. */
Addr block_end(const Block *block);
/* Of each instruction; for a BLOCK_JUMP, of the target. */
const SourceLine *block_lines(Block *block);

/* To be called while the object's debug information is still there. */
void blocks_unload(Object *object);

#endif
