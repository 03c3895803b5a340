/* SPDX-License-Identifier: MIT */
#include "analysis/diff.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "dumps/text.h"

/* One profile, while its costs are added. */
struct adding {
    struct diff *diff;
    enum side side;
    const struct profile *profile;
    uint32_t columns[PROFILE_MAX_METRICS]; /* its number for each of the diff's metrics */
    amount_t *weights;                     /* by component, then by the diff's metric */
};

struct profile_scope diff_scope(const struct view_kind *kind, const char *component)
{
    struct profile_scope scope = {view_kind_dimensions(kind) | DIMENSION_BIT(BY_SHARE), component,
                                  .pools_none = true};
    if (kind->dimension == BY_COMPONENT)
        scope.dimensions |= DIMENSION_BIT(BY_FUNCTION);
    return scope;
}

amount_t change_delta(const struct change *change, size_t metric)
{
    amount_t old = change->costs[OLD][metric];
    amount_t delta = change->costs[NEW][metric] - old;
    return fabsl(delta) < 0.5L && fabsl(delta) <= fabsl(old) * 1024 * LDBL_EPSILON ? 0 : delta;
}

bool change_percent(const struct change *change, size_t metric, double *percent)
{
    amount_t old = change->costs[OLD][metric];
    *percent = old != 0 ? (double)(100 * change_delta(change, metric) / fabsl(old)) : 0;
    return old != 0;
}

enum change_kind change_kind_of(const struct change *change, size_t metric)
{
    if (change->is_in[OLD] != change->is_in[NEW])
        return change->is_in[NEW] ? CHANGE_APPEARED : CHANGE_VANISHED;
    return change_delta(change, metric) != 0 ? CHANGE_MOVED : CHANGE_NONE;
}

static struct change new_change(size_t width)
{
    amount_t *costs = memory_zeroed(SIDE_COUNT * width, sizeof *costs);
    return (struct change){.costs = {costs, costs + width}};
}

static struct change *change_for(const struct diff *diff, struct changes *changes,
                                 struct identity identity)
{
    uint32_t index = names_add(&changes->keys, identity.key);
    if (index == changes->count) {
        changes->items = memory_extend(changes->items, changes->count++, sizeof *changes->items);
        changes->items[index] = new_change(diff->metrics.count);
    }
    changes->items[index].name = identity.name;
    changes->items[index].object = identity.object;
    return &changes->items[index];
}

/* A component may have run both inside events and outside them. */
static void find_weights(struct adding *adding)
{
    const struct diff *diff = adding->diff;
    const struct table *whole = &adding->profile->costs[BY_COMPONENT];
    const struct table *shares = &adding->profile->costs[BY_SHARE];
    size_t width = diff->metrics.count;
    struct table in_events = {.width = shares->width};
    for (size_t i = 0; i < shares->count; i++)
        table_add(&in_events, (struct key){.group = table_at(shares, i)->key.group}, 0,
                  table_at(shares, i)->self, NULL);

    adding->weights = memory_zeroed(adding->profile->component_ids.count * width, sizeof(amount_t));
    for (size_t i = 0; i < whole->count; i++) {
        const struct entry *entry = table_at(whole, i);
        const cost_t *inside = table_entry(&in_events, entry->key)->self;
        for (size_t metric = 0; metric < width; metric++) {
            uint32_t column = adding->columns[metric];
            amount_t part = entry->self[column] > 0
                                ? fminl((amount_t)inside[column] / entry->self[column], 1)
                                : 0;
            adding->weights[entry->key.group * width + metric] =
                part / diff->events[adding->side] + (1 - part);
        }
    }
    table_release(&in_events);
}

static void add_costs(const struct adding *adding, struct change *change, const struct entry *entry,
                      const cost_t *costs, bool is_weighted)
{
    size_t width = adding->diff->metrics.count;
    const amount_t *weights =
        is_weighted && adding->weights != NULL && entry->key.group != COMPONENT_POOLED
            ? &adding->weights[entry->key.group * width]
            : NULL;
    change->is_in[adding->side] = true;
    change->calls[adding->side] += entry->count * (weights != NULL ? weights[0] : 1);
    for (size_t i = 0; i < width; i++)
        change->costs[adding->side][i] +=
            costs[adding->columns[i]] * (weights != NULL ? weights[i] : 1);
}

/* Such a row is one event or one dump already. */
static bool is_of_one_moment(const struct view_kind *kind)
{
    return kind->dimension == BY_EVENT || kind->dimension == BY_DUMP;
}

static void add_entry(const struct adding *adding, struct changes *changes, struct view *view,
                      struct entry *entry)
{
    struct diff *diff = adding->diff;
    const struct table *table = &view->profile->costs[view->kind->dimension];
    bool is_inclusive = diff->request.of_inclusive && view->kind->has_inclusive;
    const cost_t *costs = is_inclusive ? table_inclusive(table, entry) : entry->self;
    struct key key;
    if (!view_row_key(view, entry, &key) ||
        (entry->count == 0 && costs_are_zero(costs, table->width)))
        return;
    add_costs(adding, change_for(diff, changes, identity_of(&diff->identities, view, key)), entry,
              costs, true);
}

