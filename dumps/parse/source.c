/* SPDX-License-Identifier: MIT */
#include "dumps/parse/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "dumps/model/limits.h"
#include "dumps/parse/gzip.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    FIRST_CAPACITY = 64 * 1024,
    PEEK_SIZE = FIRST_CAPACITY / 2,
};

bool read_error_set(struct read_error *error, const char *format, ...)
{
    if (error == NULL)
        return false;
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
    source->buffer[0] = '\0';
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
    if (source->capacity >= (size_t)LIMIT_LINE_MIB << 20) {
        source->line_number++;
        return source_fail(source, "the line is longer than %d MiB", LIMIT_LINE_MIB);
    }
    source->capacity *= 2;
    source->buffer = memory_resize(source->buffer, source->capacity, 1);
    return true;
}

/* Reads two bytes if there are any, so that a slow pipe cannot split gzip's magic number. */
static ssize_t read_plain(struct source *source, char *bytes, size_t room)
{
    ssize_t size = TEMP_FAILURE_RETRY(read(source->descriptor, bytes, room));
    if (size == 1 && room > 1) {
        ssize_t more = TEMP_FAILURE_RETRY(read(source->descriptor, bytes + 1, room - 1));
        size = more < 0 ? more : size + more;
    }
    if (size < 0)
        fail_with_errno(source);
    return size;
}

static ssize_t read_unpacked(struct source *source, char *bytes, size_t room)
{
    if (source->gzip == NULL) {
        ssize_t size = read_plain(source, bytes, room);
        bool is_start = source->offset == 0 && source->end == 0;
        if (size <= 0 || !is_start || !gzip_is_magic(bytes, (size_t)size))
            return size;
        source->gzip = gzip_start(source->descriptor, bytes, (size_t)size);
    }
    return gzip_read(source->gzip, bytes, room, &source->fault);
}

/* A fault waits until the text before it has been taken, which gives it its line. */
static void read_more(struct source *source)
{
    char *fresh = source->buffer + source->end;
    ssize_t size = read_unpacked(source, fresh, source->capacity - source->end - 1);
    size_t length = size > 0 ? strnlen(fresh, (size_t)size) : 0;
    if ((ssize_t)length < size)
        source->fault = "a zero byte: the file is corrupt, or not text";
    source->has_ended = size == 0;
    source->end += length;
    source->buffer[source->end] = '\0';
}

/* Returns whether there is more. */
static bool fill(struct source *source)
{
    if (!make_room(source))
        return false;
    size_t old_end = source->end;
    source->buffer[old_end] = '\0';
    if (source->fault == NULL && !source->has_ended)
        read_more(source);
    if (source->end > old_end)
        return true;
    if (source->fault != NULL) {
        source->line_number++;
        source_fail(source, "%s", source->fault);
    } else if (source->end > 0 && !source->failed) {
        source->fragment = source->buffer;
    }
    return false;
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

char *source_take_fragment(struct source *source)
{
    char *fragment = source->fragment;
    source->fragment = NULL;
    source->start = source->end;
    return fragment;
}

const char *source_peek(struct source *source)
{
    while (!source->failed && source->end < PEEK_SIZE && source->fault == NULL &&
           !source->has_ended)
        read_more(source);
    if (strncmp(source->buffer, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        source->start = strlen(BYTE_ORDER_MARK);
    return source->buffer + source->start;
}

const char *source_text(struct source *source)
{
    if (source->failed || (source->start == source->end && !fill(source)))
        return NULL;
    const char *text = source->buffer + source->start;
    source->offset += source->end - source->start;
    source->start = source->end;
    return text;
}

bool source_close(struct source *source)
{
    if (source->descriptor >= 0)
        close(source->descriptor);
    gzip_end(source->gzip);
    source->gzip = NULL;
    free(source->buffer);
    source->buffer = NULL;
    source->fragment = NULL;
    return !source->failed;
}
