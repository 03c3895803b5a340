/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Client requests: algprof's own, callgrind's, and the monitor commands that come the same way. */
#ifndef ALGPROF_VGTOOL_REQUESTS_H
#define ALGPROF_VGTOOL_REQUESTS_H

#include "vgtool/base/text.h"

#include "pub_tool_basics.h"

/* Trusts no argument. */
Bool requests_handle(ThreadId tid, UWord *arguments, UWord *result);
/* The text of those in force, or NULL for the defaults. */
Text *requests_settings(void);

#endif
