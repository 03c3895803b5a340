/* SPDX-License-Identifier: MIT */
#include "analysis/scaling/short_lived_threads.h"

#include <stdlib.h>

#include "base/memory.h"
#include "dumps/model/profile.h"

#define SHORT_LIFE 0.75 /* of the run's time */
#define SLIGHT 0.05     /* of a region's work on the other threads, for each core */

struct merger {
    const struct worker *workers;
    double seconds;
    size_t cores; /* of one process */
};

static bool is_short_lived(const struct merger *merger, const struct self_time *self_time)
{
    const struct worker *worker = &merger->workers[self_time->worker];
    return !worker->is_main && worker->thread != THREAD_UNKNOWN &&
           worker->seconds < SHORT_LIFE * merger->seconds;
}

static int by_process_and_region(const struct merger *merger, const struct self_time *a,
                                 const struct self_time *b)
{
    int order = COMPARE(merger->workers[a->worker].process, merger->workers[b->worker].process);
    return order != 0 ? order : COMPARE(a->region, b->region);
}

/* The long-lived come first. */
static int by_start_order(const void *left, const void *right, void *context)
{
    const struct merger *merger = context;
    const struct self_time *a = left;
    const struct self_time *b = right;
    int order = by_process_and_region(merger, a, b);
    if (order == 0)
        order = COMPARE(is_short_lived(merger, a), is_short_lived(merger, b));
    return order != 0
               ? order
               : COMPARE(merger->workers[a->worker].thread, merger->workers[b->worker].thread);
}

static int by_work(const void *left, const void *right)
{
    return COMPARE(((const struct self_time *)right)->work, ((const struct self_time *)left)->work);
}

/* A main thread that works in the same hook takes one of the cores. */
static size_t team_size(const struct merger *merger, const struct self_time *self_times,
                        size_t long_lived, size_t count)
{
    double work = 0;
    for (size_t i = long_lived; i < count; i++)
        work += self_times[i].work;
    size_t size = merger->cores;
    for (size_t i = 0; i < long_lived && size > 1 && self_times->region != REGION_NONE; i++)
        size -= self_times[i].work >= SLIGHT * work / (double)merger->cores;
    return size;
}

/* Of one region in one process. Returns how many self times are left. */
static size_t merge_region(const struct merger *merger, struct self_time *self_times, size_t count)
{
    size_t long_lived = 0;
    while (long_lived < count && !is_short_lived(merger, &self_times[long_lived]))
        long_lived++;
    size_t size = team_size(merger, self_times, long_lived, count);
    if (count - long_lived <= size)
        return count;
    for (size_t first = long_lived; first < count; first += size) {
        size_t members = count - first < size ? count - first : size;
        qsort(self_times + first, members, sizeof *self_times, by_work);
        for (size_t i = 0; i < members && first > long_lived; i++) {
            self_times[long_lived + i].work += self_times[first + i].work;
            self_times[long_lived + i].waiting += self_times[first + i].waiting;
            self_times[long_lived + i].stalled += self_times[first + i].stalled;
        }
    }
    return long_lived + size;
}

static size_t cores_of_each_rank(const struct measurement *run, const struct worker *workers)
{
    struct table ranks = {0};
    for (size_t i = 0; i < run->worker_count; i++) {
        if (workers[i].rank != RANK_NONE)
            table_intern(&ranks, (struct key){.group = workers[i].rank});
    }
    size_t cores = run->cores / (ranks.count > 0 ? ranks.count : 1);
    table_release(&ranks);
    return cores > 0 ? cores : 1;
}

void short_lived_threads_merge(struct measurement *run, const struct worker *workers)
{
    struct merger merger = {workers, run->seconds, cores_of_each_rank(run, workers)};
    struct self_time *self_times = run->self_times;
    size_t kept = 0;
    if (run->self_time_count > 0)
        qsort_r(self_times, run->self_time_count, sizeof *self_times, by_start_order, &merger);
    for (size_t first = 0, end = 0; first < run->self_time_count; first = end) {
        while (end < run->self_time_count &&
               by_process_and_region(&merger, &self_times[first], &self_times[end]) == 0)
            end++;
        size_t left = merge_region(&merger, self_times + first, end - first);
        for (size_t i = 0; i < left; i++)
            self_times[kept++] = self_times[first + i];
    }
    run->self_time_count = kept;
}
