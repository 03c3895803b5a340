/* SPDX-License-Identifier: MIT */
/*
 * Each core has the run's whole time, which is work or idleness. So the gap is the growth of the
 * work plus the idleness, both for each core. How a region's work lies on the workers says how much
 * idleness to expect from it. The real idleness is put down to those expected losses first, and
 * only the waiting that is left over is synchronisation.
 */
#include "analysis/scaling/overhead.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/scaling/helper_threads.h"
#include "base/memory.h"

#define SLIGHT 0.05      /* a worker with less than this of the busiest's work takes no part */
#define UNDIVIDED 0.8    /* one with this much of the one-core work repeats all of it */
#define GROWN 1.1        /* work that has grown by less is never taken for spinning */
#define MOSTLY 4         /* times as long asleep as at work, in a region that only sleeps */
#define TOLERANCE 0.02   /* of the run's time, by which expected losses may exceed the idleness */
#define NEGLIGIBLE 5e-10 /* rounding */

const struct cause_name cause_names[CAUSE_COUNT] = {
    {"unparallelised", "Unparallelised work"},
    {"imbalance", "Load imbalance"},
    {"synchronisation", "Synchronisation and communication"},
    {"extra_work", "Extra work"},
    {"unexplained", "Unexplained"},
};

/* What follows from how a region's work lies on the workers. These are times for each core. */
struct expected_loss {
    double repeated; /* work that further workers do again */
    double serial;   /* idleness while it runs undivided */
    double uneven;   /* any further idleness until its slowest worker has done */
    double spun;     /* what was recorded as work, but may be waiting */
    bool is_one_worker;
};

/* A region in one run. These are sums over the workers. */
struct usage {
    double work;
    double waiting; /* these two only of the busiest workers, one for each core */
    double stalled;
    double least_waiting;
    uint32_t waiters;
};

struct region_overhead {
    uint32_t region;
    bool sleeps; /* even on one core, so all its time counts as work */
    struct usage alone;
    struct usage parallel;
    const struct self_time *self_times; /* in the parallel run, the most work first */
    size_t self_time_count;
    struct expected_loss expected;
    double causes[CAUSE_COUNT];
};

struct run_overhead {
    struct region_overhead *regions; /* by region, until they are sorted */
    size_t count;
    double cores;
    double seconds;
    double idle;   /* for each core */
    double unseen; /* what even the longest-lived thread did not record */
};

static int by_seconds(const void *a, const void *b)
{
    const struct region_time *left = a;
    const struct region_time *right = b;
    int order = COMPARE(fabs(right->seconds), fabs(left->seconds));
    return order != 0 ? order : COMPARE(left->region, right->region);
}

static int by_region_and_work(const void *a, const void *b)
{
    const struct self_time *left = a;
    const struct self_time *right = b;
    int order = COMPARE(left->region, right->region);
    return order != 0 ? order : COMPARE(right->work, left->work);
}

/* On one core a hook has nobody to wait for, unless another thread fills the time. */
static void find_sleepers(struct run_overhead *whole, const struct measurement *alone)
{
    struct usage *usages = memory_zeroed(whole->count, sizeof *usages);
    double idle = alone->seconds * (1 + TOLERANCE);
    for (size_t i = 0; i < alone->self_time_count; i++) {
        const struct self_time *self_time = &alone->self_times[i];
        usages[self_time->region].work += self_time->work;
        usages[self_time->region].waiting += self_time->waiting + self_time->stalled;
        idle -= self_time->work;
    }
    for (size_t i = REGION_FIRST_NAMED; i < whole->count; i++) {
        double asleep = usages[i].waiting;
        whole->regions[i].sleeps = asleep > MOSTLY * usages[i].work &&
                                   asleep > TOLERANCE * alone->seconds && asleep <= idle;
        idle -= whole->regions[i].sleeps ? asleep : 0;
    }
    free(usages);
}

/* The caller frees them. */
static struct self_time *sorted_self_times(const struct run_overhead *whole,
                                           const struct measurement *run)
{
    struct self_time *self_times = memory_zeroed(run->self_time_count, sizeof *self_times);
    for (size_t i = 0; i < run->self_time_count; i++) {
        struct self_time self_time = run->self_times[i];
        if (whole->regions[self_time.region].sleeps)
            self_time =
                (struct self_time){self_time.region, self_time.worker,
                                   self_time.work + self_time.waiting + self_time.stalled, 0, 0};
        self_times[i] = self_time;
    }
    qsort(self_times, run->self_time_count, sizeof *self_times, by_region_and_work);
    return self_times;
}

