/* SPDX-License-Identifier: MIT */
#include "sidecar/costs/meter.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    LONGEST_IO_READING = 256, /* the size of /proc/thread-self/io */
    SAMPLES_AHEAD = 4,
};

static bool counts_reading(size_t counter)
{
    return counter == COUNTER_READS || counter == COUNTER_BYTES_READ;
}

void meter_release(struct meter *meter)
{
    free(meter->samples);
}

void meter_continue(struct meter *meter, const struct meter *before)
{
    struct counters kernel = meter_kernel_counts(before);
    meter->clock = before->clock;
    meter->given = before->given;
    meter->blocked_mark = before->blocked_mark;
    for (size_t i = 0; i < IO_COUNTERS; i++)
        meter->ring_offset[i] = meter->sample_offset[i] = kernel.io[i] - before->given.io[i];
}

void meter_use_ring(struct meter *meter, const struct ring *ring)
{
    meter->is_rebasing = meter->ring != NULL;
    meter->ring = ring;
    meter->instructions = -1;
}

void meter_add_sample(struct meter *meter, const struct sample *sample)
{
    if (meter->sample_count == meter->sample_capacity) {
        size_t kept = meter->sample_count - meter->first_sample;
        if (kept > 0)
            memmove(meter->samples, meter->samples + meter->first_sample, kept * sizeof *sample);
        meter->first_sample = 0;
        meter->sample_count = kept;
        meter->sample_capacity = 2 * (kept + 1);
        meter->samples = memory_resize(meter->samples, meter->sample_capacity, sizeof *sample);
    }
    meter->samples[meter->sample_count++] = *sample;
}

static const struct sample *next_sample(const struct meter *meter)
{
    return meter->first_sample < meter->sample_count ? &meter->samples[meter->first_sample] : NULL;
}

/* We assume that the only reads between a reading and the next sample are the recorder's own. */
static void learn_sample_offset(struct meter *meter)
{
    for (size_t i = 0; i < IO_COUNTERS; i++) {
        if (counts_reading(i))
            meter->sample_offset[i] = meter->sampled.counters.io[i] - meter->given.io[i];
    }
    meter->knows_sample_offset = true;
}

void meter_pass_samples(struct meter *meter, uint64_t time)
{
    for (const struct sample *sample = NULL;
         (sample = next_sample(meter)) != NULL && sample->time <= time; meter->first_sample++) {
        meter->blocking.samples[sample->activity]++;
        meter->sampled = *sample;
        if (meter->io_readings > 0 && !meter->knows_sample_offset)
            learn_sample_offset(meter);
    }
}

static cost_t interpolate(uint64_t time, uint64_t start, cost_t at_start, uint64_t end,
                          cost_t at_end)
{
    if (time <= start || at_end <= at_start)
        return at_start;
    if (time >= end)
        return at_end;
    return at_start +
           (cost_t)((double)(at_end - at_start) * (double)(time - start) / (double)(end - start));
}

/* Between the last reading and the next, of whichever kind. `known` is what was read now. */
static void estimate(struct meter *meter, uint64_t time, unsigned known, cost_t *costs)
{
    uint64_t start = time_max(meter->clock, meter->sampled.time);
    costs[NATIVE_CPU] = counter_advance(&meter->given.cpu, meter->sampled.counters.cpu);

    struct ring_record next = {0};
    uint64_t end = meter->ring != NULL ? ring_next_time(meter->ring) : NEVER;
    if (end != NEVER && end != 0)
        ring_peek(meter->ring, &next);
    if ((next.fields & ~known & WIRE_HAS_INSTRUCTIONS) != 0 && meter->instructions >= 0)
        costs[NATIVE_INSTRUCTIONS] = counter_advance(
            &meter->instructions,
            interpolate(time, meter->clock, meter->instructions, end, next.instructions));

    const struct sample *sample = next_sample(meter);
    if (sample != NULL && ((next.fields & WIRE_HAS_CPU) == 0 || sample->time < end)) {
        end = sample->time;
        next.counters.cpu = sample->counters.cpu;
    }
    costs[NATIVE_CPU] += counter_advance(
        &meter->given.cpu, interpolate(time, start, meter->given.cpu, end, next.counters.cpu));
}

static void take_io(struct meter *meter, const cost_t *reading, const cost_t *offset, cost_t *costs)
{
    for (size_t i = 0; i < IO_COUNTERS; i++)
        costs[NATIVE_IO + i] += counter_advance(&meter->given.io[i], reading[i] - offset[i]);
}

static void take_io_of_record(struct meter *meter, const cost_t *reading, cost_t *costs)
{
    for (size_t i = 0; i < IO_COUNTERS; i++) {
        /* After an exec the offset is only a bound, and must not swallow later reads. */
        cost_t ahead = reading[i] - meter->given.io[i];
        bool is_too_great = meter->io_readings == 1 && meter->ring_offset[i] > ahead;
        if (counts_reading(i) && (meter->is_rebasing || is_too_great))
            meter->ring_offset[i] = ahead;
    }
    meter->is_rebasing = false;
    take_io(meter, reading, meter->ring_offset, costs);
}

