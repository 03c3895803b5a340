/* SPDX-License-Identifier: MIT */
/*
 * Each core has the run's whole time, which is work or idleness. So the gap is the growth of the
 * work plus the idleness, both for each core. How a region's work lies on the workers says how much
 * idleness it would cause: its claim. Claims are paid from the idleness that there really was, and
 * only the waiting that is left over is synchronisation.
 */
#include "analysis/scaling/overhead.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/scaling/helper_threads.h"

#define SLIGHT 0.05      /* a worker with less than this of the busiest's work takes no part */
#define UNDIVIDED 0.8    /* one with this much of the one-core work repeats all of it */
#define GROWN 1.1        /* work that has grown by less is never taken for spinning */
#define MOSTLY 4         /* times as long asleep as at work, in a region that only sleeps */
#define TOLERANCE 0.02   /* of the run's time, by which claims may exceed the idleness */
#define NEGLIGIBLE 5e-10 /* rounding */

const struct cause_name cause_names[CAUSE_COUNT] = {
    {"unparallelised", "Unparallelised work"},
    {"imbalance", "Load imbalance"},
    {"synchronisation", "Synchronisation and communication"},
    {"extra_work", "Extra work"},
    {"unexplained", "Unexplained"},
};

/* What follows from how a region's work lies on the workers. These are times for each core. */
struct claim {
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
    struct claim claim;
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

static int descending(double a, double b)
{
    return (a < b) - (a > b);
}

static int by_seconds(const void *a, const void *b)
{
    const struct region_time *left = a;
    const struct region_time *right = b;
    int order = descending(fabs(left->seconds), fabs(right->seconds));
    return order != 0 ? order : descending(right->region, left->region);
}

static int by_region_and_work(const void *a, const void *b)
{
    const struct self_time *left = a;
    const struct self_time *right = b;
    int order = descending(right->region, left->region);
    return order != 0 ? order : descending(left->work, right->work);
}

/* On one core a hook has nobody to wait for, unless another thread fills the time. */
static void find_sleepers(struct run_overhead *run_overhead, const struct measurement *alone)
{
    struct usage *usages = memory_zeroed(run_overhead->count, sizeof *usages);
    double idle = alone->seconds * (1 + TOLERANCE);
    for (size_t i = 0; i < alone->self_time_count; i++) {
        const struct self_time *self_time = &alone->self_times[i];
        usages[self_time->region].work += self_time->work;
        usages[self_time->region].waiting += self_time->waiting + self_time->stalled;
        idle -= self_time->work;
    }
    for (size_t i = REGION_FIRST_NAMED; i < run_overhead->count; i++) {
        double asleep = usages[i].waiting;
        run_overhead->regions[i].sleeps = asleep > MOSTLY * usages[i].work &&
                                          asleep > TOLERANCE * alone->seconds && asleep <= idle;
        idle -= run_overhead->regions[i].sleeps ? asleep : 0;
    }
    free(usages);
}

/* The caller frees them. */
static struct self_time *sorted_self_times(const struct run_overhead *run_overhead,
                                           const struct measurement *run)
{
    struct self_time *self_times = memory_zeroed(run->self_time_count, sizeof *self_times);
    for (size_t i = 0; i < run->self_time_count; i++) {
        struct self_time self_time = run->self_times[i];
        if (run_overhead->regions[self_time.region].sleeps)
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

static void enter_alone(struct run_overhead *run_overhead, const struct measurement *run)
{
    struct self_time *self_times = sorted_self_times(run_overhead, run);
    bool *is_busy = find_busiest(run, self_times);
    struct usage all = {0};
    for (size_t i = 0; i < run->self_time_count; i++) {
        add_usage(&run_overhead->regions[self_times[i].region].alone, &self_times[i],
                  is_busy[self_times[i].worker]);
        add_usage(&all, &self_times[i], is_busy[self_times[i].worker]);
    }
    /* Waiting for another thread of the job left the core busy. */
    double idle = run->seconds - all.work - all.stalled;
    for (size_t i = 0; i < run_overhead->count; i++)
        run_overhead->regions[i].alone.waiting *= share_of(idle, all.waiting);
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

static void enter_parallel(struct run_overhead *run_overhead, const struct measurement *run,
                           const struct self_time *self_times)
{
    bool *is_busy = find_busiest(run, self_times);
    struct usage all = {0};
    for (size_t i = 0; i < run->self_time_count; i++) {
        struct region_overhead *entry = &run_overhead->regions[self_times[i].region];
        if (entry->self_time_count++ == 0)
            entry->self_times = &self_times[i];
        add_usage(&entry->parallel, &self_times[i], is_busy[self_times[i].worker]);
        add_usage(&all, &self_times[i], is_busy[self_times[i].worker]);
    }
    run_overhead->idle = fmax(0, run->seconds - all.work / run_overhead->cores);
    run_overhead->unseen = fmax(0, run->seconds - longest_life(run));
    free(is_busy);
}

/* As if no worker had more work than `ceiling`. */
static struct claim claim_of(const struct region_overhead *entry, double cores, double ceiling)
{
    if (entry->self_time_count == 0)
        return (struct claim){0};
    double most = fmin(entry->self_times[0].work, ceiling);
    double least = most;
    double sum = 0;
    double takers = 0;
    double taken = 0;
    for (size_t i = 0; i < entry->self_time_count; i++) {
        double work = fmin(entry->self_times[i].work, ceiling);
        sum += work;
        if (work >= SLIGHT * most) {
            least = work;
            takers++;
            taken += work;
        }
    }
    struct claim claim = {.uneven = fmax(0, most - sum / cores),
                          .spun = (entry->parallel.work - sum) / cores,
                          .is_one_worker = takers == 1};
    if (takers == 1 || least >= UNDIVIDED * entry->alone.work ||
        entry->region == REGION_MPI_SETUP) {
        double undivided = fmin(taken / takers, entry->alone.work);
        double copies = fmin(takers, cores);
        claim.repeated = undivided * (copies - 1) / cores;
        claim.serial = fmin(claim.uneven, undivided * (1 - copies / cores));
        claim.uneven -= claim.serial;
    }
    return claim;
}

/* The ceiling under which the workers have just the one-core work between them, or each. */
static double ceiling_of(const struct region_overhead *entry)
{
    double left = entry->alone.work;
    if (entry->claim.repeated > 0)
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
    return descending(growth_of(a), growth_of(b));
}

static double shortfall_of(struct claim claim)
{
    return claim.serial + claim.uneven - claim.spun;
}

/*
 * Where workers should have been idle and were not, either they were spinning, which shows as work
 * that has grown, or the regions ran side by side. It is the former if that growth covers it.
 */
static void find_spinners(struct run_overhead *run_overhead)
{
    double room = run_overhead->idle + TOLERANCE * run_overhead->seconds;
    double shortfall = -room;
    for (size_t i = 0; i < run_overhead->count; i++)
        shortfall += shortfall_of(run_overhead->regions[i].claim);
    qsort(run_overhead->regions, run_overhead->count, sizeof *run_overhead->regions, by_growth);

    size_t spinners = 0;
    for (; shortfall > 0 && spinners < run_overhead->count; spinners++) {
        struct region_overhead *entry = &run_overhead->regions[spinners];
        if (growth_of(entry) < GROWN)
            break;
        if (entry->region == REGION_MPI_SETUP)
            continue;
        shortfall -= shortfall_of(entry->claim);
        entry->claim = claim_of(entry, run_overhead->cores, ceiling_of(entry));
        shortfall += shortfall_of(entry->claim);
    }
    for (size_t i = 0; i < run_overhead->count; i++)
        room += run_overhead->regions[i].claim.spun - run_overhead->regions[i].claim.serial;
    for (size_t i = 0; room < 0 && i < spinners; i++)
        run_overhead->regions[i].claim =
            claim_of(&run_overhead->regions[i], run_overhead->cores, INFINITY);
}

static int by_serial_claim(const void *a, const void *b)
{
    return descending(((const struct region_overhead *)a)->claim.serial,
                      ((const struct region_overhead *)b)->claim.serial);
}

/*
 * Serial claims go first, and the longest of them first, since of regions that run side by side it
 * sets the pace. Returns how much was paid from real idleness.
 */
static double pay_claims(struct run_overhead *run_overhead)
{
    double spun = 0;
    double uneven = 0;
    for (size_t i = 0; i < run_overhead->count; i++) {
        spun += run_overhead->regions[i].claim.spun;
        uneven += run_overhead->regions[i].claim.uneven;
    }
    qsort(run_overhead->regions, run_overhead->count, sizeof *run_overhead->regions,
          by_serial_claim);
    double paid = 0;
    for (size_t i = 0; i < run_overhead->count; i++) {
        struct region_overhead *entry = &run_overhead->regions[i];
        double payment = fmin(entry->claim.serial, run_overhead->idle + spun - paid);
        entry->causes[CAUSE_UNPARALLELISED] = entry->claim.repeated + payment;
        paid += payment;
    }
    double rate = share_of(run_overhead->idle + spun - paid, uneven);
    paid += rate * uneven;
    double spin_rate = share_of(paid - run_overhead->idle, spun);
    for (size_t i = 0; i < run_overhead->count; i++) {
        struct region_overhead *entry = &run_overhead->regions[i];
        struct claim claim = entry->claim;
        entry->causes[CAUSE_EXTRA_WORK] =
            (entry->parallel.work - entry->alone.work) / run_overhead->cores - claim.repeated -
            spin_rate * claim.spun;
        /* One worker's claim beyond the one-core time is for waiting on its extra work. */
        entry->causes[claim.is_one_worker ? CAUSE_EXTRA_WORK : CAUSE_IMBALANCE] +=
            rate * claim.uneven;
    }
    return fmin(paid, run_overhead->idle);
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

static void settle_waiting(struct run_overhead *run_overhead, double paid)
{
    double recorded = 0;
    double waiting = 0;
    double common = 0;
    double stalled = 0;
    for (size_t i = 0; i < run_overhead->count; i++) {
        recorded += run_overhead->regions[i].parallel.waiting / run_overhead->cores;
        stalled += run_overhead->regions[i].parallel.stalled / run_overhead->cores;
        waiting += new_waiting(&run_overhead->regions[i], run_overhead->cores);
        common += common_waiting(&run_overhead->regions[i], run_overhead->cores);
    }
    /* Claims are paid first from the time before a thread began or after it had ended, then from
     * the waiting, and last from the stalls. */
    double absent = fmax(0, run_overhead->idle - stalled - recorded - run_overhead->unseen);
    double left = fmin(waiting - fmax(0, paid - absent), run_overhead->idle - stalled - paid);
    double stall_rate = share_of(run_overhead->idle - paid, stalled);
    double common_rate = share_of(left, common);
    double other_rate = share_of(left - common, waiting - common);
    for (size_t i = 0; i < run_overhead->count; i++) {
        struct region_overhead *entry = &run_overhead->regions[i];
        double own_common = common_waiting(entry, run_overhead->cores);
        entry->causes[CAUSE_SYNCHRONISATION] =
            common_rate * own_common +
            other_rate * (new_waiting(entry, run_overhead->cores) - own_common);
        entry->causes[CAUSE_UNEXPLAINED] =
            (stall_rate * entry->parallel.stalled - entry->alone.stalled) / run_overhead->cores;
    }
}

/* Adds `weight` times the pair's causes to the regions, which are still in order. */
static void add_pair(struct overhead *overhead, size_t region_count, struct run_pair pair,
                     double weight)
{
    struct run_overhead run_overhead = {
        .regions = memory_zeroed(region_count, sizeof *run_overhead.regions),
        .count = region_count,
        .cores = pair.parallel->cores,
        .seconds = pair.parallel->seconds};
    find_sleepers(&run_overhead, pair.alone);
    enter_alone(&run_overhead, pair.alone);
    struct self_time *self_times = sorted_self_times(&run_overhead, pair.parallel);
    enter_parallel(&run_overhead, pair.parallel, self_times);
    for (uint32_t i = 0; i < region_count; i++) {
        run_overhead.regions[i].region = i;
        run_overhead.regions[i].claim =
            claim_of(&run_overhead.regions[i], run_overhead.cores, INFINITY);
    }
    find_spinners(&run_overhead);
    settle_waiting(&run_overhead, pay_claims(&run_overhead));

    overhead->gap += weight * (run_overhead.seconds - pair.alone->seconds / run_overhead.cores);
    for (size_t i = 0; i < region_count; i++) {
        const struct region_overhead *entry = &run_overhead.regions[i];
        for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
            overhead->regions[cause][entry->region].seconds += weight * entry->causes[cause];
    }
    free(self_times);
    free(run_overhead.regions);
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
