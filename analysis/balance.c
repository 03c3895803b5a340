/* SPDX-License-Identifier: MIT */
#include "analysis/balance.h"

#include <stdlib.h>
#include <string.h>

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

static void find_workers(struct survey *survey)
{
    const struct table *costs = &survey->view->profile->costs[BY_THREAD];
    for (size_t i = 0; i < costs->count; i++) {
        const struct entry *entry = table_at(costs, i);
        const cost_t *self = view_selects(survey->view, entry->key.group) ? entry->self : NULL;
        struct key process = {.subject = entry->key.subject};
        size_t known = survey->threads.count;
        table_add(&survey->threads, (struct key){0, process.subject, entry->key.detail}, 0, self,
                  NULL);
        table_add(&survey->processes, process, survey->threads.count - known, self, NULL);
    }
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
    const struct table *costs =
        &survey->view->profile->costs[survey->kind == WORKER_THREAD ? BY_THREAD : BY_PROCESS];
    for (size_t i = 0; i < costs->count; i++) {
        struct entry *entry = table_at(costs, i);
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
    if (survey->kind == WORKER_THREAD && survey->view->kind->dimension == BY_COMPONENT)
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
