/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the job's system calls do to files, by file and by component. docs/io.md has the
 * definitions. Until I/O is enabled, all of this does nothing.
 */
#ifndef ALGPROF_VGTOOL_IO_IO_H
#define ALGPROF_VGTOOL_IO_IO_H

#include "intervals/rules.h"

#include "pub_tool_basics.h"

extern Bool io_is_enabled;

/* Whenever settings come into force. The first that have an [io] section stay in force. */
void io_configure(const struct algprof_rules *all);

/* Writes what has been counted since the last time, as belonging to this dump, or to none for 0. */
void io_commit(UInt part);
/* Forgets it instead. */
void io_zero(void);
/* In a child, which starts with no record. */
void io_forked(void);
/* Whether anything has been committed. */
Bool io_has_records(void);

#endif
