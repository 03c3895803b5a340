/* SPDX-License-Identifier: MIT */
#include "client/settings/setting_types.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "client/settings/dispatcher.h"
#include "client/settings/interval.h"
#include "client/settings/pattern.h"
#include "intervals/rules.h"
#include "nolibc/text.h"
#include "nolibc/unicode.h"

/* No event has the number 0, so a span that starts there can stand for the word "all". */
enum {
    ALL_EVENTS = 0
};

static int refuse(const struct algprof_item *item, const char *expected)
{
    return algprof_source_fail(item->source, item->source->line, "bad value '%.*s' for %s: %s",
                               ALGPROF_MAX_QUOTED, item->text, item->setting->name, expected);
}

/* Makes room for one more. The capacity is the next power of two, so it need not be stored. */
static void *grow(void *items, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return items;
    return realloc(items, (count ? 2 * count : 1) * item_size);
}

static void write_quoted(FILE *out, size_t index, const char *text)
{
    fputs(index > 0 ? ", \"" : "\"", out);
    for (; *text; text++) {
        if (*text == '\\' || *text == '"')
            fputc('\\', out);
        fputc(*text, out);
    }
    fputc('"', out);
}

static int take_name(void *value, const struct algprof_item *item)
{
    struct algprof_text_list *list = value;
    char **items = grow(list->items, list->count, sizeof *items);

    if (items) {
        list->items = items;
        items[list->count] = strdup(item->text);
    }
    if (!items || !items[list->count])
        return algprof_source_fail_errno(item->source, ENOMEM);
    list->count++;
    return 0;
}

int algprof_take_pattern(void *value, const struct algprof_item *item)
{
    int status = algprof_pattern_check(item->text, item->source);

    return status != 0 ? status : take_name(value, item);
}

static int take_dispatcher(void *value, const struct algprof_item *item)
{
    struct algprof_dispatcher dispatcher;
    const char *fault = algprof_dispatcher_parse(&dispatcher, item->text);

    if (fault)
        return refuse(item, fault);

    char *pattern = strndup(item->text, dispatcher.pattern_length);
    int status = pattern ? algprof_pattern_check(pattern, item->source)
                         : algprof_source_fail_errno(item->source, ENOMEM);
    free(pattern);
    return status != 0 ? status : take_name(value, item);
}

static void clear_texts(void *value)
{
    struct algprof_text_list *list = value;

    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct algprof_text_list){0};
}

static void write_texts(const void *value, FILE *out)
{
    const struct algprof_text_list *list = value;

    fputc('[', out);
    for (size_t i = 0; i < list->count; i++)
        write_quoted(out, i, list->items[i]);
    fputc(']', out);
}

static int take_interval(void *value, const struct algprof_item *item)
{
    struct algprof_interval_list *list = value;

    /* Reports name an interval by its text, and would add a repeated one up twice. */
    for (size_t i = 0; i < list->count; i++)
        if (!strcmp(list->items[i].text, item->text))
            return 0;

    struct algprof_interval *items = grow(list->items, list->count, sizeof *items);
    if (!items)
        return algprof_source_fail_errno(item->source, ENOMEM);
    list->items = items;
    return algprof_interval_parse(&items[list->count++], item->text, item->source);
}

static void clear_intervals(void *value)
{
    struct algprof_interval_list *list = value;

    for (size_t i = 0; i < list->count; i++)
        algprof_interval_release(&list->items[i]);
    free(list->items);
    *list = (struct algprof_interval_list){0};
}

static void write_intervals(const void *value, FILE *out)
{
    const struct algprof_interval_list *list = value;

    fputc('[', out);
    for (size_t i = 0; i < list->count; i++)
        write_quoted(out, i, list->items[i].text);
    fputc(']', out);
}

/* Moves past a decimal number and the blanks after it. False if there is none, or it is too big. */
static bool scan_number(const char **text, uint64_t *number)
{
    const char *digit = *text;

    for (*number = 0; algprof_is_digit(*digit); digit++) {
        if (*number > (UINT64_MAX - (uint64_t)(*digit - '0')) / 10)
            return false;
        *number = *number * 10 + (uint64_t)(*digit - '0');
    }
    if (digit == *text)
        return false;
    *text = algprof_skip_blanks(digit);
    return true;
}

