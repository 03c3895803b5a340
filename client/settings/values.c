/* SPDX-License-Identifier: MIT */
#include "client/settings/values.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "client/settings/comments.h"
#include "client/settings/setting_names.h"
#include "nolibc/text.h"
#include "nolibc/unicode.h"

struct value {
    const struct ini_entry *entry;
    struct ini_item_sink sink;
    const char *list; /* the opening bracket of the list being read, or NULL */
    size_t list_line;
    char list_end;
    bool started;              /* something has been read */
    bool goes_on;              /* the last thing was a comma or a backslash, or there was nothing */
    bool has_spaced_separator; /* this line has had a " ; " between two items */
    const char *in; /* for a value that was inside quotes, where those are in the source */
};

struct quote {
    const char *text; /* after the opening mark */
    const char *closing_mark;
    bool raw;
};

static int read_line(struct value *value, const char *text);

static int fail(const struct value *value, const char *where, const char *cause)
{
    const struct algprof_source *source = value->entry->source;

    return algprof_source_fail(source, source->line, "%s: %.*s", cause, ALGPROF_MAX_QUOTED, where);
}

static int check_list_is_closed(const struct value *value)
{
    if (!value->list)
        return 0;
    return algprof_source_fail(value->entry->source, value->list_line,
                               "a list that is never closed: %.*s", ALGPROF_MAX_QUOTED,
                               value->list);
}

static bool opens_quote(const char *text, struct quote *quote)
{
    /* Word processors and mail programs turn the first two pairs into the others. */
    static const char *const marks[][2] = {
        {"\"", "\""},         {"'", "'"},           {"\u201c", "\u201d"},
        {"\u2018", "\u2019"}, {"\u201e", "\u201c"}, {"\u201d", "\u201d"},
    };

    quote->raw = *text == 'r' || *text == 'R';
    text += quote->raw || *text == 'u';
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        if (!strncmp(text, marks[i][0], strlen(marks[i][0]))) {
            quote->text = text + strlen(marks[i][0]);
            quote->closing_mark = marks[i][1];
            return true;
        }
    }
    return false;
}

const char *algprof_skip_quoted(const char *text)
{
    struct quote quote;

    if (!opens_quote(text, &quote))
        return text;
    size_t mark_length = strlen(quote.closing_mark);
    for (text = quote.text; *text && *text != '\n'; text++) {
        if (!strncmp(text, quote.closing_mark, mark_length))
            return text + mark_length;
        text += text[0] == '\\' && text[1] && text[1] != '\n';
    }
    return text;
}

/* Whether a bracket is followed by a quoted item, in which case it is not part of a pattern. */
static bool opens_python_list(const char *text)
{
    struct quote quote;

    return *text && strchr("[({", *text) && opens_quote(algprof_skip_blanks(text + 1), &quote);
}

/* Whether a value that starts here is wholly inside one pair of brackets. */
static bool opens_list(const char *text)
{
    size_t depth = 0;

    if (*text == '(')
        return algprof_line_is_done(text + 1) || text[1] == ')';
    if (*text != '[')
        return false;
    do {
        depth += *text == '[';
        depth -= *text == ']';
        text += text[0] == '\\' && text[1] ? 2 : 1;
    } while (depth > 0 && *text);
    text = algprof_skip_blanks(text);
    return algprof_line_is_done(text + (*text == ','));
}

static bool is_line_joiner(const char *text)
{
    return *text == '\\' && !*algprof_skip_blanks(text + 1);
}

static bool follows_blank(const char *sign)
{
    return sign[-1] == ' ' || sign[-1] == '\t';
}

/*
 * Whether a semicolon after an item stands for a comma, as in "A; B". In a file it starts a comment
 * if several words follow it. So it does in "A ; note", unless the line has other such separators,
 * as "A ; B ; C" has. A setting after it, as in "A;Threads=all", is no comment, and is refused.
 */
static bool separates(const struct value *value, const char *text)
{
    bool is_override = value->entry->source->override;

    if (*text != ';')
        return false;
    if (algprof_comment_has_setting(text) && (!follows_blank(text) || is_override))
        return true;
    if (value->sink.plain || is_override)
        return !value->sink.plain;

    struct quote quote;
    const char *word = algprof_skip_blanks(text + 1);
    const char *rest = algprof_skip_blanks(algprof_skip_word(word));
    if (rest == word || (follows_blank(text) && *rest != ';' && !value->has_spaced_separator))
        return false;
    return !*rest || strchr(",;#]", *rest) || opens_quote(word, &quote);
}

