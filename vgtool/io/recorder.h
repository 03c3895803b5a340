/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a finished system call into costs, if it is in scope. */
#ifndef ALGPROF_VGTOOL_IO_RECORDER_H
#define ALGPROF_VGTOOL_IO_RECORDER_H

#include "vgtool/io/descriptors.h"
#include "vgtool/io/shares.h"

#include "pub_tool_basics.h"

/* In place of an offset: the access began at the descriptor's own, and has moved it. */
#define AT_OWN_OFFSET (~0ULL)

typedef struct {
    IoOwner owner;
    Bool is_in_scope;
    ULong began, duration;
} Call;

void recorder_configure(enum algprof_io_scope chosen);
/* Notices whether the job has begun to report hooks. */
void recorder_update_scope(void);
/* Whether all that it has recorded counts only if no other process reports any. */
Bool recorder_is_unsure(void);

/* For the running thread. */
Bool recorder_find_owner(IoOwner *owner);

/* `description` may be NULL. */
void recorder_access(const Call *call, Description *description, Int fd, Direction direction,
                     ULong offset, ULong size);
/* For a call that is in scope, and moves no data. */
void recorder_count(const Call *call, FileName name, IoMetric metric, ULong bytes_mapped);

#endif
