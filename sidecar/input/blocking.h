/* SPDX-License-Identifier: MIT */
/*
 * What threads were blocked in. The kernel's clocks say for how long; samples of what the threads
 * were doing say in which proportions.
 */
#ifndef ALGPROF_SIDECAR_INPUT_BLOCKING_H
#define ALGPROF_SIDECAR_INPUT_BLOCKING_H

#include "sidecar/input/metrics.h"

enum activity {
    ACTIVITY_RUNNING, /* or waiting for a core */
    ACTIVITY_SYNC_WAIT,
    ACTIVITY_IO_WAIT,
    ACTIVITY_OTHER_WAIT,
    ACTIVITY_COUNT
};

/* What the samples of some stretches of time found. Starts as all zero. */
struct blocking {
    uint64_t samples[ACTIVITY_COUNT];
};

/* From the text of /proc/PID/task/TID/syscall. */
enum activity blocking_activity(const char *syscall);

/* How many of the samples found the thread blocked. */
uint64_t blocking_count(const struct blocking *blocking);
void blocking_add(struct blocking *sum, const struct blocking *more);
/* Shares the time among the waits in `costs`. False if there is no sample to go by. */
bool blocking_split(const struct blocking *blocking, cost_t blocked, cost_t *costs);

#endif
