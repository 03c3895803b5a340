/* SPDX-License-Identifier: MIT */
/*
 * The names of the rows of path_sums.h: their frames from the root, joined by ";". A ";" in a
 * frame's name is written as \x3b, as in folded stacks. The caller frees each text.
 */
#ifndef ALGPROF_ANALYSIS_VIEWS_PATH_NAMES_H
#define ALGPROF_ANALYSIS_VIEWS_PATH_NAMES_H

#include "base/buffer.h"
#include "dumps/model/profile.h"

/* Spells each function once, however many paths it is on. Set the first three, and zero the rest.
 */
struct path_namer {
    const struct profile *profile;
    const struct table *rows;
    char *(*escape)(const char *frame); /* returns a new text */
    struct frame_text {
        char *text;
        size_t length;
    } * frames;
};

/* Adds the name of the row with this key, without a terminating zero. */
void path_namer_add(struct path_namer *namer, struct key key, struct buffer *out);
void path_namer_release(struct path_namer *namer);

char *path_name(const struct profile *profile, const struct table *rows, struct key key);
/* For a table. It has the innermost component, and as many of the last frames as fit. */
char *path_short_name(const struct profile *profile, const struct table *rows, struct key key);

#endif
