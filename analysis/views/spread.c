/* SPDX-License-Identifier: MIT */
#include "analysis/views/spread.h"

#include <stdlib.h>

#include "base/memory.h"

/* The shares of one component. */
struct sample {
    const struct table *shares;
    size_t first_cost; /* where the self or the inclusive costs start in an entry */
    uint32_t *indices;
    size_t count;
    size_t collected; /* the rest, which come last, have only I/O */
};

static cost_t cost_at(const struct sample *sample, size_t index, size_t metric)
{
    return table_at(sample->shares, sample->indices[index])->self[sample->first_cost + metric];
}

/* Not amounts_sort(): each event has a cost in each metric, and integers sort much faster. */
static int compare_costs(const void *left, const void *right)
{
    cost_t a = *(const cost_t *)left;
    cost_t b = *(const cost_t *)right;
    return COMPARE(a, b);
}

static void rank(struct spread *spread, const struct sample *sample, size_t metric, size_t count)
{
    if (count == 0)
        return;
    cost_t *costs = memory_zeroed(count, sizeof *costs);
    for (size_t i = 0; i < count; i++)
        costs[i] = cost_at(sample, i, metric);
    qsort(costs, count, sizeof *costs, compare_costs);
    cost_t lower = costs[(count - 1) / 2];
    spread->median[metric] = lower + (costs[count / 2] - lower) / 2;
    spread->p95[metric] = costs[(count * 95 + 99) / 100 - 1];
    spread->max[metric] = costs[count - 1];
    free(costs);
}

static struct spread *measure(const struct sample *sample, size_t metric, size_t first_io)
{
    struct spread *spread = memory_zeroed(1, sizeof *spread);
    spread->events = metric < first_io && sample->collected > 0 ? sample->collected : sample->count;
    for (size_t i = 0; i < sample->shares->width; i++)
        rank(spread, sample, i, i < first_io ? sample->collected : sample->count);

    size_t costliest = 0;
    while (cost_at(sample, costliest, metric) != spread->max[metric])
        costliest++;
    struct key key = table_at(sample->shares, sample->indices[costliest])->key;
    spread->costliest_event = key.detail;
    spread->costliest_process = key.subject;
    return spread;
}

void spreads_build(struct spreads *spreads, const struct profile *profile, size_t metric,
                   bool of_self)
{
    const struct table *shares = &profile->costs[BY_SHARE];
    spreads->count = profile->component_ids.count;
    spreads->by_component = memory_zeroed(spreads->count, sizeof(struct spread *));

    struct sample *samples = memory_zeroed(spreads->count, sizeof *samples);
    for (size_t i = 0; i < shares->count; i++) {
        struct sample *sample = &samples[table_at(shares, i)->key.group];
        APPEND(sample->indices, sample->count, (uint32_t)i);
        sample->collected += i < shares->count - profile->io.added_shares;
    }
    for (size_t i = 0; i < spreads->count; i++) {
        samples[i].shares = shares;
        samples[i].first_cost = of_self ? 0 : shares->width;
        if (samples[i].count > 0)
            spreads->by_component[i] =
                measure(&samples[i], metric, profile_first_io_metric(profile));
        free(samples[i].indices);
    }
    free(samples);
}

const struct spread *spreads_find(const struct spreads *spreads, uint32_t component)
{
    return component < spreads->count ? spreads->by_component[component] : NULL;
}

void spreads_release(struct spreads *spreads)
{
    for (size_t i = 0; i < spreads->count; i++)
        free(spreads->by_component[i]);
    free(spreads->by_component);
    *spreads = (struct spreads){0};
}
