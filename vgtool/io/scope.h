/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which files get a record of their own. */
#ifndef ALGPROF_VGTOOL_IO_SCOPE_H
#define ALGPROF_VGTOOL_IO_SCOPE_H

#include "intervals/rules.h"

#include "pub_tool_basics.h"

typedef enum {
    FILE_NAMED,
    FILE_OTHER, /* beyond a limit */
    FILE_EXCLUDED,
    FILE_STREAM, /* a pipe, a socket, or something else that has no path */
    FILE_OF_TOOL,
} FileKind;

void scope_configure(const struct algprof_io_rules *rules);
/* Never FILE_OTHER. */
FileKind scope_kind_of(const HChar *path);

#endif
