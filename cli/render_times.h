/* SPDX-License-Identifier: MIT */
/* The components of a native run at a glance, with times in units that people read. */
#ifndef ALGPROF_CLI_RENDER_TIMES_H
#define ALGPROF_CLI_RENDER_TIMES_H

#include <stdio.h>

#include "analysis/view.h"

/* A headline, and the first `limit` rows of a view of components by wall time. */
void render_times(struct view *view, size_t limit, FILE *stream);

#endif
