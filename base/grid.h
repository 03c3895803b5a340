/* SPDX-License-Identifier: MIT */
/* A table of text with aligned columns, filled cell by cell. All zero is an empty grid. */
#ifndef ALGPROF_BASE_GRID_H
#define ALGPROF_BASE_GRID_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/memory.h"

struct grid_cell {
    char *text;
    bool is_left;
};

struct grid {
    struct grid_cell *cells;
    size_t cell_count;
    size_t columns; /* set by the end of the first row */
    bool is_markdown;
};

/* A number with commas between its thousands. */
struct grouped {
    char text[32];
};

struct grouped group_digits(int64_t number);

/* How many of `count` rows to show, where a `limit` of 0 means all. */
static inline size_t rows_shown(size_t count, size_t limit)
{
    return limit > 0 && limit < count ? limit : count;
}

/* Cells may hold any bytes. */
void grid_left(struct grid *grid, const char *format, ...) PRINTF_LIKE(2, 3);
void grid_right(struct grid *grid, const char *format, ...) PRINTF_LIKE(2, 3);
void grid_number(struct grid *grid, int64_t number);
/* Only the first row needs this. Later rows have as many cells. */
void grid_end_row(struct grid *grid);
/* Prints the grid and leaves it empty. */
void grid_flush(struct grid *grid, FILE *stream);

#endif
