/* SPDX-License-Identifier: MIT */
#include "analysis/scaling/short_lived_threads.h"

#include <stdlib.h>

#include "dumps/model/profile.h"

#define SHORT_LIFE 0.75 /* of the run's time */
#define SLIGHT 0.05     /* of a region's work on the other threads, for each core */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

struct relay {
    const struct worker *workers;
    double seconds;
    size_t cores; /* of one process */
};

static bool is_short_lived(const struct relay *relay, const struct stint *stint)
{
    const struct worker *worker = &relay->workers[stint->worker];
    return !worker->is_main && worker->thread != THREAD_UNKNOWN &&
           worker->seconds < SHORT_LIFE * relay->seconds;
}

static int by_process_and_region(const struct relay *relay, const struct stint *a,
                                 const struct stint *b)
{
    int order = COMPARE(relay->workers[a->worker].process, relay->workers[b->worker].process);
    return order != 0 ? order : COMPARE(a->region, b->region);
}

/* The long-lived come first. */
static int by_birth(const void *left, const void *right, void *context)
{
    const struct relay *relay = context;
    const struct stint *a = left;
    const struct stint *b = right;
    int order = by_process_and_region(relay, a, b);
    if (order == 0)
        order = COMPARE(is_short_lived(relay, a), is_short_lived(relay, b));
    return order != 0 ? order
                      : COMPARE(relay->workers[a->worker].thread, relay->workers[b->worker].thread);
}

static int by_work(const void *left, const void *right)
{
    return COMPARE(((const struct stint *)right)->work, ((const struct stint *)left)->work);
}

/* A main thread that works in the same hook takes one of the cores. */
static size_t team_size(const struct relay *relay, const struct stint *stints, size_t lasting,
                        size_t count)
{
    double work = 0;
    for (size_t i = lasting; i < count; i++)
        work += stints[i].work;
    size_t size = relay->cores;
    for (size_t i = 0; i < lasting && size > 1 && stints->region != REGION_NONE; i++)
        size -= stints[i].work >= SLIGHT * work / (double)relay->cores;
    return size;
}

/* Of one region in one process. Returns how many stints are left. */
static size_t merge_region(const struct relay *relay, struct stint *stints, size_t count)
{
    size_t lasting = 0;
    while (lasting < count && !is_short_lived(relay, &stints[lasting]))
        lasting++;
    size_t size = team_size(relay, stints, lasting, count);
    if (count - lasting <= size)
        return count;
    for (size_t first = lasting; first < count; first += size) {
        size_t members = count - first < size ? count - first : size;
        qsort(stints + first, members, sizeof *stints, by_work);
        for (size_t i = 0; i < members && first > lasting; i++) {
            stints[lasting + i].work += stints[first + i].work;
            stints[lasting + i].waiting += stints[first + i].waiting;
            stints[lasting + i].stalled += stints[first + i].stalled;
        }
    }
    return lasting + size;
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

void relays_merge(struct measurement *run, const struct worker *workers)
{
    struct relay relay = {workers, run->seconds, cores_of_each_rank(run, workers)};
    struct stint *stints = run->stints;
    size_t kept = 0;
    if (run->stint_count > 0)
        qsort_r(stints, run->stint_count, sizeof *stints, by_birth, &relay);
    for (size_t first = 0, end = 0; first < run->stint_count; first = end) {
        while (end < run->stint_count &&
               by_process_and_region(&relay, &stints[first], &stints[end]) == 0)
            end++;
        size_t left = merge_region(&relay, stints + first, end - first);
        for (size_t i = 0; i < left; i++)
            stints[kept++] = stints[first + i];
    }
    run->stint_count = kept;
}
