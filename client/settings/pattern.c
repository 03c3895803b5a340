/* SPDX-License-Identifier: MIT */
#include "client/settings/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct algprof_pattern {
    const char *text;
    bool is_literal;
    /* Compiled on first use. The second is for names that are not UTF-8. */
    pcre2_code *for_characters;
    pcre2_code *for_bytes;
};

struct compile_error {
    int code;
    PCRE2_SIZE offset;
};

/* Most patterns are plain names, and under Valgrind it pays not to run PCRE2 for them. */
static bool is_literal(const char *text)
{
    return !strpbrk(text, "\\^$.[|()?*+{");
}

static pcre2_code *compile(const char *text, uint32_t options, struct compile_error *error)
{
    return pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
                         options | PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_DOTALL, &error->code,
                         &error->offset, NULL);
}

static bool is_balanced(const char *text, char opening, char closing)
{
    int depth = 0;

    for (; *text && depth >= 0; text++)
        depth += (*text == opening) - (*text == closing);
    return depth == 0;
}

/* Reports print names that are no regular expressions, such as f(char**) and main.(*T).Run. */
static bool is_function_name(const char *text)
{
    static const char *const marks[] = {"(", "::", "operator", ".[", "[go."};

    if (*text == '*' || strchr(text, '\\') || strstr(text, "(?"))
        return false;
    /* A table may have cut out the middle, with half of a pair of brackets. */
    if (strstr(text, "..."))
        return true;
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (strstr(text, marks[i]))
            return is_balanced(text, '(', ')') && is_balanced(text, '[', ']');
    return false;
}

int algprof_pattern_check(const char *text, const struct algprof_source *source)
{
    struct compile_error error;
    PCRE2_UCHAR cause[256];

    if (is_literal(text) || is_function_name(text))
        return 0;
    pcre2_code *code = compile(text, PCRE2_UTF, &error);
    if (code) {
        pcre2_code_free(code);
        return 0;
    }
    pcre2_get_error_message(error.code, cause, sizeof cause);
    return algprof_source_fail(source, source->line, "bad pattern '%.*s': %s, at offset %zu%s",
                               ALGPROF_MAX_QUOTED, text, (const char *)cause, (size_t)error.offset,
                               *text == '*' ? "; for any text, write .* and not *" : "");
}

struct algprof_pattern *algprof_pattern_new(const char *text)
{
    struct algprof_pattern *pattern = malloc(sizeof *pattern);

    if (pattern)
        *pattern = (struct algprof_pattern){.text = text, .is_literal = is_literal(text)};
    return pattern;
}

void algprof_pattern_free(struct algprof_pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_code_free(pattern->for_characters);
    pcre2_code_free(pattern->for_bytes);
    free(pattern);
}

static int run(pcre2_code **code, const char *text, uint32_t options, const char *name)
{
    struct compile_error error = {0};

    if (!*code)
        *code = compile(text, options, &error);
    if (!*code && error.code != PCRE2_ERROR_HEAP_FAILED)
        return PCRE2_ERROR_NOMATCH;
    pcre2_match_data *data = *code ? pcre2_match_data_create(1, NULL) : NULL;
    if (!data)
        return PCRE2_ERROR_NOMEMORY;

    int result = pcre2_match(*code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0, data, NULL);
    pcre2_match_data_free(data);
    return result;
}

int algprof_pattern_match(struct algprof_pattern *pattern, const char *name)
{
    bool is_same = !strcmp(pattern->text, name);

    if (is_same || pattern->is_literal)
        return is_same;

    int result = run(&pattern->for_characters, pattern->text, PCRE2_UTF, name);
    if (result <= PCRE2_ERROR_UTF8_ERR1 && result >= PCRE2_ERROR_UTF8_ERR21)
        result = run(&pattern->for_bytes, pattern->text, 0, name);
    if (result == PCRE2_ERROR_NOMATCH)
        return 0;
    return result >= 0 ? 1 : result;
}
