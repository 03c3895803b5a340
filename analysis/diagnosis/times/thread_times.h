/* SPDX-License-Identifier: MIT */
/* Each thread's times while a breakdown is made, and which of its waits delay the job. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_THREAD_TIMES_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_THREAD_TIMES_H

#include "analysis/diagnosis/times/time_breakdown.h"

/* One thread's time in one component: a *part* of that thread's time. */
struct component_time {
    uint32_t component;
    uint32_t thread;
    double time[WHY_COUNT];
    double stalled;
    double spun; /* on the CPU, of its time in MPI */
    double blocked_in_io;
};

struct thread_time {
    uint32_t process;
    uint64_t number;
    double time[WHY_COUNT];
    double stalled;
    double spun;
    double life; /* all that it recorded, but for MPI's start and end */
    bool ran_hook;
    bool runs_events;
    bool takes_part;
    bool shares_work; /* it runs some component of the event loop that another runs too */
};

struct thread_times {
    struct component_time *parts;
    size_t part_count;
    struct thread_time *threads;
    size_t thread_count;
    double span; /* the longest life of a thread that takes part */
    bool spins;  /* in MPI, as most libraries do */
};

/* What a thread had to do, as against waiting for others. */
static inline double load_of(const double time[WHY_COUNT])
{
    return time[CPU_BOUND] + time[IO_WAIT] + time[SLEEPING];
}

static inline void top_thread_consider(struct top_thread *top, const struct thread_time *thread,
                                       double time)
{
    if (time > top->time)
        *top = (struct top_thread){{thread->process, thread->number}, time};
}

/* Separates work from spinning in MPI. Before this, a part's work is an upper bound. */
void thread_times_separate_spinning(struct thread_times *times, struct time_breakdown *breakdown);
/* Decides who takes part, and removes the waits that delay no other thread. */
void thread_times_discount_idleness(struct thread_times *times, struct time_breakdown *breakdown);
/* Sets each focus's peers and imbalance, and takes from the parts the waiting that it explains. */
void thread_times_find_imbalance(struct thread_times *times, struct time_breakdown *breakdown);
/* Takes from the waits that are left what a shortage of cores added. */
void thread_times_allow_for_busy_cores(struct thread_times *times,
                                       const struct time_breakdown *breakdown);

#endif
