/* SPDX-License-Identifier: MIT */
/* A real controller on real settings, with a back end that writes down what it is asked. */
#ifndef ALGPROF_TESTS_UNIT_INTERVALS_JOB_H
#define ALGPROF_TESTS_UNIT_INTERVALS_JOB_H

#include "client/settings/selection.h"
#include "intervals/controller.h"

enum {
    JOB_THREADS = 3,
    JOB_LOG_SIZE = 16384
};

/* Threads are numbered from 1. The entries of a log each end in ';'. */
struct job {
    struct algprof_selection *selection;
    struct algprof_controller *controller;
    struct algprof_thread *threads[JOB_THREADS + 1];
    char actions[JOB_LOG_SIZE]; /* every callback but `warn` */
    char dumps[JOB_LOG_SIZE];   /* their causes */
    char warnings[JOB_LOG_SIZE];
    size_t warning_count;
};

/* What the controller's allocator has done, over all jobs. */
struct job_memory {
    size_t allocations;
    size_t live;
    size_t fail_at; /* the allocation with this number fails */
};

extern struct job job;
extern struct job_memory job_memory;
extern const struct algprof_allocator job_allocator;

/* Ends the previous job, if there is one, and starts another. */
void job_start(const char *ini);
/* Asserts that the controller gives back all its memory. */
void job_end(void);
/* False if the controller refuses the new settings. */
bool job_configure(const char *ini);
void job_clear_logs(void);

/* Supplies the matches if they are needed. */
enum algprof_outcome job_call(int thread, const struct algprof_call *call);

/*
 * Makes calls, given with spaces between them: "+A.execute" is a before, "-A.execute" an after and
 * "!EndEvent" an incident. A digit in front is the thread, and "@7" behind is an event id. Returns,
 * for each call, the threads that are counted after it, or a dot: "1 . 123".
 */
const char *job_play(const char *script);

/* Where a thread's cost goes: "A.execute in 2", with "none" for no hook and 0 for no event. */
const char *job_place(int thread);

#endif
