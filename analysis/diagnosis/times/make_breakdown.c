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
#define STRAY 0.2 /* of a time, which may come in another stage than the one that is named */

enum {
    READS_IN_A_WRITE = 4,
    /* A real call finds the caches colder than one in a loop that does nothing else. */
    COLD_CALL_FACTOR = 2,
};

struct meters {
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

static struct meters meters_of(struct time_breakdown *breakdown, const char *metric)
{
    const struct profile *profile = breakdown->profile;
    struct meters meters = {.reads = weights_of_metric(profile, io_metric_names[IO_READS]),
                            .writes = weights_of_metric(profile, io_metric_names[IO_WRITES]),
                            .bytes = weights_of_metric(profile, io_metric_names[IO_BYTES_READ])};
    struct weights written = weights_of_metric(profile, io_metric_names[IO_BYTES_WRITTEN]);
    weights_add(&meters.bytes, &written, 1);
    if (breakdown->is_timed) {
        meters.wall = seconds_of(profile, FORMAT_WALL, "");
        meters.cpu = seconds_of(profile, FORMAT_CPU, "");
        meters.sync = seconds_of(profile, FORMAT_SYNC_WAIT, "");
        meters.io = seconds_of(profile, FORMAT_IO_WAIT, "");
        meters.sleep = seconds_of(profile, FORMAT_SLEEP, "");
        meters.messages = seconds_of(profile, FORMAT_MPI_POINT_TO_POINT, FORMAT_MPI_COLLECTIVE);
        meters.setup = seconds_of(profile, FORMAT_MPI_SETUP, "");
    } else {
        meters.wall = estimated_seconds(profile, metric);
    }
    if (meters.cpu.width == 0)
        meters.cpu = meters.wall;
    breakdown->work = meters.cpu;
    breakdown->elapsed = breakdown->outside_mpi = meters.wall;
    weights_add(&breakdown->outside_mpi, &meters.messages, -1);
    return meters;
}

/* Adds to the focus what a part does not hold. */
static struct component_time component_time_of(const struct time_breakdown *breakdown,
                                               const struct meters *meters,
                                               const struct entry *entry, struct focus *focus)
{
    const cost_t *costs = entry->self;
    double setup = weigh(&meters->setup, costs);
    double cpu = weigh(&meters->cpu, costs);
    struct component_time part = {entry->key.group, .time[SYNC_WAIT] = weigh(&meters->sync, costs),
                                  .time[IO_WAIT] = weigh(&meters->io, costs),
                                  .time[SLEEPING] = weigh(&meters->sleep, costs),
                                  .time[MESSAGE_WAIT] = weigh(&meters->messages, costs)};
    double rest = fmax(0, weigh(&meters->wall, costs) - setup - part.time[SYNC_WAIT] -
                              part.time[IO_WAIT] - part.time[SLEEPING] - part.time[MESSAGE_WAIT]);
    /* Processes too short to be seen leave their CPU time, and no wall time. */
    double work = entry->key.detail == THREAD_UNKNOWN ? cpu : fmin(cpu, rest);
    part.stalled = fmax(0, rest - work);
    part.spun = fmin(cpu - work, part.time[MESSAGE_WAIT]);

    /* I/O that the page cache serves never blocks, and shows only as time in the kernel. */
    double reads = weigh(&meters->reads, costs);
    double writes = weigh(&meters->writes, costs);
    double bytes = weigh(&meters->bytes, costs);
    double in_kernel =
        COLD_CALL_FACTOR * meters->operation_seconds * (reads + READS_IN_A_WRITE * writes) +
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

static void read_component_times(struct thread_times *thread_times,
                                 struct time_breakdown *breakdown, const struct meters *meters)
{
    const struct table *threads = finest_table(breakdown->profile);
    struct table ids = {0};
    thread_times->parts = memory_zeroed(threads->count, sizeof *thread_times->parts);
    thread_times->threads = memory_zeroed(threads->count, sizeof *thread_times->threads);
    for (size_t i = 0; i < threads->count; i++) {
        const struct entry *entry = table_at(threads, i);
        struct component_time part =
            component_time_of(breakdown, meters, entry, &breakdown->focuses[entry->key.group]);
        breakdown->mpi_setup += weigh(&meters->setup, entry->self);
        part.thread = table_intern(&ids, (struct key){0, entry->key.subject, entry->key.detail});
        thread_times->parts[thread_times->part_count++] = part;
        thread_times->threads[part.thread].process = entry->key.subject;
        thread_times->threads[part.thread].number = entry->key.detail;
        thread_times->threads[part.thread].ran_hook |= part.component != COMPONENT_NONE;
        breakdown->has_hooks |= part.component != COMPONENT_NONE;
    }
    thread_times->thread_count = ids.count;
    table_release(&ids);
}

static void add_up_threads(struct thread_times *thread_times)
{
    for (size_t i = 0; i < thread_times->part_count; i++) {
        const struct component_time *part = &thread_times->parts[i];
        struct thread_time *thread = &thread_times->threads[part->thread];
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

static void keep_thread_times(struct time_breakdown *breakdown,
                              const struct thread_times *thread_times)
{
    breakdown->counted_time_count = thread_times->part_count;
    breakdown->counted_times =
        memory_zeroed(thread_times->part_count, sizeof *breakdown->counted_times);
    for (size_t i = 0; i < thread_times->part_count; i++) {
        const struct component_time *part = &thread_times->parts[i];
        const struct thread_time *thread = &thread_times->threads[part->thread];
        struct counted_time *kept = &breakdown->counted_times[i];
        *kept = (struct counted_time){
            part->component, {thread->process, thread->number}, .ran_hook = thread->ran_hook};
        memcpy(kept->time, part->time, sizeof kept->time);
    }
}

/* An event's costs are of all threads, idle ones too, so they only set bounds to what counts. */
static void find_stages_outside_hooks(struct time_breakdown *breakdown, const struct meters *meters)
{
    static const enum dimension dimensions[] = {BY_SHARE, BY_COMPONENT};
    const struct focus *outside = &breakdown->focuses[COMPONENT_NONE];
    double times[COUNT_OF(dimensions)][WHY_COUNT] = {{0}};
    for (size_t i = 0; i < COUNT_OF(dimensions); i++) {
        const struct table *costs = &breakdown->profile->costs[dimensions[i]];
        for (size_t j = 0; j < costs->count; j++) {
            if (table_at(costs, j)->key.group != COMPONENT_NONE)
                continue;
            struct component_time part =
                component_time_of(breakdown, meters, table_at(costs, j), &(struct focus){0});
            for (size_t why = 0; why < WHY_COUNT; why++)
                times[i][why] += part.time[why];
        }
    }
    for (size_t why = 0; why < WHY_COUNT; why++) {
        double in_events = times[0][why];
        double stray = STRAY * outside->time[why];
        bool is_work = why == CPU_BOUND || why == LOAD_IMBALANCE;
        bool is_steady =
            is_work ? outside->stage == WHEN_STEADY : times[1][why] - in_events < stray;
        breakdown->stages_outside_hooks[why] = !breakdown->has_events ? outside->stage
                                               : is_steady            ? WHEN_STEADY
                                               : in_events <= stray   ? WHEN_OUTSIDE_EVENTS
                                                                      : WHEN_THROUGHOUT;
    }
}

static void add_up_focuses(struct time_breakdown *breakdown,
                           const struct thread_times *thread_times)
{
    const struct table *components = &breakdown->profile->costs[BY_COMPONENT];
    for (size_t i = 0; i < thread_times->part_count; i++) {
        const struct component_time *part = &thread_times->parts[i];
        add_component_time(&breakdown->focuses[part->component], part,
                           &thread_times->threads[part->thread]);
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
    for (size_t i = 0; breakdown->is_timed && i < thread_times->thread_count; i++)
        breakdown->seconds = fmax(breakdown->seconds,
                                  thread_times->threads[i].life - thread_times->threads[i].stalled);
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

    struct meters meters = meters_of(breakdown, request.metric);
    meters.operation_seconds =
        request.operation_seconds > 0 ? request.operation_seconds : USUAL_OPERATION_SECONDS;

    struct thread_times thread_times = {0};
    read_component_times(&thread_times, breakdown, &meters);
    stages_assign(breakdown);
    thread_times_separate_spinning(&thread_times, breakdown);
    add_up_threads(&thread_times);
    thread_times_discount_idleness(&thread_times, breakdown);
    thread_times_find_imbalance(&thread_times, breakdown);
    thread_times_allow_for_busy_cores(&thread_times, breakdown);
    add_up_focuses(breakdown, &thread_times);
    keep_thread_times(breakdown, &thread_times);
    find_stages_outside_hooks(breakdown, &meters);
    free(thread_times.parts);
    free(thread_times.threads);
}
