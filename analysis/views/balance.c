/* SPDX-License-Identifier: MIT */
#include "analysis/views/balance.h"

#include <stdlib.h>
#include <string.h>

#include "dumps/format.h"

#define SLIGHT 0.05 /* of the busiest process's work */

struct worker_costs {
    const struct view *view;
    enum worker_kind kind;
    struct table threads;   /* subject: process; detail: thread. Costs: those in the view */
    struct table processes; /* the same with no detail; count: its threads */
    struct table shares;    /* group: row; subject: worker */
};

const char *worker_kind_name(enum worker_kind kind)
{
    return kind == WORKER_THREAD ? "thread" : "process";
}

unsigned balance_dimensions(const struct view_kind *kind)
{
    if (kind->dimension == BY_COMPONENT)
        return DIMENSION_BIT(BY_THREAD) | DIMENSION_BIT(BY_PROCESS);
    return kind->dimension == BY_FUNCTION ? DIMENSION_BIT(BY_THREAD) | DIMENSION_BIT(BY_WORKER) : 0;
}

struct activity {
    cost_t work;
    cost_t in_hooks;
    bool calls_hooks;
    bool is_helper;
};

/* By process. The caller frees them. */
static struct activity *activities_of(const struct profile *profile, struct activity *greatest)
{
    const struct table *costs = &profile->costs[BY_THREAD];
    struct activity *activities = memory_zeroed(profile->process_ids.count, sizeof *activities);
    uint32_t cpu = names_find(&profile->metrics, FORMAT_CPU);
    for (size_t i = 0; i < costs->count; i++) {
        const struct entry *entry = table_at(costs, i);
        struct activity *own = &activities[entry->key.subject];
        const cost_t *work = &entry->self[cpu != NOT_FOUND ? cpu : 0];
        bool is_hook = entry->key.group != COMPONENT_NONE;
        costs_add(&own->work, work, entry->key.detail != THREAD_UNKNOWN);
        costs_add(&own->in_hooks, work, is_hook);
        own->calls_hooks |= is_hook && entry->count > 0;
        greatest->calls_hooks |= own->calls_hooks;
        greatest->work = own->work > greatest->work ? own->work : greatest->work;
    }
    return activities;
}

/*
 * A native run has every process of the job, down to each `sh` and `sed`. Such a helper calls no
 * hook. It does little in the hooks that it inherits or, where the job has none, little at all. The
 * busiest process of a rank is never one.
 */
static void mark_helpers(const struct profile *profile, struct activity *activities,
                         struct activity greatest)
{
    struct table leaders = {0}; /* group: rank; count: 1 more than its busiest process */
    for (uint32_t i = 0; i < profile->process_ids.count; i++) {
        struct activity *own = &activities[i];
        own->is_helper =
            !own->calls_hooks && (double)(greatest.calls_hooks ? own->in_hooks : own->work) <
                                     SLIGHT * (double)greatest.work;
        if (!profile->processes[i].has_mpi_rank)
            continue;
        struct entry *leader =
            table_entry(&leaders, (struct key){.group = profile->processes[i].mpi_rank});
        if (leader->count == 0 || own->work > activities[leader->count - 1].work)
            leader->count = i + 1;
    }
    for (size_t i = 0; i < leaders.count; i++)
        activities[table_at(&leaders, i)->count - 1].is_helper = false;
    table_release(&leaders);
}

static void find_workers(struct worker_costs *split)
{
    const struct profile *profile = split->view->profile;
    const struct table *costs = &profile->costs[BY_THREAD];
    struct activity greatest = {0};
    struct activity *activities = NULL;
    if (profile_is_native(profile)) {
        activities = activities_of(profile, &greatest);
        mark_helpers(profile, activities, greatest);
    }
    for (size_t i = 0; i < costs->count; i++) {
        const struct entry *entry = table_at(costs, i);
        /* A native run's unknown thread stands for processes that were too short to be seen. */
        if (activities != NULL &&
            (activities[entry->key.subject].is_helper || entry->key.detail == THREAD_UNKNOWN))
            continue;
        const cost_t *self = view_selects(split->view, entry->key.group) ? entry->self : NULL;
        struct key process = {.subject = entry->key.subject};
        size_t known = split->threads.count;
        table_add(&split->threads, (struct key){0, process.subject, entry->key.detail}, 0, self,
                  NULL);
        table_add(&split->processes, process, split->threads.count - known, self, NULL);
    }
    free(activities);
}

