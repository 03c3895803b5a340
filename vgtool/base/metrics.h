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

/* A cost is an array with a column for each metric in use. Column 0 is always Ir. */
typedef struct {
    UInt count;
    UInt column[METRIC_LIMIT];       /* by Metric */
    const HChar *name[METRIC_LIMIT]; /* by column */
    Bool code_moves_others;          /* generated code advances more clocks than Ir's */

    /*
     * The clock: the cost of all threads since the start, collected or not. Every inclusive cost
     * is a difference of two readings. While generated code runs, it keeps Ir in the thread's
     * shadow registers instead, and passes it to its helpers.
     */
    ULong now[METRIC_LIMIT];
} Metrics;

extern Metrics metrics;

/* What generated code finds in the first shadow of the registers. It is written whenever a thread
 * starts to run, so it does not matter that the core copies it and rolls it back. */
typedef struct {
    ULong *slots; /* of the running context's counters */
    ULong clock;
} ShadowRegisters;

extern ShadowRegisters *shadow_registers; /* the running thread's */

/* Chooses the columns, from the options. */
void metrics_init(void);

#endif
