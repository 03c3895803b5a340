/* SPDX-License-Identifier: MIT */
#include "cli/render/path_rows.h"

#include <stdlib.h>

#include "analysis/views/cycles.h"
#include "analysis/views/path_names.h"
#include "base/escape.h"
#include "base/text.h"
#include "cli/common/json.h"

enum {
    WRITE_SIZE = 64 * 1024,
    LOOK_AHEAD = 8,
};

struct writer {
    const struct view *view;
    struct cycle_model cycles;
    struct path_namer namer;
    uint32_t ahead[LOOK_AHEAD]; /* for each of the next rows, how far prefetch() has got */
    struct buffer out;
    char *keys[PROFILE_MAX_METRICS]; /* what stands before each cost in JSON */
};

static void add_text(struct writer *writer, const char *text)
{
    buffer_add(&writer->out, text, strlen(text));
}

/* printf() would take most of the report's time. */
static void add_number(struct writer *writer, const char *before, int64_t number)
{
    char digits[sizeof "-9223372036854775808"];
    char *start = digits + sizeof digits;
    uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        *--start = (char)('0' + size % 10);
    while ((size /= 10) != 0);
    if (number < 0)
        *--start = '-';
    add_text(writer, before);
    buffer_add(&writer->out, start, (size_t)(digits + sizeof digits - start));
}

static int64_t calls_of(const struct entry *row)
{
    return row->count <= INT64_MAX ? (int64_t)row->count : INT64_MAX;
}

/* In order of cost, the rows are all over memory. Each call fetches one more frame of each. */
static void prefetch(struct writer *writer, size_t index)
{
    const struct view *view = writer->view;
    const struct name_step *steps = writer->namer.steps;
    for (size_t i = 0; i < LOOK_AHEAD; i++) {
        uint32_t *row = &writer->ahead[i];
        if (steps[*row].parent != NOT_FOUND)
            *row = steps[*row].parent;
        if (i == index % LOOK_AHEAD && index + LOOK_AHEAD < view->count) {
            *row = view->order[index + LOOK_AHEAD];
            __builtin_prefetch(table_at(&view->rows, *row));
            __builtin_prefetch(&writer->namer.lengths[*row]);
        }
        __builtin_prefetch(&steps[*row]);
    }
}

static void write_rows(struct writer *writer, char *(*escape)(const char *frame),
                       void (*add_row)(struct writer *writer, size_t index), FILE *stream)
{
    const struct view *view = writer->view;
    writer->cycles = cycle_model_for(view->profile);
    path_namer_init(&writer->namer, view->profile, &view->rows, escape);
    for (size_t i = 0; i < view->count && !ferror(stream); i++) {
        prefetch(writer, i);
        add_row(writer, i);
        if (writer->out.size >= WRITE_SIZE || i + 1 == view->count) {
            fwrite(writer->out.bytes, 1, writer->out.size, stream);
            writer->out.size = 0;
        }
    }
    path_namer_release(&writer->namer);
    free(writer->out.bytes);
}

/* Without the quotes around it. */
static char *escape_in_json(const char *text)
{
    json_t *value = json_of_text(text);
    char *quoted = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    char *inside = text_format("%.*s", (int)strlen(quoted) - 2, quoted + 1);
    free(quoted);
    json_decref(value);
    return inside;
}

static void add_json_costs(struct writer *writer, const char *before, const cost_t *costs)
{
    add_text(writer, before);
    for (size_t i = 0; i < writer->view->rows.width; i++)
        add_number(writer, writer->keys[i], costs[i]);
    add_text(writer, "}");
}

static void add_json_row(struct writer *writer, size_t index)
{
    struct entry *row = table_at(&writer->view->rows, writer->view->order[index]);
    const cost_t *inclusive = table_inclusive(&writer->view->rows, row);
    add_text(writer, index > 0 ? ",\n  {\"name\": \"" : "\n  {\"name\": \"");
    path_namer_add(&writer->namer, writer->view->order[index], &writer->out);
    add_number(writer, "\", \"calls\": ", calls_of(row));
    add_json_costs(writer, ", \"self\": {", row->self);
    add_json_costs(writer, ", \"inclusive\": {", inclusive);
    if (writer->cycles.applies) {
        add_number(writer, ", \"estimated_cycles\": {\"self\": ",
                   cycle_estimate(&writer->cycles, row->self));
        add_number(writer, ", \"inclusive\": ", cycle_estimate(&writer->cycles, inclusive));
        add_text(writer, "}");
    }
    add_text(writer, "}");
}

void render_path_rows_json(const struct view *view, FILE *stream)
{
    const struct names *metrics = &view->profile->metrics;
    struct writer writer = {.view = view};
    for (size_t i = 0; i < metrics->count; i++) {
        char *name = escape_in_json(metrics->texts[i]);
        writer.keys[i] = text_format("%s\"%s\": ", i > 0 ? ", " : "", name);
        free(name);
    }
    write_rows(&writer, escape_in_json, add_json_row, stream);
    for (size_t i = 0; i < metrics->count; i++)
        free(writer.keys[i]);
}

static char *escape_in_csv(const char *text)
{
    return text_replace(escape_terminal(text), "\"", "\"\"");
}

static void add_csv_row(struct writer *writer, size_t index)
{
    struct entry *row = table_at(&writer->view->rows, writer->view->order[index]);
    struct buffer *out = &writer->out;
    add_text(writer, "\"");
    size_t start = out->size;
    path_namer_add(&writer->namer, writer->view->order[index], out);
    add_text(writer, "\"");
    if (escape_is_formula((const char *)out->bytes + start)) {
        buffer_reserve(out, 1);
        memmove(out->bytes + start + 1, out->bytes + start, out->size++ - start);
        out->bytes[start] = '\'';
    }
    add_number(writer, ",", calls_of(row));
    for (size_t i = 0; i < 2 * writer->view->rows.width; i++)
        add_number(writer, ",", row->self[i]);
    if (writer->cycles.applies) {
        add_number(writer, ",", cycle_estimate(&writer->cycles, row->self));
        add_number(writer, ",",
                   cycle_estimate(&writer->cycles, table_inclusive(&writer->view->rows, row)));
    }
    add_text(writer, "\n");
}

void render_path_rows_csv(const struct view *view, FILE *stream)
{
    write_rows(&(struct writer){.view = view}, escape_in_csv, add_csv_row, stream);
}
