/* SPDX-License-Identifier: MIT */
#include "analysis/views/view.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/views/path_sums.h"
#include "base/memory.h"

static bool any_component(const struct profile *profile, bool by_full_name)
{
    const struct table *costs = &profile->costs[BY_COMPONENT];
    for (size_t i = 0; i < costs->count; i++) {
        const struct component *component = &profile->components[table_at(costs, i)->key.group];
        if (by_full_name ? component->named_in_full : component->named)
            return true;
    }
    return false;
}

bool view_finds_component(const struct profile *profile)
{
    return profile->scope.component == NULL || any_component(profile, false) ||
           any_component(profile, true);
}

static bool is_narrowed(const struct view *view)
{
    return view->profile->scope.component != NULL;
}

bool view_selects(const struct view *view, uint32_t group)
{
    if (!is_narrowed(view))
        return true;
    if (group == COMPONENT_POOLED)
        return false;
    const struct component *component = &view->profile->components[group];
    return view->by_full_name ? component->named_in_full : component->named;
}

static void sum_selected(const struct view *view, enum dimension dimension, cost_t *sums)
{
    const struct table *costs = &view->profile->costs[dimension];
    for (size_t i = 0; i < costs->count; i++) {
        const struct entry *entry = table_at(costs, i);
        if (view_selects(view, entry->key.group))
            profile_add_costs(view->profile, sums, entry->self);
    }
}

bool view_row_key(const struct view *view, const struct entry *entry, struct key *key)
{
    const struct view_kind *kind = view->kind;
    *key = entry->key;
    if (!view_selects(view, key->group))
        return false;
    /* Such a hook was only open around others, and was not itself collected. */
    if (kind->dimension == BY_COMPONENT)
        return entry->count != 0 || !costs_are_zero(entry->self, view->rows.width);
    key->group = 0;
    return kind->regroup == NULL || kind->regroup(view->profile, key);
}

static void gather_rows(struct view *view, const struct table *costs)
{
    for (size_t i = 0; i < costs->count; i++) {
        struct entry *entry = table_at(costs, i);
        struct key key;
        if (view_row_key(view, entry, &key))
            table_add(&view->rows, key, entry->count, entry->self, table_inclusive(costs, entry));
    }
}

static void gather_paths(struct view *view, const struct table *costs)
{
    struct path_sums sums;
    path_sums_start(&sums, view->profile, PATHS_BY_NAME);
    for (size_t i = 0; i < costs->count; i++) {
        if (view_selects(view, table_at(costs, i)->key.group))
            path_sums_add(&sums, table_at(costs, i));
    }
    view->rows = path_sums_finish(&sums);
}

/* So that a rank with nothing to show is not taken for one that is missing. */
static void add_idle_ranks(struct view *view)
{
    const struct profile *profile = view->profile;
    struct table shown = {0};
    for (size_t i = 0; i < view->rows.count; i++) {
        const struct process *process = &profile->processes[table_at(&view->rows, i)->key.subject];
        if (process->has_mpi_rank)
            table_entry(&shown, (struct key){.subject = process->mpi_rank})->count++;
    }
    for (uint32_t i = (uint32_t)profile->process_ids.count; i-- > 0;) {
        const struct process *process = &profile->processes[i];
        if (process->has_mpi_rank &&
            table_entry(&shown, (struct key){.subject = process->mpi_rank})->count++ == 0)
            table_entry(&view->rows, (struct key){.subject = i});
    }
    table_release(&shown);
}

/* What the events leave of the totals. They can exceed them where one dump is several files and
 * only some are read, since each file lists all of the dump's batches. */
static bool find_rest(struct view *view, enum dimension dimension, cost_t *rest)
{
    sum_selected(view, dimension, rest);
    costs_subtract_from(rest, view->totals, view->rows.width);
    for (size_t i = 0; i < view->rows.width; i++)
        view->events_exceed_dumps |=
            rest[i] < 0 && view->totals[i] >= 0 && !profile_is_growth(view->profile, i);
    return !view->events_exceed_dumps;
}

static void gather_events(struct view *view)
{
    cost_t rest[PROFILE_MAX_METRICS] = {0};
    const cost_t *unassigned = view->totals;
    if (find_rest(view, BY_EVENT, rest)) {
        gather_rows(view, &view->profile->costs[BY_EVENT]);
        unassigned = rest;
    }
    if (!costs_are_zero(unassigned, view->rows.width))
        table_add(&view->rows, (struct key){.subject = NOT_FOUND}, 0, unassigned, NULL);
}

