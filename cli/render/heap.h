/* SPDX-License-Identifier: MIT */
/* What `run --heap` counted, as text. These print nothing for a profile that has none of it. */
#ifndef ALGPROF_CLI_RENDER_HEAP_H
#define ALGPROF_CLI_RENDER_HEAP_H

#include <stdio.h>

#include "analysis/views/view.h"

void render_heap_headline(const struct view *view, FILE *stream);
/* The components that allocate most often. The profile must have the metrics of growth. */
void render_heap_components(const struct profile *profile, size_t limit, FILE *stream);

#endif