/* By worker. A helper thread, or a main thread that only joins, waits without costing a core. */
static bool *find_busiest(const struct measurement *run, const struct self_time *self_times)
{
    struct region_time *loads = memory_zeroed(run->worker_count, sizeof *loads);
    bool *is_busy = memory_zeroed(run->worker_count, sizeof *is_busy);
    for (uint32_t i = 0; i < run->worker_count; i++)
        loads[i].region = i;
    for (size_t i = 0; i < run->self_time_count; i++)
        loads[self_times[i].worker].seconds += self_times[i].work;
    qsort(loads, run->worker_count, sizeof *loads, by_seconds);
    for (size_t i = 0; i < run->worker_count && i < run->cores; i++)
        is_busy[loads[i].region] = true;
    free(loads);
    return is_busy;
}

static void add_usage(struct usage *usage, const struct self_time *self_time, bool is_busy)
{
    usage->work += self_time->work;
    if (!is_busy)
        return;
    usage->waiting += self_time->waiting;
    usage->stalled += self_time->stalled;
    usage->least_waiting =
        usage->waiters++ == 0 ? self_time->waiting : fmin(usage->least_waiting, self_time->waiting);
}

static double share_of(double part, double whole)
{
    return whole > 0 ? fmin(1, fmax(0, part) / whole) : 0;
}

static void add_one_core_run(struct run_overhead *whole, const struct measurement *run)
{
    struct self_time *self_times = sorted_self_times(whole, run);
    bool *is_busy = find_busiest(run, self_times);
    struct usage all = {0};
    for (size_t i = 0; i < run->self_time_count; i++) {
        add_usage(&whole->regions[self_times[i].region].alone, &self_times[i],
                  is_busy[self_times[i].worker]);
        add_usage(&all, &self_times[i], is_busy[self_times[i].worker]);
    }
    /* Waiting for another thread of the job left the core busy. */
    double idle = run->seconds - all.work - all.stalled;
    for (size_t i = 0; i < whole->count; i++)
        whole->regions[i].alone.waiting *= share_of(idle, all.waiting);
    free(is_busy);
    free(self_times);
}

static double longest_life(const struct measurement *run)
{
    double *lives = memory_zeroed(run->worker_count, sizeof *lives);
    double longest = 0;
    for (size_t i = 0; i < run->self_time_count; i++) {
        const struct self_time *self_time = &run->self_times[i];
        lives[self_time->worker] += self_time->work + self_time->waiting + self_time->stalled;
        longest = fmax(longest, lives[self_time->worker]);
    }
    free(lives);
    return longest;
}

static void add_parallel_run(struct run_overhead *whole, const struct measurement *run,
                             const struct self_time *self_times)
{
    bool *is_busy = find_busiest(run, self_times);
    struct usage all = {0};
    for (size_t i = 0; i < run->self_time_count; i++) {
        struct region_overhead *entry = &whole->regions[self_times[i].region];
        if (entry->self_time_count++ == 0)
            entry->self_times = &self_times[i];
        add_usage(&entry->parallel, &self_times[i], is_busy[self_times[i].worker]);
        add_usage(&all, &self_times[i], is_busy[self_times[i].worker]);
    }
    whole->idle = fmax(0, run->seconds - all.work / whole->cores);
    whole->unseen = fmax(0, run->seconds - longest_life(run));
    free(is_busy);
}

/* As if no worker had more work than `ceiling`. */
static struct expected_loss expected_of(const struct region_overhead *entry, double cores,
                                        double ceiling)
{
    if (entry->self_time_count == 0)
        return (struct expected_loss){0};
    double most = fmin(entry->self_times[0].work, ceiling);
    double least = most;
    double sum = 0;
    double active = 0;
    double active_work = 0;
    for (size_t i = 0; i < entry->self_time_count; i++) {
        double work = fmin(entry->self_times[i].work, ceiling);
        sum += work;
        if (work >= SLIGHT * most) {
            least = work;
            active++;
            active_work += work;
        }
    }
    struct expected_loss expected = {.uneven = fmax(0, most - sum / cores),
                                     .spun = (entry->parallel.work - sum) / cores,
                                     .is_one_worker = active == 1};
    if (active == 1 || least >= UNDIVIDED * entry->alone.work ||
        entry->region == REGION_MPI_SETUP) {
        double undivided = fmin(active_work / active, entry->alone.work);
        double copies = fmin(active, cores);
        expected.repeated = undivided * (copies - 1) / cores;
        expected.serial = fmin(expected.uneven, undivided * (1 - copies / cores));
        expected.uneven -= expected.serial;
    }
    return expected;
}

