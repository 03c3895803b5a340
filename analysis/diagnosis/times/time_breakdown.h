/* SPDX-License-Identifier: MIT */
/*
 * Where a job's time went, and why. It is the time of the threads that take part in the work, less
 * what no change to the job would save: a helper's idleness, or the wait for a core on a busy
 * machine. A profile that has no times is all CPU-bound, but for its I/O.
 */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_TIME_BREAKDOWN_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_TIME_BREAKDOWN_H

#include "analysis/diagnosis/times/terms.h"
#include "analysis/diagnosis/times/weights.h"

#define FOCUS_ALL (UINT32_MAX - 1) /* in place of a component */

struct worker {
    uint32_t process;
    uint64_t thread;
};

/* The thread that has most of some time. */
struct top_thread {
    struct worker worker;
    double time;
};

/* What counts of one thread's time in one component. */
struct counted_time {
    uint32_t component;
    struct worker worker;
    bool ran_hook; /* this one or another */
    double time[WHY_COUNT];
};

/* The self cost of one component, or of all together. */
struct focus {
    uint32_t component;
    enum when stage;        /* WHEN_STEADY if it runs in events, whatever it costs in each */
    double time[WHY_COUNT]; /* LOAD_IMBALANCE is the idleness that it causes in others */
    double cpu;             /* with what was spent in I/O */
    double operations;      /* of I/O */
    double bytes;
    double blocked_in_io; /* the rest of its IO_WAIT is the kernel's time for the calls */
    uint64_t calls;

    size_t peers;              /* the threads or ranks that ran it, or could have */
    struct top_thread busiest; /* by load */
    double mean;
    struct top_thread top_threads[WHY_COUNT]; /* of one component's times */
};

struct time_breakdown {
    const struct profile *profile;
    bool is_timed; /* or else the seconds are estimates, good only for comparing with each other */
    bool has_hooks;
    bool has_events;
    bool has_busy_threads; /* several, in one process or in more */
    bool has_busy_processes;
    bool has_event_threads;     /* several in one process, so events may begin in any order */
    struct weights work;        /* seconds on the CPU */
    struct weights elapsed;     /* and those off it too */
    struct weights outside_mpi; /* the part of those */
    struct focus *focuses;      /* by component */
    size_t count;
    struct focus whole;
    struct counted_time *counted_times;
    size_t counted_time_count;
    enum when stages_outside_hooks[WHY_COUNT]; /* a wait there need not come when the work does */
    size_t pool_size;                          /* the threads that share the components */
    size_t pool_in_use; /* the most that were in hooks at once; 0 if that is all, or not known */
    double seconds;   /* of the longest thread, but no more than all that counts; if it is timed */
    double stalled;   /* left out: waiting for a core */
    double mpi_setup; /* left out */
};

void breakdown_release(struct time_breakdown *breakdown);

const struct focus *breakdown_focus(const struct time_breakdown *breakdown, uint32_t component);
/* The seconds on the CPU in some costs, without MPI's spinning. */
double breakdown_work(const struct time_breakdown *breakdown, const cost_t *costs);
/* When a focus has most of its time of this kind. */
enum when breakdown_stage(const struct time_breakdown *breakdown, uint32_t component,
                          enum hypothesis why);
double focus_time(const struct focus *focus);
/* What part of the job's time this is. */
double breakdown_share(const struct time_breakdown *breakdown, double time);

#endif
