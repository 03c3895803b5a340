/* SPDX-License-Identifier: MIT */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/names/short_name.h"
#include "analysis/views/balance.h"
#include "analysis/views/cycles.h"
#include "base/grid.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/render/io.h"
#include "cli/render/times.h"
#include "cli/render/view.h"

enum {
    COMMAND_WIDTH = PROCESS_QUOTED_LENGTH
};

/* Which columns a table has. */
struct layout {
    struct cycle_model cycles;
    bool inclusive;
    bool calls;
    bool spread;
    bool io;
    bool fields[ROW_MAX_FIELDS];
};

static size_t processes_with_dumps(const struct profile *profile)
{
    struct table seen = {0};
    for (size_t i = 0; i < profile->dump_count; i++)
        table_intern(&seen, (struct key){.subject = profile->dumps[i].process});
    size_t count = seen.count;
    table_release(&seen);
    return count;
}

void render_headline(const struct view *view, FILE *stream)
{
    const struct profile *profile = view->profile;
    const char *component = profile->scope.component;
    struct cycle_model model = cycle_model_for(profile);
    size_t processes = processes_with_dumps(profile);
    char cycles[64] = "";
    char origin[64] = "";
    if (model.applies)
        snprintf(cycles, sizeof cycles, " and %s estimated cycles (" CYCLES_NAME ")",
                 group_digits(cycle_estimate(&model, view->totals)).text);
    if (processes > 1)
        snprintf(origin, sizeof origin, " of %zu processes", processes);
    print_line(stream, "%s%s: %s %.*s%s, in %s dump%s%s%s",
               component != NULL ? "Self cost of " : "Total", component != NULL ? component : "",
               render_cost(profile, view->metric, view->totals[view->metric]).text,
               profile->metrics.count > 0 ? render_title_length(profile, view->metric) : -1,
               profile->metrics.count > 0 ? profile->metrics.texts[view->metric] : "cost", cycles,
               group_digits((int64_t)profile->dump_count).text, text_plural(profile->dump_count),
               origin, profile->incomplete ? "; the run is incomplete" : "");
}

/* The others repeat the row's name, or are too wide to help. */
static bool is_worth_showing(const struct view *view, const char *field)
{
    if (text_equal(field, "process"))
        return processes_with_dumps(view->profile) > 1;
    /* The name of a rank has neither. */
    if (text_equal(field, "host") || text_equal(field, "pid"))
        return profile_rank_count(view->profile) > 0;
    if (text_equal(field, "id"))
        return view->profile->event_ids.count > 0;
    if (text_equal(field, "callee"))
        return view->callees.sums.count > 0;
    return text_equal(field, "site") || text_equal(field, "function") ||
           text_equal(field, "object") || text_equal(field, "causes") ||
           text_equal(field, "parent") || text_equal(field, "command");
}

/* Static functions, or in a cachegrind file one function's code from several files. */
static bool has_repeated_name_in_an_object(struct view *view, size_t shown)
{
    struct names seen = {0};
    for (size_t i = 0; i < shown; i++) {
        struct row row = view_row(view, i);
        names_add_format(&seen, "%s\n%s", row.fields[0].text, row.name);
    }
    bool has_repeats = seen.count < shown;
    names_release(&seen);
    return has_repeats;
}

static struct layout choose_layout(struct view *view, size_t shown)
{
    struct layout layout = {.cycles = cycle_model_for(view->profile),
                            .inclusive = view->kind->has_inclusive,
                            .io = render_finds_io(view)};
    enum dimension dimension = view->kind->dimension;
    layout.calls = (layout.inclusive && dimension != BY_INLINE) || dimension == BY_INTERVAL ||
                   dimension == BY_CALL || view->sort == SORT_BY_CALLS;
    for (size_t i = 0; i < shown; i++)
        layout.spread |= view_row(view, i).spread != NULL;
    for (size_t i = 0; view->kind->fields[i] != NULL; i++)
        layout.fields[i] = is_worth_showing(view, view->kind->fields[i]);
    if (view->kind->describe == view_describe_function)
        layout.fields[1] = has_repeated_name_in_an_object(view, shown);
    return layout;
}

static void add_title(struct grid *grid, const char *name)
{
    grid_left(grid, "%c%s", toupper((unsigned char)name[0]), name + 1);
}

/* Names can be of any length, so they come last, except before texts that are longer still. */
static bool name_comes_last(const struct view *view)
{
    return !view->kind->in_order;
}

