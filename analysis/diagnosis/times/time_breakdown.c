/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/times/time_breakdown.h"

#include <math.h>
#include <stdlib.h>

void breakdown_release(struct time_breakdown *breakdown)
{
    free(breakdown->focuses);
    free(breakdown->counted_times);
}

const struct focus *breakdown_focus(const struct time_breakdown *breakdown, uint32_t component)
{
    return component == FOCUS_ALL ? &breakdown->whole : &breakdown->focuses[component];
}

double breakdown_work(const struct time_breakdown *breakdown, const cost_t *costs)
{
    double elapsed = weigh(&breakdown->elapsed, costs);
    double cpu = weigh(&breakdown->work, costs);
    return elapsed > 0 ? cpu * weigh(&breakdown->outside_mpi, costs) / elapsed : cpu;
}

enum when breakdown_stage(const struct time_breakdown *breakdown, uint32_t component,
                          enum hypothesis why)
{
    return component == COMPONENT_NONE
               ? breakdown->stages_outside_hooks[why == SMALL_IO ? IO_WAIT : why]
               : breakdown->focuses[component].stage;
}

double focus_time(const struct focus *focus)
{
    double sum = 0;
    for (size_t why = 0; why < WHY_COUNT; why++)
        sum += focus->time[why];
    return sum;
}

double breakdown_share(const struct time_breakdown *breakdown, double time)
{
    double total = focus_time(&breakdown->whole);
    return total > 0 ? fmin(1, time / total) : 0;
}
