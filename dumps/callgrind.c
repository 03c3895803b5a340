/* SPDX-License-Identifier: MIT */
#include "dumps/callgrind.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "dumps/callgrind_body.h"
#include "dumps/format.h"
#include "dumps/limits.h"
#include "dumps/text.h"

#define BLANKS " \t"
#define NOT_A_PROFILE "this is not a callgrind, cachegrind, TAU or PerfDBF profile"

struct reader {
    struct source *source;
    struct part part;
    struct body body;
    const char *closing_key;   /* the line that this file's writer always ends a part with */
    bool omits_last_newline;   /* the writer does, so its absence says nothing */
    bool is_beyond_cachegrind; /* it has a line that cachegrind never writes */
    bool describes_caches;
    bool awaits_cost; /* names have been given since the last cost line */

    /* Of the current part. */
    bool has_header;
    bool has_body;
    bool has_totals;
    bool has_summary;
    bool is_closed;
    cost_t summary; /* of the first metric */
};

static bool begin_body(struct reader *reader)
{
    if (reader->has_body)
        return true;
    if (reader->part.columns.count == 0)
        return source_fail(reader->source, "no events: line so far; " NOT_A_PROFILE);
    part_begin_costs(&reader->part);
    reader->has_body = true;
    return true;
}

/* Cachegrind does not sign its files, but it always ends them with an exact summary. */
static bool may_be_cachegrind(const struct reader *reader)
{
    const struct part *part = &reader->part;
    return !reader->is_beyond_cachegrind && reader->body.compressed.count == 0 &&
           part->command[0] != '\0' && part->columns.count > 0 &&
           part->columns.metrics[0] == names_find(&part->profile->metrics, "Ir");
}

/* Writers let summary: differ a little from the sum, so it can only reveal a large loss. */
static void compare_with_summary(struct reader *reader)
{
    cost_t sum = reader->part.sum[reader->part.columns.metrics[0]];
    if (reader->has_summary && !reader->has_totals && reader->summary > 0 &&
        sum < reader->summary - reader->summary / 100)
        profile_warn(reader->part.profile,
                     "%s:%" PRIu64 ": the costs add up to %" PRId64 ", but summary: says %" PRId64
                     "; the file may be truncated",
                     reader->source->path, reader->source->line_number, sum, reader->summary);
}

/* Without the caches' descriptions, the same lines are also a whole file in callgrind's format. */
static void miss_cachegrind_summary(struct reader *reader)
{
    if (reader->describes_caches)
        source_fail(reader->source, "the file is truncated: it has no summary: line");
    else
        profile_warn(reader->part.profile,
                     "%s:%" PRIu64 ": there is no summary: line; if cachegrind wrote this file, "
                     "it is truncated",
                     reader->source->path, reader->source->line_number);
}

static void finish_part(struct reader *reader)
{
    if (!begin_body(reader))
        return;
    body_flush(&reader->body);
    if (reader->body.call_is_pending)
        source_fail(reader->source, "the file is truncated: calls= has no cost line");
    if (reader->part.is_own)
        reader->closing_key = "totals";
    if (may_be_cachegrind(reader) && !reader->has_totals)
        miss_cachegrind_summary(reader);
    if (reader->closing_key != NULL && !reader->is_closed)
        source_fail(reader->source, "the file is truncated: it has no %s: line",
                    reader->closing_key);
    if (reader->closing_key == NULL)
        compare_with_summary(reader);
    part_finish(&reader->part);
    reader->has_header = false;
    reader->has_body = false;
    reader->has_totals = false;
    reader->has_summary = false;
    reader->is_closed = false;
}

static uint64_t header_number(struct reader *reader, char *value)
{
    uint64_t number = 0;
    value[strcspn(value, BLANKS)] = '\0';
    if (!text_to_number(value, &number))
        source_fail(reader->source, "'%.40s' is not a number", value);
    return number;
}

static void read_version(struct reader *reader, char *value)
{
    /* Old versions of Xdebug put their own here, such as 0.9.6. */
    value[strcspn(value, ".")] = '\0';
    uint64_t version = header_number(reader, value);
    if (version > 1)
        source_fail(reader->source,
                    "callgrind format version %" PRIu64
                    " is newer than version 1, which this algprof reads",
                    version);
}

static void read_creator(struct reader *reader, char *value)
{
    if (text_after(value, "callgrind-") != NULL || text_after(value, "algprof") != NULL)
        reader->closing_key = "totals";
    else if (text_after(value, "xdebug") != NULL)
        reader->closing_key = "summary";
    reader->omits_last_newline = text_equal(value, "yappi");
}

static void read_pid(struct reader *reader, char *value)
{
    reader->part.pid = header_number(reader, value);
}

static void read_part_number(struct reader *reader, char *value)
{
    reader->part.number = header_number(reader, value);
}

