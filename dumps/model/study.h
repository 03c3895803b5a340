/* SPDX-License-Identifier: MIT */
/*
 * The model of a scaling study: one job, measured on several numbers of cores and several inputs.
 * Times are seconds. A study owns all that it points to.
 */
#ifndef ALGPROF_DUMPS_MODEL_STUDY_H
#define ALGPROF_DUMPS_MODEL_STUDY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/names.h"

#define STUDY_DEFAULT_INPUT "default"

enum {
    STUDY_MAX_CORES = 1 << 24
};

/* The fixed regions. The others are components, TAU's functions or PaScal's regions. */
enum {
    REGION_JOB,
    REGION_NONE,      /* outside any hook */
    REGION_MPI_SETUP, /* MPI_Init and MPI_Finalize */
    REGION_FIRST_NAMED
};

/* How long a region took, with all that it called. */
struct region_time {
    uint32_t region;
    double seconds;
};

/* How one worker, which is a thread of any process, spent its self time in one region. */
struct self_time {
    uint32_t region;
    uint32_t worker;
    double work;    /* computing, or doing I/O */
    double waiting; /* asleep, or in MPI */
    double stalled; /* off the CPU for another reason */
};

/* One run of the job. */
struct measurement {
    uint32_t cores;
    uint32_t input;
    uint64_t order; /* among the repetitions of its cores and input */
    const char *path;
    const char *command; /* NULL unless the input was not given, and this may tell it */
    double seconds;      /* of the whole job, or 0 */

    struct region_time *timings; /* at most one for each region */
    size_t timing_count;
    struct self_time *self_times; /* none if the source has only times */
    size_t self_time_count;
    size_t worker_count;
};

struct study {
    struct names regions;
    struct names inputs; /* from the smallest to the largest */
    struct names texts;
    struct names warnings;
    struct measurement *runs;
    size_t run_count;
};

void study_init(struct study *study);
/* Adds the name of an input, with its secrets hidden, and returns its number. */
uint32_t study_name_input(struct names *inputs, const char *input);
void study_release(struct study *study);

/* The result is valid until the next is added. Its order is that of arrival. */
struct measurement *study_add(struct study *study, const char *path, const char *input);
void study_drop_last(struct study *study);
/* Leaves out a time that is not positive. */
void measurement_add_timing(struct measurement *run, uint32_t region, double seconds);
void measurement_add_self_time(struct measurement *run, struct self_time self_time);
/* A region's number, which is never one of the first, whatever the name. */
uint32_t study_region(struct study *study, const char *name);

/* A repeated warning is kept once. */
void study_warn(struct study *study, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
