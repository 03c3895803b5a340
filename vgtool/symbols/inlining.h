/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which inlined calls an instruction is part of. The core's reader takes all of every object when
 * it is loaded. This reads an object's units and functions one by one, as their addresses are asked
 * for. */
#ifndef ALGPROF_VGTOOL_SYMBOLS_INLINING_H
#define ALGPROF_VGTOOL_SYMBOLS_INLINING_H

#include "vgtool/core/core.h"
#include "vgtool/symbols/functions.h"

#include "pub_tool_basics.h"

/* A call that the compiler replaced by the function's body. Lives for ever. */
typedef struct {
    UInt parent; /* the inlined call that it is written in, or 0 */
    Name function;
    Position call; /* its file has the Name that position_at() gives it */
} Inlining;

/* The id of the innermost one, or 0. The address's debug information must still be there. */
UInt inlining_at(Addr address);
Inlining inlining_by_id(UInt id);

/* While the core is reading the object's lines. This only keeps its files at hand. */
void inlining_add_object(const DebugInfo *object, const LineSections *sections);
void inlining_remove_object(const DebugInfo *object);

#endif
