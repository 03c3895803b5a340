/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs the job's own code untranslated wherever nothing is being counted. docs/fast-forward.md
 * explains the method. The rest of the tool sees only threads that are not `is_followed`.
 */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_FASTFORWARD_H
#define ALGPROF_VGTOOL_FASTFORWARD_FASTFORWARD_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

/* After the options are read. Sets `options.why_translated` if fast-forward cannot be used. */
void fastforward_init(void);

/* Goes before the tool's own instrumentation. False if there is to be none. */
Bool fastforward_instrument(IRSB **superblock, Addr start);
/* The same for the further superblocks of a trace, which are always instrumented. */
IRSB *fastforward_prepare(IRSB *superblock);

void fastforward_before_syscall(UInt number, const UWord *arguments);
void fastforward_after_syscall(UInt number, const UWord *arguments, SysRes result);
/* In the child. */
void fastforward_forked(void);

/* The job has named generated code that is watched, or has replaced some code's name. */
void fastforward_watch_generated(Addr entry);
void fastforward_unwatch_generated(Addr start, Addr end);

/* Tells the journal how much of the job has run in which way. */
void fastforward_record(void);

#endif