bool view_repeats_self(const struct view *view)
{
    /* A component's inclusive cost has others in it, which a narrowed view leaves out. */
    return !view->kind->has_inclusive ||
           (is_narrowed(view) && view->kind->dimension == BY_COMPONENT);
}

static void limit_inclusive(struct view *view)
{
    bool repeats_self = view_repeats_self(view);
    for (size_t i = 0; i < view->rows.count; i++) {
        struct entry *entry = table_at(&view->rows, i);
        cost_t *inclusive = table_inclusive(&view->rows, entry);
        for (size_t metric = 0; metric < view->rows.width; metric++) {
            /* Other writers count the calls within a cycle once for each time round. */
            if (inclusive[metric] > view->totals[metric] &&
                !profile_is_growth(view->profile, metric))
                inclusive[metric] = view->totals[metric];
            if (repeats_self)
                inclusive[metric] = entry->self[metric];
        }
    }
}

/* The subject of a row that follows its key is a process or a dump. */
static uint32_t rank_order(const struct view *view, struct key key)
{
    const struct profile *profile = view->profile;
    if (!view->kind->in_order || key.subject == NOT_FOUND)
        return UINT32_MAX;
    bool is_dump = view->kind->dimension == BY_DUMP;
    return process_rank_order(
        &profile->processes[is_dump ? profile->dumps[key.subject].process : key.subject]);
}

static int by_key(const void *left, const void *right, void *context)
{
    const struct view *view = context;
    struct key a = table_at(&view->rows, *(const uint32_t *)left)->key;
    struct key b = table_at(&view->rows, *(const uint32_t *)right)->key;
    if (a.group != b.group)
        return COMPARE(a.group, b.group);
    int order = COMPARE(rank_order(view, a), rank_order(view, b));
    if (order != 0)
        return order;
    return a.subject != b.subject ? COMPARE(a.subject, b.subject) : COMPARE(a.detail, b.detail);
}

static int by_cost(const void *left, const void *right, void *context)
{
    const struct view *view = context;
    struct entry *a = table_at(&view->rows, *(const uint32_t *)left);
    struct entry *b = table_at(&view->rows, *(const uint32_t *)right);
    int by_inclusive = COMPARE(table_inclusive(&view->rows, b)[view->metric],
                               table_inclusive(&view->rows, a)[view->metric]);
    int order = view->sort == SORT_BY_INCLUSIVE ? by_inclusive : 0;
    if (view->sort == SORT_BY_CALLS)
        order = COMPARE(b->count, a->count);
    if (order == 0)
        order = COMPARE(b->self[view->metric], a->self[view->metric]);
    if (order == 0)
        order = by_inclusive;
    return order != 0 ? order : by_key(left, right, context);
}

void view_sort_by_cost(struct view *view)
{
    if (view->rows.width > 0)
        qsort_r(view->order, view->count, sizeof *view->order, by_cost, view);
}

static long double sum_of(const struct view *view, const void *row, enum io_metric first,
                          enum io_metric last)
{
    const cost_t *io = table_at(&view->rows, *(const uint32_t *)row)->self +
                       profile_first_io_metric(view->profile);
    long double sum = 0;
    for (size_t i = first; i <= last; i++)
        sum += io[i];
    return sum;
}

static int by_traffic(const void *left, const void *right, void *view)
{
    static const enum io_metric spans[][2] = {{IO_BYTES_READ, IO_BYTES_WRITTEN},
                                              {IO_OPENS, IO_WRITES}};
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        long double a = sum_of(view, left, spans[i][0], spans[i][1]);
        long double b = sum_of(view, right, spans[i][0], spans[i][1]);
        if (a != b)
            return COMPARE(b, a);
    }
    return by_key(left, right, view);
}

void view_sort_by_traffic(struct view *view)
{
    if (view->profile->io.metric_count > 0)
        qsort_r(view->order, view->count, sizeof *view->order, by_traffic, view);
}

static void gather_patterns(struct view *view, const struct table *costs)
{
    for (size_t i = 0; i < costs->count; i++) {
        const struct entry *entry = table_at(costs, i);
        struct key key;
        if (view_row_key(view, entry, &key))
            io_pattern_merge(io_patterns_entry(&view->patterns, key),
                             io_patterns_find(&view->profile->io.patterns, entry->key));
    }
}

static void order_rows(struct view *view)
{
    view->count = view->rows.count;
    view->order = memory_zeroed(view->count, sizeof *view->order);
    for (size_t i = 0; i < view->count; i++)
        view->order[i] = (uint32_t)i;
    if (view->kind->in_order)
        qsort_r(view->order, view->count, sizeof *view->order, by_key, view);
    else
        view_sort_by_cost(view);
}

