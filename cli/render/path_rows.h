/* SPDX-License-Identifier: MIT */
/*
 * The rows of the path view, in the form that render_json() and render_csv() give other rows. There
 * can be millions, with long names, so these take time only for copying the bytes.
 */
#ifndef ALGPROF_CLI_RENDER_PATH_ROWS_H
#define ALGPROF_CLI_RENDER_PATH_ROWS_H

#include <stdio.h>

#include "analysis/views/view.h"

/* What is between the brackets of the array. */
void render_path_rows_json(const struct view *view, FILE *stream);
void render_path_rows_csv(const struct view *view, FILE *stream);

#endif
