/* SPDX-License-Identifier: MIT */
/* What views show of I/O. A write that fails shows in ferror(stream). */
#ifndef ALGPROF_CLI_RENDER_IO_H
#define ALGPROF_CLI_RENDER_IO_H

#include <stdio.h>

#include "analysis/views/view.h"
#include "base/grid.h"
#include "cli/common/json.h"

extern const char *const io_titles[IO_BYTES_WRITTEN + 1];

/* The main columns. `costs` is in all the profile's metrics. */
void render_io_titles(struct grid *grid);
void render_io_cells(struct grid *grid, const struct profile *profile, const cost_t *costs);
bool render_finds_io(const struct view *view);

/* Of a view by file. The table has its first `limit` rows, or all for 0. */
void render_io_headline(const struct view *view, FILE *stream);
void render_files(struct view *view, size_t limit, FILE *stream);
/* The whole record of the file with this path, or else of those whose paths contain it. False if
 * there is none. */
bool render_file_records(struct view *view, const char *text, size_t limit, FILE *stream);

/* Adds a file's further keys, or its further columns. */
void render_pattern_json(json_t *row, const struct io_pattern *pattern);
json_t *json_of_size_bins(void);
void render_pattern_titles(FILE *stream);
void render_pattern_csv(const struct io_pattern *pattern, FILE *stream);

#endif