/* A sample from before the thread's last record may belong to another hook. */
static bool take_io_of_sample(struct meter *meter, cost_t *costs)
{
    bool is_fit = meter->io_readings == 0 ||
                  (meter->knows_sample_offset && meter->sampled.time > meter->recorded_at);
    if (is_fit)
        take_io(meter, meter->sampled.counters.io, meter->sample_offset, costs);
    return is_fit;
}

bool meter_read(struct meter *meter, uint64_t time, const struct ring *ring,
                const struct ring_record *record, cost_t *costs)
{
    unsigned fields = record != NULL ? record->fields : 0;
    time = time_max(time, meter->clock);
    meter_pass_samples(meter, time);
    if ((fields & WIRE_HAS_CPU) != 0)
        costs[NATIVE_CPU] = counter_advance(&meter->given.cpu, record->counters.cpu);
    else if (time > meter->clock)
        estimate(meter, time, fields, costs);
    costs[NATIVE_WALL] = (cost_t)(time - meter->clock);
    meter->clock = time;
    if (record != NULL)
        meter->recorded_at = time;

    if ((fields & WIRE_HAS_INSTRUCTIONS) != 0 && ring == meter->ring) {
        if (meter->instructions < 0)
            meter->instructions = record->instructions;
        costs[NATIVE_INSTRUCTIONS] += counter_advance(&meter->instructions, record->instructions);
    }
    meter->queue_readings += (fields & WIRE_HAS_QUEUED) != 0;
    if ((fields & WIRE_HAS_IO) != 0) {
        meter->io_readings++;
        meter->knows_sample_offset = false;
        if (ring == meter->ring)
            take_io_of_record(meter, record->counters.io, costs);
        return ring == meter->ring;
    }
    return record == NULL && take_io_of_sample(meter, costs);
}

void meter_read_last(struct meter *meter, uint64_t time, cost_t *costs)
{
    meter_pass_samples(meter, NEVER);
    costs[NATIVE_WALL] = time > meter->clock ? (cost_t)(time - meter->clock) : 0;
    costs[NATIVE_CPU] = counter_advance(&meter->given.cpu, meter->sampled.counters.cpu);
    meter->clock = time_max(time, meter->clock);
    if (meter->io_readings == 0 || meter->knows_sample_offset)
        take_io(meter, meter->sampled.counters.io, meter->sample_offset, costs);
}

/* A sample errs upwards, since it lacks the run or the wait for a core that is under way. */
static cost_t highest_mark(const struct meter *meter)
{
    cost_t mark = (cost_t)meter->clock - meter->given.cpu - meter->sampled.queued;
    for (size_t i = meter->first_sample;
         i < meter->sample_count && i < meter->first_sample + SAMPLES_AHEAD; i++) {
        const struct sample *later = &meter->samples[i];
        cost_t later_mark = (cost_t)later->time - later->counters.cpu - later->queued;
        mark = later_mark < mark ? later_mark : mark;
    }
    return mark;
}

cost_t meter_take_blocked(struct meter *meter, const struct ring_record *record,
                          const cost_t *costs)
{
    unsigned fields = record != NULL ? record->fields : 0;
    bool is_start = record != NULL && record->kind == WIRE_START;
    cost_t off_core = costs[NATIVE_WALL] - costs[NATIVE_CPU];
    if (record != NULL && !is_start && (fields & WIRE_HAS_BLOCKED) == 0)
        return 0;

    bool is_exact = (fields & WIRE_HAS_QUEUED) != 0;
    cost_t mark = is_exact ? (cost_t)meter->clock - record->counters.cpu - record->queued
                           : highest_mark(meter);
    cost_t blocked = mark - meter->blocked_mark < off_core ? mark - meter->blocked_mark : off_core;
    blocked = blocked > 0 ? blocked : 0;
    meter->blocked_mark += blocked;
    /* What is left over was taken by interrupts or a hypervisor. A thread's start is a guess. */
    if (is_exact && (is_start || mark > meter->blocked_mark))
        meter->blocked_mark = mark;
    return blocked;
}

struct counters meter_kernel_counts(const struct meter *meter)
{
    struct counters counts = meter->given;
    bool is_known = meter->io_readings == 0 || meter->knows_sample_offset;
    for (size_t i = 0; i < IO_COUNTERS; i++)
        counts.io[i] += is_known ? meter->sample_offset[i] : meter->ring_offset[i];
    /* The recorder also reads before a thread's first record, and after its last. */
    cost_t readings = (cost_t)(meter->io_readings + meter->queue_readings);
    cost_t unseen = meter->io_readings == 0 ? 0 : (is_known ? 1 : readings + 2);
    counts.io[COUNTER_READS] += unseen;
    counts.io[COUNTER_BYTES_READ] += unseen * LONGEST_IO_READING;
    return counts;
}
