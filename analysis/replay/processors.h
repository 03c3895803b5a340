/* SPDX-License-Identifier: MIT */
/* Processors that several threads share. Those that work on one at a time get equal parts of it. */
#ifndef ALGPROF_ANALYSIS_REPLAY_PROCESSORS_H
#define ALGPROF_ANALYSIS_REPLAY_PROCESSORS_H

#include <stdbool.h>

#include "analysis/replay/heap.h"

struct processor {
    uint32_t cores;
    uint64_t load; /* the threads that work on it */
    double time;
    double service; /* how much CPU time each of them would have had by then, since the start */
    /* time: the service at which it is done; subject: a thread; detail: threads */
    struct heap jobs;
    uint32_t changes;
};

struct job {
    uint32_t processor;
    uint32_t threads;
    double cpu_time; /* for each */
};

struct processors {
    struct processor *items;
    size_t count;
    struct job *requests; /* for each thread */
    /* subject: a thread that wants to start a job. Or thread_count plus a processor whose next job
     * ends then, with its `changes` as detail. */
    struct heap pending;
    size_t thread_count;
};

/* The caller sets the number of cores of each. */
void processors_start(struct processors *processors, size_t count, size_t thread_count);
void processors_release(struct processors *processors);

/* `time` is not before that of the last job that was done. */
void processors_request(struct processors *processors, uint32_t thread, double time,
                        struct job job);
/* Lets time pass until a job is done, and gives its time and thread. False if there is none. */
bool processors_finish_job(struct processors *processors, struct alarm *done);

#endif
