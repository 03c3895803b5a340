/* SPDX-License-Identifier: MIT */
/* Finds the parts of a line of INI text. Each function takes a place in one terminated line. */
#ifndef ALGPROF_CLIENT_SETTINGS_LINES_H
#define ALGPROF_CLIENT_SETTINGS_LINES_H

#include <stdbool.h>
#include <stddef.h>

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

struct algprof_slice algprof_slice_of(const char *text);
bool algprof_slice_is(struct algprof_slice slice, const char *word); /* in any case */
bool algprof_is_word_character(char c);

size_t algprof_line_indent(const char *line);
/* Whether only blanks and a comment are left on the line. */
bool algprof_line_is_done(const char *text);
/* The words at the start, as far as they could be the name of a section or a key. */
struct algprof_slice algprof_line_words(const char *text);
/* Whether the line is "[name]". */
bool algprof_line_section(const char *line, struct algprof_slice *name);
/* Whether the line starts with words and a sign. If it does not, `key` holds its first words. */
bool algprof_line_key(const char *line, struct algprof_key *key);
/* Whether the line is one of Python's imports. */
bool algprof_line_is_import(const char *line);
/* Where the arguments start, if the line is Python that makes a ValgrindSvc. Otherwise NULL. */
const char *algprof_line_service_call(const char *line);
/* The word that begins `text`. It may be empty. */
struct algprof_slice algprof_word_at(const char *text);

/* Skips a character of a pattern or, as a whole, an escape or anything in brackets of any kind. */
const char *algprof_skip_unit(const char *text);

#endif
