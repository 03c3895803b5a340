/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/times/make_breakdown.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/diagnosis/times/stages.h"
#include "analysis/diagnosis/times/thread_times.h"
#include "dumps/format.h"

#define USUAL_OPERATION_SECONDS 0.3e-6
#define RECORDING_SECONDS 70e-9 /* what timing a hook adds inside it, and twice that outside */
#define START_UP_SECONDS 0.01   /* to load a program, and for our first readings of its I/O */
#define BYTE_SECONDS 0.15e-9    /* to copy from the page cache */
#define STAGE_TOLERANCE 0.2 /* the part of a time that may lie outside the stage that is named */

enum {
    READS_IN_A_WRITE = 4,
    /* A real call finds the caches colder than one in a loop that does nothing else. */
    COLD_CALL_FACTOR = 2,
};

struct time_weights {
    struct weights wall, cpu, sync, io, sleep, messages, setup, reads, writes, bytes;
    double operation_seconds;
};

static struct weights seconds_of(const struct profile *profile, const char *first,
                                 const char *second)
{
    struct weights sum = {0};
    struct weights one = weights_of_metric(profile, first);
    struct weights other = weights_of_metric(profile, second);
    weights_add(&sum, &one, NANOSECOND);
    weights_add(&sum, &other, NANOSECOND);
    return sum;
}

static struct weights estimated_seconds(const struct profile *profile, const char *metric)
{
    struct weights cycles = weights_of_metric(profile, metric != NULL ? metric : "Ir");
    if (metric == NULL) {
        struct weights misses = weights_of_cache_misses(profile);
        struct weights mispredictions = weights_of_mispredictions(profile);
        weights_add(&cycles, &misses, 1);
        weights_add(&cycles, &mispredictions, 1);
    }
    if (cycles.width == 0 && profile_first_io_metric(profile) > 0)
        cycles = (struct weights){.width = 1, .of = {1}};
    struct weights seconds = {0};
    weights_add(&seconds, &cycles, CYCLE_SECONDS);
    return seconds;
}

static struct time_weights time_weights_of(struct time_breakdown *breakdown, const char *metric)
{
    const struct profile *profile = breakdown->profile;
    struct time_weights weights = {.reads = weights_of_metric(profile, io_metric_names[IO_READS]),
                                   .writes = weights_of_metric(profile, io_metric_names[IO_WRITES]),
                                   .bytes =
                                       weights_of_metric(profile, io_metric_names[IO_BYTES_READ])};
    struct weights written = weights_of_metric(profile, io_metric_names[IO_BYTES_WRITTEN]);
    weights_add(&weights.bytes, &written, 1);
    if (breakdown->is_timed) {
        weights.wall = seconds_of(profile, FORMAT_WALL, "");
        weights.cpu = seconds_of(profile, FORMAT_CPU, "");
        weights.sync = seconds_of(profile, FORMAT_SYNC_WAIT, "");
        weights.io = seconds_of(profile, FORMAT_IO_WAIT, "");
        weights.sleep = seconds_of(profile, FORMAT_SLEEP, "");
        weights.messages = seconds_of(profile, FORMAT_MPI_POINT_TO_POINT, FORMAT_MPI_COLLECTIVE);
        weights.setup = seconds_of(profile, FORMAT_MPI_SETUP, "");
    } else {
        weights.wall = estimated_seconds(profile, metric);
    }
    if (weights.cpu.width == 0)
        weights.cpu = weights.wall;
    breakdown->work = weights.cpu;
    breakdown->elapsed = breakdown->outside_mpi = weights.wall;
    weights_add(&breakdown->outside_mpi, &weights.messages, -1);
    return weights;
}

