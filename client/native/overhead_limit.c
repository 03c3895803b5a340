/* SPDX-License-Identifier: MIT */
#include "client/native/overhead_limit.h"

#include "client/native/wire.h"

enum {
    SAVING_NS = 500000000, /* so that a burst of calls, or a small job, is timed in full */
    FIRST_GUESS_NS = 100,
    LEAST_CALLS = 64, /* of a hook that counts as frequent */
    MOST_NESTING = 8, /* hooks that each are cheap enough may be too costly inside one another */
};

void algprof_overhead_limit_start(struct algprof_overhead_limit *limit, uint64_t most_overhead,
                                  uint64_t now)
{
    *limit = (struct algprof_overhead_limit){
        .has_limit = most_overhead < WIRE_WHOLE_TIME,
        .budget = algprof_budget_start((double)most_overhead / WIRE_WHOLE_TIME, SAVING_NS, now),
        .call_ns = FIRST_GUESS_NS,
    };
}

/* Gives up what costs the hook more than `share` of its own time. Returns the saving. */
static double reduce_hook_cost(struct algprof_hook *hook, double share)
{
    double affordable = share * (double)hook->ran_ns;
    uint64_t saved = 0;

    if ((double)(hook->timing_ns + hook->watching_ns) > affordable && hook->watching_ns > 0) {
        hook->is_unwatched = true;
        saved += hook->watching_ns;
        hook->watching_ns = 0;
    }
    if ((double)hook->timing_ns > affordable) {
        hook->is_untimed = true;
        saved += hook->timing_ns;
        hook->timing_ns = 0;
    }
    return (double)saved;
}

static void reduce_costs(const struct algprof_overhead_limit *limit, struct algprof_hooks *hooks,
                         double earned)
{
    double excess = (double)limit->spent_ns - 0.75 * earned;
    /* The hooks below this cost a quarter of the budget between them, at most. */
    double negligible = earned / 4 / hooks->count;

    /* The cost of rare hooks does not last, so it is no reason to stop timing others. */
    for (struct algprof_hook *hook = hooks->first; hook; hook = hook->next)
        if (hook->calls < LEAST_CALLS)
            excess -= (double)(hook->timing_ns + hook->watching_ns);

    for (uint32_t divisor = 1; divisor <= WIRE_WHOLE_TIME && excess > 0; divisor *= 2) {
        if (limit->budget.share * divisor > MOST_NESTING)
            break;
        for (struct algprof_hook *hook = hooks->first; hook; hook = hook->next)
            if (hook->calls >= LEAST_CALLS &&
                (double)(hook->timing_ns + hook->watching_ns) > negligible)
                excess -= reduce_hook_cost(hook, 1.0 / divisor);
    }
}

void algprof_overhead_limit_review(struct algprof_overhead_limit *limit,
                                   struct algprof_hooks *hooks, uint64_t now)
{
    limit->budget.balance_ns -= (double)limit->spent_ns;
    double earned = algprof_budget_earn(&limit->budget, now);

    if (limit->budget.balance_ns < 0) {
        reduce_costs(limit, hooks, earned);
        limit->budget.balance_ns = 0;
    }
    limit->spent_ns = 0;
    for (struct algprof_hook *hook = hooks->first; hook; hook = hook->next)
        hook->ran_ns = hook->timing_ns = hook->watching_ns = 0;
}
