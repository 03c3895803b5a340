/* SPDX-License-Identifier: MIT */
#include "client/settings/source.h"

#include <errno.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/settings/lines.h"
#include "nolibc/unicode.h"

enum {
    MAX_FILE_NAME = 400,
    ROOM_FOR_WARNING = 256,
    DOS_END_OF_FILE = 0x1a
};

static int write_place(char *place, size_t size, const struct algprof_source *source, size_t line)
{
    if (!source->name)
        return snprintf(place, size, "-s %.*s: ", ALGPROF_MAX_QUOTED, source->override);

    /* The cause must fit, and the end of a path says more than its start. */
    size_t length = strlen(source->name);
    const char *dots = length > MAX_FILE_NAME ? "..." : "";
    const char *name = source->name + (length > MAX_FILE_NAME ? length - MAX_FILE_NAME : 0);
    if (line == 0)
        return snprintf(place, size, "%s%s: ", dots, name);
    return snprintf(place, size, "%s%s:%zu: ", dots, name, line);
}

__attribute__((format(printf, 4, 0))) static void write_message(char *out,
                                                                const struct algprof_source *source,
                                                                size_t line, const char *format,
                                                                va_list arguments)
{
    char message[sizeof source->error->message];
    size_t used = (size_t)write_place(message, sizeof message, source, line);

    vsnprintf(message + used, sizeof message - used, format, arguments);
    algprof_escape(out, sizeof message, message);
}

int algprof_source_fail(const struct algprof_source *source, size_t line, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    write_message(source->error->message, source, line, format, arguments);
    va_end(arguments);
    return -EINVAL;
}

void algprof_source_warn(const struct algprof_source *source, const char *format, ...)
{
    char warning[sizeof source->error->message];
    char *all = source->error->message;
    size_t used = strlen(all);
    va_list arguments;

    if (used > sizeof warning - ROOM_FOR_WARNING)
        return;
    if (used > 0)
        all[used++] = '\n';
    va_start(arguments, format);
    write_message(warning, source, source->line, format, arguments);
    va_end(arguments);
    snprintf(all + used, sizeof warning - used, "%s", warning);
}

int algprof_source_fail_errno(const struct algprof_source *source, int number)
{
    char buffer[128];

    algprof_source_fail(source, 0, "%s", strerror_r(number, buffer, sizeof buffer));
    return -number;
}

static bool starts_with(const unsigned char *bytes, size_t size, const char *mark, size_t mark_size)
{
    return size >= mark_size && !memcmp(bytes, mark, mark_size);
}

static size_t unify_line_ends(char *text, size_t length)
{
    size_t kept = 0;

    if (length > 0 && text[length - 1] == DOS_END_OF_FILE)
        length--;
    for (size_t i = 0; i < length; i++) {
        if (text[i] != '\r')
            text[kept++] = text[i];
        else if (i + 1 == length || text[i + 1] != '\n')
            text[kept++] = '\n';
    }
    text[kept] = '\0';
    return kept;
}

int algprof_source_decode(struct algprof_source *source, const void *bytes, size_t size,
                          char **text)
{
    size_t room = size + size / 2; /* UTF-16 grows by half at most */
    char *end = calloc(room + 1, 1);
    size_t unconverted = 0;

    source->error->message[0] = '\0';
    source->rest = *text = end;
    if (!*text)
        return algprof_source_fail_errno(source, ENOMEM);
    if (starts_with(bytes, size, "\xff\xfe\0\0", 4) || starts_with(bytes, size, "\0\0\xfe\xff", 4))
        return algprof_source_fail(source, 1, "the encoding is UTF-32; save the file as UTF-8");

    bool is_big_endian = starts_with(bytes, size, "\xfe\xff", 2);
    if (is_big_endian || starts_with(bytes, size, "\xff\xfe", 2)) {
        iconv_t converter = iconv_open("UTF-8", is_big_endian ? "UTF-16BE" : "UTF-16LE");
        if ((intptr_t)converter == -1)
            return algprof_source_fail(
                source, 0, "iconv cannot convert UTF-16 on this system; save the file as UTF-8");
        unconverted = size;
        iconv(converter, &(char *){(char *)bytes}, &unconverted, &end, &room);
        iconv_close(converter);
    } else if (size > 0) {
        end = mempcpy(end, bytes, size);
    }

    size_t length = unify_line_ends(*text, (size_t)(end - *text));
    bool has_nul = strlen(*text) < length;
    algprof_source_next_line(source);
    if (!has_nul && unconverted == 0)
        return 0;
    /* The text stops at the fault. */
    while (source->text)
        algprof_source_next_line(source);
    return algprof_source_fail(source, source->line - 1, "%s; save the file as UTF-8",
                               has_nul ? "a NUL byte: this is not UTF-8 text"
                                       : "the UTF-16 encoding is broken");
}

void algprof_source_next_line(struct algprof_source *source)
{
    do {
        source->text = strsep(&source->rest, "\n");
        source->line++;
    } while (source->text && algprof_line_is_done(source->text));
}
