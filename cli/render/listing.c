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
    CALLEES_SHOWN = 10,
};

/* One file, while it is printed. */
struct file_printer {
    const struct listing_style *style;
    const cost_t *totals;
    struct source_file source;
    struct grid grid;
    bool has_calls;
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

/* `costs` may be NULL. Brackets mark those of a callee, which are part of the line's. */
static void add_costs(struct file_printer *printer, const cost_t *costs, bool is_of_callee)
{
    const struct columns *columns = &printer->style->columns;
    if (costs == NULL || !has_cost(printer, costs)) {
        for (size_t i = 0; i <= columns->count; i++)
            grid_right(&printer->grid, "%s", "");
        return;
    }
    for (size_t i = 0; i < columns->count; i++)
        grid_right(&printer->grid, is_of_callee ? "(%s)" : "%s",
                   group_digits(costs[columns->metrics[i]]).text);
    grid_right(&printer->grid, is_of_callee ? "(%.1f)" : "%.1f", percent_of(printer, costs));
}

/* `line` may be NULL. Its inclusive cost is left out if it has no calls. */
static void add_line_costs(struct file_printer *printer, const struct listed_line *line)
{
    add_costs(printer, line != NULL ? line->self : NULL, false);
    if (printer->has_calls)
        add_costs(printer, line != NULL && line->callees.count > 0 ? line->inclusive : NULL, false);
}

static void add_cost_titles(struct file_printer *printer, const char *prefix)
{
    const struct listing_style *style = printer->style;
    for (size_t i = 0; i < style->columns.count; i++)
        grid_right(&printer->grid, "%s%s", prefix,
                   style->metrics->texts[style->columns.metrics[i]]);
    grid_right(&printer->grid, "%%");
}

static void add_titles(struct file_printer *printer)
{
    add_cost_titles(printer, "");
    if (printer->has_calls)
        add_cost_titles(printer, "Inclusive ");
    grid_right(&printer->grid, "Line");
    grid_left(&printer->grid, "%s", "");
    grid_end_row(&printer->grid);
}

static void add_line(struct file_printer *printer, uint64_t line, const struct listed_line *costs)
{
    const char *text = source_file_line(&printer->source, line);
    if (printer->shown != 0 && line > printer->shown + 1 && printer->source.problem == NULL) {
        add_line_costs(printer, NULL);
        grid_right(&printer->grid, "...");
        grid_left(&printer->grid, "%s", "");
    }
    if (line == 0)
        text = "(on no known line)";
    if (text == NULL)
        text = printer->source.problem == NULL ? "(beyond the end of the file)" : "";
    char *expanded = expand_tabs(text);
    add_line_costs(printer, costs);
    if (line != 0)
        grid_right(&printer->grid, "%" PRIu64, line);
    else
        grid_right(&printer->grid, "%s", "");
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

static void begin_note(struct file_printer *printer, const cost_t *costs)
{
    add_costs(printer, NULL, false);
    add_costs(printer, costs, true);
    grid_right(&printer->grid, "%s", "");
}

static void add_callee(struct file_printer *printer, const struct line_callee *callee)
{
    char *name = query_shorten(printer->style->query, callee->name);
    begin_note(printer, callee->costs);
    if (callee->is_inlined)
        grid_left(&printer->grid, "^ inlined: %s", name);
    else if (callee->calls == 0)
        grid_left(&printer->grid, "^ within a call: %s", name);
    else
        grid_left(&printer->grid, "^ %s call%s: %s", group_digits((int64_t)callee->calls).text,
                  text_plural(callee->calls), name);
    free(name);
}

static void add_callees(struct file_printer *printer, struct callee_list callees)
{
    for (size_t i = 0; i < callees.count && i < CALLEES_SHOWN; i++)
        add_callee(printer, &callees.items[i]);
    if (callees.count <= CALLEES_SHOWN)
        return;
    begin_note(printer, NULL);
    grid_left(&printer->grid, "^ and %zu more; 'report --by line --json' has all",
              callees.count - CALLEES_SHOWN);
}

static void add_lines(struct file_printer *printer, const struct listed_file *file)
{
    uint64_t context = printer->style->context;
    uint64_t context_end = 0; /* the last line of the context after the latest cost */
    for (const struct listed_line *line = file->lines; line < file->lines + file->line_count;
         line++) {
        uint32_t number = line->number;
        if (!has_cost(printer, line->self) && !has_cost(printer, line->inclusive))
            continue;
        if (number > 0) {
            add_context(printer, 0, context_end < number ? context_end : number - 1);
            add_context(printer, number > context ? number - context : 0, number - 1);
            context_end = number + context;
        }
        add_line(printer, number, line);
        add_callees(printer, line->callees);
    }
    add_context(printer, 0, context_end);
}

static void print_heading(const struct file_printer *printer, const struct listed_file *file,
                          FILE *stream)
{
    const struct listing_style *style = printer->style;
    size_t metric = style->columns.metrics[0];
    fputc('\n', stream);
    print_line(stream, "%s: %s %s (%.1f%%)", file->name, group_digits(file->self[metric]).text,
               style->metrics->texts[metric], percent_of(printer, file->self));
    for (size_t i = 0; i < file->function_count && i < FUNCTIONS_SHOWN; i++) {
        const struct listed_function *function = &file->functions[i];
        char *name = query_shorten(style->query, function->name);
        print_line(stream, "  %s in %s", group_digits(function->self[metric]).text, name);
        free(name);
    }
    if (file->function_count > FUNCTIONS_SHOWN)
        fprintf(stream, "  and the rest in %zu more\n", file->function_count - FUNCTIONS_SHOWN);

    const struct source_file *source = &printer->source;
    const char *warning = source_file_warning(source, file->lines[file->line_count - 1].number);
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
    for (size_t i = 0; i < file->line_count; i++)
        printer.has_calls |= file->lines[i].callees.count > 0;
    /* Such as the C library's code that calls main(), of which there is nothing to say. */
    if (is_read || file->is_own || file->function_count > 0 || printer.style->lists_without_text)
        print_heading(&printer, file, stream);
    if (is_read || (printer.style->lists_without_text && !text_equal(file->name, NAME_UNKNOWN))) {
        add_titles(&printer);
        add_lines(&printer, file);
        fputc('\n', stream);
        grid_flush(&printer.grid, stream);
    }
    source_file_release(&printer.source);
}

void render_listing(const struct listing *listing, const struct listing_style *style, FILE *stream)
{
    size_t shown = rows_shown(listing->count, style->query->top);
    for (size_t i = 0; i < shown && !ferror(stream); i++)
        print_file((struct file_printer){.style = style, .totals = listing->view.totals},
                   &listing->files[i], stream);
    if (shown < listing->count)
        fprintf(stream, "\nThe costliest %zu of %zu files; --top 0 shows all.\n", shown,
                listing->count);
}
