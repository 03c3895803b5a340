/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The code at a segment's exit, which keeps the shadow stack in step. */
#ifndef ALGPROF_VGTOOL_TRANSLATE_EXITS_H
#define ALGPROF_VGTOOL_TRANSLATE_EXITS_H

#include "vgtool/translate/emitter.h"
#include "vgtool/translate/jump_targets.h"

#include "pub_tool_basics.h"

/*
 * Comes before the superblock's first instruction, which is at `address`. Returns the jump targets
 * for its final exit, or NULL if it needs none.
 */
JumpTargets *exits_prepare(Emitter *emitter, Addr address);

void exits_follow_side(Emitter *emitter, const IRStmt *exit);
void exits_follow_final(Emitter *emitter, JumpTargets *jumps);

#endif
