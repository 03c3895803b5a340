/* SPDX-License-Identifier: MIT */
/*
 * Turns what is known of one thread into the costs of successive stretches of its time. The
 * readings in its records are exact. Samples from /proc serve for a thread that makes no record,
 * for its last stretch, and where another thread's call ends a stretch between two records.
 */
#ifndef ALGPROF_SIDECAR_COSTS_METER_H
#define ALGPROF_SIDECAR_COSTS_METER_H

#include "sidecar/input/proc.h"
#include "sidecar/input/ring.h"

/* Starts as all zero but for the clock and `blocked_mark`, which are the thread's start. */
struct meter {
    uint64_t clock;          /* costs up to this time have been given out */
    struct counters given;   /* and these are their sums */
    cost_t instructions;     /* likewise, as `ring` counts them */
    const struct ring *ring; /* whose readings of I/O and instructions count, or NULL */
    bool is_rebasing;        /* on the next readings of a ring that replaced another */

    /* The kernel's counts of I/O include the recorder's reads of them. */
    cost_t ring_offset[IO_COUNTERS];
    cost_t sample_offset[IO_COUNTERS];
    uint64_t io_readings;
    uint64_t queue_readings;
    uint64_t recorded_at; /* the time of its latest record */
    bool knows_sample_offset;
    struct sample sampled; /* the latest that the clock has passed */

    /* Wall time minus CPU time minus the wait for a core grows only while the thread is blocked.
     * This is the value of that difference up to which blocked time has been given out. */
    cost_t blocked_mark;

    struct sample *samples; /* those that the clock has not passed yet */
    size_t first_sample;
    size_t sample_count;
    size_t sample_capacity;
    struct blocking blocking; /* of the present stretch */
};

void meter_release(struct meter *meter);
/* The thread goes on in another program, after an exec. */
void meter_continue(struct meter *meter, const struct meter *before);
void meter_use_ring(struct meter *meter, const struct ring *ring);

void meter_add_sample(struct meter *meter, const struct sample *sample);
/* No stretch will end before this time, so the samples up to it need not be kept apart. */
void meter_pass_samples(struct meter *meter, uint64_t time);

/*
 * Ends a stretch, and sets its wall time, CPU time, instructions and I/O in `costs`, which starts
 * as zero. `record` is the thread's own, from `ring`, or NULL. True if I/O was read.
 */
bool meter_read(struct meter *meter, uint64_t time, const struct ring *ring,
                const struct ring_record *record, cost_t *costs);
/* The same for the last stretch. */
void meter_read_last(struct meter *meter, uint64_t time, cost_t *costs);
/* How much of the stretch that was just ended the thread spent blocked. */
cost_t meter_take_blocked(struct meter *meter, const struct ring_record *record,
                          const cost_t *costs);
/* At least what the kernel had counted for the costs that were given out. */
struct counters meter_kernel_counts(const struct meter *meter);

#endif
