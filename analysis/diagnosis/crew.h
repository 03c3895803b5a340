/* SPDX-License-Identifier: MIT */
/* The threads of a census, and which of their waiting holds up the job. For census.c alone. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_CREW_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_CREW_H

#include "analysis/diagnosis/census.h"

/* One thread's time in one component. */
struct shift {
    uint32_t component;
    uint32_t hand;
    double time[WHY_COUNT];
    double stalled;
};

struct hand {
    uint32_t process;
    uint64_t thread;
    double time[WHY_COUNT];
    double stalled;
    double life; /* all that it recorded, but for MPI's start and end */
    bool ran_hook;
    bool takes_part;
    bool shares_work; /* it runs some component of the event loop that another runs too */
};

struct crew {
    struct shift *shifts;
    size_t shift_count;
    struct hand *hands;
    size_t hand_count;
    double span;    /* the longest life of a hand that takes part */
    double awaited; /* how long threads that only start others waited for them */
};

/* What a thread had to do, as against waiting for others. */
static inline double load_of(const double time[WHY_COUNT])
{
    return time[CPU_BOUND] + time[IO_WAIT] + time[SLEEPING];
}

/* Decides who takes part, and takes from the shifts what holds nobody up. */
void crew_discount_idleness(struct crew *crew, struct census *census);
/* Sets each focus's peers and imbalance, and takes from the shifts the waiting that it explains. */
void crew_find_imbalance(struct crew *crew, struct census *census);

#endif