/* The ceiling under which the workers have just the one-core work between them, or each. */
static double ceiling_of(const struct region_overhead *entry)
{
    double left = entry->alone.work;
    if (entry->expected.repeated > 0)
        return left;
    for (size_t above = entry->self_time_count; above > 0; above--) {
        double work = entry->self_times[above - 1].work;
        if (work * (double)above >= left)
            return left / (double)above;
        left -= work;
    }
    return INFINITY;
}

static double growth_of(const struct region_overhead *entry)
{
    return entry->parallel.work / fmax(entry->alone.work, NEGLIGIBLE);
}

static int by_growth(const void *a, const void *b)
{
    return COMPARE(growth_of(b), growth_of(a));
}

static double shortfall_of(struct expected_loss expected)
{
    return expected.serial + expected.uneven - expected.spun;
}

/*
 * Where workers should have been idle and were not, either they were spinning, which shows as work
 * that has grown, or the regions ran side by side. It is the former if that growth covers it.
 */
static void find_spinners(struct run_overhead *whole)
{
    double room = whole->idle + TOLERANCE * whole->seconds;
    double shortfall = -room;
    for (size_t i = 0; i < whole->count; i++)
        shortfall += shortfall_of(whole->regions[i].expected);
    qsort(whole->regions, whole->count, sizeof *whole->regions, by_growth);

    size_t spinners = 0;
    for (; shortfall > 0 && spinners < whole->count; spinners++) {
        struct region_overhead *entry = &whole->regions[spinners];
        if (growth_of(entry) < GROWN)
            break;
        if (entry->region == REGION_MPI_SETUP)
            continue;
        shortfall -= shortfall_of(entry->expected);
        entry->expected = expected_of(entry, whole->cores, ceiling_of(entry));
        shortfall += shortfall_of(entry->expected);
    }
    for (size_t i = 0; i < whole->count; i++)
        room += whole->regions[i].expected.spun - whole->regions[i].expected.serial;
    for (size_t i = 0; room < 0 && i < spinners; i++)
        whole->regions[i].expected = expected_of(&whole->regions[i], whole->cores, INFINITY);
}

static int by_serial_loss(const void *a, const void *b)
{
    return COMPARE(((const struct region_overhead *)b)->expected.serial,
                   ((const struct region_overhead *)a)->expected.serial);
}

/*
 * Serial losses go first. The longest goes first of all, since it decides the time of regions that
 * run in parallel. Returns how much of the real idleness they explain.
 */
static double explain_idleness(struct run_overhead *whole)
{
    double spun = 0;
    double uneven = 0;
    for (size_t i = 0; i < whole->count; i++) {
        spun += whole->regions[i].expected.spun;
        uneven += whole->regions[i].expected.uneven;
    }
    qsort(whole->regions, whole->count, sizeof *whole->regions, by_serial_loss);
    double explained = 0;
    for (size_t i = 0; i < whole->count; i++) {
        struct region_overhead *entry = &whole->regions[i];
        double part = fmin(entry->expected.serial, whole->idle + spun - explained);
        entry->causes[CAUSE_UNPARALLELISED] = entry->expected.repeated + part;
        explained += part;
    }
    double rate = share_of(whole->idle + spun - explained, uneven);
    explained += rate * uneven;
    double spin_rate = share_of(explained - whole->idle, spun);
    for (size_t i = 0; i < whole->count; i++) {
        struct region_overhead *entry = &whole->regions[i];
        struct expected_loss expected = entry->expected;
        entry->causes[CAUSE_EXTRA_WORK] =
            (entry->parallel.work - entry->alone.work) / whole->cores - expected.repeated -
            spin_rate * expected.spun;
        /* One worker's loss beyond the one-core time is for waiting on its extra work. */
        entry->causes[expected.is_one_worker ? CAUSE_EXTRA_WORK : CAUSE_IMBALANCE] +=
            rate * expected.uneven;
    }
    return fmin(explained, whole->idle);
}

static double new_waiting(const struct region_overhead *entry, double cores)
{
    return fmax(0, entry->parallel.waiting - entry->alone.waiting) / cores;
}

/* The part of it that every core has, and so cannot be waiting for the busiest. */
static double common_waiting(const struct region_overhead *entry, double cores)
{
    bool is_common = entry->parallel.waiters >= cores && entry->region != REGION_NONE;
    return is_common ? fmin(entry->parallel.least_waiting, new_waiting(entry, cores)) : 0;
}