/* Whether a comment sign that touches an item starts a comment. `Alg#2` is a name. */
static bool starts_comment(const struct value *value, const char *text)
{
    if (*text != '#' && *text != ';')
        return false;

    const char *after = algprof_skip_blanks(text + 1);
    /* "5;10" must be refused, and not read as 5. */
    if (value->sink.plain)
        return *text == '#' || !algprof_is_digit(*after);
    return after > text + 1 || !*after;
}

static bool ends_item(const struct value *value, const char *text)
{
    return !*text || *text == ',' || separates(value, text) ||
           (value->list && *text == value->list_end);
}

static int deliver(struct value *value, const char *item, const char *where)
{
    for (const char *c = item; *c; c += algprof_printable_length(c)) {
        uint32_t code = 0;
        if (!algprof_utf8_decode(c, &code))
            return fail(value, where,
                        "the encoding is not UTF-8 (Latin-1?); save the file as UTF-8");
        if (!algprof_printable_length(c))
            return fail(value, where, "a control character");
    }
    const struct ini_item found = {value->entry, item, value->in ? value->in : where};
    return *item ? value->sink.take(value->sink.data, &found) : 0;
}

static int read_bare(struct value *value, const char **next)
{
    const char *start = *next;
    const char *end = NULL;

    for (const char *c = start;;) {
        end = algprof_skip_unit(c);
        c = algprof_skip_blanks(end);
        if (ends_item(value, c) ||
            (c > end ? algprof_line_is_done(c) || is_line_joiner(c) : starts_comment(value, c)))
            break;
    }
    *next = end;

    char *item = strndup(start, (size_t)(end - start));
    if (!item)
        return algprof_source_fail_errno(value->entry->source, ENOMEM);
    int status = 0;
    if (strchr(item, '"') || end[-1] == '\'' || strchr(item, '\'') != strrchr(item, '\''))
        status = fail(value, start, "a stray quote; quotes go around a whole item");
    else if (end[-1] == ']' && !strchr(item, '['))
        status = fail(value, start, "a ']' that closes no list");
    else
        status = deliver(value, item, start);
    free(item);
    return status;
}

/* Python's escapes, but for those that mean something to PCRE2, which are left to it. */
static void unescape(char *text)
{
    char *kept = text;

    for (; *text; text++) {
        if (text[0] == '\\' && text[1] && strchr("\\\"'", text[1]))
            text++;
        *kept++ = *text;
    }
    *kept = '\0';
}

/* A bare list in a shell's quotes: "A, B". */
static int deliver_each(struct value *value, char *items, const char *where)
{
    int status = 0;

    for (size_t start = 0, length = strlen(items); start < length && status == 0;) {
        const char *comma = items + start;
        while (*comma && *comma != ',' && *comma != ';')
            comma = algprof_skip_unit(comma);
        items[algprof_trim_blanks(items + start, comma) - items] = '\0';
        status = deliver(value, algprof_skip_blanks(items + start), where);
        start = (size_t)(comma - items) + 1;
    }
    return status;
}

static int read_quoted(struct value *value, const char **next, struct quote quote, bool first)
{
    const char *start = *next;
    const char *end = quote.text;
    size_t mark_length = strlen(quote.closing_mark);

    for (; strncmp(end, quote.closing_mark, mark_length) != 0; end++) {
        end += *end == '\\';
        if (!*end)
            return fail(value, start, "a quote that is never closed");
    }
    *next = algprof_skip_blanks(end + mark_length);
    if (!ends_item(value, *next) && !algprof_line_is_done(*next) && !is_line_joiner(*next))
        return fail(value, start, "a comma is missing after the closing quote");

    char *item = strndup(quote.text, (size_t)(end - quote.text));
    if (!item)
        return algprof_source_fail_errno(value->entry->source, ENOMEM);
    if (!quote.raw)
        unescape(item);

    int status = 0;
    if (!value->in && (value->sink.plain || (!value->list && opens_python_list(item)))) {
        /* A whole value in a shell's quotes: '["A", "B"]' or "5, 10-20". */
        struct value inner = {value->entry, value->sink, .goes_on = true, .in = start};
        status = read_line(&inner, item);
        if (status == 0)
            status = check_list_is_closed(&inner);
    } else if (first && algprof_line_is_done(*next) && !separates(value, *next)) {
        status = deliver_each(value, item, start);
    } else {
        status = deliver(value, item, start);
    }
    free(item);
    return status;
}

