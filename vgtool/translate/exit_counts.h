/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How often a superblock runs, and where it goes. It counts these until it is hot, and is then
 * translated again as the start of a trace. None of this has to do with windows. */
#ifndef ALGPROF_VGTOOL_TRANSLATE_EXIT_COUNTS_H
#define ALGPROF_VGTOOL_TRANSLATE_EXIT_COUNTS_H

#include "pub_tool_basics.h"

#define TARGETS_KEPT 4

/* Where an indirect jump, call or return goes, the commonest first. */
typedef struct {
    Addr addresses[TARGETS_KEPT];
    UInt votes[TARGETS_KEPT];
} Targets;

typedef struct {
    Int runs_left;    /* until it is hot, when this is negative */
    UInt runs_before; /* up to when it last began to count down */
    UInt runs_to_end; /* past all of its side exits */
    Targets *targets; /* NULL if it ends in a plain jump or call */
} ExitCounts;

/* For the superblock that begins at this address. They live for ever. */
ExitCounts *exit_counts_at(Addr address);
/* NULL if it has not been translated. */
ExitCounts *exit_counts_find(Addr address);

static inline Bool exit_counts_are_hot(const ExitCounts *counts)
{
    return counts->runs_left < 0;
}

/* Whether it has run often enough for its counts to say where it goes. */
Bool exit_counts_are_enough(const ExitCounts *counts);
/* A count as a share of its runs. */
UInt exit_counts_percent(const ExitCounts *counts, UInt count);
/* The target of this rank if a trace should test for it, and otherwise 0. */
Addr exit_counts_common_target(const ExitCounts *counts, UInt rank);
/* A trace now runs it, so it needs none of its own unless it becomes hot again. */
void exit_counts_restart(ExitCounts *counts);

/* For generated code to call. */
void targets_vote(Targets *targets, Addr target);

/* A variable that holds `target` until the code there goes, or NULL if there are too many. */
const Addr *target_variable(Addr target);
void targets_forget(Addr start, Addr end);

#endif
