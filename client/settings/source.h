/* SPDX-License-Identifier: MIT */
/* The text of an INI file or an override, line by line, and errors that say where they are. */
#ifndef ALGPROF_CLIENT_SETTINGS_SOURCE_H
#define ALGPROF_CLIENT_SETTINGS_SOURCE_H

#include <stddef.h>

enum {
    ALGPROF_SETTINGS_MAX_SIZE = 1024 * 1024,
    ALGPROF_MAX_QUOTED = 120 /* for "%.*s": as much of a user's text as a message quotes */
};

/* "FILE:LINE: cause", or "-s TEXT: cause". One line, with control characters escaped. After a file
 * or an override has been read without failure, it has a line for each warning, or is empty. */
struct algprof_settings_error {
    char message[1024];
};

struct algprof_source {
    const char *name;     /* of the file, or NULL */
    const char *override; /* the text of an -s, if there is no file */
    size_t line;          /* the number of the current line */
    const char *text;     /* of that line, without its end; NULL after the last */
    char *rest;           /* the lines that follow, each ending in a bare \n */
    struct algprof_settings_error *error;
};

/*
 * Decodes UTF-8, or UTF-16 with a byte-order mark, with any kind of line end. Starts `source` on
 * the result, which the caller frees, even on failure. Bytes that are not UTF-8 are kept: in a
 * comment they do no harm.
 */
int algprof_source_decode(struct algprof_source *source, const void *bytes, size_t size,
                          char **text);
/* Moves to the next line that holds more than a comment. Earlier lines stay valid. */
void algprof_source_next_line(struct algprof_source *source);

/* Sets the error, for this line or, if that is 0, for the whole file. Returns -EINVAL. */
int algprof_source_fail(const struct algprof_source *source, size_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Adds a warning about the current line, if there is room. A later failure replaces them all. */
void algprof_source_warn(const struct algprof_source *source, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Fails for an errno, which it returns negated. */
int algprof_source_fail_errno(const struct algprof_source *source, int number);

#endif
