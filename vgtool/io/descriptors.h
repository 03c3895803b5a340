/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the job's descriptors refer to. One that was not seen being opened is looked up when it is
 * first used, and so is a name, so those that never matter cost nothing.
 */
#ifndef ALGPROF_VGTOOL_IO_DESCRIPTORS_H
#define ALGPROF_VGTOOL_IO_DESCRIPTORS_H

#include "vgtool/io/files.h"

#include "pub_tool_basics.h"

/* An open file, as duplicates share it. */
typedef struct Description {
    UInt references;
    Bool appends;
    ULong offset;
    UWord private_until; /* this fork; after it another process may move the offset */
    Sequence sequence;

    /* After descriptor_name(). */
    FileName name;
    UWord named_at;   /* a files_generation */
    ULong block_size; /* 0 if it has no offsets */
} Description;

/* NULL if it is not open. Release the result, which outlives a close by another thread. */
Description *descriptor_hold(Int fd);
void descriptor_release(Description *description);
FileName descriptor_name(Description *description, Int fd);

/* Where an access of `size` began, which has just moved the offset. */
ULong descriptor_advance(Description *description, Int fd, Direction direction, ULong size);

void descriptor_opened(Int fd, UWord flags);
void descriptor_duplicated(Int from, Int to);
void descriptors_closed(UInt first, UInt last);
/* In both processes. */
void descriptors_forked(void);

#endif
