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
    for (size_t i = 0; i < alone->stint_count; i++)
        regions[alone->stints[i].region].alone += alone->stints[i].work;
    for (size_t i = 0; i < parallel->stint_count; i++) {
        regions[parallel->stints[i].region].parallel += parallel->stints[i].work;
        regions[parallel->stints[i].region].workers++;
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

/* By stint: its work if it is a helper's, or else 0. The caller frees them. */
static double *work_of_helpers(const struct measurement *run)
{
    bool *ran_hook = memory_zeroed(run->worker_count, sizeof *ran_hook);
    double *work = memory_zeroed(run->stint_count, sizeof *work);
    double most = 0;
    for (size_t i = 0; i < run->stint_count; i++)
        ran_hook[run->stints[i].worker] |= run->stints[i].region >= REGION_FIRST_NAMED;
    for (size_t i = 0; i < run->stint_count; i++) {
        if (run->stints[i].region == REGION_NONE && !ran_hook[run->stints[i].worker])
            work[i] = run->stints[i].work;
        most = fmax(most, work[i]);
    }
    for (size_t i = 0; i < run->stint_count; i++)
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
    for (size_t i = 0; i < parallel->stint_count; i++)
        helped += work[i];
    double growth = regions[REGION_NONE].parallel - regions[REGION_NONE].alone;
    double credit = fmin(missing, fmin(helped, growth));

    struct measurement copy = *parallel;
    copy.stints = NULL;
    copy.stint_count = 0;
    for (size_t i = 0; i < parallel->stint_count; i++) {
        struct stint stint = parallel->stints[i];
        double share = credit > 0 ? credit * work[i] / helped : 0;
        for (uint32_t region = REGION_FIRST_NAMED; share > 0 && region < region_count; region++) {
            double part = share * missing_work(&regions[region], parallel->cores) / missing;
            if (part > 0)
                measurement_add_stint(&copy, (struct stint){region, stint.worker, part, 0, 0});
        }
        stint.work = fmax(0, stint.work - share);
        measurement_add_stint(&copy, stint);
    }
    free(work);
    free(regions);
    return copy;
}
