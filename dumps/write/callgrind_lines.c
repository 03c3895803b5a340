/* SPDX-License-Identifier: MIT */
#include "dumps/write/callgrind_lines.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "dumps/format.h"

static const struct function root = {FORMAT_NODE_OBJECT, NAME_UNKNOWN, "(root)"};

void lines_init(struct callgrind_lines *out, const struct export_job *job, FILE *stream)
{
    *out = (struct callgrind_lines){
        .stream = stream, .profile = job->profile, .column_count = job->metric_count};
    uint32_t instructions = names_find(&job->profile->metrics, "Ir");
    /* Viewers sort by the first column, and some take it for Ir. */
    for (size_t i = 0; i < job->metric_count; i++) {
        size_t at = i;
        for (; at > 0 && job->metrics[i] == instructions; at--)
            out->columns[at] = out->columns[at - 1];
        out->columns[at] = job->metrics[i];
    }
}

void lines_release(struct callgrind_lines *out)
{
    names_release(&out->objects);
    names_release(&out->files);
    table_release(&out->functions);
    table_release(&out->inlinings);
}

static void put(struct callgrind_lines *out, const char *prefix, const char *text,
                algprof_escape_test *is_reserved)
{
    char *escaped = export_escape(text, is_reserved);
    fprintf(out->stream, "%s%s", prefix, escaped);
    free(escaped);
}

void lines_text(struct callgrind_lines *out, const char *prefix, const char *text)
{
    put(out, prefix, text, NULL);
    fputc('\n', out->stream);
}

static bool is_space(const struct algprof_character *character)
{
    return character->code == ' ';
}

void lines_events(struct callgrind_lines *out)
{
    fputs("events:", out->stream);
    for (size_t i = 0; i < out->column_count; i++)
        put(out, " ", out->profile->metrics.texts[out->columns[i]], is_space);
    fputc('\n', out->stream);
}

void lines_costs(struct callgrind_lines *out, char separator, const cost_t *costs)
{
    for (size_t i = 0; i < out->column_count; i++)
        fprintf(out->stream, "%c%" PRId64, separator, costs[out->columns[i]]);
    fputc('\n', out->stream);
}

static void write_id(struct callgrind_lines *out, const char *key, uint32_t id, bool is_new,
                     const char *text)
{
    fprintf(out->stream, "%s=(%" PRIu32 ")", key, id + 1);
    if (is_new)
        put(out, " ", text[0] != '\0' ? text : NAME_UNKNOWN, NULL);
    fputc('\n', out->stream);
}

static void write_name(struct callgrind_lines *out, const char *key, struct names *known,
                       const char *text)
{
    size_t count = known->count;
    uint32_t id = names_add(known, text);
    write_id(out, key, id, id == count, text);
}

/* KCachegrind ties an id to the object and file that it first came with, so namesakes get two. */
static void write_function_name(struct callgrind_lines *out, const char *key,
                                struct function function)
{
    size_t count = out->functions.count;
    struct key place = {names_find(&out->objects, function.object),
                        names_find(&out->files, function.file),
                        names_find(&out->profile->names, function.name)};
    uint32_t id = table_intern(&out->functions, place);
    write_id(out, key, id, id == count, function.name);
}

void lines_function(struct callgrind_lines *out, uint32_t function)
{
    out->current = function == LINES_ROOT ? root : profile_function(out->profile, function);
    out->current_file = out->current.file;
    out->inlining = INLINING_NONE;
    fputc('\n', out->stream);
    write_name(out, "ob", &out->objects, out->current.object);
    write_name(out, "fl", &out->files, out->current.file);
    write_function_name(out, "fn", out->current);
}

static bool is_free(const struct callgrind_lines *out, const cost_t *costs)
{
    for (size_t i = 0; i < out->column_count; i++) {
        if (costs[out->columns[i]] != 0)
            return false;
    }
    return true;
}

static void define_inlining(struct callgrind_lines *out, uint32_t number)
{
    size_t count = out->inlinings.count;
    if (number == INLINING_NONE ||
        table_intern(&out->inlinings, (struct key){.subject = number}) < count)
        return;
    struct inlining inlining = inlining_at(out->profile, number);
    define_inlining(out, inlining.parent);
    fprintf(out->stream, FORMAT_DUMP_RECORD "\tinline\t%" PRIu32 "\t%" PRIu32, number,
            inlining.parent);
    lines_field(out, profile_name(out->profile, inlining.function));
    lines_field(out, profile_name(out->profile, inlining.file));
    fprintf(out->stream, "\t%" PRIu32 "\n", inlining.line);
}

static void write_inlining(struct callgrind_lines *out, const char *record, uint32_t number)
{
    define_inlining(out, number);
    fprintf(out->stream, FORMAT_DUMP_RECORD "\t%s\t%" PRIu32 "\n", record, number);
}

static void change_file(struct callgrind_lines *out, uint32_t file)
{
    const char *path = file != NOT_FOUND ? profile_name(out->profile, file) : out->current.file;
    if (!text_equal(path, out->current_file))
        write_name(out, text_equal(path, out->current.file) ? "fe" : "fi", &out->files, path);
    out->current_file = path;
}

void lines_call(struct callgrind_lines *out, struct site site, uint32_t callee, uint64_t count,
                const cost_t *costs)
{
    if (count == 0 && is_free(out, costs))
        return;
    change_file(out, site.file);
    if (site.inlining != INLINING_NONE)
        write_inlining(out, "from", site.inlining);
    /* callgrind_annotate takes the cost of calls=0 for self cost. */
    if (count == 0)
        fputs(FORMAT_DUMP_RECORD "\topen\n", out->stream);
    struct function function = profile_function(out->profile, callee);
    if (!text_equal(function.object, out->current.object))
        write_name(out, "cob", &out->objects, function.object);
    if (!text_equal(function.file, out->current_file))
        write_name(out, "cfi", &out->files, function.file);
    write_function_name(out, "cfn", function);
    fprintf(out->stream, "calls=%" PRIu64 " 0\n%" PRIu32, count > 0 ? count : 1, site.line);
    lines_costs(out, ' ', costs);
}

void lines_self(struct callgrind_lines *out, struct site site, const cost_t *costs)
{
    if (is_free(out, costs))
        return;
    change_file(out, site.file);
    if (site.inlining != out->inlining)
        write_inlining(out, "in", site.inlining);
    out->inlining = site.inlining;
    fprintf(out->stream, "%" PRIu32, site.line);
    lines_costs(out, ' ', costs);
}

static bool is_backslash(const struct algprof_character *character)
{
    return character->code == '\\';
}

void lines_field(struct callgrind_lines *out, const char *text)
{
    put(out, "\t", text, is_backslash);
}

void lines_end_record(struct callgrind_lines *out, uint64_t number, const cost_t *costs)
{
    cost_t positive[PROFILE_MAX_METRICS];
    for (size_t i = 0; i < out->profile->metrics.count; i++)
        positive[i] = costs[i] > 0 ? costs[i] : 0;
    fprintf(out->stream, "\t%" PRIu64, number);
    lines_costs(out, '\t', positive);
}
