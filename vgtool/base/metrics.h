/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is measured, and how much of it the process has done so far. */
#ifndef ALGPROF_VGTOOL_BASE_METRICS_H
#define ALGPROF_VGTOOL_BASE_METRICS_H

#include "pub_tool_basics.h"

/* In the order of callgrind's columns, and then our own. */
typedef enum {
    METRIC_IR,
    METRIC_DR,
    METRIC_DW,
    METRIC_I1MR,
    METRIC_D1MR,
    METRIC_D1MW,
    METRIC_ILMR,
    METRIC_DLMR,
    METRIC_DLMW,
    METRIC_BC,
    METRIC_BCM,
    METRIC_BI,
    METRIC_BIM,
    METRIC_SYS_COUNT,
    METRIC_SYS_TIME,
    METRIC_SYS_CPU_TIME,
    METRIC_DIV,
    METRIC_ALLOCS,
    METRIC_FREES,
    METRIC_ALLOC_BYTES,
    METRIC_LIMIT
} Metric;

#define METRICS_MOST_INLINE (METRIC_DW + 1)

/* A cost is an array with a column for each metric in use. Column 0 is always Ir. */
typedef struct {
    UInt count;
    UInt column[METRIC_LIMIT];       /* by Metric */
    const HChar *name[METRIC_LIMIT]; /* by column */
    UInt inline_count; /* of the first columns, which generated code advances itself */

    /*
     * The clock: the cost of all threads since the start, collected or not. Every inclusive cost
     * is a difference of two readings.
     */
    ULong now[METRIC_LIMIT];
} Metrics;

extern Metrics metrics;

/* Chooses the columns, from the options. */
void metrics_init(void);

#endif
