/* SPDX-License-Identifier: MIT */
/*
 * What a line of settings is: a section header, a key, or more of the previous value. Every
 * function takes a position in terminated text, and returns positions within the same line.
 */
#ifndef ALGPROF_CLIENT_SETTINGS_LINES_H
#define ALGPROF_CLIENT_SETTINGS_LINES_H

#include <stdbool.h>

struct algprof_slice {
    const char *start;
    const char *end;
};

/* What comes before a value. */
struct algprof_key {
    struct algprof_slice name;
    bool adds;         /* the sign is += */
    const char *value; /* NULL if there is no sign */
};

bool algprof_slice_is(struct algprof_slice slice, const char *word); /* in any case */
bool algprof_is_word_character(char c);

const char *algprof_line_end(const char *text);
/* Whether only blanks and a comment are left on the line. */
bool algprof_line_is_done(const char *text);
/* The start of the first line from here on that holds more than that; or the end of the text. */
const char *algprof_skip_empty_lines(const char *text);

/* Whether the line is "[name]". */
bool algprof_line_section(const char *line, struct algprof_slice *name);
/* Whether the line starts with words and a sign. If it does not, `key` holds its first words. */
bool algprof_line_key(const char *line, struct algprof_key *key);

/* Skips a character of a pattern or, as a whole, an escape or anything in brackets of any kind. */
const char *algprof_skip_unit(const char *text);

#endif
