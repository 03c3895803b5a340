/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * This process's journal, and the tool's messages to the user. Records wait in memory, and stay
 * there for as long as they cannot be written. docs/formats.md lists them.
 */
#ifndef ALGPROF_VGTOOL_JOURNAL_JOURNAL_H
#define ALGPROF_VGTOOL_JOURNAL_JOURNAL_H

#include "vgtool/base/text.h"

#include "pub_tool_basics.h"

/* Starts a journal: at the beginning, and again in a forked child. `settings` may be NULL. */
void journal_start(Text *settings);

/* Add the record's fields to the text, then call journal_end(). */
Text *journal_begin(const HChar *record);
void journal_end(void);
/* False if the records are still waiting. */
Bool journal_flush(void);

void journal_running(void);
/* From now on SIGKILL would lose something. Only the first call writes. */
void journal_collecting(void);
void journal_event_ended(void);
ULong journal_events_ended(void);
/* `how` is "exit", "exec" or "cut-short". */
void journal_finish(const HChar *how);

/* A warning that is kept with the run, and shown now unless `algprof run` will show it. */
void journal_warn(const HChar *format, ...) PRINTF_CHECK(1, 2);
/* A message that is shown and not kept. */
void journal_tell(const HChar *format, ...) PRINTF_CHECK(1, 2);

#endif
