/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The files that have records, within MaxRecords and MaxMemory. Whatever has none of its own goes
 * to one of a few files that stand for many, so the totals are always exact.
 */
#ifndef ALGPROF_VGTOOL_IO_FILES_H
#define ALGPROF_VGTOOL_IO_FILES_H

#include "vgtool/costs/collected.h"
#include "vgtool/io/record.h"
#include "vgtool/io/scope.h"

#include "pub_tool_basics.h"

/* How the last accesses ended. Zeroed, there have been none. */
typedef struct {
    ULong ends[IO_DIRECTIONS];
    Bool has_accessed[IO_DIRECTIONS];
    Direction last;
} Sequence;

typedef struct {
    const HChar *path; /* without secrets; empty unless it is FILE_NAMED */
    FileKind kind;
    UInt id; /* from 1 */
    Sequence sequence;
    Bool is_in_trace;
} File;

/* A path, once it has been looked up. It holds as long as files_generation stays the same. */
typedef struct {
    File *file;
    UWord hash; /* of the path */
} FileName;

extern UWord files_generation;

void files_configure(const struct algprof_io_rules *rules);
FileName files_find(const HChar *path);

/* The record to add to, and the file that it is of. For a NULL component see IoOwner. */
Record *files_record(FileName name, Component *component, File **file);

/* Each of these empties the records. The last also forgets which files had one, and must
 * come before any is looked up. */
void files_write(Bool is_unsure);
void files_zero(void);
void files_forget(void);

#endif