static bool has_several_hosts(const struct profile *profile)
{
    for (size_t i = 1; i < profile->process_ids.count; i++) {
        if (strcmp(profile->processes[i].host, profile->processes[0].host) != 0)
            return true;
    }
    return false;
}

static bool has_shared_ranks(const struct profile *profile)
{
    struct table seen = {0};
    bool is_shared = false;
    for (size_t i = 0; i < profile->process_ids.count && !is_shared; i++) {
        const struct process *process = &profile->processes[i];
        if (process->has_mpi_rank)
            is_shared = table_entry(&seen, (struct key){.subject = process->mpi_rank})->count++ > 0;
    }
    table_release(&seen);
    return is_shared;
}

void view_build(struct view *view, const struct profile *profile, const struct view_kind *kind,
                size_t metric)
{
    if (kind->dimension != BY_LINE) {
        view_build_from(view, profile, kind, &profile->costs[kind->dimension], metric);
        return;
    }
    struct line_costs costs;
    line_costs_build(&costs, profile, NULL);
    view_build_lines(view, profile, &costs, metric);
    line_costs_release(&costs);
}

void view_build_lines(struct view *view, const struct profile *profile,
                      const struct line_costs *costs, size_t metric)
{
    struct table lines = {.width = costs->lines.width};
    for (size_t i = 0; i < costs->lines.count; i++) {
        struct entry *line = table_at(&costs->lines, i);
        struct key key = {line->key.group, pair_first(line->key.detail),
                          pair_second(line->key.detail)};
        table_add(&lines, key, line->count, line->self, table_inclusive(&costs->lines, line));
    }
    view_build_from(view, profile, view_kind_named("line"), &lines, metric);
    view->lines = lines;
    for (size_t i = 0; i < costs->callees.count; i++) {
        const struct entry *callee = table_at(&costs->callees, i);
        if (view_selects(view, callee->key.group))
            line_callees_add(&view->callees, costs, callee);
    }
    line_callees_finish(&view->callees, profile, view->totals, metric);
}

const struct table *view_entries(const struct view *view)
{
    enum dimension dimension = view->kind->dimension;
    return dimension == BY_LINE ? &view->lines : &view->profile->costs[dimension];
}

void view_build_from(struct view *view, const struct profile *profile, const struct view_kind *kind,
                     const struct table *costs, size_t metric)
{
    *view = (struct view){.profile = profile, .kind = kind, .metric = metric};
    view->rows.width = profile->metrics.count;
    view->by_full_name = !any_component(profile, false);
    view->has_several_hosts = has_several_hosts(profile);
    view->has_shared_ranks = has_shared_ranks(profile);
    sum_selected(view, BY_COMPONENT, view->totals);

    if (kind->dimension == BY_EVENT)
        gather_events(view);
    else if (kind->dimension == BY_PATH)
        gather_paths(view, costs);
    else
        gather_rows(view, costs);
    if (kind->dimension == BY_PROCESS && !is_narrowed(view) && !profile->is_excerpt)
        add_idle_ranks(view);
    if (kind->dimension == BY_FILE)
        gather_patterns(view, costs);
    cost_t rest[PROFILE_MAX_METRICS] = {0};
    if (kind->dimension == BY_COMPONENT && find_rest(view, BY_SHARE, rest))
        spreads_build(&view->spreads, profile, metric, is_narrowed(view));
    limit_inclusive(view);
    order_rows(view);
}

static void free_texts(struct view *view)
{
    for (size_t i = 0; i < COUNT_OF(view->texts); i++) {
        free(view->texts[i]);
        view->texts[i] = NULL;
    }
}

struct row view_describe(struct view *view, struct key key)
{
    struct row row = {0};
    free_texts(view);
    view->kind->describe(view, key, &row);
    return row;
}

struct row view_row(struct view *view, size_t index)
{
    struct entry *entry = table_at(&view->rows, view->order[index]);
    struct row row = view_describe(view, entry->key);
    row.calls = entry->count;
    row.self = entry->self;
    row.inclusive = table_inclusive(&view->rows, entry);
    return row;
}

void view_release(struct view *view)
{
    free_texts(view);
    spreads_release(&view->spreads);
    io_patterns_release(&view->patterns);
    table_release(&view->lines);
    line_callees_release(&view->callees);
    table_release(&view->rows);
    free(view->order);
}
