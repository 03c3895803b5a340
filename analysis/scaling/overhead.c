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
#define LEEWAY 0.02      /* of the run's time, by which claims may exceed the idleness */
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

struct account {
    uint32_t region;
    bool sleeps; /* even on one core, so all its time counts as work */
    struct usage alone;
    struct usage parallel;
    const struct stint *stints; /* in the parallel run, the most work first */
    size_t stint_count;
    struct claim claim;
    double causes[CAUSE_COUNT];
};

struct ledger {
    struct account *accounts; /* by region, until they are sorted */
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
    const struct stint *left = a;
    const struct stint *right = b;
    int order = descending(right->region, left->region);
    return order != 0 ? order : descending(left->work, right->work);
}

/* On one core a hook has nobody to wait for, unless another thread fills the time. */
static void find_sleepers(struct ledger *ledger, const struct measurement *alone)
{
    struct usage *usages = memory_zeroed(ledger->count, sizeof *usages);
    double idle = alone->seconds * (1 + LEEWAY);
    for (size_t i = 0; i < alone->stint_count; i++) {
        const struct stint *stint = &alone->stints[i];
        usages[stint->region].work += stint->work;
        usages[stint->region].waiting += stint->waiting + stint->stalled;
        idle -= stint->work;
    }
    for (size_t i = REGION_FIRST_NAMED; i < ledger->count; i++) {
        double asleep = usages[i].waiting;
        ledger->accounts[i].sleeps =
            asleep > MOSTLY * usages[i].work && asleep > LEEWAY * alone->seconds && asleep <= idle;
        idle -= ledger->accounts[i].sleeps ? asleep : 0;
    }
    free(usages);
}

/* The caller frees them. */
static struct stint *sorted_stints(const struct ledger *ledger, const struct measurement *run)
{
    struct stint *stints = memory_zeroed(run->stint_count, sizeof *stints);
    for (size_t i = 0; i < run->stint_count; i++) {
        struct stint stint = run->stints[i];
        if (ledger->accounts[stint.region].sleeps)
            stint = (struct stint){stint.region, stint.worker,
                                   stint.work + stint.waiting + stint.stalled, 0, 0};
        stints[i] = stint;
    }
    qsort(stints, run->stint_count, sizeof *stints, by_region_and_work);
    return stints;
}

/* By worker. A helper thread, or a main thread that only joins, waits without costing a core. */
static bool *find_busiest(const struct measurement *run, const struct stint *stints)
{
    struct region_time *loads = memory_zeroed(run->worker_count, sizeof *loads);
    bool *is_busy = memory_zeroed(run->worker_count, sizeof *is_busy);
    for (uint32_t i = 0; i < run->worker_count; i++)
        loads[i].region = i;
    for (size_t i = 0; i < run->stint_count; i++)
        loads[stints[i].worker].seconds += stints[i].work;
    qsort(loads, run->worker_count, sizeof *loads, by_seconds);
    for (size_t i = 0; i < run->worker_count && i < run->cores; i++)
        is_busy[loads[i].region] = true;
    free(loads);
    return is_busy;
}

static void add_usage(struct usage *usage, const struct stint *stint, bool is_busy)
{
    usage->work += stint->work;
    if (!is_busy)
        return;
    usage->waiting += stint->waiting;
    usage->stalled += stint->stalled;
    usage->least_waiting =
        usage->waiters++ == 0 ? stint->waiting : fmin(usage->least_waiting, stint->waiting);
}

static double share_of(double part, double whole)
{
    return whole > 0 ? fmin(1, fmax(0, part) / whole) : 0;
}

static void enter_alone(struct ledger *ledger, const struct measurement *run)
{
    struct stint *stints = sorted_stints(ledger, run);
    bool *is_busy = find_busiest(run, stints);
    struct usage all = {0};
    for (size_t i = 0; i < run->stint_count; i++) {
        add_usage(&ledger->accounts[stints[i].region].alone, &stints[i], is_busy[stints[i].worker]);
        add_usage(&all, &stints[i], is_busy[stints[i].worker]);
    }
    /* Waiting for another thread of the job left the core busy. */
    double idle = run->seconds - all.work - all.stalled;
    for (size_t i = 0; i < ledger->count; i++)
        ledger->accounts[i].alone.waiting *= share_of(idle, all.waiting);
    free(is_busy);
    free(stints);
}

