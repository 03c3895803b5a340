/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which inlined calls an instruction is part of. The core knows with --read-inline-info=yes. */
#ifndef ALGPROF_VGTOOL_SYMBOLS_INLINING_H
#define ALGPROF_VGTOOL_SYMBOLS_INLINING_H

#include "vgtool/symbols/functions.h"

#include "pub_tool_basics.h"

/* A call that the compiler replaced by the function's body. Lives for ever. */
typedef struct {
    UInt parent; /* the inlined call that it is written in, or 0 */
    Name function;
    Position call; /* the core gives its file no directory, unless --fullpath-after asks for one */
} Inlining;

/* The id of the innermost one, or 0. The address's debug information must still be there. */
UInt inlining_at(Addr address);
Inlining inlining_by_id(UInt id);

#endif