static bool scan_span(const char *text, struct algprof_number_span *span)
{
    uint32_t dash = 0;

    if (!scan_number(&text, &span->first))
        return false;
    span->last = span->first;
    if (!*text)
        return true;

    text = algprof_skip_blanks(text + algprof_utf8_decode(text, &dash));
    if (dash != '-' && (dash < 0x2010 || dash > 0x2014) && dash != 0x2212)
        return false;
    span->last = UINT64_MAX;
    return !*text || (scan_number(&text, &span->last) && !*text);
}

static int take_span(void *value, const struct algprof_item *item)
{
    struct algprof_event_list *list = value;
    struct algprof_number_span span = {ALL_EVENTS, UINT64_MAX};

    if (!algprof_text_equal_any_case(item->text, "all")) {
        if (!scan_span(item->text, &span))
            return refuse(item, "expected 'all', or events and ranges such as 5, 10-20, 100-");
        if (span.first == 0)
            return refuse(item, "events are numbered from 1");
        if (span.last < span.first)
            return refuse(item, "the range ends before it starts");
    }

    struct algprof_number_span *items = grow(list->items, list->count, sizeof *items);
    if (!items)
        return algprof_source_fail_errno(item->source, ENOMEM);
    list->items = items;
    items[list->count++] = span;
    return 0;
}

static void clear_spans(void *value)
{
    struct algprof_event_list *list = value;

    free(list->items);
    *list = (struct algprof_event_list){0};
}

void algprof_event_list_simplify(struct algprof_event_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].first == ALL_EVENTS)
            clear_spans(list);
}

static void write_spans(const void *value, FILE *out)
{
    const struct algprof_event_list *list = value;

    if (list->count == 0)
        fputs("all", out);
    for (size_t i = 0; i < list->count; i++) {
        struct algprof_number_span span = list->items[i];
        fprintf(out, "%s%" PRIu64, i > 0 ? ", " : "", span.first);
        if (span.last == UINT64_MAX)
            fputc('-', out);
        else if (span.last != span.first)
            fprintf(out, "-%" PRIu64, span.last);
    }
}

static int take_boolean(void *value, const struct algprof_item *item)
{
    if (algprof_text_to_boolean(item->text, value))
        return 0;
    return refuse(item, "expected true or false, yes or no, on or off, 1 or 0");
}

static void write_boolean(const void *value, FILE *out)
{
    fputs(*(const bool *)value ? "True" : "False", out);
}

static int take_number(void *value, const struct algprof_item *item)
{
    const char *text = item->text + (*item->text == '+');

    if (scan_number(&text, value) && !*text)
        return 0;
    return refuse(item, "expected a whole number, 0 or more, that fits 64 bits");
}

static void write_number(const void *value, FILE *out)
{
    fprintf(out, "%" PRIu64, *(const uint64_t *)value);
}

static int take_threads(void *value, const struct algprof_item *item)
{
    *(bool *)value = algprof_text_equal_any_case(item->text, "all");
    if (*(bool *)value || algprof_text_equal_any_case(item->text, "own"))
        return 0;
    return refuse(item, "expected 'own' or 'all'");
}

static void write_threads(const void *value, FILE *out)
{
    fputs(*(const bool *)value ? "all" : "own", out);
}

static const char *const io_scopes[] = {
    [ALGPROF_IO_AUTO] = "auto", [ALGPROF_IO_WINDOWS] = "windows", [ALGPROF_IO_JOB] = "job"};

static int take_io_scope(void *value, const struct algprof_item *item)
{
    for (enum algprof_io_scope scope = ALGPROF_IO_AUTO; scope <= ALGPROF_IO_JOB; scope++) {
        if (algprof_text_equal_any_case(item->text, io_scopes[scope]) ||
            (scope == ALGPROF_IO_WINDOWS && algprof_text_equal_any_case(item->text, "window"))) {
            *(enum algprof_io_scope *)value = scope;
            return 0;
        }
    }
    return refuse(item, "expected 'windows', 'job' or 'auto'");
}

static void write_io_scope(const void *value, FILE *out)
{
    fputs(io_scopes[*(const enum algprof_io_scope *)value], out);
}