static void add_functions(const struct adding *adding)
{
    const struct profile *profile = adding->profile;
    const struct table *functions = &profile->costs[BY_FUNCTION];
    struct changes *components = &adding->diff->rows;
    struct view view;
    view_build(&view, profile, view_kind_named("function"), 0);
    for (size_t i = 0; i < functions->count; i++) {
        struct entry *entry = table_at(functions, i);
        uint32_t row = names_find(&components->keys, profile->components[entry->key.group].label);
        if (row != NOT_FOUND)
            add_entry(adding, &components->items[row].functions, &view, entry);
    }
    view_release(&view);
}

static void add_rows(const struct adding *adding, struct view *view)
{
    struct diff *diff = adding->diff;
    if (is_of_one_moment(view->kind)) {
        for (size_t i = 0; i < view->count; i++) {
            const struct entry *row = table_at(&view->rows, i);
            struct identity identity = identity_of(&diff->identities, view, row->key);
            add_costs(adding, change_for(diff, &diff->rows, identity), row, row->self, false);
        }
        return;
    }
    const struct table *costs = &adding->profile->costs[view->kind->dimension];
    for (size_t i = 0; i < costs->count; i++)
        add_entry(adding, &diff->rows, view, table_at(costs, i));
}

static void add_side(struct diff *diff, enum side side)
{
    struct adding adding = {diff, side, diff->request.profiles[side], {0}, NULL};
    const struct table *components = &adding.profile->costs[BY_COMPONENT];
    for (size_t i = 0; i < diff->metrics.count; i++)
        adding.columns[i] = names_find(&adding.profile->metrics, diff->metrics.texts[i]);
    if (diff->is_per_event)
        find_weights(&adding);

    struct view view;
    view_build(&view, adding.profile, diff->request.kind, 0);
    for (size_t i = 0; i < components->count; i++) {
        const struct entry *entry = table_at(components, i);
        if (view_selects(&view, entry->key.group))
            add_costs(&adding, &diff->total, entry, entry->self, true);
    }
    add_rows(&adding, &view);
    if (view.kind->dimension == BY_COMPONENT)
        add_functions(&adding);
    view_release(&view);
    free(adding.weights);
}

static int by_size(const void *left, const void *right, void *metric_pointer)
{
    const struct change *a = left;
    const struct change *b = right;
    size_t metric = *(const size_t *)metric_pointer;
    amount_t order = fabsl(change_delta(b, metric)) - fabsl(change_delta(a, metric));
    if (order == 0)
        order = b->costs[NEW][metric] - a->costs[NEW][metric];
    return order != 0 ? (order > 0) - (order < 0) : strcmp(a->name, b->name);
}

static void sort(struct changes *changes, size_t metric)
{
    names_release(&changes->keys);
    if (changes->count > 0)
        qsort_r(changes->items, changes->count, sizeof *changes->items, by_size, &metric);
    for (size_t i = 0; i < changes->count; i++)
        sort(&changes->items[i].functions, metric);
}

/* With the same settings and input, an algorithm that runs in more events has really changed. */
static bool needs_division(const struct diff *diff)
{
    bool is_other_job = setup_events_ended(diff->request.profiles[OLD]) !=
                        setup_events_ended(diff->request.profiles[NEW]);
    for (size_t i = 0; i < diff->setup.count; i++)
        is_other_job |= diff->setup.items[i].is_setting;
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        is_other_job |= diff->request.profiles[side]->is_excerpt;
    return is_other_job && diff->events[OLD] != diff->events[NEW] && diff->events[OLD] != 0 &&
           diff->events[NEW] != 0 && !is_of_one_moment(diff->request.kind);
}

bool diff_build(struct diff *diff, struct diff_request request)
{
    *diff = (struct diff){.request = request};
    const struct names *old_metrics = &request.profiles[OLD]->metrics;
    for (size_t i = 0; i < old_metrics->count; i++) {
        if (names_find(&request.profiles[NEW]->metrics, old_metrics->texts[i]) != NOT_FOUND)
            names_add(&diff->metrics, old_metrics->texts[i]);
    }
    diff->metric = request.metric != NULL ? names_find(&diff->metrics, request.metric) : 0;
    if (diff->metric >= diff->metrics.count)
        return false;

    setup_compare(&diff->setup, request.profiles);
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        diff->events[side] = setup_events_collected(request.profiles[side]);
        identities_survey(&diff->identities, request.profiles[side], side);
    }
    diff->is_per_event = needs_division(diff);
    diff->total = new_change(diff->metrics.count);
    diff->total.name = "(total)";
    add_side(diff, OLD);
    add_side(diff, NEW);
    sort(&diff->rows, diff->metric);
    return true;
}

static void release_changes(struct changes *changes)
{
    for (size_t i = 0; i < changes->count; i++) {
        free(changes->items[i].costs[OLD]);
        release_changes(&changes->items[i].functions);
    }
    free(changes->items);
}

void diff_release(struct diff *diff)
{
    release_changes(&diff->rows);
    free(diff->total.costs[OLD]);
    names_release(&diff->metrics);
    setup_differences_release(&diff->setup);
    identities_release(&diff->identities);
}
