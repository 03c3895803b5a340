/* SPDX-License-Identifier: MIT */
#include "cli/render/listing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/grid.h"
#include "base/message.h"
#include "base/text.h"
#include "nolibc/unicode.h"

enum {
    TAB_WIDTH = 8,
    FUNCTIONS_SHOWN = 3,
};

/* One file, while it is printed. */
struct file_printer {
    const struct listing_style *style;
    const cost_t *totals;
    struct source_file source;
    struct grid grid;
    uint64_t shown; /* the last line so far */
};

static double percent_of(const struct file_printer *printer, const cost_t *costs)
{
    size_t metric = printer->style->columns.metrics[0];
    cost_t total = printer->totals[metric];
    return total != 0 ? 100.0 * (double)costs[metric] / (double)total : 0;
}

static char *expand_tabs(const char *text)
{
    char *expanded = memory_zeroed(strlen(text) + 1, TAB_WIDTH);
    char *out = expanded;
    for (size_t column = 0; *text != '\0'; text++) {
        size_t width = *text == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;
        memset(out, *text == '\t' ? ' ' : *text, width);
        out += width;
        column += algprof_utf8_continues(*text) ? 0 : width;
    }
    return expanded;
}

static bool has_cost(const struct file_printer *printer, const cost_t *costs)
{
    const struct columns *columns = &printer->style->columns;
    for (size_t i = 0; i < columns->count; i++) {
        if (costs[columns->metrics[i]] != 0)
            return true;
    }
    return false;
}

/* Brackets mark a cost that is also on other lines. `costs` may be NULL. */
static void add_costs(struct file_printer *printer, const cost_t *costs, bool is_repeated)
{
    const struct columns *columns = &printer->style->columns;
    bool is_shown = costs != NULL && has_cost(printer, costs);
    for (size_t i = 0; i < columns->count; i++) {
        if (is_shown)
            grid_right(&printer->grid, is_repeated ? "(%s)" : "%s",
                       group_digits(costs[columns->metrics[i]]).text);
        else
            grid_right(&printer->grid, "%s", "");
    }
    if (is_shown)
        grid_right(&printer->grid, is_repeated ? "(%.1f)" : "%.1f", percent_of(printer, costs));
    else
        grid_right(&printer->grid, "%s", "");
}

static void add_titles(struct file_printer *printer)
{
    const struct listing_style *style = printer->style;
    for (size_t i = 0; i < style->columns.count; i++)
        grid_right(&printer->grid, "%s", style->metrics->texts[style->columns.metrics[i]]);
    grid_right(&printer->grid, "%%");
    grid_right(&printer->grid, "Line");
    grid_left(&printer->grid, "%s", "");
    grid_end_row(&printer->grid);
}

static void add_line(struct file_printer *printer, uint64_t line, const cost_t *costs)
{
    const char *text = source_file_line(&printer->source, line);
    if (printer->shown != 0 && line > printer->shown + 1 && printer->source.problem == NULL) {
        add_costs(printer, NULL, false);
        grid_right(&printer->grid, "...");
        grid_left(&printer->grid, "%s", "");
    }
    if (text == NULL)
        text = printer->source.problem == NULL ? "(beyond the end of the file)" : "";
    char *expanded = expand_tabs(text);
    add_costs(printer, costs, false);
    grid_right(&printer->grid, "%" PRIu64, line);
    grid_left(&printer->grid, "%s", expanded);
    free(expanded);
    printer->shown = line;
}

/* Those from `first` to `last` that the file has, and that are not there yet. */
static void add_context(struct file_printer *printer, uint64_t first, uint64_t last)
{
    for (uint64_t line = first > printer->shown ? first : printer->shown + 1;
         line <= last && line <= printer->source.line_count; line++)
        add_line(printer, line, NULL);
}

static void add_note(struct file_printer *printer, const struct listed_cost *cost)
{
    add_costs(printer, cost->costs, cost->function != NULL);
    grid_right(&printer->grid, "%s", "");
    if (cost->function == NULL) {
        grid_left(&printer->grid, "(on no known line)");
        return;
    }
    char *name = query_shorten(printer->style->query, cost->function);
    grid_left(&printer->grid, "^ inlined: %s", name);
    free(name);
}

static void add_lines(struct file_printer *printer, const struct listed_costs *lines)
{
    uint64_t context = printer->style->context;
    uint64_t context_end = 0; /* the last line of the context after the latest cost */
    const cost_t *own = NULL;
    for (const struct listed_cost *cost = lines->items; cost < lines->items + lines->count;
         cost++) {
        own = cost->function == NULL ? cost->costs : own;
        if (!has_cost(printer, cost->costs))
            continue;
        if (cost->line > printer->shown) {
            add_context(printer, 0, context_end < cost->line ? context_end : cost->line - 1);
            add_context(printer, cost->line > context ? cost->line - context : 0, cost->line - 1);
            add_line(printer, cost->line, own);
            context_end = cost->line + context;
        }
        if (cost->function != NULL || cost->line == 0)
            add_note(printer, cost);
    }
    add_context(printer, 0, context_end);
}

static void print_heading(const struct file_printer *printer, const struct listed_file *file,
                          FILE *stream)
{
    const struct listing_style *style = printer->style;
    size_t metric = style->columns.metrics[0];
    fputc('\n', stream);
    print_line(stream, "%s: %s %s (%.1f%%)", file->name, group_digits(file->costs[metric]).text,
               style->metrics->texts[metric], percent_of(printer, file->costs));
    for (size_t i = 0; i < file->functions.count && i < FUNCTIONS_SHOWN; i++) {
        const struct listed_cost *function = &file->functions.items[i];
        char *name = query_shorten(style->query, function->function);
        print_line(stream, "  %s in %s", group_digits(function->costs[metric]).text, name);
        free(name);
    }
    if (file->functions.count > FUNCTIONS_SHOWN)
        fprintf(stream, "  and the rest in %zu more\n", file->functions.count - FUNCTIONS_SHOWN);

    const struct source_file *source = &printer->source;
    const char *warning =
        source_file_warning(source, file->lines.items[file->lines.count - 1].line);
    if (source->path != NULL && !text_equal(source->path, file->name))
        print_line(stream, "Found as %s.", source->path);
    if (source->problem != NULL)
        print_line(stream, "No source: %s.", source->problem);
    if (warning != NULL)
        print_line(stream, "Warning: %s.", warning);
}

static void print_file(struct file_printer printer, const struct listed_file *file, FILE *stream)
{
    bool is_read = source_file_read(&printer.source, printer.style->sources, file->name);
    print_heading(&printer, file, stream);
    if (is_read || (printer.style->lists_without_text && !text_equal(file->name, NAME_UNKNOWN))) {
        add_titles(&printer);
        add_lines(&printer, &file->lines);
        fputc('\n', stream);
        grid_flush(&printer.grid, stream);
    }
    source_file_release(&printer.source);
}

void render_listing(const struct listing *listing, const struct listing_style *style, FILE *stream)
{
    size_t shown = rows_shown(listing->count, style->query->top);
    for (size_t i = 0; i < shown && !ferror(stream); i++)
        print_file((struct file_printer){.style = style, .totals = listing->totals},
                   &listing->files[i], stream);
    if (shown < listing->count)
        fprintf(stream, "\nThe costliest %zu of %zu files; --top 0 shows all.\n", shown,
                listing->count);
}
