/* SPDX-License-Identifier: MIT */
#include <jansson.h>
#include <stdlib.h>

#include "analysis/cycles.h"
#include "cli/escape.h"
#include "cli/render.h"
#include "dumps/text.h"

enum {
    JSON_FORMAT_VERSION = 1
};

struct writer {
    FILE *stream;
    struct view *view;
    struct cycle_model cycles;
    json_t *metrics; /* their names */
};

static void *allocate(size_t size)
{
    return memory_resize(NULL, size, 1);
}

static json_t *text_value(const char *text)
{
    char *valid = escape_utf8(text);
    json_t *value = json_string(valid);
    free(valid);
    return value;
}

static json_t *count_value(uint64_t count)
{
    return json_integer(count <= INT64_MAX ? (json_int_t)count : INT64_MAX);
}

static json_t *names_value(const struct names *names)
{
    json_t *array = json_array();
    for (size_t i = 0; i < names->count; i++)
        json_array_append_new(array, text_value(names->texts[i]));
    return array;
}

static json_t *costs_value(const struct writer *writer, const cost_t *costs)
{
    json_t *object = json_object();
    for (size_t i = 0; i < json_array_size(writer->metrics); i++)
        json_object_set_new(object, json_string_value(json_array_get(writer->metrics, i)),
                            json_integer(costs[i]));
    return object;
}

static json_t *spread_value(const struct writer *writer, const struct row *row)
{
    const struct spread *spread = row->spread;
    json_t *object = json_object();
    json_object_set_new(object, "events", count_value(spread->events));
    json_object_set_new(object, "median", costs_value(writer, spread->median));
    json_object_set_new(object, "p95", costs_value(writer, spread->p95));
    json_object_set_new(object, "max", costs_value(writer, spread->max));
    json_object_set_new(object, "dearest_event", count_value(spread->dearest_event));
    json_object_set_new(object, "dearest_process", text_value(row->dearest_process));
    return object;
}

static json_t *row_value(const struct writer *writer, const struct row *row)
{
    const char *const *field_names = writer->view->kind->fields;
    json_t *object = json_object();
    json_object_set_new(object, "name", text_value(row->name));
    json_object_set_new(object, "calls", count_value(row->calls));
    json_object_set_new(object, "self", costs_value(writer, row->self));
    json_object_set_new(object, "inclusive", costs_value(writer, row->inclusive));
    for (size_t i = 0; field_names[i] != NULL; i++) {
        struct field field = row->fields[i];
        json_object_set_new(object, field_names[i],
                            field.text != NULL ? text_value(field.text)
                                               : count_value(field.number));
    }
    if (writer->cycles.applies)
        json_object_set_new(
            object, "estimated_cycles",
            json_pack("{sIsI}", "self", (json_int_t)cycle_estimate(&writer->cycles, row->self),
                      "inclusive", (json_int_t)cycle_estimate(&writer->cycles, row->inclusive)));
    if (row->spread != NULL)
        json_object_set_new(object, "per_event", spread_value(writer, row));
    return object;
}

/* Takes over the value. */
static void put(const struct writer *writer, const char *before, json_t *value)
{
    fputs(before, writer->stream);
    json_dumpf(value, writer->stream, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(value);
}

/* The outer object is written by hand, so that a million rows need not be in memory at once. */
void render_json(struct view *view, FILE *stream)
{
    const struct profile *profile = view->profile;
    json_set_alloc_funcs(allocate, free);
    struct writer writer = {stream, view, cycle_model_for(profile), names_value(&profile->metrics)};

    put(&writer, "{\"format\": ", json_integer(JSON_FORMAT_VERSION));
    put(&writer, ", \"view\": ", json_string(view->kind->name));
    put(&writer, ", \"incomplete\": ", json_boolean(profile->incomplete));
    put(&writer, ",\n \"metrics\": ", json_incref(writer.metrics));
    put(&writer, ",\n \"totals\": ", costs_value(&writer, view->totals));
    if (writer.cycles.applies)
        put(&writer, ",\n \"estimated_cycles\": ",
            json_integer(cycle_estimate(&writer.cycles, view->totals)));
    fputs(",\n \"rows\": [", stream);
    for (size_t i = 0; i < view->count && !ferror(stream); i++) {
        struct row row = view_row(view, i);
        put(&writer, i > 0 ? ",\n  " : "\n  ", row_value(&writer, &row));
    }
    put(&writer, "],\n \"warnings\": ", names_value(&profile->warnings));
    fputs("}\n", stream);
    json_decref(writer.metrics);
}

void render_seen_json(const struct profile *profile, FILE *stream)
{
    json_set_alloc_funcs(allocate, free);
    json_t *components = json_array();
    json_t *incidents = json_array();
    for (size_t i = 0; i < profile->seen.count; i++) {
        const struct entry *entry = table_at(&profile->seen, i);
        const char *hook = profile_name(profile, entry->key.subject);
        json_t *row =
            json_pack("{soso}", "name", text_value(profile_name(profile, entry->key.group)),
                      "calls", count_value(entry->count));
        if (!text_equal(hook, "incident"))
            json_object_set_new(row, "hook", text_value(hook));
        json_array_append_new(text_equal(hook, "incident") ? incidents : components, row);
    }
    json_t *list = json_pack("{sisososo}", "format", JSON_FORMAT_VERSION, "components", components,
                             "incidents", incidents, "warnings", names_value(&profile->warnings));
    json_dumpf(list, stream, JSON_INDENT(1) | JSON_ENSURE_ASCII);
    fputc('\n', stream);
    json_decref(list);
}
