/* SPDX-License-Identifier: MIT */
#include "analysis/views/balance.h"

#include <stdlib.h>
#include <string.h>

#include "dumps/format.h"

#define SLIGHT 0.05 /* of the busiest process's work */

struct survey {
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

static void find_workers(struct survey *survey)
{
    const struct profile *profile = survey->view->profile;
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
        const cost_t *self = view_selects(survey->view, entry->key.group) ? entry->self : NULL;
        struct key process = {.subject = entry->key.subject};
        size_t known = survey->threads.count;
        table_add(&survey->threads, (struct key){0, process.subject, entry->key.detail}, 0, self,
                  NULL);
        table_add(&survey->processes, process, survey->threads.count - known, self, NULL);
    }
    free(activities);
}

/* A dump has the functions of all its threads together, unless threads are dumped separately. */
static bool mixes_threads(const struct survey *survey)
{
    const struct table *costs = &survey->view->profile->costs[BY_WORKER];
    for (size_t i = 0; survey->view->kind->dimension == BY_FUNCTION && i < costs->count; i++) {
        uint64_t worker = table_at(costs, i)->key.detail;
        uint32_t process = table_find(&survey->processes, (struct key){0, pair_first(worker), 0});
        if (pair_second(worker) == THREAD_UNKNOWN && process != NOT_FOUND &&
            table_at(&survey->processes, process)->count > 1)
            return true;
    }
    return false;
}

static const struct table *workers_of(const struct survey *survey)
{
    return survey->kind == WORKER_THREAD ? &survey->threads : &survey->processes;
}

static uint32_t find_worker(const struct survey *survey, uint32_t process, uint64_t thread)
{
    return table_find(workers_of(survey),
                      (struct key){0, process, survey->kind == WORKER_THREAD ? thread : 0});
}

static void add_share(struct survey *survey, struct key row, uint32_t worker, struct entry *entry)
{
    struct key key = {table_find(&survey->view->rows, row), worker, 0};
    if (key.group != NOT_FOUND && worker != NOT_FOUND)
        table_add(&survey->shares, key, 0, entry->self, table_inclusive(&survey->shares, entry));
}

static void share_components(struct survey *survey)
{
    const struct profile *profile = survey->view->profile;
    bool is_native = profile_is_native(profile);
    const struct table *costs =
        &profile->costs[survey->kind == WORKER_THREAD || is_native ? BY_THREAD : BY_PROCESS];
    for (size_t i = 0; i < costs->count; i++) {
        struct entry *entry = table_at(costs, i);
        if (is_native && entry->key.detail == THREAD_UNKNOWN)
            continue;
        add_share(survey, (struct key){.group = entry->key.group},
                  find_worker(survey, entry->key.subject, entry->key.detail), entry);
    }
}

static void share_functions(struct survey *survey)
{
    /* A process with one thread need not say which it is. */
    struct table sole_threads = {0};
    for (size_t i = 0; i < survey->threads.count; i++) {
        struct key key = table_at(&survey->threads, i)->key;
        table_entry(&sole_threads, (struct key){.subject = key.subject})->count = key.detail;
    }
    const struct table *costs = &survey->view->profile->costs[BY_WORKER];
    for (size_t i = 0; i < costs->count; i++) {
        struct entry *entry = table_at(costs, i);
        uint32_t process = pair_first(entry->key.detail);
        uint64_t thread = pair_second(entry->key.detail);
        if (thread == THREAD_UNKNOWN)
            thread = table_entry(&sole_threads, (struct key){.subject = process})->count;
        struct key row;
        if (view_row_key(survey->view, entry, &row))
            add_share(survey, (struct key){row.group, row.subject, 0},
                      find_worker(survey, process, thread), entry);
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
static void settle_inclusive(const struct survey *survey, struct entry *share)
{
    const cost_t *limits = table_at(workers_of(survey), share->key.subject)->self;
    cost_t *inclusive = table_inclusive(&survey->shares, share);
    for (size_t i = 0; i < survey->shares.width; i++) {
        if (view_repeats_self(survey->view))
            inclusive[i] = share->self[i];
        else if (inclusive[i] > limits[i])
            inclusive[i] = limits[i];
    }
}

/* Where the threads' inclusive costs do not add up to a component's, some were not known. */
static void find_unsplit(struct balance *balance, const struct survey *survey)
{
    const struct table *rows = &survey->view->rows;
    size_t width = balance->width;
    cost_t *sums = memory_zeroed(rows->count * width, sizeof *sums);
    for (size_t i = 0; i < survey->shares.count; i++) {
        struct entry *share = table_at(&survey->shares, i);
        costs_add(sums + share->key.group * width, table_inclusive(&survey->shares, share), width);
    }
    for (size_t i = 0; i < rows->count; i++)
        balance->lacks_inclusive[i] =
            memcmp(sums + i * width, table_inclusive(rows, table_at(rows, i)),
                   width * sizeof *sums) != 0;
    free(sums);
}

static void measure(struct balance *balance, const struct survey *survey)
{
    const struct table *workers = workers_of(survey);
    size_t rows = survey->view->rows.count;
    size_t stride = 2 * survey->shares.width;
    *balance = (struct balance){.kind = survey->kind,
                                .workers = workers->count,
                                .width = survey->shares.width,
                                .ranges = memory_zeroed(rows * stride, sizeof(struct range)),
                                .lacks_inclusive = memory_zeroed(rows, sizeof(bool))};
    for (size_t i = 0; i < workers->count; i++)
        widen_ranges(balance->totals, table_at(workers, i)->self, balance->width, i == 0);
    close_ranges(balance->totals, balance->width, workers->count, workers->count);

    size_t *present = memory_zeroed(rows, sizeof *present);
    for (size_t i = 0; i < survey->shares.count; i++) {
        struct entry *share = table_at(&survey->shares, i);
        size_t row = share->key.group;
        settle_inclusive(survey, share);
        widen_ranges(balance->ranges + row * stride, share->self, stride, present[row]++ == 0);
    }
    for (size_t row = 0; row < rows; row++)
        close_ranges(balance->ranges + row * stride, stride, present[row], workers->count);
    free(present);
    if (survey->kind == WORKER_THREAD && survey->view->kind->dimension == BY_COMPONENT &&
        !profile_is_native(survey->view->profile))
        find_unsplit(balance, survey);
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
    struct survey survey = {view, wanted, empty, empty, empty};
    find_workers(&survey);
    if (survey.threads.count == survey.processes.count || mixes_threads(&survey))
        survey.kind = WORKER_PROCESS;
    if (view->kind->dimension == BY_COMPONENT)
        share_components(&survey);
    else
        share_functions(&survey);
    measure(balance, &survey);
    table_release(&survey.threads);
    table_release(&survey.processes);
    table_release(&survey.shares);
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
