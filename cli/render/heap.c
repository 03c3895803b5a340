/* SPDX-License-Identifier: MIT */
#include "cli/render/heap.h"

#include "base/grid.h"
#include "base/message.h"
#include "base/text.h"
#include "dumps/format.h"

static const char *const metrics[] = {FORMAT_ALLOCS, FORMAT_FREES, FORMAT_ALLOC_BYTES,
                                      FORMAT_PEAK_BYTES, FORMAT_KEPT_BYTES};

static cost_t cost_in(const struct view *view, const cost_t *costs, const char *metric)
{
    uint32_t column = names_find(&view->profile->metrics, metric);
    return column != NOT_FOUND ? costs[column] : 0;
}

void render_heap_headline(const struct view *view, FILE *stream)
{
    if (view->profile->heap_growth.count == 0)
        return;
    cost_t allocs = cost_in(view, view->totals, FORMAT_ALLOCS);
    cost_t frees = cost_in(view, view->totals, FORMAT_FREES);
    fprintf(stream, "Heap: %s allocation%s of %s bytes, and %s free%s", group_digits(allocs).text,
            text_plural((size_t)allocs),
            group_digits(cost_in(view, view->totals, FORMAT_ALLOC_BYTES)).text,
            group_digits(frees).text, text_plural((size_t)frees));
    if (view->profile->peak_metric != 0)
        fprintf(stream, "; a peak of %s bytes%s, and %s kept",
                group_digits(cost_in(view, view->totals, FORMAT_PEAK_BYTES)).text,
                view->profile->component_ids.count > 1 ? " in one call" : "",
                group_digits(cost_in(view, view->totals, FORMAT_KEPT_BYTES)).text);
    fputc('\n', stream);
}

void render_heap_components(const struct profile *profile, size_t limit, FILE *stream)
{
    uint32_t allocs = names_find(&profile->metrics, FORMAT_ALLOCS);
    if (allocs == NOT_FOUND || profile->totals[allocs] == 0)
        return;
    struct view view;
    struct grid grid = {0};
    view_build(&view, profile, view_kind_named("component"), allocs);
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        grid_right(&grid, "%s", metrics[i]);
    grid_left(&grid, "Component");
    grid_end_row(&grid);
    for (size_t row = 0; row < view.count && row < limit; row++) {
        struct row costs = view_row(&view, row);
        for (size_t i = 0; i < COUNT_OF(metrics); i++)
            grid_number(&grid, cost_in(&view, costs.self, metrics[i]));
        grid_left(&grid, "%s", costs.name);
    }
    grid_flush(&grid, stream);
    view_release(&view);
}