/* It also adds the entry's CPU time and its I/O to the focus. */
static struct component_time component_time_of(const struct time_breakdown *breakdown,
                                               const struct time_weights *weights,
                                               const struct entry *entry, struct focus *focus)
{
    const cost_t *costs = entry->self;
    double setup = weigh(&weights->setup, costs);
    double cpu = weigh(&weights->cpu, costs);
    struct component_time part = {entry->key.group, .time[SYNC_WAIT] = weigh(&weights->sync, costs),
                                  .time[IO_WAIT] = weigh(&weights->io, costs),
                                  .time[SLEEPING] = weigh(&weights->sleep, costs),
                                  .time[MESSAGE_WAIT] = weigh(&weights->messages, costs)};
    double rest = fmax(0, weigh(&weights->wall, costs) - setup - part.time[SYNC_WAIT] -
                              part.time[IO_WAIT] - part.time[SLEEPING] - part.time[MESSAGE_WAIT]);
    /* Processes too short to be seen leave their CPU time, and no wall time. */
    double work = entry->key.detail == THREAD_UNKNOWN ? cpu : fmin(cpu, rest);
    part.stalled = fmax(0, rest - work);
    part.spun = fmin(cpu - work, part.time[MESSAGE_WAIT]);

    /* I/O that the page cache serves never blocks, and shows only as time in the kernel. */
    double reads = weigh(&weights->reads, costs);
    double writes = weigh(&weights->writes, costs);
    double bytes = weigh(&weights->bytes, costs);
    double in_kernel =
        COLD_CALL_FACTOR * weights->operation_seconds * (reads + READS_IN_A_WRITE * writes) +
        BYTE_SECONDS * bytes;
    if (breakdown->is_timed)
        in_kernel = fmin(in_kernel, work);
    part.blocked_in_io = part.time[IO_WAIT];
    part.time[IO_WAIT] += in_kernel;
    part.time[CPU_BOUND] = breakdown->is_timed ? work - in_kernel : work;
    focus->cpu += work;
    focus->operations += reads + writes;
    focus->bytes += bytes;
    return part;
}

/* A dump need not say which thread had a component's cost. */
static const struct table *finest_table(const struct profile *profile)
{
    const struct table *threads = &profile->costs[BY_THREAD];
    for (size_t i = 0; i < threads->count; i++) {
        if (table_at(threads, i)->key.detail != THREAD_UNKNOWN)
            return threads;
    }
    return &profile->costs[BY_PROCESS];
}

static void read_component_times(struct thread_times *times, struct time_breakdown *breakdown,
                                 const struct time_weights *weights)
{
    const struct table *threads = finest_table(breakdown->profile);
    struct table ids = {0};
    times->parts = memory_zeroed(threads->count, sizeof *times->parts);
    times->threads = memory_zeroed(threads->count, sizeof *times->threads);
    for (size_t i = 0; i < threads->count; i++) {
        const struct entry *entry = table_at(threads, i);
        struct component_time part =
            component_time_of(breakdown, weights, entry, &breakdown->focuses[entry->key.group]);
        breakdown->mpi_setup += weigh(&weights->setup, entry->self);
        part.thread = table_intern(&ids, (struct key){0, entry->key.subject, entry->key.detail});
        times->parts[times->part_count++] = part;
        times->threads[part.thread].process = entry->key.subject;
        times->threads[part.thread].number = entry->key.detail;
        times->threads[part.thread].ran_hook |= part.component != COMPONENT_NONE;
        breakdown->has_hooks |= part.component != COMPONENT_NONE;
    }
    times->thread_count = ids.count;
    table_release(&ids);
}

static void add_up_threads(struct thread_times *times)
{
    for (size_t i = 0; i < times->part_count; i++) {
        const struct component_time *part = &times->parts[i];
        struct thread_time *thread = &times->threads[part->thread];
        for (size_t why = 0; why < WHY_COUNT; why++) {
            thread->time[why] += part->time[why];
            thread->life += part->time[why];
        }
        thread->stalled += part->stalled;
        thread->spun += part->spun;
        thread->life += part->stalled;
    }
}

static void add_component_time(struct focus *focus, const struct component_time *part,
                               const struct thread_time *thread)
{
    for (size_t why = 0; why < WHY_COUNT; why++) {
        focus->time[why] += part->time[why];
        top_thread_consider(&focus->top_threads[why], thread, part->time[why]);
    }
    focus->blocked_in_io += fmin(part->blocked_in_io, part->time[IO_WAIT]);
}

static void keep_thread_times(struct time_breakdown *breakdown, const struct thread_times *times)
{
    breakdown->counted_time_count = times->part_count;
    breakdown->counted_times = memory_zeroed(times->part_count, sizeof *breakdown->counted_times);
    for (size_t i = 0; i < times->part_count; i++) {
        const struct component_time *part = &times->parts[i];
        const struct thread_time *thread = &times->threads[part->thread];
        struct counted_time *kept = &breakdown->counted_times[i];
        *kept = (struct counted_time){
            part->component, {thread->process, thread->number}, .ran_hook = thread->ran_hook};
        memcpy(kept->time, part->time, sizeof kept->time);
    }
}