static void read_thread(struct reader *reader, char *value)
{
    reader->part.thread = header_number(reader, value);
    if (reader->part.thread > LIMIT_WORKER_ID)
        source_fail(reader->source, "the thread's number is above %d", LIMIT_WORKER_ID);
}

static void read_command(struct reader *reader, char *value)
{
    reader->part.command = names_keep(&reader->part.profile->names, value);
    profile_note_setup(reader->part.profile, SETUP_COMMAND, value);
}

/* From "SIZE B, LINE B, WAYS-way associative" to the form of the options. */
static void read_geometry(struct reader *reader, const char *cache, const char *text)
{
    unsigned long numbers[3] = {0};
    reader->describes_caches = true;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        char *end = NULL;
        numbers[i] = strtoul(text + strcspn(text, "0123456789"), &end, 10);
        text = end;
    }
    char *geometry =
        text_format("%lu,%lu,%lu", numbers[0], numbers[2] ? numbers[2] : 1, numbers[1]);
    if (numbers[0] != 0)
        profile_note_setup(reader->part.profile, cache, geometry);
    free(geometry);
}

static void read_description(struct reader *reader, char *value)
{
    static const char *const caches[] = {"I1", "D1", "LL"};
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        const char *rest = text_after(value, caches[i]);
        if (rest != NULL && text_after(rest, " cache:") != NULL)
            read_geometry(reader, caches[i], rest);
    }

    const char *causes = text_after(value, "Trigger:");
    if (causes != NULL)
        reader->part.causes =
            names_keep(&reader->part.profile->names, causes + strspn(causes, BLANKS));
}

static void read_positions(struct reader *reader, char *value)
{
    struct body *body = &reader->body;
    char *rest = NULL;
    body->position_count = 0;
    body->line_position = BODY_MAX_POSITIONS;
    for (char *name = strtok_r(value, BLANKS, &rest); name; name = strtok_r(NULL, BLANKS, &rest)) {
        if (body->position_count == BODY_MAX_POSITIONS) {
            source_fail(reader->source, "more than %d positions", BODY_MAX_POSITIONS);
            return;
        }
        if (text_equal(name, "line"))
            body->line_position = body->position_count;
        body->position_count++;
    }
    if (body->position_count == 0)
        source_fail(reader->source, "positions: names none");
}

static void read_events(struct reader *reader, char *value)
{
    struct part *part = &reader->part;
    char *rest = NULL;
    part->columns.count = 0;
    for (char *name = strtok_r(value, BLANKS, &rest); name; name = strtok_r(NULL, BLANKS, &rest)) {
        if (!columns_add(&part->columns, part->profile, name, reader->source))
            return;
    }
    if (part->columns.count == 0)
        source_fail(reader->source, "events: names no metric");
}

static void read_summary(struct reader *reader, char *value)
{
    /* Callgrind's own summary can underflow, so a bad one is no error. */
    uint64_t first = 0;
    value[strcspn(value, BLANKS)] = '\0';
    reader->has_summary = text_to_number(value, &first) && first <= INT64_MAX;
    reader->summary = reader->has_summary ? (cost_t)first : 0;
}

static void check_sums(struct reader *reader, const char *key, const char *value)
{
    struct part *part = &reader->part;
    cost_t totals[PROFILE_MAX_METRICS];
    if (!begin_body(reader) || !body_parse_costs(part, value, totals))
        return;
    body_flush(&reader->body);
    reader->has_totals = true;
    for (size_t i = 0; i < part->profile->metrics.count; i++) {
        if (totals[i] != part->sum[i])
            source_fail(reader->source,
                        "the file is corrupt: %s: says %" PRId64
                        " %s, but the costs add up to %" PRId64,
                        key, totals[i], part->profile->metrics.texts[i], part->sum[i]);
    }
}

static void read_totals(struct reader *reader, char *value)
{
    /* Some writers put totals: in the header, where it is a summary. */
    if (!reader->has_body && reader->closing_key == NULL)
        read_summary(reader, value);
    else
        check_sums(reader, "totals", value);
}

static const struct header {
    const char *key;
    void (*read)(struct reader *reader, char *value);
    bool starts_part; /* if it follows a body */
} headers[] = {
    {"version", read_version, true},
    {"creator", read_creator, true},
    {"pid", read_pid, true},
    {"cmd", read_command, true},
    {"part", read_part_number, true},
    {"thread", read_thread, true},
    {"positions", read_positions, true},
    {"events", read_events, true},
    {"desc", read_description, false},
    {"summary", read_summary, false},
    {"totals", read_totals, false},
};