static void explain_waiting(struct run_overhead *whole, double explained)
{
    double recorded = 0;
    double waiting = 0;
    double common = 0;
    double stalled = 0;
    for (size_t i = 0; i < whole->count; i++) {
        recorded += whole->regions[i].parallel.waiting / whole->cores;
        stalled += whole->regions[i].parallel.stalled / whole->cores;
        waiting += new_waiting(&whole->regions[i], whole->cores);
        common += common_waiting(&whole->regions[i], whole->cores);
    }
    /* Expected losses explain first the time before a thread began or after it had ended, then the
     * waiting, and last the stalls. */
    double absent = fmax(0, whole->idle - stalled - recorded - whole->unseen);
    double left = fmin(waiting - fmax(0, explained - absent), whole->idle - stalled - explained);
    double stall_rate = share_of(whole->idle - explained, stalled);
    double common_rate = share_of(left, common);
    double other_rate = share_of(left - common, waiting - common);
    for (size_t i = 0; i < whole->count; i++) {
        struct region_overhead *entry = &whole->regions[i];
        double own_common = common_waiting(entry, whole->cores);
        entry->causes[CAUSE_SYNCHRONISATION] =
            common_rate * own_common + other_rate * (new_waiting(entry, whole->cores) - own_common);
        entry->causes[CAUSE_UNEXPLAINED] =
            (stall_rate * entry->parallel.stalled - entry->alone.stalled) / whole->cores;
    }
}

/* Adds `weight` times the pair's causes to the regions, which are still in order. */
static void add_pair(struct overhead *overhead, size_t region_count, struct run_pair pair,
                     double weight)
{
    struct run_overhead whole = {.regions = memory_zeroed(region_count, sizeof *whole.regions),
                                 .count = region_count,
                                 .cores = pair.parallel->cores,
                                 .seconds = pair.parallel->seconds};
    find_sleepers(&whole, pair.alone);
    add_one_core_run(&whole, pair.alone);
    struct self_time *self_times = sorted_self_times(&whole, pair.parallel);
    add_parallel_run(&whole, pair.parallel, self_times);
    for (uint32_t i = 0; i < region_count; i++) {
        whole.regions[i].region = i;
        whole.regions[i].expected = expected_of(&whole.regions[i], whole.cores, INFINITY);
    }
    find_spinners(&whole);
    explain_waiting(&whole, explain_idleness(&whole));

    overhead->gap += weight * (whole.seconds - pair.alone->seconds / whole.cores);
    for (size_t i = 0; i < region_count; i++) {
        const struct region_overhead *entry = &whole.regions[i];
        for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
            overhead->regions[cause][entry->region].seconds += weight * entry->causes[cause];
    }
    free(self_times);
    free(whole.regions);
}

static void rank_regions(struct overhead *overhead, enum cause cause, size_t region_count)
{
    struct region_time *regions = overhead->regions[cause];
    size_t count = 0;
    for (uint32_t i = 0; i < region_count; i++) {
        if (fabs(regions[i].seconds) < NEGLIGIBLE)
            continue;
        overhead->causes[cause] += regions[i].seconds;
        regions[count++] = (struct region_time){i, regions[i].seconds};
    }
    qsort(regions, count, sizeof *regions, by_seconds);
    overhead->region_counts[cause] = count;
}

void overhead_build(struct overhead *overhead, const struct study *study,
                    const struct run_pair *pairs, size_t pair_count)
{
    *overhead = (struct overhead){.is_split = true};
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        overhead->regions[cause] = memory_zeroed(study->regions.count, sizeof(struct region_time));
    for (size_t i = 0; i < pair_count; i++) {
        struct measurement parallel =
            helpers_credit(pairs[i].alone, pairs[i].parallel, study->regions.count);
        add_pair(overhead, study->regions.count, (struct run_pair){pairs[i].alone, &parallel},
                 1 / (double)pair_count);
        free(parallel.self_times);
    }

    double rest = overhead->gap;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        rank_regions(overhead, cause, study->regions.count);
        rest -= cause != CAUSE_UNEXPLAINED ? overhead->causes[cause] : 0;
    }
    overhead->causes[CAUSE_UNEXPLAINED] = fabs(rest) < NEGLIGIBLE ? 0 : rest;
}

void overhead_release(struct overhead *overhead)
{
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        free(overhead->regions[cause]);
}
