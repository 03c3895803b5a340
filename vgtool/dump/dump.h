/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which costs go into a dump, and under what name. The costs must have been settled. A dump that
 * cannot be written is reported, and its costs go into the next.
 */
#ifndef ALGPROF_VGTOOL_DUMP_DUMP_H
#define ALGPROF_VGTOOL_DUMP_DUMP_H

#include "vgtool/costs/events.h"

#include "pub_tool_basics.h"

/* At the beginning, and again in a forked child. */
void dump_start(void);

/* `ended` is the event that this dump is for, or NULL. Returns whether it was written. */
Bool dump_now(const HChar *causes, Event *ended);

typedef enum {
    DUMP_AT_EXIT,
    DUMP_CUT_SHORT,
    DUMP_BEFORE_EXEC,
} LastDump;

/* Dumps whatever is left, if anything is. */
void dump_last(LastDump why);

/* Forgets every cost that has not been written. */
void dump_zero(void);

/* For costs that are kept elsewhere. `part` is the dump's number, or 0 after the last. */
extern void (*dump_on_written)(UInt part);
extern void (*dump_on_zero)(void);

typedef struct {
    UInt parts; /* the number of the last dump, counted on across an exec for callgrind's names */
    UInt lost;
    ULong instructions; /* in the dumps that were written */
} DumpTotals;

extern DumpTotals dump_totals;

#endif
