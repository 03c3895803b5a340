/* SPDX-License-Identifier: MIT */
#include "base/escape.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define SHELL_SAFE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%"

/* These make a terminal or a browser show the rest of the line, figures too, in another order. */
static bool overrides_direction(uint32_t code)
{
    return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static bool acts_on_terminal(const struct algprof_character *character)
{
    uint32_t code = character->code;
    return algprof_is_control(code) || overrides_direction(code);
}

char *escape_by(struct algprof_escaping escaping, const char *text)
{
    size_t size = ALGPROF_ESCAPED_SIZE(strlen(text));
    char *escaped = memory_resize(NULL, size, 1);
    algprof_escape_by(&escaping, escaped, size, text);
    return escaped;
}

char *escape_utf8(const char *text)
{
    return escape_by((struct algprof_escaping){0}, text);
}

char *escape_terminal(const char *text)
{
    return escape_by((struct algprof_escaping){.is_unsafe = acts_on_terminal}, text);
}

static char *enclose(const char *text, char quote, const char *inner_quote)
{
    char *quoted = memory_zeroed(strlen(text) + 3, strlen(inner_quote));
    char *out = quoted;
    *out++ = quote;
    for (; *text != '\0'; text++) {
        if (*text == quote)
            out = stpcpy(out, inner_quote);
        else
            *out++ = *text;
    }
    *out = quote;
    return quoted;
}

bool escape_is_formula(const char *field)
{
    return strspn(field + strspn(field, " "), "=+-@") > 0;
}

char *escape_csv(const char *text)
{
    char *field = escape_terminal(text);
    if (escape_is_formula(field)) {
        char *formula = field;
        field = text_format("'%s", formula);
        free(formula);
    }
    /* Some locales split at a semicolon. */
    if (strpbrk(field, ",;\"") == NULL)
        return field;
    char *quoted = enclose(field, '"', "\"\"");
    free(field);
    return quoted;
}

char *escape_markdown(const char *text)
{
    char *plain = escape_terminal(text);
    char *escaped = memory_zeroed(strlen(plain) + 1, strlen("&nbsp;"));
    char *out = escaped;
    const char *in = plain;
    for (; *in == ' '; in++)
        out = stpcpy(out, "&nbsp;");
    for (; *in != '\0'; in++) {
        bool is_inside_word = *in == '_' && in > plain && isalnum((unsigned char)in[-1]) &&
                              isalnum((unsigned char)in[1]);
        if (strchr("<>&@", *in) != NULL)
            out += sprintf(out, "&#%d;", *in);
        else if (strchr("\\`*_[]|~#!$", *in) != NULL && !is_inside_word)
            out += sprintf(out, "\\%c", *in);
        else
            *out++ = *in;
    }
    free(plain);
    return escaped;
}

char *escape_shell(const char *text)
{
    if (text[0] != '\0' && text[strspn(text, SHELL_SAFE)] == '\0')
        return text_copy(text);
    return enclose(text, '\'', "'\\''");
}

char *escape_shell_argument(const char *text)
{
    /* zsh expands a word that starts with it. */
    bool is_plain = text[0] != '=' && text[0] != '\0' && text[strspn(text, SHELL_SAFE "=")] == '\0';
    return is_plain ? text_copy(text) : escape_shell(text);
}

static bool is_ascii_control(const struct algprof_character *character)
{
    return character->code < ' ' || character->code == 0x7f;
}

char *escape_record_field(const char *text)
{
    return escape_by((struct algprof_escaping){is_ascii_control, .is_record_field = true}, text);
}