/* A dump has the functions of all its threads together, unless threads are dumped separately. */
static bool mixes_threads(const struct worker_costs *split)
{
    const struct table *costs = &split->view->profile->costs[BY_WORKER];
    for (size_t i = 0; split->view->kind->dimension == BY_FUNCTION && i < costs->count; i++) {
        uint64_t worker = table_at(costs, i)->key.detail;
        struct key process = {.subject = pair_first(worker)};
        if (pair_second(worker) == THREAD_UNKNOWN && table_count_of(&split->processes, process) > 1)
            return true;
    }
    return false;
}

static const struct table *workers_of(const struct worker_costs *split)
{
    return split->kind == WORKER_THREAD ? &split->threads : &split->processes;
}

static uint32_t find_worker(const struct worker_costs *split, uint32_t process, uint64_t thread)
{
    return table_find(workers_of(split),
                      (struct key){0, process, split->kind == WORKER_THREAD ? thread : 0});
}

static void add_share(struct worker_costs *split, struct key row, uint32_t worker,
                      struct entry *entry)
{
    struct key key = {table_find(&split->view->rows, row), worker, 0};
    if (key.group != NOT_FOUND && worker != NOT_FOUND)
        table_add(&split->shares, key, 0, entry->self, table_inclusive(&split->shares, entry));
}

static void share_components(struct worker_costs *split)
{
    const struct profile *profile = split->view->profile;
    bool is_native = profile_is_native(profile);
    const struct table *costs =
        &profile->costs[split->kind == WORKER_THREAD || is_native ? BY_THREAD : BY_PROCESS];
    for (size_t i = 0; i < costs->count; i++) {
        struct entry *entry = table_at(costs, i);
        if (is_native && entry->key.detail == THREAD_UNKNOWN)
            continue;
        add_share(split, (struct key){.group = entry->key.group},
                  find_worker(split, entry->key.subject, entry->key.detail), entry);
    }
}

static void share_functions(struct worker_costs *split)
{
    /* A process with one thread need not say which it is. */
    struct table sole_threads = {0};
    for (size_t i = 0; i < split->threads.count; i++) {
        struct key key = table_at(&split->threads, i)->key;
        table_entry(&sole_threads, (struct key){.subject = key.subject})->count = key.detail;
    }
    const struct table *costs = &split->view->profile->costs[BY_WORKER];
    for (size_t i = 0; i < costs->count; i++) {
        struct entry *entry = table_at(costs, i);
        uint32_t process = pair_first(entry->key.detail);
        uint64_t thread = pair_second(entry->key.detail);
        if (thread == THREAD_UNKNOWN)
            thread = table_entry(&sole_threads, (struct key){.subject = process})->count;
        struct key row;
        if (view_row_key(split->view, entry, &row))
            add_share(split, (struct key){row.group, row.subject, 0},
                      find_worker(split, process, thread), entry);
    }
    table_release(&sole_threads);
}

/* The means hold sums until they are closed. */
static void widen_ranges(struct range *ranges, const cost_t *costs, size_t count, bool is_first)
{
    for (size_t i = 0; i < count; i++) {
        ranges[i].mean += (double)costs[i];
        ranges[i].min = is_first || costs[i] < ranges[i].min ? costs[i] : ranges[i].min;
        ranges[i].max = is_first || costs[i] > ranges[i].max ? costs[i] : ranges[i].max;
    }
}

static void close_ranges(struct range *ranges, size_t count, size_t present, size_t workers)
{
    static const cost_t nothing[2 * PROFILE_MAX_METRICS];
    if (present < workers)
        widen_ranges(ranges, nothing, count, present == 0);
    for (size_t i = 0; i < count; i++)
        ranges[i].mean /= (double)workers;
}

