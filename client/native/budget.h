/* SPDX-License-Identifier: MIT */
/* Time that the recorder may spend: a share of the thread's, of which a little can be saved up. */
#ifndef ALGPROF_CLIENT_NATIVE_BUDGET_H
#define ALGPROF_CLIENT_NATIVE_BUDGET_H

#include <stdint.h>

struct algprof_budget {
    double share;
    double most_saved_ns;
    double balance_ns;
    uint64_t earned_until;
};

/* It starts with all that can be saved, which is what `saving_ns` of the thread's time earn. */
static inline struct algprof_budget algprof_budget_start(double share, double saving_ns,
                                                         uint64_t now)
{
    return (struct algprof_budget){share, share * saving_ns, share * saving_ns, now};
}

/* Returns what it has earned since the last time. */
static inline double algprof_budget_earn(struct algprof_budget *budget, uint64_t now)
{
    double earned = budget->share * (double)(int64_t)(now - budget->earned_until);

    budget->earned_until = now;
    budget->balance_ns += earned;
    if (budget->balance_ns > budget->most_saved_ns)
        budget->balance_ns = budget->most_saved_ns;
    return earned;
}

/* Updates a moving average. A sample is capped, since the thread may have lost its core in it. */
static inline void algprof_cost_learn(uint64_t *cost_ns, uint64_t sample_ns)
{
    if (sample_ns > 4 * *cost_ns)
        sample_ns = 4 * *cost_ns;
    *cost_ns = (7 * *cost_ns + sample_ns + 7) / 8;
}

#endif
