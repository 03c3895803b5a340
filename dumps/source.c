/* SPDX-License-Identifier: MIT */
#include "dumps/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 64 * 1024,
    MAX_LINE_MIB = 16,
};

bool read_error_set(struct read_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool source_fail(struct source *source, const char *format, ...)
{
    if (source->failed)
        return false;
    va_list arguments;
    va_start(arguments, format);
    char *cause = text_vformat(format, arguments);
    va_end(arguments);
    read_error_set(source->error, "%s:%" PRIu64 ": %s", source->path,
                   source->line_number > 0 ? source->line_number : 1, cause);
    free(cause);
    source->failed = true;
    return false;
}

static bool fail_with_errno(struct source *source)
{
    source->failed = true;
    return read_error_set(source->error, "%s: %s", source->path, strerror(errno));
}

bool source_open(struct source *source, const char *path, uint64_t offset, struct read_error *error)
{
    *source = (struct source){.path = path, .error = error, .offset = offset};
    source->capacity = FIRST_CAPACITY;
    source->buffer = memory_resize(NULL, source->capacity, 1);
    source->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (source->descriptor < 0)
        return fail_with_errno(source);
    if (offset > 0 && lseek(source->descriptor, (off_t)offset, SEEK_SET) < 0)
        return fail_with_errno(source);
    return true;
}

/* Leaves the unfinished line at the start of the buffer, with room after it. */
static bool make_room(struct source *source)
{
    source->end -= source->start;
    memmove(source->buffer, source->buffer + source->start, source->end);
    source->start = 0;
    if (source->end + 1 < source->capacity)
        return true;
    if (source->capacity >= (size_t)MAX_LINE_MIB << 20) {
        source->line_number++;
        return source_fail(source, "the line is longer than %d MiB", MAX_LINE_MIB);
    }
    source->capacity *= 2;
    source->buffer = memory_resize(source->buffer, source->capacity, 1);
    return true;
}

static bool refuse_binary(struct source *source, const char *zero)
{
    if (source->offset == 0 && strncmp(source->buffer, "\x1f\x8b", 2) == 0)
        return source_fail(source, "the file is compressed; unpack it with gunzip");
    for (const char *byte = source->buffer; byte < zero; byte++)
        source->line_number += *byte == '\n';
    source->line_number++;
    return source_fail(source, "a zero byte: the file is corrupt, or not text");
}

static bool fill(struct source *source)
{
    if (!make_room(source))
        return false;
    char *fresh = source->buffer + source->end;
    ssize_t size = 0;
    do
        size = read(source->descriptor, fresh, source->capacity - source->end - 1);
    while (size < 0 && errno == EINTR);
    if (size < 0)
        return fail_with_errno(source);

    source->end += (size_t)size;
    source->buffer[source->end] = '\0';
    const char *zero = memchr(fresh, '\0', (size_t)size);
    if (zero != NULL)
        return refuse_binary(source, zero);
    if (size == 0 && source->end > 0)
        source->fragment = source->buffer;
    return size > 0;
}

char *source_line(struct source *source)
{
    while (!source->failed) {
        char *line = source->buffer + source->start;
        char *newline = memchr(line, '\n', source->end - source->start);
        if (newline == NULL) {
            if (!fill(source))
                break;
            continue;
        }
        size_t size = (size_t)(newline - line) + 1;
        source->start += size;
        source->offset += size;
        source->line_number++;
        *newline = '\0';
        if (newline > line && newline[-1] == '\r')
            newline[-1] = '\0';
        return line;
    }
    return NULL;
}

bool source_close(struct source *source)
{
    if (source->descriptor >= 0)
        close(source->descriptor);
    free(source->buffer);
    source->buffer = NULL;
    source->fragment = NULL;
    return !source->failed;
}
