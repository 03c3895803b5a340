/* SPDX-License-Identifier: MIT */
#include "client/settings/interval.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "client/settings/lines.h"
#include "client/settings/pattern.h"
#include "intervals/rules.h"
#include "nolibc/text.h"
#include "nolibc/unicode.h"

struct parse {
    const char *text;
    const struct algprof_source *source;
};

static int fail(const struct parse *parse, const char *cause)
{
    return algprof_source_fail(parse->source, parse->source->line, "bad interval '%.*s': %s",
                               ALGPROF_MAX_QUOTED, parse->text, cause);
}

/* The next colon that is outside brackets and not part of "::", or NULL. */
static const char *find_colon(const char *text)
{
    while (*text) {
        size_t colons = strspn(text, ":");
        /* In "A.start:::B.stop" the second name starts with "::". */
        if (colons % 2 == 1)
            return text;
        text = colons > 0 ? text + colons : algprof_skip_unit(text);
    }
    return NULL;
}

static bool is_escaped(const char *start, const char *character)
{
    bool escaped = false;

    for (; character > start && character[-1] == '\\'; character--)
        escaped = !escaped;
    return escaped;
}

static int parse_point(const struct parse *parse, struct algprof_interval_point *point,
                       const char *start, const char *end)
{
    start = algprof_skip_blanks(start);
    end = algprof_trim_blanks(start, end);
    if (start == end)
        return fail(parse, "a point is missing; write A.hook or A.hook:B.hook");

    const char *hook = end;
    while (hook > start && algprof_is_word_character(hook[-1]))
        hook--;
    if (hook == end || hook == start || hook[-1] != '.')
        return fail(parse, "each point must end in a dot and a hook, as in MyAlg.initialize");
    /* The whole point looks like a pattern, so some people escape its dot. */
    const char *component_end = hook - 1 - is_escaped(start, hook - 1);
    if (component_end == start)
        return fail(parse, "a point has no component before its hook");

    point->text = strndup(start, (size_t)(end - start));
    point->component = strndup(start, (size_t)(component_end - start));
    point->hook = strndup(hook, (size_t)(end - hook));
    if (!point->text || !point->component || !point->hook)
        return algprof_source_fail_errno(parse->source, ENOMEM);
    for (char *c = point->hook; *c; c++)
        *c = algprof_lower(*c);
    point->is_incident = !strcmp(point->hook, ALGPROF_INCIDENT_HOOK);
    return point->is_incident ? 0 : algprof_pattern_check(point->component, parse->source);
}

static bool point_is(const struct algprof_interval_point *point, const char *component,
                     const char *hook)
{
    return algprof_text_equal(point->component, component) && algprof_text_equal(point->hook, hook);
}

int algprof_interval_parse(struct algprof_interval *interval, const char *text,
                           const struct algprof_source *source)
{
    const struct parse parse = {text, source};
    const char *end = strchr(text, '\0');
    const char *colon = find_colon(text);

    *interval = (struct algprof_interval){.text = strdup(text)};
    if (!interval->text)
        return algprof_source_fail_errno(source, ENOMEM);
    if (colon && find_colon(colon + 1))
        return fail(&parse, "more than one colon; write a colon in a name as [:]");

    int status = parse_point(&parse, &interval->start, text, colon ? colon : end);
    if (status == 0)
        status = parse_point(&parse, &interval->end, colon ? colon + 1 : text, end);
    if (status != 0)
        return status;
    interval->one_point = point_is(&interval->end, interval->start.component, interval->start.hook);
    interval->to_process_end = !interval->one_point && point_is(&interval->end, "xxx", "yyy");
    return 0;
}

static void release_point(struct algprof_interval_point *point)
{
    free(point->text);
    free(point->component);
    free(point->hook);
}

void algprof_interval_release(struct algprof_interval *interval)
{
    free(interval->text);
    release_point(&interval->start);
    release_point(&interval->end);
}
