/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/translate/exit_counts.h"

#include "vgtool/base/memory.h"
#include "vgtool/base/options.h"
#include "vgtool/symbols/objects.h"

/* Of the runs, what a target must have had to be worth a test. */
#define COMMON_PERCENT 6

#define MOST_VARIABLES (1 << 18)
#define NO_TARGET 0x8badf00d8badf00dUL /* not 0, which a broken program may well call */

static Addr variables[MOST_VARIABLES];
static UInt variable_count;
static Map variables_by_target;

ExitCounts *exit_counts_at(Addr address)
{
    ExitCounts **counts = (ExitCounts **)map_at(&object_at(address)->exit_counts, address);

    if (!*counts) {
        *counts = memory_permanent(sizeof(ExitCounts));
        (*counts)->runs_left = options.runs_until_hot;
    }
    return *counts;
}

ExitCounts *exit_counts_find(Addr address)
{
    return address != 0 ? (ExitCounts *)map_get(&object_at(address)->exit_counts, address) : NULL;
}

static UInt runs(const ExitCounts *counts)
{
    return counts->runs_before + options.runs_until_hot - counts->runs_left;
}

Bool exit_counts_are_enough(const ExitCounts *counts)
{
    return runs(counts) * 100UL >= (UWord)options.runs_until_hot;
}

UInt exit_counts_percent(const ExitCounts *counts, UInt count)
{
    return VG_MIN(count * 100UL / (runs(counts) + 1UL), 100);
}

void exit_counts_restart(ExitCounts *counts)
{
    if (exit_counts_are_hot(counts))
        return;
    counts->runs_before = runs(counts);
    counts->runs_left = options.runs_until_hot;
}

static void add_vote(Targets *targets, UInt rank)
{
    Addr target = targets->addresses[rank];
    UInt votes = targets->votes[rank] + 1;

    for (; rank > 0 && targets->votes[rank - 1] < votes; rank--) {
        targets->addresses[rank] = targets->addresses[rank - 1];
        targets->votes[rank] = targets->votes[rank - 1];
    }
    targets->addresses[rank] = target;
    targets->votes[rank] = votes;
}

/* Misra and Gries's count of the frequent items in a stream. */
void targets_vote(Targets *targets, Addr target)
{
    for (UInt i = 0; i < TARGETS_KEPT; i++) {
        if (targets->addresses[i] == target || targets->votes[i] == 0) {
            targets->addresses[i] = target;
            add_vote(targets, i);
            return;
        }
    }
    for (UInt i = 0; i < TARGETS_KEPT; i++)
        targets->votes[i]--;
}

Addr exit_counts_common_target(const ExitCounts *counts, UInt rank)
{
    const Targets *targets = counts->targets;

    return targets && exit_counts_percent(counts, targets->votes[rank]) >= COMMON_PERCENT
               ? targets->addresses[rank]
               : 0;
}

const Addr *target_variable(Addr target)
{
    Addr **variable = (Addr **)map_at(&variables_by_target, target);

    if (!*variable || **variable != target) {
        if (variable_count == MOST_VARIABLES)
            return NULL;
        *variable = &variables[variable_count++];
        **variable = target;
    }
    return *variable;
}

void targets_forget(Addr start, Addr end)
{
    for (UInt i = 0; i < variable_count; i++)
        if (start <= variables[i] && variables[i] < end)
            variables[i] = NO_TARGET;
}
