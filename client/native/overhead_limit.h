/* SPDX-License-Identifier: MIT */
/*
 * Keeps what one thread spends on its hooks within MaxOverhead. When the budget runs out, it takes
 * the hooks that are shortest for what they cost, and stops watching their I/O or, if that is not
 * enough, timing them.
 */
#ifndef ALGPROF_CLIENT_NATIVE_OVERHEAD_LIMIT_H
#define ALGPROF_CLIENT_NATIVE_OVERHEAD_LIMIT_H

#include "client/native/budget.h"
#include "client/native/hooks.h"

enum {
    ALGPROF_SPENT_NS_PER_REVIEW = 1000000
};

struct algprof_overhead_limit {
    bool has_limit;
    struct algprof_budget budget;
    uint64_t call_ns;  /* what a timed call costs, less any reading of I/O */
    uint64_t spent_ns; /* since the last review */
};

/* `most_overhead` is as in WIRE_VARIABLE. */
void algprof_overhead_limit_start(struct algprof_overhead_limit *limit, uint64_t most_overhead,
                                  uint64_t now);
void algprof_overhead_limit_review(struct algprof_overhead_limit *limit,
                                   struct algprof_hooks *hooks, uint64_t now);

/* For each timed pair of calls that could have gone untimed. */
static inline void algprof_overhead_limit_charge(struct algprof_overhead_limit *limit,
                                                 struct algprof_hooks *hooks,
                                                 struct algprof_hook *hook, uint64_t now)
{
    hook->timing_ns += 2 * limit->call_ns;
    limit->spent_ns += 2 * limit->call_ns;
    if (limit->spent_ns >= ALGPROF_SPENT_NS_PER_REVIEW && limit->has_limit)
        algprof_overhead_limit_review(limit, hooks, now);
}

#endif
