/* SPDX-License-Identifier: MIT */
/*
 * A text file, gzipped or not, read line by line in bounded memory, and the errors that name a
 * place in it. A source borrows its path and its error.
 */
#ifndef ALGPROF_DUMPS_PARSE_SOURCE_H
#define ALGPROF_DUMPS_PARSE_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

/* "FILE:LINE: cause". It may hold any bytes of the input. Empty until something fails. */
struct read_error {
    char message[8192];
};

/* Always false. `error` is NULL where nobody wants the message. */
bool read_error_set(struct read_error *error, const char *format, ...) PRINTF_LIKE(2, 3);

struct source {
    const char *path;
    struct read_error *error;
    uint64_t line_number;
    uint64_t offset; /* of the first byte after the last whole line */
    bool failed;
    char *fragment; /* once the lines have run out: a last one without its newline, or NULL */

    int descriptor;
    struct gzip *gzip; /* NULL for a plain file */
    const char *fault; /* what stops the reading once the buffer is used up, or NULL */
    bool has_ended;
    char *buffer;
    size_t capacity;
    size_t start;
    size_t end;
};

/* Starts at `offset`. Close the source whether or not this succeeds. */
bool source_open(struct source *source, const char *path, uint64_t offset,
                 struct read_error *error);
/* The next whole line without its line end, which the caller may change; NULL at the end or on
 * failure. It is valid until the next call. */
char *source_line(struct source *source);
/* Returns the fragment, which is then no longer there. */
char *source_take_fragment(struct source *source);
/* The first 32 KiB or more, or all up to the end or a fault. Call it before any other reading. */
const char *source_peek(struct source *source);
/* The next stretch of text, regardless of lines, which the caller counts. Otherwise as
 * source_line(). */
const char *source_text(struct source *source);
/* Fails at the current line, unless the source has failed before. Always false. */
bool source_fail(struct source *source, const char *format, ...) PRINTF_LIKE(2, 3);
/* Whether nothing failed. */
bool source_close(struct source *source);

#endif
