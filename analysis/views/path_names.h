/* SPDX-License-Identifier: MIT */
/*
 * The names of the rows of path_sums.h: their frames from the root, joined by ";". A ";" in a
 * frame's name is written as \x3b, as in folded stacks. The caller frees each text.
 */
#ifndef ALGPROF_ANALYSIS_VIEWS_PATH_NAMES_H
#define ALGPROF_ANALYSIS_VIEWS_PATH_NAMES_H

#include "base/buffer.h"
#include "dumps/model/profile.h"

/* For the names of all rows. It escapes each function once, however many paths it is on. */
struct path_namer {
    struct name_step {
        uint32_t parent;
        uint32_t function;
    } * steps; /* by row. The rows themselves are too large to stay in the processor's cache */
    size_t *lengths;       /* by row */
    struct buffer *frames; /* by function */
    size_t frame_count;
};

/* `escape` returns a new text. */
void path_namer_init(struct path_namer *namer, const struct profile *profile,
                     const struct table *rows, char *(*escape)(const char *frame));
/* Adds the row's name, without a terminating zero. */
void path_namer_add(const struct path_namer *namer, uint32_t row, struct buffer *out);
void path_namer_release(struct path_namer *namer);

char *path_name(const struct profile *profile, const struct table *rows, struct key key);
/* For a table. It has the innermost component, and as many of the last frames as fit. */
char *path_short_name(const struct profile *profile, const struct table *rows, struct key key);

#endif
