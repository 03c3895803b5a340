/* SPDX-License-Identifier: MIT */
/* What measure.c shares with its two kinds of source. */
#ifndef ALGPROF_ANALYSIS_SCALING_MEASURE_BUILDER_H
#define ALGPROF_ANALYSIS_SCALING_MEASURE_BUILDER_H

#include "analysis/scaling/workers.h"
#include "dumps/model/profile.h"

/* The inclusive times of one region, over the workers that ran it. */
struct extent {
    double sum;
    double longest;
    uint32_t workers;
};

struct builder {
    struct study *study;
    const struct profile *profile;
    struct measurement *run;
    uint32_t metric;

    struct table worker_ids; /* subject: process; detail: thread */
    struct worker *workers;
    struct table regions; /* group: region. In the order of `extents` */
    struct extent *extents;
};

/* These two return what is there, or else add it. Either may move the builder's arrays. */
uint32_t builder_worker(struct builder *builder, uint32_t process, uint64_t thread);
struct extent *builder_extent(struct builder *builder, uint32_t region);
void builder_add_inclusive(struct builder *builder, uint32_t region, double seconds);
/* Without CPU time, a helper thread that sleeps would seem to work. */
void builder_drop_hookless_threads(struct builder *builder);
/* Sets the time of the whole job, and the cores unless they were given. */
void builder_finish_workers(struct builder *builder, double seconds);

void measure_native(struct builder *builder);
/* Of the processes that `trials` gives this number. */
void measure_tau(struct builder *builder, const uint32_t *trials, uint32_t trial);

#endif
