/* SPDX-License-Identifier: MIT */
#include "analysis/lines/line_callees.h"

#include <stdlib.h>
#include <string.h>

void line_callees_add(struct line_callees *callees, const struct line_costs *costs,
                      const struct entry *callee)
{
    uint64_t place = table_at(&costs->lines, callee->key.subject)->key.detail;
    callees->sums.width = costs->callees.width;
    table_add(&callees->sums,
              (struct key){pair_first(place), pair_second(place), callee->key.detail},
              callee->count, callee->self, NULL);
}

static int by_line_and_cost(const void *left, const void *right, void *context)
{
    const struct line_callee *a = left;
    const struct line_callee *b = right;
    size_t metric = *(const size_t *)context;
    int order = COMPARE(pair_of(a->file, a->line), pair_of(b->file, b->line));
    if (order == 0)
        order = COMPARE(b->costs[metric], a->costs[metric]);
    return order != 0 ? order : strcmp(a->name, b->name);
}

static struct line_callee callee_of(const struct profile *profile, const struct entry *sum)
{
    bool is_inlined = pair_first(sum->key.detail);
    uint32_t callee = pair_second(sum->key.detail);
    const char *name =
        is_inlined ? profile_name(profile, callee) : profile_function(profile, callee).name;
    return (struct line_callee){sum->key.group, sum->key.subject, name,
                                is_inlined,     sum->count,       sum->self};
}

void line_callees_finish(struct line_callees *callees, const struct profile *profile,
                         const cost_t *totals, size_t metric)
{
    size_t count = callees->sums.count;
    callees->items = memory_zeroed(count, sizeof *callees->items);
    for (size_t i = 0; i < count; i++) {
        struct entry *sum = table_at(&callees->sums, i);
        for (size_t m = 0; m < callees->sums.width; m++)
            sum->self[m] = sum->self[m] < totals[m] ? sum->self[m] : totals[m];
        callees->items[i] = callee_of(profile, sum);
    }
    if (count > 0)
        qsort_r(callees->items, count, sizeof *callees->items, by_line_and_cost, &metric);
    for (size_t i = count; i > 0; i--) {
        const struct line_callee *callee = &callees->items[i - 1];
        table_entry(&callees->firsts, (struct key){callee->file, 0, callee->line})->count = i;
    }
}

struct callee_list line_callees_of(const struct line_callees *callees, uint32_t file, uint64_t line)
{
    size_t first = table_count_of(&callees->firsts, (struct key){file, 0, line});
    if (first-- == 0)
        return (struct callee_list){0};
    size_t end = first;
    while (end < callees->sums.count && callees->items[end].file == file &&
           callees->items[end].line == line)
        end++;
    return (struct callee_list){&callees->items[first], end - first};
}

void line_callees_release(struct line_callees *callees)
{
    table_release(&callees->sums);
    table_release(&callees->firsts);
    free(callees->items);
}
