/* SPDX-License-Identifier: MIT */
/* The threads of a census, and which of their waiting holds up the job. For census.c alone. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_THREAD_TIMES_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_THREAD_TIMES_H

#include "analysis/diagnosis/times/time_breakdown.h"

/* One thread's time in one component. */
struct shift {
    uint32_t component;
    uint32_t hand;
    double time[WHY_COUNT];
    double stalled;
    double spun; /* on the CPU, of its time in MPI */
    double blocked_in_io;
};

struct hand {
    uint32_t process;
    uint64_t thread;
    double time[WHY_COUNT];
    double stalled;
    double spun;
    double life; /* all that it recorded, but for MPI's start and end */
    bool ran_hook;
    bool runs_events;
    bool takes_part;
    bool shares_work; /* it runs some component of the event loop that another runs too */
};

struct crew {
    struct shift *shifts;
    size_t shift_count;
    struct hand *hands;
    size_t hand_count;
    double span; /* the longest life of a hand that takes part */
    bool spins;  /* in MPI, as most libraries do */
};

/* What a thread had to do, as against waiting for others. */
static inline double load_of(const double time[WHY_COUNT])
{
    return time[CPU_BOUND] + time[IO_WAIT] + time[SLEEPING];
}

static inline void chief_consider(struct chief *chief, const struct hand *hand, double time)
{
    if (time > chief->time)
        *chief = (struct chief){{hand->process, hand->thread}, time};
}

/* Tells work from spinning in MPI. Until then, a shift's work is the most that it can be. */
void crew_separate_spinning(struct crew *crew, struct census *census);
/* Decides who takes part, and takes from the shifts what holds nobody up. */
void crew_discount_idleness(struct crew *crew, struct census *census);
/* Sets each focus's peers and imbalance, and takes from the shifts the waiting that it explains. */
void crew_find_imbalance(struct crew *crew, struct census *census);
/* Takes from the waits that are left what a shortage of cores added. */
void crew_allow_for_busy_cores(struct crew *crew, const struct census *census);

#endif
