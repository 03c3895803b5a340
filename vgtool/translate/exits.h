/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The code at a segment's exit, which keeps the shadow stack in step. */
#ifndef ALGPROF_VGTOOL_TRANSLATE_EXITS_H
#define ALGPROF_VGTOOL_TRANSLATE_EXITS_H

#include "vgtool/translate/emitter.h"

#include "pub_tool_basics.h"

void exits_follow_side(Emitter *emitter, const IRStmt *exit);
/* Sets where `out` goes next. In a trace, that is a constant wherever one target is common.
 * `return_address` is that of the trace's innermost call, or 0. */
void exits_follow_final(Emitter *emitter, Addr return_address);

#endif
