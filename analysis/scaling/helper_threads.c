/* SPDX-License-Identifier: MIT */
#include "analysis/scaling/helper_threads.h"

#include <math.h>
#include <stdlib.h>

#define SHARED_OUT 0.8 /* work that has shrunk by less may only have run faster */
#define SLIGHT 0.05    /* of the busiest helper's work */

struct shortfall {
    double alone;
    double parallel;
    uint32_t workers;
};

static struct shortfall *shortfalls_of(const struct measurement *alone,
                                       const struct measurement *parallel, size_t region_count)
{
    struct shortfall *regions = memory_zeroed(region_count, sizeof *regions);
    for (size_t i = 0; i < alone->self_time_count; i++)
        regions[alone->self_times[i].region].alone += alone->self_times[i].work;
    for (size_t i = 0; i < parallel->self_time_count; i++) {
        regions[parallel->self_times[i].region].parallel += parallel->self_times[i].work;
        regions[parallel->self_times[i].region].workers++;
    }
    return regions;
}

/* Nothing is missing from a region that has a thread of its own on every core. */
static double missing_work(const struct shortfall *region, uint32_t cores)
{
    bool is_shared_out = region->workers > 0 && region->workers < cores &&
                         region->parallel < SHARED_OUT * region->alone;
    return is_shared_out ? region->alone - region->parallel : 0;
}

/* By self time: its work if it is a helper's, or else 0. The caller frees them. */
static double *work_of_helpers(const struct measurement *run)
{
    bool *ran_hook = memory_zeroed(run->worker_count, sizeof *ran_hook);
    double *work = memory_zeroed(run->self_time_count, sizeof *work);
    double most = 0;
    for (size_t i = 0; i < run->self_time_count; i++)
        ran_hook[run->self_times[i].worker] |= run->self_times[i].region >= REGION_FIRST_NAMED;
    for (size_t i = 0; i < run->self_time_count; i++) {
        if (run->self_times[i].region == REGION_NONE && !ran_hook[run->self_times[i].worker])
            work[i] = run->self_times[i].work;
        most = fmax(most, work[i]);
    }
    for (size_t i = 0; i < run->self_time_count; i++)
        work[i] = work[i] >= SLIGHT * most ? work[i] : 0;
    free(ran_hook);
    return work;
}

struct measurement helpers_credit(const struct measurement *alone,
                                  const struct measurement *parallel, size_t region_count)
{
    struct shortfall *regions = shortfalls_of(alone, parallel, region_count);
    double *work = work_of_helpers(parallel);
    double missing = 0;
    double helped = 0;
    for (size_t i = REGION_FIRST_NAMED; i < region_count; i++)
        missing += missing_work(&regions[i], parallel->cores);
    for (size_t i = 0; i < parallel->self_time_count; i++)
        helped += work[i];
    double growth = regions[REGION_NONE].parallel - regions[REGION_NONE].alone;
    double credit = fmin(missing, fmin(helped, growth));

    struct measurement copy = *parallel;
    copy.self_times = NULL;
    copy.self_time_count = 0;
    for (size_t i = 0; i < parallel->self_time_count; i++) {
        struct self_time self_time = parallel->self_times[i];
        double share = credit > 0 ? credit * work[i] / helped : 0;
        for (uint32_t region = REGION_FIRST_NAMED; share > 0 && region < region_count; region++) {
            double part = share * missing_work(&regions[region], parallel->cores) / missing;
            if (part > 0)
                measurement_add_self_time(&copy,
                                          (struct self_time){region, self_time.worker, part, 0, 0});
        }
        self_time.work = fmax(0, self_time.work - share);
        measurement_add_self_time(&copy, self_time);
    }
    free(work);
    free(regions);
    return copy;
}
