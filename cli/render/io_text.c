/* SPDX-License-Identifier: MIT */
#include <stdlib.h>
#include <string.h>

#include "base/grid.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/render/io.h"

const char *const io_titles[] = {"Opens", "Reads", "Writes", "Bytes read", "Bytes written"};

static double milliseconds(const cost_t *io)
{
    return ((double)io[IO_READ_NS] + (double)io[IO_WRITE_NS] + (double)io[IO_META_NS]) / 1e6;
}

void render_io_titles(struct grid *grid)
{
    for (size_t i = 0; i < COUNT_OF(io_titles); i++)
        grid_right(grid, "%s", io_titles[i]);
    grid_right(grid, "I/O ms");
}

void render_io_cells(struct grid *grid, const struct profile *profile, const cost_t *costs)
{
    const cost_t *io = costs + profile_first_io_metric(profile);
    for (size_t i = 0; i < COUNT_OF(io_titles); i++)
        grid_number(grid, io[i]);
    grid_right(grid, "%.2f", milliseconds(io));
}

bool render_finds_io(const struct view *view)
{
    const struct profile *profile = view->profile;
    return view->kind->io != IO_UNASKED &&
           !costs_are_zero(view->totals + profile_first_io_metric(profile),
                           profile->io.metric_count);
}

void render_io_headline(const struct view *view, FILE *stream)
{
    const struct profile *profile = view->profile;
    const char *component = profile->scope.component;
    const cost_t *io = view->totals + profile_first_io_metric(profile);
    print_line(stream,
               "I/O%s%s: %s bytes in %s read%s, %s bytes in %s write%s, %s open%s, %.2f ms%s",
               component != NULL ? " of " : "", component != NULL ? component : "",
               group_digits(io[IO_BYTES_READ]).text, group_digits(io[IO_READS]).text,
               text_plural((uint64_t)io[IO_READS]), group_digits(io[IO_BYTES_WRITTEN]).text,
               group_digits(io[IO_WRITES]).text, text_plural((uint64_t)io[IO_WRITES]),
               group_digits(io[IO_OPENS]).text, text_plural((uint64_t)io[IO_OPENS]),
               milliseconds(io), profile->incomplete ? "; the run is incomplete" : "");
}

static double sum_of(const struct view *view, const cost_t *costs, const char *a, const char *b)
{
    const struct names *metrics = &view->profile->metrics;
    return (double)costs[names_find(metrics, a)] + (double)costs[names_find(metrics, b)];
}

static void add_access_pattern(struct grid *grid, const struct view *view, const struct row *row)
{
    /* The order of accesses means nothing in a row that sums several files. */
    if (row->calls > 1 && row->name[0] == '/')
        grid_right(grid, "%.0f%%",
                   100 * sum_of(view, row->self, "consec_reads", "consec_writes") /
                       (double)row->calls);
    else
        grid_right(grid, "-");
    if (row->pattern->sizes.count > 0)
        grid_number(grid, (int64_t)row->pattern->sizes.items[0].value);
    else
        grid_right(grid, "-");
    grid_right(grid, "%.0f", sum_of(view, row->self, "failed_opens", "failed_stats"));
}

void render_files(struct view *view, size_t limit, FILE *stream)
{
    const struct profile *profile = view->profile;
    size_t shown = rows_shown(view->count, limit);
    bool adds_metric = view->metric > profile_first_io_metric(profile) + IO_BYTES_WRITTEN;
    if (shown == 0) {
        fputs("No file has any I/O.\n", stream);
        return;
    }
    struct grid grid = {0};
    if (adds_metric)
        grid_right(&grid, "%s", profile->metrics.texts[view->metric]);
    render_io_titles(&grid);
    grid_right(&grid, "Consec");
    grid_right(&grid, "Usual size");
    grid_right(&grid, "Failed");
    grid_left(&grid, "File");
    grid_end_row(&grid);
    for (size_t i = 0; i < shown; i++) {
        struct row row = view_row(view, i);
        if (adds_metric)
            grid_number(&grid, row.self[view->metric]);
        render_io_cells(&grid, profile, row.self);
        add_access_pattern(&grid, view, &row);
        grid_left(&grid, "%s", row.name);
    }
    grid_flush(&grid, stream);
    if (shown < view->count)
        fprintf(stream, "The busiest %zu of %s rows; 'report --by file --top 0' shows all.\n",
                shown, group_digits((int64_t)view->count).text);
}

