/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which inlined calls an instruction is part of. Each function is read when one of its addresses
 * is asked for. */
#ifndef ALGPROF_VGTOOL_SYMBOLS_INLINING_H
#define ALGPROF_VGTOOL_SYMBOLS_INLINING_H

#include "vgtool/symbols/sources.h"

#include "pub_tool_basics.h"

/* A call that the compiler replaced by the function's body. Lives for ever. */
typedef struct {
    UInt parent; /* the inlined call that it is written in, or 0 */
    Name function;
    Position call; /* its file has the Name that position_at() gives it */
} Inlining;

extern Bool inlining_is_read; /* --read-inline-info */

/* The id of the innermost one, or 0. The address's debug information must still be there. */
UInt inlining_at(Addr address);
Inlining inlining_by_id(UInt id);

void inlining_forget(Source *source);

#endif
