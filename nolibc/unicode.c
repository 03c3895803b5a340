/* SPDX-License-Identifier: MIT */
#include "nolibc/unicode.h"

#include <stdbool.h>

size_t algprof_utf8_decode(const char *text, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;

    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;

    size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < smallest[length] || *code > 0x10ffff || is_surrogate ? 0 : length;
}

size_t algprof_printable_length(const char *text)
{
    uint32_t code = 0;
    size_t length = algprof_utf8_decode(text, &code);

    return (code < ' ' && code != '\t') || (code >= 0x7f && code < 0xa0) ? 0 : length;
}

static size_t blank_length(const char *text)
{
    uint32_t code = 0;
    size_t length = algprof_utf8_decode(text, &code);
    bool is_blank = code == ' ' || code == '\t' || code == '\f' || code == '\v' || code == 0xa0 ||
                    (code >= 0x2000 && code <= 0x200f) || code == 0x202f || code == 0x2060 ||
                    code == 0x3000 || code == 0xfeff;

    return is_blank ? length : 0;
}

const char *algprof_skip_blanks(const char *text)
{
    for (size_t length; (length = blank_length(text)) > 0;)
        text += length;
    return text;
}

const char *algprof_trim_blanks(const char *start, const char *end)
{
    const char *trimmed = start;

    while ((start = algprof_skip_blanks(start)) < end)
        trimmed = ++start;
    return trimmed;
}

void algprof_escape(char *escaped, size_t size, const char *text)
{
    size_t used = 0;

    while (*text && used + sizeof "\\xNN" <= size) {
        size_t length = algprof_printable_length(text);
        if (length == 0) {
            uint8_t byte = (uint8_t)*text++;
            escaped[used++] = '\\';
            escaped[used++] = 'x';
            escaped[used++] = "0123456789abcdef"[byte >> 4];
            escaped[used++] = "0123456789abcdef"[byte & 15];
        }
        while (length-- > 0)
            escaped[used++] = *text++;
    }
    escaped[used] = '\0';
}
