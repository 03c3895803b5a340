/* SPDX-License-Identifier: MIT */
/* The threads of one run, and how many cores they stand for. */
#ifndef ALGPROF_ANALYSIS_SCALING_WORKERS_H
#define ALGPROF_ANALYSIS_SCALING_WORKERS_H

#include "dumps/model/study.h"

#define RANK_NONE UINT32_MAX

struct worker {
    uint32_t process;
    uint32_t rank;
    uint64_t thread; /* its number, in order of start */
    bool is_main;    /* its process's first thread */
    bool ran_hook;   /* or one of TAU's timers */
    double seconds;  /* all that it recorded */
    double mpi_setup;
};

/*
 * Each rank has a core for each of its threads that takes part in the work, and at least one. Not
 * among them are threads that hardly ran, such as MPI's helpers, nor a main thread that only works
 * while the others do not. `workers` are those of the run's self times.
 */
uint32_t workers_count_cores(const struct worker *workers, const struct measurement *run);

#endif
