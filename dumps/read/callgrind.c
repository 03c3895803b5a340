/* SPDX-License-Identifier: MIT */
#include "dumps/read/callgrind.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "dumps/format.h"
#include "dumps/model/limits.h"
#include "dumps/read/callgrind_end.h"

#define BLANKS " \t"
#define NOT_A_PROFILE "this is not a callgrind, cachegrind, TAU or PerfDBF profile"

struct reader {
    struct source *source;
    struct part part;
    struct body body;
    struct signs signs;

    /* Of the current part. */
    bool has_header;
    bool has_body;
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

static void finish_part(struct reader *reader, bool ends_file)
{
    struct signs *signs = &reader->signs;
    if (!begin_body(reader))
        return;
    body_flush(&reader->body);
    end_check_part(signs, &reader->body, ends_file);
    part_finish(&reader->part);
    reader->body.of_part = (struct tally){0};
    reader->has_header = false;
    reader->has_body = false;
    signs->has_earlier_part = true;
    signs->has_totals = false;
    signs->has_summary = false;
    signs->has_summary_in_function = false;
}

/* Functions are noted only for writers that do not mark the end of their files. */
static void note_writer(struct reader *reader, enum writer writer)
{
    reader->signs.writer = writer;
    reader->body.notes_functions = writer != WRITER_CALLGRIND && writer != WRITER_XDEBUG;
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
    /* Old versions of Xdebug have no creator:, but their own version here. */
    if (text_equal(value, "0.9.6"))
        note_writer(reader, WRITER_XDEBUG);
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
        note_writer(reader, WRITER_CALLGRIND);
    else if (text_after(value, "xdebug") != NULL)
        note_writer(reader, WRITER_XDEBUG);
    else if (text_equal(value, "yappi"))
        note_writer(reader, WRITER_YAPPI);
    else if (text_after(value, "pprofile") != NULL)
        note_writer(reader, WRITER_PPROFILE);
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
    reader->signs.describes_caches = true;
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
    /* pprof writes no creator: line. Its second line names one event, such as "cpu(ms)". */
    else if (reader->source->line_number == 2 && reader->body.position_count == 2 &&
             part->columns.count == 1 && strchr(value, '(') != NULL)
        note_writer(reader, WRITER_PPROF);
}

static void read_summary(struct reader *reader, char *value)
{
    struct signs *signs = &reader->signs;
    /* Callgrind's own summary can underflow, so a bad one is no error. */
    uint64_t first = 0;
    value[strcspn(value, BLANKS)] = '\0';
    signs->summary = text_to_number(value, &first) && first <= INT64_MAX ? (cost_t)first : 0;
    signs->has_summary = true;
    signs->has_summary_in_function = signs->awaits_cost;
}

static void check_sums(struct reader *reader, const char *key, const char *value)
{
    struct part *part = &reader->part;
    cost_t totals[PROFILE_MAX_METRICS];
    if (!begin_body(reader) || !body_parse_costs(part, value, totals))
        return;
    body_flush(&reader->body);
    reader->signs.has_totals = true;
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
    if (!reader->has_body && reader->signs.writer != WRITER_CALLGRIND)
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
    if (text_equal(key, "summary") && reader->has_body &&
        end_may_be_cachegrinds(&reader->signs, &reader->body)) {
        check_sums(reader, key, value);
        return;
    }
    reader->signs.is_beyond_cachegrind |=
        !text_equal(key, "desc") && !text_equal(key, "cmd") && !text_equal(key, "events");
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (!text_equal(key, headers[i].key))
            continue;
        if (headers[i].starts_part && reader->has_body)
            finish_part(reader, false);
        reader->has_header = true;
        headers[i].read(reader, value + strspn(value, BLANKS));
    }
}

static void read_record(struct reader *reader, char *line)
{
    /* These can be most of a dump, so they must not slow down a report that needs no paths. */
    if (reader->part.is_own && !profile_keeps(reader->part.profile, BY_PATH) &&
        (text_after(line, "path\t") != NULL || text_after(line, "frame\t") != NULL))
        return;
    /* A very common record, and one that leaves the section as it is. */
    if (!text_equal(line, "open"))
        body_flush(&reader->body);
    const char *inclusive = reader->part.is_own ? text_after(line, "inclusive\t") : NULL;
    if (inclusive != NULL && begin_body(reader))
        body_read_inclusive(&reader->body, inclusive);
    else if (begin_body(reader))
        part_read_record(&reader->part, line);
    note_writer(reader, WRITER_CALLGRIND);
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
    reader->signs.is_beyond_cachegrind |=
        reader->has_body ? line[0] != 'f' : !text_equal(line, "fl");
    if (!reader->has_body)
        reader->signs.starts_with_bare_file =
            strchr(end + 1, '/') == NULL && !text_equal(end + 1, "???");
    if (begin_body(reader)) {
        body_read_assignment(&reader->body, line, end + 1);
        reader->signs.awaits_cost = true;
    }
}

/* Xdebug puts a banner before each profile that it appends to a file. */
static void read_banner(struct reader *reader)
{
    if (reader->has_body)
        finish_part(reader, false);
    reader->has_header = true;
    note_writer(reader, WRITER_XDEBUG);
}

static void read_line(struct reader *reader, char *line)
{
    static const char record_prefix[] = FORMAT_DUMP_RECORD "\t";
    while (*line == ' ' || *line == '\t')
        line++;
    char first = *line;
    if ((first >= '0' && first <= '9') || first == '+' || first == '-' || first == '*') {
        if (reader->signs.has_totals)
            source_fail(reader->source, "the file is corrupt: costs follow totals:");
        else if (begin_body(reader))
            body_read_costs(&reader->body, line);
        reader->signs.awaits_cost = false;
    } else if (first == '#' || first == '\0') {
        reader->signs.is_beyond_cachegrind |= !reader->signs.has_totals;
        if (text_after(line, record_prefix) != NULL)
            read_record(reader, line + strlen(record_prefix));
    } else if (reader->body.call_is_pending) {
        source_fail(reader->source, "the file is corrupt: calls= has no cost line");
    } else if (first == '=' && text_after(line, "==== NEW PROFILING FILE") != NULL) {
        read_banner(reader);
    } else {
        read_keyed_line(reader, line);
    }
    reader->signs.ends_with_blank_line = first == '\0';
}

/* A last line without its newline may have lost digits, unless it is one that gets checked.
 * yappi never writes the last newline. */
static void read_fragment(struct reader *reader, char *line)
{
    reader->source->line_number++;
    bool is_before_events = reader->part.columns.count == 0 && text_after(line, "events:") == NULL;
    if (text_after(line, "totals:") != NULL || text_after(line, "summary:") != NULL ||
        is_before_events || reader->signs.writer == WRITER_YAPPI)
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
    if (!reader->source->failed)
        finish_part(reader, true);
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