static void add_titles(struct grid *grid, const struct view *view, const struct layout *layout)
{
    grid_right(grid, "%s%.*s", layout->inclusive ? "Self " : "",
               render_title_length(view->profile, view->metric),
               view->profile->metrics.texts[view->metric]);
    grid_right(grid, "%%");
    if (layout->inclusive)
        grid_right(grid, "Inclusive");
    if (layout->cycles.applies)
        grid_right(grid, "%s" CYCLES_NAME, layout->inclusive ? "Self " : "");
    if (layout->calls)
        grid_right(grid, "%s", view->kind->dimension == BY_INTERVAL ? "Opened" : "Calls");
    if (layout->spread) {
        grid_right(grid, "Median");
        grid_right(grid, "95th");
        grid_right(grid, "Costliest");
        grid_left(grid, "event");
    }
    if (layout->io)
        render_io_titles(grid);
    if (!name_comes_last(view))
        add_title(grid, view->kind->name);
    for (size_t i = 0; i < ROW_MAX_FIELDS; i++) {
        if (layout->fields[i])
            add_title(grid, view->kind->fields[i]);
    }
    if (name_comes_last(view))
        add_title(grid, view->kind->name);
    grid_end_row(grid);
}

static void add_cost(struct grid *grid, const struct view *view, cost_t cost)
{
    grid_right(grid, "%s", render_cost(view->profile, view->metric, cost).text);
}

static void add_spread(struct grid *grid, const struct view *view, const struct spread *spread)
{
    if (spread == NULL) {
        for (int i = 0; i < 3; i++)
            grid_right(grid, "-");
        grid_left(grid, "%s", "");
        return;
    }
    add_cost(grid, view, spread->median[view->metric]);
    add_cost(grid, view, spread->p95[view->metric]);
    add_cost(grid, view, spread->max[view->metric]);
    grid_left(grid, "#%" PRIu64, spread->costliest_event);
}

static void add_shortened(struct grid *grid, const char *name, size_t width)
{
    char *shown = short_name(name, width);
    grid_left(grid, "%s", shown);
    free(shown);
}

static void add_field(struct grid *grid, const struct view *view, const char *name,
                      struct field field)
{
    if (field.text == NULL)
        grid_left(grid, "%" PRIu64, field.number);
    else if ((text_equal(name, "function") || text_equal(name, "callee")) && view->shortens_names)
        add_shortened(grid, field.text, SHORT_NAME_WIDTH / 2);
    else if (text_equal(name, "command") && view->shortens_names &&
             strlen(field.text) > COMMAND_WIDTH)
        grid_left(grid, "%.*s...", COMMAND_WIDTH - (int)strlen("..."), field.text);
    else if (text_equal(name, "object") || text_equal(name, "file"))
        grid_left(grid, "%s", path_base(field.text));
    else
        grid_left(grid, "%s", field.text);
}

static void add_name(struct grid *grid, const struct view *view, const char *name)
{
    bool is_function =
        view->kind->describe == view_describe_function || view->kind->dimension == BY_INLINE;
    add_shortened(grid, name, view->shortens_names && is_function ? SHORT_NAME_WIDTH : SIZE_MAX);
}

static void add_row(struct grid *grid, const struct view *view, const struct layout *layout,
                    const struct row *row)
{
    cost_t self = row->self[view->metric];
    cost_t total = view->totals[view->metric];
    add_cost(grid, view, self);
    grid_right(grid, "%.1f", total != 0 ? 100.0 * (double)self / (double)total : 0.0);
    if (layout->inclusive)
        add_cost(grid, view, row->inclusive[view->metric]);
    if (layout->cycles.applies)
        grid_number(grid, cycle_estimate(&layout->cycles, row->self));
    if (layout->calls)
        grid_number(grid, (int64_t)row->calls);
    if (layout->spread)
        add_spread(grid, view, row->spread);
    if (layout->io)
        render_io_cells(grid, view->profile, row->self);
    if (!name_comes_last(view))
        add_name(grid, view, row->name);
    for (size_t i = 0; i < ROW_MAX_FIELDS; i++) {
        if (layout->fields[i])
            add_field(grid, view, view->kind->fields[i], row->fields[i]);
    }
    if (name_comes_last(view))
        add_name(grid, view, row->name);
}

void render_text(struct view *view, size_t limit, FILE *stream)
{
    size_t shown = rows_shown(view->count, limit);
    if (shown == 0) {
        fprintf(stream, "No %s has any cost.\n", view->kind->name);
        return;
    }
    if (shown < view->count)
        view_sort_by_cost(view);
    struct layout layout = choose_layout(view, shown);
    struct grid grid = {0};
    add_titles(&grid, view, &layout);
    for (size_t i = 0; i < shown; i++) {
        struct row row = view_row(view, i);
        add_row(&grid, view, &layout, &row);
    }
    grid_flush(&grid, stream);
    if (shown < view->count)
        fprintf(stream, "The %s %zu of %s rows; 'report --top 0' shows all.\n",
                view->sort == SORT_BY_CALLS ? "first" : "costliest", shown,
                group_digits((int64_t)view->count).text);
}

