/* SPDX-License-Identifier: MIT */
#include "analysis/own/own_ranking.h"

#include <stdlib.h>

enum {
    LEAST_CALLEE_PART = 4 /* a callee is named if it has at least one in so many */
};

static int costliest_first(const void *left, const void *right)
{
    const struct ranked_line *a = left;
    const struct ranked_line *b = right;
    if (a->cost != b->cost)
        return COMPARE(b->cost, a->cost);
    return COMPARE(pair_of(a->line.function, a->line.line),
                   pair_of(b->line.function, b->line.line));
}

struct ranked_line *own_lines_rank(const struct own_lines *lines, size_t metric, size_t *count)
{
    cost_t *costs = memory_zeroed(lines->lines.count, sizeof *costs);
    for (size_t i = 0; i < lines->costs.count; i++) {
        const struct entry *entry = table_at(&lines->costs, i);
        costs_add(&costs[entry->key.subject], &entry->self[metric], 1);
    }
    struct ranked_line *ranked = memory_zeroed(lines->lines.count, sizeof *ranked);
    struct table places = {0};
    for (uint32_t i = 0; i < lines->lines.count; i++) {
        if (costs[i] <= 0)
            continue;
        struct own_line line = own_line_at(lines, i);
        struct ranked_line *sum =
            &ranked[table_intern(&places, (struct key){line.function, line.file, line.line})];
        costs_add(&sum->cost, &costs[i], 1);
        if (costs[i] > sum->callee_cost)
            *sum = (struct ranked_line){line, sum->cost, costs[i]};
    }
    *count = places.count;
    for (size_t i = 0; i < *count; i++) {
        if (ranked[i].callee_cost < ranked[i].cost / LEAST_CALLEE_PART)
            ranked[i].line.callee = NOT_FOUND;
    }
    qsort(ranked, *count, sizeof *ranked, costliest_first);
    table_release(&places);
    free(costs);
    return ranked;
}
