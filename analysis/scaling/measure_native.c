/* SPDX-License-Identifier: MIT */
/* A native run as a measurement. */
#include <math.h>
#include <stdlib.h>

#include "analysis/scaling/measure_builder.h"
#include "dumps/format.h"

/* NOT_FOUND for a metric that the run lacks. */
struct clocks {
    uint32_t cpu, sync, io, point_to_point, collective, setup;
};

static struct clocks clocks_of(const struct profile *profile)
{
    const struct names *metrics = &profile->metrics;
    return (struct clocks){names_find(metrics, FORMAT_CPU),
                           names_find(metrics, FORMAT_SYNC_WAIT),
                           names_find(metrics, FORMAT_IO_WAIT),
                           names_find(metrics, FORMAT_MPI_POINT_TO_POINT),
                           names_find(metrics, FORMAT_MPI_COLLECTIVE),
                           names_find(metrics, FORMAT_MPI_SETUP)};
}

static double seconds_of(const cost_t *costs, uint32_t metric)
{
    return metric != NOT_FOUND && costs[metric] > 0 ? (double)costs[metric] * NANOSECOND : 0;
}

/* A thread with no hooks that is blocked in I/O may be a helper in poll(), so that is not work. */
static struct self_time divide_time(const cost_t *costs, double wall, struct clocks clocks,
                                    bool ran_hook)
{
    double sync = seconds_of(costs, clocks.sync);
    double io = seconds_of(costs, clocks.io);
    double setup = seconds_of(costs, clocks.setup);
    double mpi = seconds_of(costs, clocks.point_to_point) + seconds_of(costs, clocks.collective);
    double computing = fmax(0, wall - sync - io - setup - mpi);
    struct self_time self_time = {.work = computing, .waiting = sync + mpi};
    *(ran_hook ? &self_time.work : &self_time.stalled) += io;
    if (clocks.cpu == NOT_FOUND || computing == 0)
        return self_time;

    /* MPI mostly sleeps as it starts, and spins as it waits, when it may lose the CPU as well. */
    double off_cpu = fmax(0, wall - seconds_of(costs, clocks.cpu) - sync - io - setup);
    double lost = off_cpu * computing / (computing + mpi);
    self_time.work -= lost;
    *(clocks.sync != NOT_FOUND ? &self_time.stalled : &self_time.waiting) += lost;
    return self_time;
}

static uint32_t region_of_component(struct builder *builder, uint32_t component)
{
    return component == COMPONENT_NONE
               ? REGION_NONE
               : study_region(builder->study, builder->profile->components[component].label);
}

/* No sample sees the last moments of a thread without hooks, in which it seems to have stalled. */
static void return_unseen_work(struct builder *builder, double seconds)
{
    struct measurement *run = builder->run;
    double stalled = 0;
    for (size_t i = 0; i < run->self_time_count; i++)
        stalled +=
            builder->workers[run->self_times[i].worker].ran_hook ? 0 : run->self_times[i].stalled;
    for (size_t i = 0; stalled > 0 && i < run->self_time_count; i++) {
        struct self_time *self_time = &run->self_times[i];
        if (builder->workers[self_time->worker].ran_hook)
            continue;
        double work = self_time->stalled * fmin(1, seconds / stalled);
        self_time->work += work;
        self_time->stalled -= work;
    }
}

static void read_threads(struct builder *builder)
{
    const struct table *threads = &builder->profile->costs[BY_THREAD];
    struct clocks clocks = clocks_of(builder->profile);
    double unseen = 0;
    for (size_t i = 0; i < threads->count; i++) {
        struct key key = table_at(threads, i)->key;
        uint32_t id = builder_worker(builder, key.subject, key.detail);
        builder->workers[id].ran_hook |= key.group != COMPONENT_NONE;
        if (key.detail == THREAD_UNKNOWN)
            unseen += seconds_of(table_at(threads, i)->self, clocks.cpu) -
                      seconds_of(table_at(threads, i)->self, builder->metric);
    }
    for (size_t i = 0; i < threads->count; i++) {
        struct entry *entry = table_at(threads, i);
        uint32_t id = builder_worker(builder, entry->key.subject, entry->key.detail);
        struct worker *worker = &builder->workers[id];
        double wall = seconds_of(entry->self, builder->metric);
        struct self_time self_time = divide_time(entry->self, wall, clocks, worker->ran_hook);
        self_time.region = region_of_component(builder, entry->key.group);
        self_time.worker = id;
        measurement_add_self_time(builder->run, self_time);

        worker->seconds += wall;
        worker->mpi_setup += seconds_of(entry->self, clocks.setup);
        if (self_time.region != REGION_NONE)
            builder_add_inclusive(
                builder, self_time.region,
                fmax(wall, seconds_of(table_inclusive(threads, entry), builder->metric)));
    }
    if (unseen > 0)
        return_unseen_work(builder, unseen);
    if (clocks.cpu == NOT_FOUND)
        builder_drop_hookless_threads(builder);
}

/* From the first start to the last end. Each host goes by itself, since their clocks may differ. */
static double elapsed_seconds(const struct profile *profile)
{
    struct names hosts = {0};
    struct span {
        uint64_t began, ended;
    } *spans = memory_zeroed(profile->process_ids.count, sizeof *spans);
    uint64_t longest = 0;
    for (size_t i = 0; i < profile->process_ids.count; i++) {
        const struct process *process = &profile->processes[i];
        if (process->elapsed_ns == 0)
            continue;
        struct span *span = &spans[names_add(&hosts, process->host)];
        if (span->ended == 0 || process->began_ns < span->began)
            span->began = process->began_ns;
        if (process->began_ns + process->elapsed_ns > span->ended)
            span->ended = process->began_ns + process->elapsed_ns;
        if (span->ended - span->began > longest)
            longest = span->ended - span->began;
    }
    free(spans);
    names_release(&hosts);
    return (double)longest * NANOSECOND;
}

void measure_native(struct builder *builder)
{
    struct measurement *run = builder->run;
    read_threads(builder);
    double seconds = elapsed_seconds(builder->profile);
    bool is_known = seconds > 0;
    for (size_t i = 0; !is_known && i < run->worker_count; i++)
        seconds = fmax(seconds, builder->workers[i].seconds);
    builder_finish_workers(builder, seconds);

    /* A component takes as long as its slowest thread. The mean stands in where threads took turns
     * on the cores, and where the dumps do not split the inclusive time by thread. */
    const struct table *components = &builder->profile->costs[BY_COMPONENT];
    for (size_t i = 0; i < components->count; i++) {
        struct entry *entry = table_at(components, i);
        uint32_t region = region_of_component(builder, entry->key.group);
        if (region == REGION_NONE)
            continue;
        const struct extent *extent = builder_extent(builder, region);
        double mean = seconds_of(table_inclusive(components, entry), builder->metric) /
                      fmax(1, fmin(extent->workers, run->cores));
        measurement_add_timing(run, region, fmax(extent->longest, mean));
    }
}
