/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Every read and write, streamed to a file of this process's own. docs/formats.md describes it. */
#ifndef ALGPROF_VGTOOL_IO_TRACE_H
#define ALGPROF_VGTOOL_IO_TRACE_H

#include "vgtool/io/files.h"
#include "vgtool/io/shares.h"

#include "pub_tool_basics.h"

extern Bool trace_is_enabled;

void trace_add(File *file, const IoOwner *owner, const Operation *operation, ULong began);
void trace_flush(void);
void trace_forked(void);

#endif
