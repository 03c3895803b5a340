/* SPDX-License-Identifier: MIT */
/* The text of some settings, a position in it, and errors that say where they are. */
#ifndef ALGPROF_CLIENT_SETTINGS_SOURCE_H
#define ALGPROF_CLIENT_SETTINGS_SOURCE_H

#include <stddef.h>

enum {
    ALGPROF_SETTINGS_MAX_SIZE = 1024 * 1024
};

/* "FILE:LINE: cause", or "-s TEXT: cause". One line, with control characters escaped. After a file
 * or an override has been read without failure, it has a line for each warning, or is empty. */
struct algprof_settings_error {
    char message[1024];
};

struct algprof_source {
    const char *name; /* of the file; NULL for an override, which is named by its text */
    const char *text; /* its lines end in a bare \n */
    const char *next;
    struct algprof_settings_error *error;
};

/*
 * Decodes UTF-8, or UTF-16 with a byte-order mark, with any kind of line end. Starts `source` on
 * the result, which the caller frees, even on failure. Bytes that are not UTF-8 are kept: in a
 * comment they do no harm.
 */
int algprof_source_decode(struct algprof_source *source, const void *bytes, size_t size,
                          char **text);

/* Sets the error, for the line of `where` or, if that is NULL, the whole file. Returns -EINVAL. */
int algprof_source_fail(const struct algprof_source *source, const char *where, const char *format,
                        ...) __attribute__((format(printf, 3, 4)));
/* Adds a line to the error's message, if there is room. A later failure replaces them all. */
void algprof_source_warn(const struct algprof_source *source, const char *where, const char *format,
                         ...) __attribute__((format(printf, 3, 4)));
/* Fails for an errno, which it returns negated. */
int algprof_source_fail_errno(const struct algprof_source *source, int number);

/* For "%.*s": as much of a user's text as a message should quote. */
int algprof_quoted_length(const char *start, const char *end);

#endif
