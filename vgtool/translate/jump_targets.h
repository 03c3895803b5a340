/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where the hot indirect transfers go: returns, virtual calls, switches and calls through the PLT.
 *
 * The core sends all of these through one table lookup and one indirect jump, which the processor
 * often mispredicts. So a block that ends in one first watches its targets, and once it has proved
 * hot has itself translated again, with a direct exit to the commonest. That wins back most of what
 * counting costs. It happens once to a block, and has nothing to do with windows.
 */
#ifndef ALGPROF_VGTOOL_TRANSLATE_JUMP_TARGETS_H
#define ALGPROF_VGTOOL_TRANSLATE_JUMP_TARGETS_H

#include "pub_tool_basics.h"

#define JUMP_TARGETS_KEPT 4

typedef struct JumpTargets {
    UWord runs_left;                 /* to watch */
    Addr targets[JUMP_TARGETS_KEPT]; /* the commonest first */
    UInt votes[JUMP_TARGETS_KEPT];
    struct JumpTargets *next_finished;
} JumpTargets;

/* For the superblock that begins at this address. Lives for ever. */
JumpTargets *jump_targets_at(Addr address);

static inline Bool jump_targets_are_known(const JumpTargets *jumps)
{
    return jumps->runs_left == 0;
}

/* For generated code to call, until the targets are known. */
void jump_targets_watch(JumpTargets *jumps, Addr target);

/* The commonest target for `rank` 0, and so on; 0 if that is not known, or too rare to test for. */
Addr jump_target_by_rank(const JumpTargets *jumps, UInt rank);

/* Zeroes the targets that lie in code which has gone, so generated code must test them in place. */
void jump_targets_forget(Addr start, Addr end);

#endif
