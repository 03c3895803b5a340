/* SPDX-License-Identifier: MIT */
#include "nolibc/unicode.h"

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
        if (!algprof_utf8_continues(text[i]))
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < smallest[length] || *code > 0x10ffff || is_surrogate ? 0 : length;
}

size_t algprof_utf8_cut(const char *text, size_t most)
{
    size_t length = 0;

    while (length < most && text[length])
        length++;
    while (length > 0 && algprof_utf8_continues(text[length]))
        length--;
    return length;
}

size_t algprof_printable_length(const char *text)
{
    uint32_t code = 0;
    size_t length = algprof_utf8_decode(text, &code);

    return algprof_is_control(code) && code != '\t' ? 0 : length;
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

/* How many bytes may stand for themselves. The rest of an escaped character is then not UTF-8. */
static size_t plain_length(const struct algprof_escaping *escaping, const char *text,
                           const char *at)
{
    struct algprof_character character = {(uint8_t)*at, at, text};
    size_t length = escaping->is_record_field ? 1 : algprof_utf8_decode(at, &character.code);

    if (length == 0 || (escaping->is_unsafe && escaping->is_unsafe(&character)))
        return 0;
    return escaping->is_reserved && escaping->is_reserved(&character) ? 0 : length;
}

size_t algprof_escape_by(const struct algprof_escaping *escaping, char *escaped, size_t size,
                         const char *text)
{
    size_t used = 0;

    for (const char *at = text; *at && used + sizeof "\\xNN" <= size;) {
        size_t length = plain_length(escaping, text, at);
        if (length == 0) {
            uint8_t byte = (uint8_t)*at++;
            escaped[used++] = '\\';
            escaped[used++] = 'x';
            escaped[used++] = "0123456789abcdef"[byte >> 4];
            escaped[used++] = "0123456789abcdef"[byte & 15];
        } else if (*at == '\\' && escaping->is_record_field) {
            escaped[used++] = '\\';
        }
        while (length-- > 0)
            escaped[used++] = *at++;
    }
    escaped[used] = '\0';
    return used;
}

static bool is_unprintable(const struct algprof_character *character)
{
    return algprof_is_control(character->code) && character->code != '\t';
}

void algprof_escape(char *escaped, size_t size, const char *text)
{
    algprof_escape_by(&(struct algprof_escaping){.is_unsafe = is_unprintable}, escaped, size, text);
}