static void read_header(struct reader *reader, const char *key, char *value)
{
    if (text_equal(key, "summary") && reader->has_body && may_be_cachegrind(reader)) {
        check_sums(reader, key, value);
        return;
    }
    reader->is_beyond_cachegrind |=
        !text_equal(key, "desc") && !text_equal(key, "cmd") && !text_equal(key, "events");
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (!text_equal(key, headers[i].key))
            continue;
        if (headers[i].starts_part && reader->has_body)
            finish_part(reader);
        reader->has_header = true;
        headers[i].read(reader, value + strspn(value, BLANKS));
    }
    if (reader->closing_key != NULL && text_equal(key, reader->closing_key))
        reader->is_closed = true;
}

static void read_record(struct reader *reader, char *line)
{
    /* The commonest record by far, and one that leaves the section as it is. */
    if (!text_equal(line, "open"))
        body_flush(&reader->body);
    const char *inclusive = reader->part.is_own ? text_after(line, "inclusive\t") : NULL;
    if (inclusive != NULL && begin_body(reader))
        body_read_inclusive(&reader->body, inclusive);
    else if (begin_body(reader))
        part_read_record(&reader->part, line);
    reader->closing_key = "totals";
}

static void read_keyed_line(struct reader *reader, char *line)
{
    char *end = line;
    while ((*end >= 'a' && *end <= 'z') || (*end >= 'A' && *end <= 'Z') || *end == '_')
        end++;
    char separator = *end;
    if (end == line || (separator != '=' && separator != ':')) {
        source_fail(reader->source, "cannot read '%.40s': %s", line,
                    reader->part.columns.count > 0 ? "the file is corrupt" : NOT_A_PROFILE);
        return;
    }
    *end = '\0';
    if (separator == ':') {
        read_header(reader, line, end + 1);
        return;
    }
    reader->is_beyond_cachegrind |= reader->has_body ? line[0] != 'f' : !text_equal(line, "fl");
    if (begin_body(reader)) {
        body_read_assignment(&reader->body, line, end + 1);
        reader->awaits_cost = true;
    }
}

static void read_line(struct reader *reader, char *line)
{
    static const char record_prefix[] = FORMAT_DUMP_RECORD "\t";
    while (*line == ' ' || *line == '\t')
        line++;
    char first = *line;
    if ((first >= '0' && first <= '9') || first == '+' || first == '-' || first == '*') {
        if (reader->has_totals)
            source_fail(reader->source, "the file is corrupt: costs follow totals:");
        else if (begin_body(reader))
            body_read_costs(&reader->body, line);
        reader->awaits_cost = false;
    } else if (first == '#' || first == '\0') {
        reader->is_beyond_cachegrind |= !reader->has_totals;
        if (text_after(line, record_prefix) != NULL)
            read_record(reader, line + strlen(record_prefix));
    } else if (reader->body.call_is_pending) {
        source_fail(reader->source, "the file is corrupt: calls= has no cost line");
    } else if (first != '=' || text_after(line, "==== NEW PROFILING FILE") == NULL) {
        read_keyed_line(reader, line);
    }
}

/* A last line without its newline may have lost digits, unless it is one that gets checked. */
static void read_fragment(struct reader *reader, char *line)
{
    reader->source->line_number++;
    bool is_before_events = reader->part.columns.count == 0 && text_after(line, "events:") == NULL;
    if (text_after(line, "totals:") != NULL || text_after(line, "summary:") != NULL ||
        is_before_events || reader->omits_last_newline)
        read_line(reader, line);
    else if (line[strspn(line, BLANKS "\r")] != '\0')
        source_fail(reader->source, "the file is truncated: its last line has no end");
}

static void read_file(struct reader *reader)
{
    for (char *line = NULL; (line = source_line(reader->source)) != NULL;)
        read_line(reader, line);
    if (reader->source->fragment != NULL)
        read_fragment(reader, reader->source->fragment);
    if (reader->source->line_number == 0)
        source_fail(reader->source, "the file is empty");
    if (reader->part.columns.count == 0 && reader->has_header)
        source_fail(reader->source, "the file is truncated: it has no events: line");
    if (reader->awaits_cost && !reader->has_totals && !reader->body.call_is_pending)
        source_fail(reader->source, "the file is truncated: its last function has no cost line");
    if (!reader->source->failed)
        finish_part(reader);
}

bool callgrind_recognises(const char *head)
{
    if (text_after(head, "# callgrind format") != NULL)
        return true;
    for (const char *line = head; *line != '\0'; line += strspn(line, "\r\n" BLANKS)) {
        const char *events = text_after(line, "events:");
        if (events != NULL)
            return isalnum((unsigned char)events[strspn(events, BLANKS)]);
        if (strchr("#=\r\n", *line) == NULL &&
            line[strspn(line, "abcdefghijklmnopqrstuvwxyz")] != ':')
            return false;
        line += strcspn(line, "\n");
    }
    return false;
}

void callgrind_read(struct profile *profile, struct source *source)
{
    struct reader reader = {.source = source};
    part_init(&reader.part, profile, source);
    body_init(&reader.body, &reader.part);
    read_file(&reader);
    body_release(&reader.body);
    part_release(&reader.part);
}
