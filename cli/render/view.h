/* SPDX-License-Identifier: MIT */
/* A view as text, JSON or CSV. A write that fails shows in ferror(stream). */
#ifndef ALGPROF_CLI_RENDER_VIEW_H
#define ALGPROF_CLI_RENDER_VIEW_H

#include <stdio.h>

#include "analysis/views/view.h"

/* One line: the totals, and what they were made of. */
void render_headline(const struct view *view, FILE *stream);
/* The costliest `limit` rows, or all for 0, by the view's metric. May reorder the view. */
void render_text(struct view *view, size_t limit, FILE *stream);
/* The same rows' self cost in the other metrics, if there are any. */
void render_other_metrics(struct view *view, size_t limit, FILE *stream);
/* The same rows' mean, minimum and maximum, if the view has a balance. */
void render_balance(struct view *view, size_t limit, FILE *stream);

/* These hold every row. Only JSON holds the profile's warnings. */
void render_json(struct view *view, FILE *stream);
void render_csv(struct view *view, FILE *stream);

/* The names that the job reported, in order of first appearance. */
void render_seen_text(const struct profile *profile, FILE *stream);
void render_seen_json(const struct profile *profile, FILE *stream);

#endif