static double longest_life(const struct measurement *run)
{
    double *lives = memory_zeroed(run->worker_count, sizeof *lives);
    double longest = 0;
    for (size_t i = 0; i < run->stint_count; i++) {
        const struct stint *stint = &run->stints[i];
        lives[stint->worker] += stint->work + stint->waiting + stint->stalled;
        longest = fmax(longest, lives[stint->worker]);
    }
    free(lives);
    return longest;
}

static void enter_parallel(struct ledger *ledger, const struct measurement *run,
                           const struct stint *stints)
{
    bool *is_busy = find_busiest(run, stints);
    struct usage all = {0};
    for (size_t i = 0; i < run->stint_count; i++) {
        struct account *account = &ledger->accounts[stints[i].region];
        if (account->stint_count++ == 0)
            account->stints = &stints[i];
        add_usage(&account->parallel, &stints[i], is_busy[stints[i].worker]);
        add_usage(&all, &stints[i], is_busy[stints[i].worker]);
    }
    ledger->idle = fmax(0, run->seconds - all.work / ledger->cores);
    ledger->unseen = fmax(0, run->seconds - longest_life(run));
    free(is_busy);
}

/* As if no worker had more work than `ceiling`. */
static struct claim claim_of(const struct account *account, double cores, double ceiling)
{
    if (account->stint_count == 0)
        return (struct claim){0};
    double most = fmin(account->stints[0].work, ceiling);
    double least = most;
    double sum = 0;
    double takers = 0;
    double taken = 0;
    for (size_t i = 0; i < account->stint_count; i++) {
        double work = fmin(account->stints[i].work, ceiling);
        sum += work;
        if (work >= SLIGHT * most) {
            least = work;
            takers++;
            taken += work;
        }
    }
    struct claim claim = {.uneven = fmax(0, most - sum / cores),
                          .spun = (account->parallel.work - sum) / cores,
                          .is_one_worker = takers == 1};
    if (takers == 1 || least >= UNDIVIDED * account->alone.work ||
        account->region == REGION_MPI_SETUP) {
        double undivided = fmin(taken / takers, account->alone.work);
        double copies = fmin(takers, cores);
        claim.repeated = undivided * (copies - 1) / cores;
        claim.serial = fmin(claim.uneven, undivided * (1 - copies / cores));
        claim.uneven -= claim.serial;
    }
    return claim;
}

/* The ceiling under which the workers have just the one-core work between them, or each. */
static double ceiling_of(const struct account *account)
{
    double left = account->alone.work;
    if (account->claim.repeated > 0)
        return left;
    for (size_t above = account->stint_count; above > 0; above--) {
        double work = account->stints[above - 1].work;
        if (work * (double)above >= left)
            return left / (double)above;
        left -= work;
    }
    return INFINITY;
}

