/* SPDX-License-Identifier: MIT */
#include "client/settings/lines.h"

#include <string.h>

#include "nolibc/text.h"
#include "nolibc/unicode.h"

/* Without a bound, each of many '<' that are never closed would scan the rest of the line. */
#define DEEPEST_TEMPLATE 200

struct algprof_slice algprof_slice_of(const char *text)
{
    return (struct algprof_slice){text, strchr(text, '\0')};
}

bool algprof_slice_is(struct algprof_slice slice, const char *word)
{
    for (; slice.start < slice.end; slice.start++, word++)
        if (!*word || algprof_lower(*slice.start) != algprof_lower(*word))
            return false;
    return !*word;
}

bool algprof_is_word_character(char c)
{
    return algprof_is_letter(c) || algprof_is_digit(c) || c == '_';
}

size_t algprof_line_indent(const char *line)
{
    return (size_t)(algprof_skip_blanks(line) - line);
}

bool algprof_line_is_done(const char *text)
{
    text = algprof_skip_blanks(text);
    return !*text || *text == '#' || *text == ';';
}

/* Wider than any valid name, so that a misspelt one is reported as such. */
struct algprof_slice algprof_line_words(const char *text)
{
    struct algprof_slice words = {algprof_skip_blanks(text), algprof_skip_blanks(text)};

    for (const char *c = words.start;
         algprof_is_word_character(*c) || *c == '.' || *c == '-' || (unsigned char)*c >= 0x80;
         c = algprof_skip_blanks(words.end))
        words.end = c + 1;
    return words;
}

bool algprof_line_section(const char *line, struct algprof_slice *name)
{
    line = algprof_skip_blanks(line);
    if (*line != '[')
        return false;
    *name = algprof_line_words(line + 1);
    line = algprof_skip_blanks(name->end);
    return name->end > name->start && *line == ']' && algprof_line_is_done(line + 1);
}

bool algprof_line_key(const char *line, struct algprof_key *key)
{
    *key = (struct algprof_key){.name = algprof_line_words(line)};
    const char *sign = algprof_skip_blanks(key->name.end);

    if (key->name.end == key->name.start)
        return false;
    key->adds = sign[0] == '+' && sign[1] == '=';
    if (key->adds || *sign == '=' || *sign == ':')
        key->value = sign + 1 + key->adds;
    return key->value;
}

struct algprof_slice algprof_word_at(const char *text)
{
    struct algprof_slice word = {text, text};

    while (algprof_is_word_character(*word.end))
        word.end++;
    return word;
}

bool algprof_line_is_import(const char *line)
{
    struct algprof_slice words = algprof_line_words(line);
    const char *import = strstr(words.start, "import ");

    return import && import < words.end && !memchr(line, '=', strcspn(line, "#")) &&
           !memchr(line, ';', strcspn(line, "#")) &&
           (import == words.start || !strncmp(words.start, "from ", strlen("from ")));
}

const char *algprof_line_service_call(const char *line)
{
    for (const char *c = algprof_skip_blanks(line); *c; c = algprof_skip_blanks(c)) {
        struct algprof_slice word = algprof_word_at(c);
        c = algprof_skip_blanks(word.end);
        if (*c == '(' &&
            (algprof_slice_is(word, "ValgrindSvc") || algprof_slice_is(word, "ValgrindServiceCfg")))
            return c + 1;
        if (!*c || !strchr(".+=(", *c++))
            break;
    }
    return NULL;
}

static const char *skip_character(const char *text)
{
    return text + (text[0] == '\\' && text[1] ? 2 : 1);
}

static const char *skip_class(const char *text)
{
    text += text[1] == '^' ? 2 : 1;
    /* A bracket that comes first is a member. */
    text += *text == ']';
    while (*text && *text != ']') {
        if (text[0] == '[' && text[1] == ':') {
            const char *end = text + 2 + strspn(text + 2, "^abcdefghijklmnopqrstuvwxyz");
            if (end[0] == ':' && end[1] == ']')
                text = end + 1;
        }
        text = skip_character(text);
    }
    return text + (*text == ']');
}

/* One that is never closed stops at the end of its list or line, for PCRE2 to complain of. */
static const char *skip_group(const char *text)
{
    size_t depth = 0;

    do {
        depth += *text == '(';
        depth -= *text == ')';
        text = *text == '[' ? skip_class(text) : skip_character(text);
    } while (depth > 0 && *text && *text != ']');
    return text;
}

/* A C++ template's arguments. A '<' that is not closed is an ordinary character. */
static const char *skip_template(const char *text)
{
    size_t depth = 0;

    for (const char *c = text; *c && *c != '#' && *c != ';' && depth <= DEEPEST_TEMPLATE; c++) {
        depth += *c == '<';
        depth -= *c == '>';
        if (depth == 0)
            return c + 1;
    }
    return text + 1;
}

const char *algprof_skip_unit(const char *text)
{
    static const char *const operators[] = {"operator[]", "new[]", "delete[]"};

    /* Whatever follows these, such as the end of a list, their brackets open no class. */
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (!strncmp(text, operators[i], strlen(operators[i])))
            return text + strlen(operators[i]);
    /* As in int []. A class that begins with a bracket is closed before the next one opens. */
    if (text[0] == '[' && text[1] == ']' && text[2 + strcspn(text + 2, "[](,")] != ']')
        return text + 2;
    if (*text == '[')
        return skip_class(text);
    if (*text == '(')
        return skip_group(text);
    if (!strncmp(text, "operator<", strlen("operator<")))
        return text + strlen("operator") + strspn(text + strlen("operator"), "<");
    if (*text == '<')
        return skip_template(text);
    if (*text == '{') {
        const char *end = text + 1 + strcspn(text + 1, "{}");
        return *end == '}' ? end + 1 : text + 1;
    }
    return skip_character(text);
}
