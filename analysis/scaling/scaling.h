/* SPDX-License-Identifier: MIT */
/*
 * Speed-up, efficiency and PaScal's differences for each region of a study, over its grid of inputs
 * and cores. A figure that cannot be had is NaN. A scaling borrows its study.
 */
#ifndef ALGPROF_ANALYSIS_SCALING_SCALING_H
#define ALGPROF_ANALYSIS_SCALING_SCALING_H

#include "analysis/scaling/overhead.h"

enum {
    SCALING_MAX_CELLS = 1 << 22 /* regions times inputs times numbers of cores */
};

/* Over the repetitions. */
struct summary {
    double median;
    double min;
    double max;
};

/* Changes of efficiency, from a cell to its neighbour. */
enum grid_step {
    STEP_SCALABILITY, /* the next input */
    STEP_STRONG,      /* the next number of cores */
    STEP_WEAK,        /* both */
    STEP_COUNT
};

/* One region at one point. */
struct cell {
    size_t repetitions; /* with 0, it was not measured */
    struct summary seconds;
    struct summary speedup;
    struct summary efficiency;
    double steps[STEP_COUNT];
};

/* One input on one number of cores. */
struct point {
    uint32_t cores;
    const char *input;
    const struct measurement **runs;
    size_t run_count;
    const struct point *base; /* that of this input on the fewest cores */
    bool has_overhead;
    struct overhead overhead;
};

struct scaling {
    const struct study *study;
    uint32_t *cores; /* ascending */
    size_t core_count;
    struct point *points; /* by input, then by cores */
    size_t point_count;
    uint32_t *regions; /* those that were timed: the whole job first, then the longest */
    size_t region_count;

    struct cell *cells;
    const struct measurement **sorted_runs;
};

/* Adds to the study's warnings what it cannot tell. False if there would be too many cells.
 * Release the scaling either way. */
bool scaling_build(struct scaling *scaling, struct study *study);
/* One for each point. */
const struct cell *scaling_cells(const struct scaling *scaling, uint32_t region);
void scaling_release(struct scaling *scaling);

#endif