static double growth_of(const struct account *account)
{
    return account->parallel.work / fmax(account->alone.work, NEGLIGIBLE);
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
static void find_spinners(struct ledger *ledger)
{
    double room = ledger->idle + LEEWAY * ledger->seconds;
    double shortfall = -room;
    for (size_t i = 0; i < ledger->count; i++)
        shortfall += shortfall_of(ledger->accounts[i].claim);
    qsort(ledger->accounts, ledger->count, sizeof *ledger->accounts, by_growth);

    size_t spinners = 0;
    for (; shortfall > 0 && spinners < ledger->count; spinners++) {
        struct account *account = &ledger->accounts[spinners];
        if (growth_of(account) < GROWN)
            break;
        if (account->region == REGION_MPI_SETUP)
            continue;
        shortfall -= shortfall_of(account->claim);
        account->claim = claim_of(account, ledger->cores, ceiling_of(account));
        shortfall += shortfall_of(account->claim);
    }
    for (size_t i = 0; i < ledger->count; i++)
        room += ledger->accounts[i].claim.spun - ledger->accounts[i].claim.serial;
    for (size_t i = 0; room < 0 && i < spinners; i++)
        ledger->accounts[i].claim = claim_of(&ledger->accounts[i], ledger->cores, INFINITY);
}

static int by_serial_claim(const void *a, const void *b)
{
    return descending(((const struct account *)a)->claim.serial,
                      ((const struct account *)b)->claim.serial);
}

/*
 * Serial claims go first, and the longest of them first, since of regions that run side by side it
 * sets the pace. Returns how much was paid from real idleness.
 */
static double pay_claims(struct ledger *ledger)
{
    double spun = 0;
    double uneven = 0;
    for (size_t i = 0; i < ledger->count; i++) {
        spun += ledger->accounts[i].claim.spun;
        uneven += ledger->accounts[i].claim.uneven;
    }
    qsort(ledger->accounts, ledger->count, sizeof *ledger->accounts, by_serial_claim);
    double paid = 0;
    for (size_t i = 0; i < ledger->count; i++) {
        struct account *account = &ledger->accounts[i];
        double payment = fmin(account->claim.serial, ledger->idle + spun - paid);
        account->causes[CAUSE_UNPARALLELISED] = account->claim.repeated + payment;
        paid += payment;
    }
    double rate = share_of(ledger->idle + spun - paid, uneven);
    paid += rate * uneven;
    double spin_rate = share_of(paid - ledger->idle, spun);
    for (size_t i = 0; i < ledger->count; i++) {
        struct account *account = &ledger->accounts[i];
        struct claim claim = account->claim;
        account->causes[CAUSE_EXTRA_WORK] =
            (account->parallel.work - account->alone.work) / ledger->cores - claim.repeated -
            spin_rate * claim.spun;
        /* One worker's claim beyond the one-core time is for waiting on its extra work. */
        account->causes[claim.is_one_worker ? CAUSE_EXTRA_WORK : CAUSE_IMBALANCE] +=
            rate * claim.uneven;
    }
    return fmin(paid, ledger->idle);
}

static double new_waiting(const struct account *account, double cores)
{
    return fmax(0, account->parallel.waiting - account->alone.waiting) / cores;
}

/* The part of it that every core has, and so cannot be waiting for the busiest. */
static double common_waiting(const struct account *account, double cores)
{
    bool is_common = account->parallel.waiters >= cores && account->region != REGION_NONE;
    return is_common ? fmin(account->parallel.least_waiting, new_waiting(account, cores)) : 0;
}

static void settle_waiting(struct ledger *ledger, double paid)
{
    double recorded = 0;
    double waiting = 0;
    double common = 0;
    double stalled = 0;
    for (size_t i = 0; i < ledger->count; i++) {
        recorded += ledger->accounts[i].parallel.waiting / ledger->cores;
        stalled += ledger->accounts[i].parallel.stalled / ledger->cores;
        waiting += new_waiting(&ledger->accounts[i], ledger->cores);
        common += common_waiting(&ledger->accounts[i], ledger->cores);
    }
    /* Claims are paid first from the time before a thread began or after it had ended, then from
     * the waiting, and last from the stalls. */
    double absent = fmax(0, ledger->idle - stalled - recorded - ledger->unseen);
    double left = fmin(waiting - fmax(0, paid - absent), ledger->idle - stalled - paid);
    double stall_rate = share_of(ledger->idle - paid, stalled);
    double common_rate = share_of(left, common);
    double other_rate = share_of(left - common, waiting - common);
    for (size_t i = 0; i < ledger->count; i++) {
        struct account *account = &ledger->accounts[i];
        double own_common = common_waiting(account, ledger->cores);
        account->causes[CAUSE_SYNCHRONISATION] =
            common_rate * own_common +
            other_rate * (new_waiting(account, ledger->cores) - own_common);
        account->causes[CAUSE_UNEXPLAINED] =
            (stall_rate * account->parallel.stalled - account->alone.stalled) / ledger->cores;
    }
}

/* Adds `weight` times the pair's causes to the regions, which are still in order. */
static void add_pair(struct overhead *overhead, size_t region_count, struct run_pair pair,
                     double weight)
{
    struct ledger ledger = {.accounts = memory_zeroed(region_count, sizeof *ledger.accounts),
                            .count = region_count,
                            .cores = pair.parallel->cores,
                            .seconds = pair.parallel->seconds};
    find_sleepers(&ledger, pair.alone);
    enter_alone(&ledger, pair.alone);
    struct stint *stints = sorted_stints(&ledger, pair.parallel);
    enter_parallel(&ledger, pair.parallel, stints);
    for (uint32_t i = 0; i < region_count; i++) {
        ledger.accounts[i].region = i;
        ledger.accounts[i].claim = claim_of(&ledger.accounts[i], ledger.cores, INFINITY);
    }
    find_spinners(&ledger);
    settle_waiting(&ledger, pay_claims(&ledger));

    overhead->gap += weight * (ledger.seconds - pair.alone->seconds / ledger.cores);
    for (size_t i = 0; i < region_count; i++) {
        const struct account *account = &ledger.accounts[i];
        for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
            overhead->regions[cause][account->region].seconds += weight * account->causes[cause];
    }
    free(stints);
    free(ledger.accounts);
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
        free(parallel.stints);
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
