/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/dump/location.h"

#include "vgtool/base/metrics.h"
#include "vgtool/base/options.h"

static void add_other_metrics(Instruction instruction, ULong runs, ULong *cost)
{
    cost[metrics.column[METRIC_DR]] += runs * instruction.reads;
    cost[metrics.column[METRIC_DW]] += runs * instruction.writes;
    if (instruction.is_division)
        cost[metrics.column[METRIC_DIV]] += runs;
    if (instruction.is_conditional_branch && options.branch_sim)
        cost[metrics.column[METRIC_BC]] += runs;
    if (instruction.is_indirect_branch && options.branch_sim)
        cost[metrics.column[METRIC_BI]] += runs;
}

void stretch_add_cost(const Stretch *stretch, ULong runs, ULong *cost)
{
    cost[0] += runs * (stretch->end - stretch->first - stretch->first->is_continued);
    for (const Instruction *at = stretch->first; metrics.count > 1 && at < stretch->end; at++)
        add_other_metrics(*at, runs, cost);
}