/* K, KB and KiB all mean 1,024. */
static int take_size(void *value, const struct algprof_item *item)
{
    static const char units[] = "KMGkmg";
    const char *text = item->text;
    uint64_t number = 0;
    bool has_number = scan_number(&text, &number);
    const char *unit = *text ? strchr(units, *text) : NULL;
    int shift = unit ? 10 * (1 + (int)(unit - units) % 3) : 0;

    text += unit != NULL;
    if (!has_number || number > UINT64_MAX >> shift ||
        (*text && !algprof_text_equal_any_case(text, "B") &&
         !(unit && algprof_text_equal_any_case(text, "iB"))))
        return refuse(item,
                      "expected a whole number of bytes, perhaps with K, M or G, such as 64M");
    *(uint64_t *)value = number << shift;
    return 0;
}

enum {
    MILLIONTHS_IN_PER_CENT = 10000,
    WHOLE = 100 * MILLIONTHS_IN_PER_CENT,
};

/* By hand, since strtod follows the job's locale. A bare 0.02 could mean either 2% or 0.02%. */
static int take_share(void *value, const struct algprof_item *item)
{
    const char *text = item->text;
    uint64_t share = 0;

    if (algprof_text_equal_any_case(text, "none") || algprof_text_equal_any_case(text, "off")) {
        *(uint64_t *)value = ALGPROF_SHARE_NONE;
        return 0;
    }
    bool is_valid = scan_number(&text, &share) && share <= 100;
    share *= MILLIONTHS_IN_PER_CENT;
    if (*text == '.')
        for (uint64_t unit = MILLIONTHS_IN_PER_CENT; algprof_is_digit(*++text);)
            share += (uint64_t)(*text - '0') * (unit /= 10);
    text += strspn(text, " ");
    bool is_clear = !strcmp(text, "%") || (!*text && share % MILLIONTHS_IN_PER_CENT == 0);
    if (!is_valid || !is_clear || share > WHOLE)
        return refuse(item, "expected a percentage up to 100, such as 2% or 0.5%, or 'none'");
    *(uint64_t *)value = share;
    return 0;
}

static void write_share(const void *value, FILE *out)
{
    uint64_t share = *(const uint64_t *)value;
    uint64_t rest = share % MILLIONTHS_IN_PER_CENT;

    if (share == ALGPROF_SHARE_NONE) {
        fputs("none", out);
        return;
    }
    fprintf(out, "%" PRIu64 "%s", share / MILLIONTHS_IN_PER_CENT, rest ? "." : "");
    for (uint64_t unit = MILLIONTHS_IN_PER_CENT / 10; rest > 0; rest %= unit, unit /= 10)
        fprintf(out, "%" PRIu64, rest / unit);
    fputc('%', out);
}

static const struct algprof_type types[] = {
    [ALGPROF_SETTING_PATTERNS] = {"PATTERN,...", false, algprof_take_pattern, clear_texts,
                                  write_texts},
    [ALGPROF_SETTING_INTERVALS] = {"POINT[:POINT],...", false, take_interval, clear_intervals,
                                   write_intervals},
    [ALGPROF_SETTING_NAMES] = {"NAME,...", false, take_name, clear_texts, write_texts},
    [ALGPROF_SETTING_EVENTS] = {"N[-[M]],...", true, take_span, clear_spans, write_spans},
    [ALGPROF_SETTING_BOOLEAN] = {"true|false", true, take_boolean, NULL, write_boolean},
    [ALGPROF_SETTING_NUMBER] = {"N", true, take_number, NULL, write_number},
    [ALGPROF_SETTING_THREADS] = {"own|all", true, take_threads, NULL, write_threads},
    [ALGPROF_SETTING_DISPATCHERS] = {"PATTERN(_,component,hook),...", false, take_dispatcher,
                                     clear_texts, write_texts},
    [ALGPROF_SETTING_IO_SCOPE] = {"windows|job|auto", true, take_io_scope, NULL, write_io_scope},
    [ALGPROF_SETTING_SIZE] = {"N[K|M|G]", true, take_size, NULL, write_number},
    [ALGPROF_SETTING_SHARE] = {"N%|none", true, take_share, NULL, write_share},
};

const struct algprof_type *algprof_type_of(const struct algprof_setting *setting)
{
    return &types[setting->type];
}
