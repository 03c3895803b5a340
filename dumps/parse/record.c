/* SPDX-License-Identifier: MIT */
#include "dumps/parse/record.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

bool columns_add(struct columns *columns, struct profile *profile, const char *name,
                 struct source *source)
{
    uint32_t metric = profile_add_metric(profile, name);
    if (metric == NOT_FOUND)
        return source_fail(source, "more than %d metrics", PROFILE_MAX_METRICS);
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->metrics[i] == metric)
            return source_fail(source, "the metric %.100s is named twice", name);
    }
    columns->metrics[columns->count++] = metric;
    return true;
}

struct record record_start(struct source *source, char *line)
{
    const char *kind = strsep(&line, "\t");
    return (struct record){source, kind, line};
}

void records_open(struct source *source, const char *path, struct record_format format,
                  struct read_error *error)
{
    source_open(source, path, 0, error);
    char *line = source_line(source);
    if (line == NULL)
        return;
    struct record record = record_start(source, line);
    if (text_equal(record.kind, format.magic))
        record_version(&record, format.name, format.version);
    else
        source_fail(source, "this is not %s", format.description);
}

static bool is_hex_escape(const char *text)
{
    return text[0] == '\\' && text[1] == 'x' && isxdigit((unsigned char)text[2]) &&
           isxdigit((unsigned char)text[3]) && (text[2] != '0' || text[3] != '0');
}

static void unescape(char *text)
{
    char *out = text;
    while (*text != '\0') {
        if (is_hex_escape(text)) {
            const char digits[] = {text[2], text[3], '\0'};
            *out++ = (char)strtol(digits, NULL, 16);
            text += 4;
        } else {
            *out++ = *text;
            text += text[0] == '\\' && text[1] == '\\' ? 2 : 1;
        }
    }
    *out = '\0';
}

static char *next_field(struct record *record)
{
    char *field = record->rest;
    if (field == NULL) {
        source_fail(record->source, "the %.40s record has too few fields", record->kind);
        return NULL;
    }
    char *end = strchrnul(field, '\t');
    record->rest = *end == '\t' ? end + 1 : NULL;
    *end = '\0';
    return field;
}

const char *record_text(struct record *record)
{
    char *field = next_field(record);
    if (field == NULL)
        return "";
    unescape(field);
    return field;
}

uint64_t record_number(struct record *record)
{
    const char *field = next_field(record);
    uint64_t number = 0;
    if (field == NULL || (text_to_number(field, &number) && number <= INT64_MAX))
        return number;
    source_fail(record->source, "the %.40s record has '%.40s' where a number belongs", record->kind,
                field);
    return 0;
}

void record_costs(struct record *record, const struct columns *columns, cost_t *costs, size_t width)
{
    memset(costs, 0, width * sizeof *costs);
    if (columns->count == 0)
        source_fail(record->source, "costs come before the names of the metrics");
    for (size_t i = 0; i < columns->count; i++)
        costs[columns->metrics[i]] = (cost_t)record_number(record);
}

static cost_t record_signed(struct record *record)
{
    bool is_negative = record->rest != NULL && record->rest[0] == '-';
    if (is_negative)
        record->rest++;
    return (is_negative ? -1 : 1) * (cost_t)record_number(record);
}

struct heap_figures record_heap_figures(struct record *record)
{
    struct heap_figures figures;
    figures.self[HEAP_PEAK] = (cost_t)record_number(record);
    figures.self[HEAP_KEPT] = record_signed(record);
    figures.inclusive[HEAP_PEAK] = (cost_t)record_number(record);
    figures.inclusive[HEAP_KEPT] = record_signed(record);
    return figures;
}

uint32_t record_process(struct record *record, struct profile *profile)
{
    const char *run = record_text(record);
    const char *host = record_text(record);
    uint64_t pid = record_number(record);
    uint64_t image = record_number(record);
    return profile_add_process(profile, run, host, pid, image);
}

void record_define_component(struct record *record, struct table *ids, struct profile *profile)
{
    struct key key = {.detail = record_number(record)};
    const char *name = record_text(record);
    const char *hook = record_text(record);
    table_entry(ids, key)->count = profile_add_component(profile, name, hook);
}

uint32_t record_component(struct record *record, const struct table *ids)
{
    struct key key = {.detail = record_number(record)};
    uint32_t index = table_find(ids, key);
    if (index != NOT_FOUND)
        return (uint32_t)table_at(ids, index)->count;
    if (key.detail != 0)
        source_fail(record->source, "component %" PRIu64 " was never defined", key.detail);
    return COMPONENT_NONE;
}

bool record_version(struct record *record, const char *what, uint64_t known)
{
    uint64_t version = record_number(record);
    if (version > known)
        source_fail(record->source,
                    "%s format version %" PRIu64 " is newer than version %" PRIu64
                    ", which this algprof reads; use a newer algprof",
                    what, version, known);
    return !record->source->failed;
}
