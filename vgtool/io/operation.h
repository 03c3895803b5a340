/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is counted, and one system call's part in it. */
#ifndef ALGPROF_VGTOOL_IO_OPERATION_H
#define ALGPROF_VGTOOL_IO_OPERATION_H

#include "vgtool/base/text.h"

#include "pub_tool_basics.h"

typedef enum {
    IO_READ,
    IO_WRITE,
    IO_DIRECTIONS
} Direction;

/* A metric of reads is followed by that of writes, so add a Direction to it. */
typedef enum {
    IO_OPENS,
    IO_ACCESSES,
    IO_BYTES = IO_ACCESSES + IO_DIRECTIONS,
    IO_SEQUENTIAL = IO_BYTES + IO_DIRECTIONS,
    IO_CONSECUTIVE = IO_SEQUENTIAL + IO_DIRECTIONS,
    IO_SWITCHES = IO_CONSECUTIVE + IO_DIRECTIONS,
    IO_UNALIGNED,
    IO_SEEKS,
    IO_STATS,
    IO_MMAPS,
    IO_BYTES_MAPPED,
    IO_SYNCS,
    IO_RENAMES,
    IO_FAILED_OPENS,
    IO_FAILED_STATS,
    IO_TIME, /* these last are in nanoseconds */
    IO_META_TIME = IO_TIME + IO_DIRECTIONS,
    IO_METRICS
} IoMetric;

typedef struct {
    ULong of[IO_METRICS];
} IoCosts;

typedef struct {
    UInt count;
    struct {
        IoMetric metric;
        ULong amount;
    } charges[8];

    /* Of a read or write. */
    Bool moves_data;
    Direction direction;
    ULong offset, size, stride, duration;
} Operation;

static inline void operation_charge(Operation *operation, IoMetric metric, ULong amount)
{
    operation->charges[operation->count].metric = metric;
    operation->charges[operation->count++].amount = amount;
}

static inline void operation_add_to(const Operation *operation, IoCosts *costs)
{
    for (UInt i = 0; i < operation->count; i++)
        costs->of[operation->charges[i].metric] += operation->charges[i].amount;
}

/* As fields of a record. */
void operation_add_names(Text *record);
void operation_add_costs(Text *record, const IoCosts *costs);

#endif
