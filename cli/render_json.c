/* SPDX-License-Identifier: MIT */
#include "analysis/cycles.h"
#include "cli/json.h"
#include "cli/render.h"
#include "dumps/text.h"

struct writer {
    struct view *view;
    struct cycle_model cycles;
    json_t *metrics; /* their names */
};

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
    json_object_set_new(object, "events", json_of_count(spread->events));
    json_object_set_new(object, "median", costs_value(writer, spread->median));
    json_object_set_new(object, "p95", costs_value(writer, spread->p95));
    json_object_set_new(object, "max", costs_value(writer, spread->max));
    json_object_set_new(object, "dearest_event", json_of_count(spread->dearest_event));
    json_object_set_new(object, "dearest_process", json_of_text(row->dearest_process));
    return object;
}

static json_t *row_value(const struct writer *writer, const struct row *row)
{
    const char *const *field_names = writer->view->kind->fields;
    json_t *object = json_object();
    json_object_set_new(object, "name", json_of_text(row->name));
    json_object_set_new(object, "calls", json_of_count(row->calls));
    json_object_set_new(object, "self", costs_value(writer, row->self));
    json_object_set_new(object, "inclusive", costs_value(writer, row->inclusive));
    for (size_t i = 0; field_names[i] != NULL; i++) {
        struct field field = row->fields[i];
        json_object_set_new(object, field_names[i],
                            field.text != NULL ? json_of_text(field.text)
                                               : json_of_count(field.number));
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

void render_json(struct view *view, FILE *stream)
{
    const struct profile *profile = view->profile;
    struct writer writer = {view, cycle_model_for(profile), json_of_names(&profile->metrics)};

    json_put(stream, "{\"format\": ", json_integer(JSON_FORMAT_VERSION));
    json_put(stream, ", \"view\": ", json_string(view->kind->name));
    if (view->function != NULL)
        json_put(stream, ", \"function\": ", json_of_text(view->function));
    json_put(stream, ", \"incomplete\": ", json_boolean(profile->incomplete));
    json_put(stream, ",\n \"metrics\": ", json_incref(writer.metrics));
    json_put(stream, ",\n \"totals\": ", costs_value(&writer, view->totals));
    if (writer.cycles.applies)
        json_put(stream, ",\n \"estimated_cycles\": ",
                 json_integer(cycle_estimate(&writer.cycles, view->totals)));
    fputs(",\n \"rows\": [", stream);
    for (size_t i = 0; i < view->count && !ferror(stream); i++) {
        struct row row = view_row(view, i);
        json_put(stream, i > 0 ? ",\n  " : "\n  ", row_value(&writer, &row));
    }
    json_put(stream, "],\n \"warnings\": ", json_of_names(&profile->warnings));
    fputs("}\n", stream);
    json_decref(writer.metrics);
}

void render_seen_json(const struct profile *profile, FILE *stream)
{
    json_t *components = json_array();
    json_t *incidents = json_array();
    for (size_t i = 0; i < profile->seen.count; i++) {
        const struct entry *entry = table_at(&profile->seen, i);
        const char *hook = profile_name(profile, entry->key.subject);
        json_t *row =
            json_pack("{soso}", "name", json_of_text(profile_name(profile, entry->key.group)),
                      "calls", json_of_count(entry->count));
        if (!text_equal(hook, "incident"))
            json_object_set_new(row, "hook", json_of_text(hook));
        json_array_append_new(text_equal(hook, "incident") ? incidents : components, row);
    }
    json_t *list = json_pack("{sisososo}", "format", JSON_FORMAT_VERSION, "components", components,
                             "incidents", incidents, "warnings", json_of_names(&profile->warnings));
    json_dumpf(list, stream, JSON_INDENT(1) | JSON_ENSURE_ASCII);
    fputc('\n', stream);
    json_decref(list);
}