bool algprof_value_ends_before(const char *line, struct algprof_key *key)
{
    bool has_sign = algprof_line_key(line, key);
    struct algprof_slice first = {key->name.start, key->name.start};

    if (has_sign && key->value[-1] == '=')
        return true;
    while (algprof_is_word_character(*first.end) || *first.end == '.')
        first.end++;
    /* A colon may also be that of an interval, or of a C++ name. */
    if (!algprof_setting_find(NULL, first))
        return has_sign && algprof_skip_blanks(key->value) > key->value &&
               !memchr(key->name.start, '.', (size_t)(key->value - key->name.start));
    if (has_sign)
        return *key->value != ':';
    /* "Event f" has lost its sign, but "Event" is a likely name for a component. */
    return key->name.end > first.end || algprof_setting_find(ALGPROF_MAIN_SECTION, first);
}

/* Whether a line that is not empty holds more of the value. */
static bool continues(const struct value *value, const char *line)
{
    size_t indent = algprof_line_indent(line);
    struct algprof_slice section;
    struct algprof_key key;

    if (algprof_value_ends_before(line, &key))
        return false;
    /* Job options are often pasted with an indent. */
    if (!value->list && !value->goes_on &&
        (algprof_line_is_import(line) || (algprof_line_service_call(line) && strchr(line, '='))))
        return false;
    if (algprof_line_section(line, &section))
        return !algprof_section_find(section) && indent > value->entry->indent;
    return value->list || value->goes_on || indent > 0;
}

static int close_list(struct value *value, const char **next)
{
    const char *rest = algprof_skip_blanks(*next + 1);

    value->list = NULL;
    *next = rest;
    if (algprof_line_is_done(rest) || is_line_joiner(rest) || *rest == ',')
        return 0;
    return fail(value, rest, "text after the end of the list");
}

/* Reads an item or a mark. */
static int read_token(struct value *value, const char **next)
{
    const char *text = *next;
    bool first = !value->started;
    struct quote quote;

    if (*text == ';' && algprof_comment_has_setting(text))
        return fail(value, text,
                    "a ';' cannot join two settings; give each a line, or an -s, of its own");
    value->has_spaced_separator |= *text == ';' && follows_blank(text);
    value->goes_on = *text == ',' || *text == ';' || is_line_joiner(text);
    if (value->goes_on) {
        ++*next;
        return 0;
    }
    value->started = true;
    if (value->list && *text == value->list_end)
        return close_list(value, next);
    if (!value->list && (opens_python_list(text) || (first && opens_list(text)))) {
        value->list = text;
        value->list_line = value->entry->source->line;
        value->list_end = strchr("[](){}", *text)[1];
        ++*next;
        return 0;
    }
    return opens_quote(text, &quote) ? read_quoted(value, next, quote, first)
                                     : read_bare(value, next);
}

static int read_line(struct value *value, const char *text)
{
    value->has_spaced_separator = false;
    text = algprof_skip_blanks(text);
    while (!algprof_line_is_done(text) || (!value->goes_on && separates(value, text))) {
        int status = read_token(value, &text);
        if (status != 0)
            return status;
        text = algprof_skip_blanks(text);
    }
    if (*text == ';' && value->started && !value->in)
        algprof_comment_check(value->entry->source, text, value->sink.plain);
    return 0;
}

int algprof_value_read(const struct ini_entry *entry, struct ini_item_sink sink)
{
    struct value value = {entry, sink, .goes_on = true};
    const char *text = entry->value;

    do {
        int status = read_line(&value, text);
        if (status != 0)
            return status;
        algprof_source_next_line(entry->source);
        text = entry->source->text;
    } while (text && continues(&value, text));
    return check_list_is_closed(&value);
}
