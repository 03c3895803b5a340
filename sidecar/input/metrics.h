/* SPDX-License-Identifier: MIT */
/* What a native run measures, and the clock that it goes by. */
#ifndef ALGPROF_SIDECAR_INPUT_METRICS_H
#define ALGPROF_SIDECAR_INPUT_METRICS_H

#include <time.h>

#include "base/table.h"

#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)
#define NEVER UINT64_MAX

enum native_metric {
    NATIVE_WALL,
    NATIVE_CPU,
    NATIVE_INSTRUCTIONS,
    NATIVE_SYNC_WAIT,
    NATIVE_IO_WAIT,
    NATIVE_SLEEP,
    NATIVE_MPI, /* one for each enum wire_wait */
    NATIVE_IO = NATIVE_MPI + 3,
    NATIVE_METRICS = NATIVE_IO + 4
};

/* Counted from NATIVE_IO. */
enum io_counter {
    COUNTER_READS,
    COUNTER_WRITES,
    COUNTER_BYTES_READ,
    COUNTER_BYTES_WRITTEN,
    IO_COUNTERS
};

/* A thread's counters, which count up from its start. */
struct counters {
    cost_t cpu;
    cost_t io[IO_COUNTERS];
};

/* Sets of metrics. */
#define METRIC_BITS(first, count) (((1U << (count)) - 1) << (first))
#define METRICS_OF_CPU (METRIC_BITS(NATIVE_CPU, 1) | METRIC_BITS(NATIVE_SYNC_WAIT, 3))
#define METRICS_OF_MPI METRIC_BITS(NATIVE_MPI, NATIVE_IO - NATIVE_MPI)
#define METRICS_OF_IO METRIC_BITS(NATIVE_IO, IO_COUNTERS)

static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t time_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t time_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Moves a counter up to a reading, and returns by how much. It never goes back. */
static inline cost_t counter_advance(cost_t *counter, cost_t reading)
{
    cost_t rise = reading > *counter ? reading - *counter : 0;
    *counter += rise;
    return rise;
}

static inline void counters_add(struct counters *sum, struct counters counters, int sign)
{
    sum->cpu += sign * counters.cpu;
    for (size_t i = 0; i < IO_COUNTERS; i++)
        sum->io[i] += sign * counters.io[i];
}

#endif
