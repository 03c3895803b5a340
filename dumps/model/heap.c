/* SPDX-License-Identifier: MIT */
#include "dumps/model/heap.h"

#include <string.h>

#include "base/text.h"
#include "dumps/format.h"

const char *const heap_growth_names[HEAP_GROWTH_METRICS] = {FORMAT_PEAK_BYTES, FORMAT_KEPT_BYTES};

size_t heap_growth_named(const char *name)
{
    size_t metric = 0;
    while (metric < HEAP_GROWTH_METRICS &&
           (name == NULL || !text_equal(name, heap_growth_names[metric])))
        metric++;
    return metric;
}

static void merge(cost_t *sums, const cost_t *figures)
{
    if (figures[HEAP_PEAK] > sums[HEAP_PEAK])
        sums[HEAP_PEAK] = figures[HEAP_PEAK];
    costs_add(&sums[HEAP_KEPT], &figures[HEAP_KEPT], 1);
}

void heap_add_figures(struct profile *profile, struct key key, struct heap_figures figures)
{
    struct table *growth = &profile->heap_growth;
    growth->width = HEAP_GROWTH_METRICS;
    struct entry *entry = table_entry(growth, key);
    merge(entry->self, figures.self);
    merge(table_inclusive(growth, entry), figures.inclusive);
}

struct heap_figures heap_figures_of(const struct profile *profile, struct key key)
{
    struct heap_figures figures = {0};
    uint32_t index = table_find(&profile->heap_growth, key);
    if (index != NOT_FOUND)
        memcpy(&figures, table_at(&profile->heap_growth, index)->self, sizeof figures);
    return figures;
}

/* The costs have been widened already. Those of I/O move to the end. */
static void insert(const struct profile *profile, cost_t *costs, const cost_t *figures)
{
    cost_t *at = costs + profile->peak_metric;
    memmove(at + HEAP_GROWTH_METRICS, at, profile->io.metric_count * sizeof *at);
    memcpy(at, figures, HEAP_GROWTH_METRICS * sizeof *at);
}

static bool insert_names(struct profile *profile)
{
    size_t first = profile_first_io_metric(profile);
    struct names metrics = {0};
    for (size_t i = 0; i < first; i++)
        names_add(&metrics, profile->metrics.texts[i]);
    for (size_t i = 0; i < HEAP_GROWTH_METRICS; i++)
        names_add(&metrics, heap_growth_names[i]);
    for (size_t i = first; i < profile->metrics.count; i++)
        names_add(&metrics, profile->metrics.texts[i]);
    if (metrics.count != profile->metrics.count + HEAP_GROWTH_METRICS ||
        metrics.count > PROFILE_MAX_METRICS) {
        names_release(&metrics);
        return false;
    }
    names_release(&profile->metrics);
    profile->metrics = metrics;
    profile->peak_metric = first;
    return true;
}

void heap_add_metrics(struct profile *profile)
{
    if (!profile->scope.has_heap_growth || profile->heap_growth.count == 0 ||
        profile_first_io_metric(profile) == 0 || !insert_names(profile))
        return;

    struct heap_figures none = {0};
    insert(profile, profile->totals, none.self);
    for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
        struct table *costs = &profile->costs[dimension];
        table_widen(costs, profile->metrics.count);
        for (size_t i = 0; i < costs->count; i++) {
            struct entry *entry = table_at(costs, i);
            struct heap_figures figures = dimension == BY_COMPONENT || dimension == BY_SHARE
                                              ? heap_figures_of(profile, entry->key)
                                              : none;
            insert(profile, entry->self, figures.self);
            insert(profile, table_inclusive(costs, entry), figures.inclusive);
            if (dimension == BY_COMPONENT)
                merge(profile->totals + profile->peak_metric, figures.self);
        }
    }
}