static void print_counters(const struct names *metrics, const cost_t *costs, FILE *stream)
{
    struct grid grid = {0};
    size_t half = (metrics->count + 1) / 2;
    for (size_t i = 0; i < half; i++) {
        for (size_t metric = i; metric < 2 * half; metric += half) {
            bool exists = metric < metrics->count;
            grid_left(&grid, "  %s", exists ? metrics->texts[metric] : "");
            grid_right(&grid, "%s", exists ? group_digits(costs[metric]).text : "");
        }
        grid_end_row(&grid);
    }
    grid_flush(&grid, stream);
}

static void print_histograms(const struct io_pattern *pattern, FILE *stream)
{
    struct grid grid = {0};
    grid_left(&grid, "  Bytes, up to");
    for (size_t bin = 0; bin < IO_SIZE_BINS; bin++)
        grid_right(&grid, "%s", io_bin_names[bin]);
    grid_end_row(&grid);
    for (size_t side = 0; side < IO_DIRECTIONS; side++) {
        grid_left(&grid, "  %s", io_titles[IO_READS + side]);
        for (size_t bin = 0; bin < IO_SIZE_BINS; bin++)
            grid_number(&grid, pattern->sides[side].sizes[bin]);
    }
    grid_flush(&grid, stream);
}

static void print_tally(const char *noun, const struct io_tally *tally, FILE *stream)
{
    if (tally->count == 0)
        return;
    fprintf(stream, "  Commonest %s:", noun);
    for (size_t i = 0; i < tally->count && i < IO_COMMONEST_SHOWN; i++)
        fprintf(stream, "%s %s (%s time%s)", i > 0 ? ";" : "",
                group_digits((int64_t)tally->items[i].value).text,
                group_digits(tally->items[i].count).text,
                text_plural((uint64_t)tally->items[i].count));
    fputc('\n', stream);
}

static void print_extremes(const struct io_side *side, const char *noun, const char *participle,
                           FILE *stream)
{
    if (side->end != 0)
        fprintf(stream, "  Highest byte %s: %s\n", participle,
                group_digits((int64_t)side->end - 1).text);
    if (side->slowest_ns != 0)
        fprintf(stream, "  Slowest %s: %s ns, for %s bytes\n", noun,
                group_digits((int64_t)side->slowest_ns).text,
                group_digits((int64_t)side->slowest_size).text);
}

static void print_components(const struct view *view, const char *name, FILE *stream)
{
    const struct profile *profile = view->profile;
    const struct table *files = &profile->costs[BY_FILE];
    struct grid grid = {0};
    render_io_titles(&grid);
    grid_left(&grid, "Component");
    grid_end_row(&grid);
    struct key key = {.subject = names_find(&profile->names, name)};
    for (; key.group < profile->component_ids.count; key.group++) {
        uint32_t index = table_find(files, key);
        if (index != NOT_FOUND && view_selects(view, key.group)) {
            render_io_cells(&grid, profile, table_at(files, index)->self);
            grid_left(&grid, "%s", profile->components[key.group].label);
        }
    }
    grid_flush(&grid, stream);
}

static void print_record(const struct view *view, const struct row *row, FILE *stream)
{
    print_line(stream, "%s", row->name);
    print_counters(&view->profile->metrics, row->self, stream);
    fputc('\n', stream);
    print_histograms(row->pattern, stream);
    print_tally("sizes", &row->pattern->sizes, stream);
    print_tally("strides", &row->pattern->strides, stream);
    print_extremes(&row->pattern->sides[IO_READ], "read", "read", stream);
    print_extremes(&row->pattern->sides[IO_WRITE], "write", "written", stream);
    if (view->profile->component_ids.count > 1) {
        fputc('\n', stream);
        print_components(view, row->name, stream);
    }
}

static bool has_row(const struct view *view, const char *name)
{
    struct key key = {.subject = names_find(&view->profile->names, name)};
    return table_find(&view->rows, key) != NOT_FOUND;
}

bool render_file_records(struct view *view, const char *text, size_t limit, FILE *stream)
{
    char *resolved = realpath(text, NULL);
    if (!has_row(view, text) && resolved != NULL && has_row(view, resolved))
        text = resolved;
    bool is_exact = has_row(view, text);
    size_t count = 0;
    for (size_t i = 0; i < view->count; i++) {
        struct row row = view_row(view, i);
        bool matches = is_exact ? text_equal(row.name, text) : strstr(row.name, text) != NULL;
        if (!matches || (++count > limit && limit != 0))
            continue;
        if (count > 1)
            fputc('\n', stream);
        print_record(view, &row, stream);
    }
    if (limit != 0 && count > limit)
        fprintf(stream, "\nThe busiest %zu of %zu files; --top 0 shows all.\n", limit, count);
    free(resolved);
    return count > 0;
}
