/* SPDX-License-Identifier: MIT */
#include "cli/render/times.h"

#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "dumps/format.h"

/* A sum of metrics. It is shown if its total is not 0. */
struct column {
    const char *title;
    bool is_time;
    const char *metrics[4];
};

static const struct column columns[] = {
    {"CPU", true, {FORMAT_CPU}},
    {"Instructions", false, {FORMAT_INSTRUCTIONS}},
    {"Sync wait", true, {FORMAT_SYNC_WAIT}},
    {"I/O wait", true, {FORMAT_IO_WAIT}},
    {"Sleep", true, {FORMAT_SLEEP}},
    {"MPI", true, {FORMAT_MPI_POINT_TO_POINT, FORMAT_MPI_COLLECTIVE, FORMAT_MPI_SETUP}},
    {"Bytes read", false, {"bytes_read"}},
    {"Written", false, {"bytes_written"}},
};

static struct grouped readable(cost_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    struct grouped time;
    double value = (double)nanoseconds;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1000;
    int decimals = unit == 0 ? 0 : (value < 99.95) + (value < 9.995);
    snprintf(time.text, sizeof time.text, nanoseconds != 0 ? "%.*f %s" : "%.*f", decimals, value,
             units[unit]);
    return time;
}

static bool is_time(const struct profile *profile, size_t metric)
{
    const char *unit = strrchr(profile->metrics.texts[metric], '_');
    return profile_is_native(profile) && unit != NULL && text_equal(unit, "_ns");
}

struct grouped render_cost(const struct profile *profile, size_t metric, cost_t cost)
{
    return metric < profile->metrics.count && is_time(profile, metric) ? readable(cost)
                                                                       : group_digits(cost);
}

int render_title_length(const struct profile *profile, size_t metric)
{
    return (int)(strlen(profile->metrics.texts[metric]) -
                 (is_time(profile, metric) ? strlen("_ns") : 0));
}

static cost_t sum_of(const struct view *view, const struct column *column, const cost_t *costs)
{
    cost_t sum = 0;
    for (const char *const *name = column->metrics; *name != NULL; name++) {
        uint32_t metric = names_find(&view->profile->metrics, *name);
        if (metric != NOT_FOUND)
            costs_add(&sum, &costs[metric], 1);
    }
    return sum;
}

/* The title, if `costs` is NULL. */
static void add_cell(struct grid *grid, const struct view *view, const struct column *column,
                     const cost_t *costs)
{
    if (sum_of(view, column, view->totals) == 0)
        return;
    if (costs == NULL)
        grid_right(grid, "%s", column->title);
    else if (column->is_time)
        grid_right(grid, "%s", readable(sum_of(view, column, costs)).text);
    else
        grid_number(grid, sum_of(view, column, costs));
}

void render_native_cells(struct grid *grid, const struct view *view, const cost_t *costs)
{
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        add_cell(grid, view, &columns[i], costs);
}

static void end_row(struct grid *grid, const struct view *view, const cost_t *costs,
                    const char *name)
{
    render_native_cells(grid, view, costs);
    grid_left(grid, "%s", name);
    grid_end_row(grid);
}

static uint64_t elapsed_time(const struct profile *profile)
{
    uint64_t first = UINT64_MAX;
    uint64_t last = 0;
    for (size_t i = 0; i < profile->process_ids.count; i++) {
        const struct process *process = &profile->processes[i];
        if (process->began_ns != 0 && process->began_ns < first)
            first = process->began_ns;
        if (process->began_ns + process->elapsed_ns > last)
            last = process->began_ns + process->elapsed_ns;
    }
    return last > first ? last - first : 0;
}

void render_times(struct view *view, size_t limit, FILE *stream)
{
    static const char *const titles[] = {"Self wall", "%", "Inclusive", "Calls"};
    const struct profile *profile = view->profile;
    cost_t total = view->totals[view->metric];
    print_line(stream, "Total: %s of wall time over all threads, in a run of %s%s",
               readable(total).text, readable((cost_t)elapsed_time(profile)).text,
               profile->incomplete ? "; the run is incomplete" : "");

    struct grid grid = {0};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        grid_right(&grid, "%s", titles[i]);
    end_row(&grid, view, NULL, "Component");
    for (size_t i = 0; i < view->count && i < limit; i++) {
        struct row row = view_row(view, i);
        cost_t self = row.self[view->metric];
        grid_right(&grid, "%s", readable(self).text);
        grid_right(&grid, "%.1f", total != 0 ? 100.0 * (double)self / (double)total : 0.0);
        grid_right(&grid, "%s", readable(row.inclusive[view->metric]).text);
        grid_number(&grid, (int64_t)row.calls);
        end_row(&grid, view, row.self, row.name);
    }
    grid_flush(&grid, stream);
    if (limit < view->count)
        fprintf(stream, "The costliest %zu of %s rows; 'report --top 0' shows all.\n", limit,
                group_digits((int64_t)view->count).text);
}