/* As the view does with its rows, but within what this worker cost. */
static void limit_inclusive(const struct worker_costs *split, struct entry *share)
{
    const cost_t *limits = table_at(workers_of(split), share->key.subject)->self;
    cost_t *inclusive = table_inclusive(&split->shares, share);
    for (size_t i = 0; i < split->shares.width; i++) {
        if (view_repeats_self(split->view))
            inclusive[i] = share->self[i];
        else if (inclusive[i] > limits[i])
            inclusive[i] = limits[i];
    }
}

/* Where the threads' inclusive costs do not add up to a component's, some were not known. */
static void find_unsplit(struct balance *balance, const struct worker_costs *split)
{
    const struct table *rows = &split->view->rows;
    size_t width = balance->width;
    cost_t *sums = memory_zeroed(rows->count * width, sizeof *sums);
    for (size_t i = 0; i < split->shares.count; i++) {
        struct entry *share = table_at(&split->shares, i);
        costs_add(sums + share->key.group * width, table_inclusive(&split->shares, share), width);
    }
    for (size_t i = 0; i < rows->count; i++)
        balance->lacks_inclusive[i] =
            memcmp(sums + i * width, table_inclusive(rows, table_at(rows, i)),
                   width * sizeof *sums) != 0;
    free(sums);
}

static void measure(struct balance *balance, const struct worker_costs *split)
{
    const struct table *workers = workers_of(split);
    size_t rows = split->view->rows.count;
    size_t stride = 2 * split->shares.width;
    *balance = (struct balance){.kind = split->kind,
                                .workers = workers->count,
                                .width = split->shares.width,
                                .ranges = memory_zeroed(rows * stride, sizeof(struct range)),
                                .lacks_inclusive = memory_zeroed(rows, sizeof(bool))};
    for (size_t i = 0; i < workers->count; i++)
        widen_ranges(balance->totals, table_at(workers, i)->self, balance->width, i == 0);
    close_ranges(balance->totals, balance->width, workers->count, workers->count);

    size_t *present = memory_zeroed(rows, sizeof *present);
    for (size_t i = 0; i < split->shares.count; i++) {
        struct entry *share = table_at(&split->shares, i);
        size_t row = share->key.group;
        limit_inclusive(split, share);
        widen_ranges(balance->ranges + row * stride, share->self, stride, present[row]++ == 0);
    }
    for (size_t row = 0; row < rows; row++)
        close_ranges(balance->ranges + row * stride, stride, present[row], workers->count);
    free(present);
    if (split->kind == WORKER_THREAD && split->view->kind->dimension == BY_COMPONENT &&
        !profile_is_native(split->view->profile))
        find_unsplit(balance, split);
}

bool balance_build(struct balance *balance, const struct view *view, enum worker_kind wanted)
{
    const struct profile *profile = view->profile;
    unsigned needed = balance_dimensions(view->kind);
    *balance = (struct balance){0};
    if (needed == 0 || (profile->scope.dimensions & needed) != needed ||
        profile->costs[BY_THREAD].count == 0)
        return false;

    struct table empty = {.width = view->rows.width};
    struct worker_costs split = {view, wanted, empty, empty, empty};
    find_workers(&split);
    if (split.threads.count == split.processes.count || mixes_threads(&split))
        split.kind = WORKER_PROCESS;
    if (view->kind->dimension == BY_COMPONENT)
        share_components(&split);
    else
        share_functions(&split);
    measure(balance, &split);
    table_release(&split.threads);
    table_release(&split.processes);
    table_release(&split.shares);
    return true;
}

struct row_balance balance_of_row(const struct balance *balance, const struct view *view,
                                  size_t index)
{
    size_t row = view->order[index];
    const struct range *self = balance->ranges + row * 2 * balance->width;
    return (struct row_balance){self, balance->lacks_inclusive[row] ? NULL : self + balance->width};
}

void balance_release(struct balance *balance)
{
    free(balance->ranges);
    free(balance->lacks_inclusive);
    *balance = (struct balance){0};
}
