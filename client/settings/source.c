/* SPDX-License-Identifier: MIT */
#include "client/settings/source.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nolibc/unicode.h"

enum {
    MAX_QUOTED = 120,
    MAX_FILE_NAME = 400,
    ROOM_FOR_WARNING = 256,
    DOS_END_OF_FILE = 0x1a
};

int algprof_quoted_length(const char *start, const char *end)
{
    return end - start > MAX_QUOTED ? MAX_QUOTED : (int)(end - start);
}

static int write_place(char *place, size_t size, const struct algprof_source *source,
                       const char *where)
{
    if (!source->name)
        return snprintf(place, size, "-s %.*s: ", MAX_QUOTED, source->text);

    /* The cause must fit, and the end of a path says more than its start. */
    size_t length = strlen(source->name);
    const char *dots = length > MAX_FILE_NAME ? "..." : "";
    const char *name = source->name + (length > MAX_FILE_NAME ? length - MAX_FILE_NAME : 0);
    if (!where)
        return snprintf(place, size, "%s%s: ", dots, name);

    size_t line = 1;
    for (const char *c = source->text; c < where; c++)
        line += *c == '\n';
    return snprintf(place, size, "%s%s:%zu: ", dots, name, line);
}

__attribute__((format(printf, 4, 0))) static void
write_message(char *out, const struct algprof_source *source, const char *where, const char *format,
              va_list arguments)
{
    char message[sizeof source->error->message];
    size_t used = (size_t)write_place(message, sizeof message, source, where);

    vsnprintf(message + used, sizeof message - used, format, arguments);
    algprof_escape(out, sizeof message, message);
}

int algprof_source_fail(const struct algprof_source *source, const char *where, const char *format,
                        ...)
{
    va_list arguments;

    va_start(arguments, format);
    write_message(source->error->message, source, where, format, arguments);
    va_end(arguments);
    return -EINVAL;
}

void algprof_source_warn(const struct algprof_source *source, const char *where, const char *format,
                         ...)
{
    char line[sizeof source->error->message];
    char *all = source->error->message;
    size_t used = strlen(all);
    va_list arguments;

    /* To count the lines of a long file for each of many warnings would take long. */
    if (used > sizeof line - ROOM_FOR_WARNING)
        return;
    if (used > 0)
        all[used++] = '\n';
    va_start(arguments, format);
    write_message(line, source, where, format, arguments);
    va_end(arguments);
    snprintf(all + used, sizeof line - used, "%s", line);
}

int algprof_source_fail_errno(const struct algprof_source *source, int number)
{
    char buffer[128];

    algprof_source_fail(source, NULL, "%s", strerror_r(number, buffer, sizeof buffer));
    return -number;
}

static bool starts_with(const unsigned char *bytes, size_t size, const char *mark, size_t mark_size)
{
    return size >= mark_size && !memcmp(bytes, mark, mark_size);
}

/* Converts as far as the input is valid, and returns whether all of it was. */
static bool convert_utf16(const unsigned char *bytes, size_t size, char *text, size_t *length)
{
    bool big_endian = bytes[0] == 0xfe || bytes[0] == 0;
    uint32_t high = 0;

    for (size_t i = 0; i + 1 < size; i += 2) {
        uint32_t code = (uint32_t)bytes[i + !big_endian] << 8 | bytes[i + big_endian];
        bool is_low = code >= 0xdc00 && code <= 0xdfff;
        if (is_low != (high != 0))
            return false;
        if (is_low)
            code = 0x10000 + ((high - 0xd800) << 10) + (code - 0xdc00);
        high = code >= 0xd800 && code <= 0xdbff ? code : 0;
        if (!high)
            *length += algprof_utf8_encode(code, text + *length);
    }
    return !high && size % 2 == 0;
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

static bool is_utf16(const unsigned char *bytes, size_t size)
{
    /* Without a byte-order mark, settings that start in ASCII show it by every other byte. */
    return starts_with(bytes, size, "\xff\xfe", 2) || starts_with(bytes, size, "\xfe\xff", 2) ||
           (size >= 4 && !bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] &&
            !bytes[1] == !bytes[3]);
}

int algprof_source_decode(struct algprof_source *source, const void *bytes, size_t size,
                          char **text)
{
    size_t length = 0;
    bool valid = true;

    source->error->message[0] = '\0';
    /* UTF-16 grows by half at most. */
    source->text = source->next = *text = calloc(size + size / 2 + 1, 1);
    if (!*text)
        return algprof_source_fail_errno(source, ENOMEM);
    if (starts_with(bytes, size, "\xff\xfe\0\0", 4) || starts_with(bytes, size, "\0\0\xfe\xff", 4))
        return algprof_source_fail(source, *text, "the encoding is UTF-32; save the file as UTF-8");
    if (is_utf16(bytes, size)) {
        valid = convert_utf16(bytes, size, *text, &length);
    } else if (size > 0) {
        memcpy(*text, bytes, size);
        length = size;
    }

    length = unify_line_ends(*text, length);
    if (strlen(*text) < length)
        return algprof_source_fail(source, *text + strlen(*text),
                                   "a NUL byte: this is not text in the encoding UTF-8 or UTF-16");
    if (!valid)
        return algprof_source_fail(source, *text + length,
                                   "the UTF-16 encoding is broken; save the file as UTF-8");
    return 0;
}
