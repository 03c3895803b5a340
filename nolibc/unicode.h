/* SPDX-License-Identifier: MIT */
/* Decodes, cuts and escapes UTF-8. Nothing depends on the job's locale. */
#ifndef ALGPROF_NOLIBC_UNICODE_H
#define ALGPROF_NOLIBC_UNICODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The length of the character at `text`, or 0 if that is not UTF-8. */
size_t algprof_utf8_decode(const char *text, uint32_t *code);

/* Whether the byte belongs to a character that began before it. */
static inline bool algprof_utf8_continues(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* The length of the text if it is cut between characters, at `most` bytes or a little before. */
size_t algprof_utf8_cut(const char *text, size_t most);

static inline bool algprof_is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code < 0xa0);
}

/* The same as decoding, but 0 also for a control character other than a tab. */
size_t algprof_printable_length(const char *text);

/* Skips blanks, with the no-break and invisible ones that come with text from web pages. */
const char *algprof_skip_blanks(const char *text);
/* Where the text from `start` to `end` stops without its trailing blanks. */
const char *algprof_trim_blanks(const char *start, const char *end);

struct algprof_character {
    uint32_t code;
    const char *at;
    const char *text; /* all of it, which `at` points into */
};

typedef bool algprof_escape_test(const struct algprof_character *character);

/* What to escape, besides the bytes that are not UTF-8. Either test may be NULL. */
struct algprof_escaping {
    algprof_escape_test *is_unsafe;
    algprof_escape_test *is_reserved; /* for a format to add what its syntax uses */
    bool is_record_field; /* then each byte counts as a character, and a backslash is doubled */
};

/* The size that always holds the escaped form of so many bytes. */
#define ALGPROF_ESCAPED_SIZE(length) (4 * (length) + 1)

/* Copies the text, with \xNN for each byte that needs it. Cuts it to fit. Returns its length. */
size_t algprof_escape_by(const struct algprof_escaping *escaping, char *escaped, size_t size,
                         const char *text);
/* The same for a message, in which all that is not printable is escaped. */
void algprof_escape(char *escaped, size_t size, const char *text);

#endif
