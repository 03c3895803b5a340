/* SPDX-License-Identifier: MIT */
#include "base/grid.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/escape.h"
#include "nolibc/unicode.h"

enum {
    GAP = 2,
    /* One long name should not push every row's later columns off the screen. */
    MAX_PADDED_WIDTH = 60,
};

struct grouped group_digits(int64_t number)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, number);
    struct grouped grouped = {{0}};
    char *out = grouped.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && digits[i - 1] != '-' && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return grouped;
}

PRINTF_LIKE(3, 0)
static void add_cell(struct grid *grid, bool is_left, const char *format, va_list arguments)
{
    char *text = text_vformat(format, arguments);
    APPEND(grid->cells, grid->cell_count, (struct grid_cell){escape_terminal(text), is_left});
    free(text);
}

void grid_left(struct grid *grid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_cell(grid, true, format, arguments);
    va_end(arguments);
}

void grid_right(struct grid *grid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_cell(grid, false, format, arguments);
    va_end(arguments);
}

void grid_number(struct grid *grid, int64_t number)
{
    grid_right(grid, "%s", group_digits(number).text);
}

void grid_end_row(struct grid *grid)
{
    if (grid->columns == 0)
        grid->columns = grid->cell_count;
}

static int characters_in(const char *text)
{
    int count = 0;
    for (; *text != '\0'; text++)
        count += !algprof_utf8_continues(*text);
    return count;
}

static void print_markdown(const struct grid *grid, FILE *stream)
{
    for (size_t i = 0; i < grid->cell_count; i++) {
        char *text = escape_markdown(grid->cells[i].text);
        fprintf(stream, "| %s %s", text, (i + 1) % grid->columns == 0 ? "|\n" : "");
        free(text);
        for (size_t j = 0; i + 1 == grid->columns && j <= i; j++)
            fprintf(stream, "|%s%s", grid->cells[j].is_left ? ":--" : "--:", j == i ? "|\n" : "");
    }
}

static void print_row(const struct grid *grid, const struct grid_cell *cells, const int *widths,
                      FILE *stream)
{
    int pending = 0; /* blanks, which are written only if text follows */
    for (size_t i = 0; i < grid->columns; i++) {
        int length = characters_in(cells[i].text);
        int padding = length < widths[i] ? widths[i] - length : 0;
        pending += cells[i].is_left ? 0 : padding;
        if (length > 0) {
            fprintf(stream, "%*s%s", pending, "", cells[i].text);
            pending = 0;
        }
        pending += GAP + (cells[i].is_left ? padding : 0);
    }
    fputc('\n', stream);
}

static void print_aligned(const struct grid *grid, FILE *stream)
{
    int *widths = memory_zeroed(grid->columns, sizeof *widths);
    for (size_t i = 0; i < grid->cell_count; i++) {
        int length = characters_in(grid->cells[i].text);
        if (length > widths[i % grid->columns] && length <= MAX_PADDED_WIDTH)
            widths[i % grid->columns] = length;
    }
    for (size_t i = 0; i < grid->cell_count; i += grid->columns)
        print_row(grid, &grid->cells[i], widths, stream);
    free(widths);
}

void grid_flush(struct grid *grid, FILE *stream)
{
    if (grid->is_markdown)
        print_markdown(grid, stream);
    else
        print_aligned(grid, stream);
    for (size_t i = 0; i < grid->cell_count; i++)
        free(grid->cells[i].text);
    free(grid->cells);
    *grid = (struct grid){.is_markdown = grid->is_markdown};
}