/* Their titles, if `costs` is NULL. I/O that the tool recorded is in the first table. */
static void add_other_cells(struct grid *grid, const struct view *view, const cost_t *costs)
{
    if (profile_is_native(view->profile)) {
        render_native_cells(grid, view, costs);
        return;
    }
    size_t count = view->kind->dimension == BY_COMPONENT ? profile_first_io_metric(view->profile)
                                                         : profile_code_metrics(view->profile);
    for (size_t i = 0; i < count; i++) {
        if (i != view->metric && costs == NULL)
            grid_right(grid, "%s", view->profile->metrics.texts[i]);
        else if (i != view->metric)
            grid_number(grid, costs[i]);
    }
}

void render_other_metrics(struct view *view, size_t limit, FILE *stream)
{
    struct grid grid = {0};
    if (view->count > 0)
        add_other_cells(&grid, view, NULL);
    if (grid.cell_count == 0)
        return;
    add_title(&grid, view->kind->name);
    grid_end_row(&grid);
    add_other_cells(&grid, view, view->totals);
    add_name(&grid, view, "(total)");
    for (size_t i = 0; i < rows_shown(view->count, limit); i++) {
        struct row row = view_row(view, i);
        add_other_cells(&grid, view, row.self);
        add_name(&grid, view, row.name);
    }
    fputc('\n', stream);
    grid_flush(&grid, stream);
}

static void add_range(struct grid *grid, const struct view *view, const struct range *ranges)
{
    if (ranges == NULL) {
        for (int i = 0; i < 3; i++)
            grid_right(grid, "-");
        return;
    }
    const struct range *range = &ranges[view->metric];
    /* A double may round the greatest cost up, beyond what a cost can hold. */
    add_cost(grid, view, range->mean < (double)range->max ? llround(range->mean) : range->max);
    add_cost(grid, view, range->min);
    add_cost(grid, view, range->max);
}

void render_balance(struct view *view, size_t limit, FILE *stream)
{
    static const char *const titles[] = {"Self mean", "min", "max", "Inclusive mean", "min", "max"};
    const struct balance *balance = view->balance;
    if (balance == NULL || view->count == 0 || profile_is_growth(view->profile, view->metric))
        return;
    fputc('\n', stream);
    print_line(stream, "%.*s for each %s, of %s:", render_title_length(view->profile, view->metric),
               view->profile->metrics.texts[view->metric], worker_kind_name(balance->kind),
               group_digits((int64_t)balance->workers).text);
    struct grid grid = {0};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        grid_right(&grid, "%s", titles[i]);
    add_title(&grid, view->kind->name);
    grid_end_row(&grid);
    add_range(&grid, view, balance->totals);
    add_range(&grid, view, balance->totals);
    add_name(&grid, view, "(total)");
    for (size_t i = 0; i < rows_shown(view->count, limit); i++) {
        struct row_balance row = balance_of_row(balance, view, i);
        add_range(&grid, view, row.self);
        add_range(&grid, view, row.inclusive);
        add_name(&grid, view, view_row(view, i).name);
    }
    grid_flush(&grid, stream);
}

/* Returns whether there was any. */
static bool render_seen_of_kind(const struct profile *profile, bool incidents, const char *before,
                                FILE *stream)
{
    struct grid grid = {0};
    for (size_t i = 0; i < profile->seen.count; i++) {
        const struct entry *entry = table_at(&profile->seen, i);
        const char *hook = profile_name(profile, entry->key.subject);
        if (text_equal(hook, "incident") != incidents)
            continue;
        if (grid.cell_count == 0) {
            fputs(before, stream);
            grid_left(&grid, "%s", incidents ? "Incident" : "Component");
            grid_left(&grid, "%s", incidents ? "" : "Hook");
            grid_right(&grid, "Calls");
            grid_end_row(&grid);
        }
        grid_left(&grid, "%s", profile_name(profile, entry->key.group));
        grid_left(&grid, "%s", incidents ? "" : hook);
        grid_number(&grid, (int64_t)entry->count);
    }
    bool any = grid.cell_count > 0;
    grid_flush(&grid, stream);
    return any;
}

void render_seen_text(const struct profile *profile, FILE *stream)
{
    bool has_components = render_seen_of_kind(profile, false, "", stream);
    render_seen_of_kind(profile, true, has_components ? "\n" : "", stream);
}
