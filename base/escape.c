/* SPDX-License-Identifier: MIT */
#include "base/escape.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "nolibc/unicode.h"

#define SHELL_SAFE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%"

/* These make a terminal or a browser show the rest of the line, figures too, in another order. */
static bool overrides_direction(uint32_t code)
{
    return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static char *escape_bytes(const char *text, bool controls_too)
{
    char *escaped = memory_zeroed(strlen(text) + 1, strlen("\\xNN"));
    char *out = escaped;
    while (*text != '\0') {
        uint32_t code = 0;
        size_t length = algprof_utf8_decode(text, &code);
        bool is_control =
            algprof_printable_length(text) == 0 || code == '\t' || overrides_direction(code);
        if (length == 0 || (controls_too && is_control)) {
            out += sprintf(out, "\\x%02x", (unsigned char)*text++);
        } else {
            out = mempcpy(out, text, length);
            text += length;
        }
    }
    return escaped;
}

char *escape_utf8(const char *text)
{
    return escape_bytes(text, false);
}

char *escape_terminal(const char *text)
{
    return escape_bytes(text, true);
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

char *escape_csv(const char *text)
{
    char *field = escape_terminal(text);
    if (strspn(field + strspn(field, " "), "=+-@") > 0) {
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

char *escape_record_field(const char *text)
{
    char *field = memory_zeroed(strlen(text) + 1, strlen("\\xNN"));
    char *out = field;
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        if (*at == '\\')
            out = stpcpy(out, "\\\\");
        else if (*at < ' ' || *at == '\x7f')
            out += sprintf(out, "\\x%02x", *at);
        else
            *out++ = (char)*at;
    }
    return field;
}
