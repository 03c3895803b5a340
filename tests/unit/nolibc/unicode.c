/* SPDX-License-Identifier: MIT */
#include "nolibc/unicode.h"

#include <string.h>

#include "tests/unit/suite.h"

/* Characters of 1, 2, 3 and 4 bytes. */
#define MIXED "a\u00e9\u20ac\U0001f600"

enum {
    ROOMY = 100
};

static const char *escape(struct algprof_escaping escaping, size_t size, const char *text)
{
    static char escaped[ROOMY];
    size_t length = algprof_escape_by(&escaping, escaped, size, text);
    ASSERT_NUMBER(length, strlen(escaped));
    return escaped;
}

static bool is_control(const struct algprof_character *character)
{
    return algprof_is_control(character->code);
}

static bool is_first(const struct algprof_character *character)
{
    return character->at == character->text;
}

static void decodes_only_what_rfc_3629_allows(void)
{
    static const char *const wrong[] = {"\x80",         "\xc0\xaf",         "\xe0\x9f\xbf",
                                        "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82"};
    uint32_t code = 0;
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        ASSERT_NUMBER(algprof_utf8_decode(wrong[i], &code), 0);
    ASSERT_NUMBER(algprof_utf8_decode("\U0010ffff", &code), 4);
    ASSERT_NUMBER(code, 0x10ffff);
}

static void cuts_between_characters(void)
{
    static const size_t kept[] = {0, 1, 1, 3, 3, 3, 6, 6, 6, 6, 10, 10};
    for (size_t most = 0; most < sizeof kept / sizeof *kept; most++)
        ASSERT_NUMBER(algprof_utf8_cut(MIXED, most), kept[most]);
    ASSERT_NUMBER(algprof_utf8_cut("\x80\x80\x80", 2), 0);
}

static void escapes_what_is_not_utf8_or_fails_a_test(void)
{
    struct algprof_escaping tested = {is_control, .is_reserved = is_first};
    ASSERT_TEXT(escape((struct algprof_escaping){0}, ROOMY, MIXED "\n\\\xff"), MIXED "\n\\\\xff");
    ASSERT_TEXT(escape(tested, ROOMY, "aa\t\xc2\x85\u00e9"), "\\x61a\\x09\\xc2\\x85\u00e9");
}

static void a_field_keeps_any_byte_and_doubles_a_backslash(void)
{
    struct algprof_escaping field = {is_control, .is_record_field = true};
    ASSERT_TEXT(escape(field, ROOMY, "\xff\\\t"), "\xff\\\\\\x09");
}

static void a_small_buffer_gets_only_whole_characters_and_escapes(void)
{
    struct algprof_escaping plain = {0};
    ASSERT_TEXT(escape(plain, ALGPROF_ESCAPED_SIZE(2), "\xfe\xff"), "\\xfe\\xff");
    ASSERT_TEXT(escape(plain, ALGPROF_ESCAPED_SIZE(2) - 1, "\xfe\xff"), "\\xfe");
    ASSERT_TEXT(escape(plain, sizeof MIXED - 1, MIXED), "a\u00e9\u20ac");
}

static void a_message_keeps_its_tabs(void)
{
    char escaped[ROOMY];
    algprof_escape(escaped, sizeof escaped, "a\tb\n\x7f");
    ASSERT_TEXT(escaped, "a\tb\\x0a\\x7f");
}

SUITE(TEST(decodes_only_what_rfc_3629_allows), TEST(cuts_between_characters),
      TEST(escapes_what_is_not_utf8_or_fails_a_test),
      TEST(a_field_keeps_any_byte_and_doubles_a_backslash),
      TEST(a_small_buffer_gets_only_whole_characters_and_escapes), TEST(a_message_keeps_its_tabs));
