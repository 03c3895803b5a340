/* SPDX-License-Identifier: MIT */
#include "analysis/scaling/measure_builder.h"

#include <math.h>

#include "analysis/scaling/short_lived_threads.h"

#define MAIN_THREAD 1U

uint32_t builder_worker(struct builder *builder, uint32_t process, uint64_t thread)
{
    uint32_t id = table_intern(&builder->worker_ids, (struct key){0, process, thread});
    if (id < builder->run->worker_count)
        return id;
    const struct process *owner = &builder->profile->processes[process];
    APPEND(builder->workers, builder->run->worker_count,
           (struct worker){.process = process,
                           .rank = owner->has_mpi_rank   ? owner->mpi_rank
                                   : owner->rank != NULL ? process
                                                         : RANK_NONE,
                           .thread = thread,
                           .is_main = thread <= MAIN_THREAD});
    return id;
}

struct extent *builder_extent(struct builder *builder, uint32_t region)
{
    size_t known = builder->regions.count;
    uint32_t index = table_intern(&builder->regions, (struct key){.group = region});
    if (index == known)
        APPEND(builder->extents, known, (struct extent){0});
    return &builder->extents[index];
}

void builder_add_inclusive(struct builder *builder, uint32_t region, double seconds)
{
    struct extent *extent = builder_extent(builder, region);
    extent->sum += seconds;
    extent->longest = fmax(extent->longest, seconds);
    extent->workers++;
}

/* A rank that is early waits in MPI_Init and MPI_Finalize, so the quickest shows their own cost. */
static void add_mpi_setup(struct builder *builder)
{
    double least = INFINITY;
    for (size_t i = 0; i < builder->run->worker_count; i++) {
        if (builder->workers[i].mpi_setup > 0)
            least = fmin(least, builder->workers[i].mpi_setup);
    }
    for (uint32_t i = 0; i < builder->run->worker_count; i++) {
        double seconds = builder->workers[i].mpi_setup;
        if (seconds > 0)
            measurement_add_self_time(
                builder->run, (struct self_time){REGION_MPI_SETUP, i, least, seconds - least, 0});
    }
}

void builder_drop_hookless_threads(struct builder *builder)
{
    struct measurement *run = builder->run;
    size_t kept = 0;
    for (size_t i = 0; i < run->self_time_count; i++) {
        const struct worker *worker = &builder->workers[run->self_times[i].worker];
        if (worker->is_main || worker->ran_hook)
            run->self_times[kept++] = run->self_times[i];
    }
    run->self_time_count = kept;
}

void builder_finish_workers(struct builder *builder, double seconds)
{
    measurement_add_timing(builder->run, REGION_JOB, seconds);
    add_mpi_setup(builder);
    if (builder->run->cores == 0)
        builder->run->cores = workers_count_cores(builder->workers, builder->run);
    short_lived_threads_merge(builder->run, builder->workers);
}