/* An event's costs are of all threads, idle ones too, so they only set bounds to what counts. */
static void find_stages_outside_hooks(struct time_breakdown *breakdown,
                                      const struct time_weights *weights)
{
    static const enum dimension dimensions[] = {BY_SHARE, BY_COMPONENT};
    const struct focus *outside = &breakdown->focuses[COMPONENT_NONE];
    double sums[COUNT_OF(dimensions)][WHY_COUNT] = {{0}};
    for (size_t i = 0; i < COUNT_OF(dimensions); i++) {
        const struct table *costs = &breakdown->profile->costs[dimensions[i]];
        for (size_t j = 0; j < costs->count; j++) {
            if (table_at(costs, j)->key.group != COMPONENT_NONE)
                continue;
            struct component_time part =
                component_time_of(breakdown, weights, table_at(costs, j), &(struct focus){0});
            for (size_t why = 0; why < WHY_COUNT; why++)
                sums[i][why] += part.time[why];
        }
    }
    for (size_t why = 0; why < WHY_COUNT; why++) {
        double in_events = sums[0][why];
        double tolerance = STAGE_TOLERANCE * outside->time[why];
        bool is_work = why == CPU_BOUND || why == LOAD_IMBALANCE;
        bool is_steady =
            is_work ? outside->stage == WHEN_STEADY : sums[1][why] - in_events < tolerance;
        breakdown->stages_outside_hooks[why] = !breakdown->has_events   ? outside->stage
                                               : is_steady              ? WHEN_STEADY
                                               : in_events <= tolerance ? WHEN_OUTSIDE_EVENTS
                                                                        : WHEN_THROUGHOUT;
    }
}

static void add_up_focuses(struct time_breakdown *breakdown, const struct thread_times *times)
{
    const struct table *components = &breakdown->profile->costs[BY_COMPONENT];
    for (size_t i = 0; i < times->part_count; i++) {
        const struct component_time *part = &times->parts[i];
        add_component_time(&breakdown->focuses[part->component], part,
                           &times->threads[part->thread]);
        breakdown->stalled += part->stalled;
    }
    double *outside = &breakdown->focuses[COMPONENT_NONE].time[CPU_BOUND];
    if (breakdown->is_timed && breakdown->has_hooks)
        *outside = fmax(0, *outside - START_UP_SECONDS);
    for (size_t i = 0; i < components->count; i++) {
        struct focus *focus = &breakdown->focuses[table_at(components, i)->key.group];
        focus->calls = table_at(components, i)->count;
        double recording = breakdown->is_timed ? RECORDING_SECONDS * (double)focus->calls : 0;
        focus->time[CPU_BOUND] = fmax(0, focus->time[CPU_BOUND] - recording);
        *outside = fmax(0, *outside - 2 * recording);
    }
    for (size_t i = 0; i < breakdown->count; i++) {
        const struct focus *focus = &breakdown->focuses[i];
        for (size_t why = 0; why < WHY_COUNT; why++)
            breakdown->whole.time[why] += focus->time[why];
        breakdown->whole.cpu += focus->cpu;
        breakdown->whole.operations += focus->operations;
        breakdown->whole.bytes += focus->bytes;
        breakdown->whole.blocked_in_io += focus->blocked_in_io;
        breakdown->whole.calls += focus->calls;
    }
    for (size_t i = 0; breakdown->is_timed && i < times->thread_count; i++)
        breakdown->seconds =
            fmax(breakdown->seconds, times->threads[i].life - times->threads[i].stalled);
    breakdown->seconds = fmin(breakdown->seconds, focus_time(&breakdown->whole));
}

struct profile_scope breakdown_scope(void)
{
    return (struct profile_scope){.dimensions = DIMENSION_BIT(BY_SHARE) | DIMENSION_BIT(BY_THREAD) |
                                                DIMENSION_BIT(BY_PROCESS),
                                  .pools_none = true,
                                  .io = IO_BESIDE};
}

void breakdown_make(struct time_breakdown *breakdown, const struct profile *profile,
                    struct breakdown_request request)
{
    *breakdown = (struct time_breakdown){profile, .is_timed = profile_is_native(profile),
                                         .count = profile->component_ids.count,
                                         .whole.component = FOCUS_ALL};
    breakdown->focuses = memory_zeroed(breakdown->count, sizeof *breakdown->focuses);
    for (uint32_t i = 0; i < breakdown->count; i++)
        breakdown->focuses[i].component = i;

    struct time_weights weights = time_weights_of(breakdown, request.metric);
    weights.operation_seconds =
        request.operation_seconds > 0 ? request.operation_seconds : USUAL_OPERATION_SECONDS;

    struct thread_times times = {0};
    read_component_times(&times, breakdown, &weights);
    stages_assign(breakdown);
    thread_times_separate_spinning(&times, breakdown);
    add_up_threads(&times);
    thread_times_discount_idleness(&times, breakdown);
    thread_times_find_imbalance(&times, breakdown);
    thread_times_allow_for_busy_cores(&times, breakdown);
    add_up_focuses(breakdown, &times);
    keep_thread_times(breakdown, &times);
    find_stages_outside_hooks(breakdown, &weights);
    free(times.parts);
    free(times.threads);
}
