/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/views/balance.h"
#include "analysis/views/cycles.h"
#include "base/text.h"
#include "cli/common/json.h"
#include "cli/render/io.h"
#include "cli/render/path_rows.h"
#include "cli/render/view.h"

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
    json_object_set_new(object, "dearest_event", json_of_count(spread->costliest_event));
    json_object_set_new(object, "dearest_process", json_of_text(row->costliest_process));
    return object;
}

static json_t *ranges_value(const struct writer *writer, const struct range *ranges)
{
    if (ranges == NULL)
        return json_null();
    json_t *means = json_object();
    json_t *least = json_object();
    json_t *most = json_object();
    for (size_t i = 0; i < json_array_size(writer->metrics); i++) {
        const char *name = json_string_value(json_array_get(writer->metrics, i));
        if (profile_is_growth(writer->view->profile, i))
            continue;
        json_object_set_new(means, name, json_real(ranges[i].mean));
        json_object_set_new(least, name, json_integer(ranges[i].min));
        json_object_set_new(most, name, json_integer(ranges[i].max));
    }
    return json_pack("{sososo}", "mean", means, "min", least, "max", most);
}

static json_t *workers_value(const struct writer *writer, const struct balance *balance)
{
    return json_pack("{sssoso}", "kind", worker_kind_name(balance->kind), "count",
                     json_of_count(balance->workers), "totals",
                     ranges_value(writer, balance->totals));
}

static json_t *balance_value(const struct writer *writer, size_t index)
{
    struct row_balance row = balance_of_row(writer->view->balance, writer->view, index);
    return json_pack("{soso}", "self", ranges_value(writer, row.self), "inclusive",
                     ranges_value(writer, row.inclusive));
}

/* JSON has no infinity and no NaN, so Jansson gives NULL for them, which becomes null. */
static json_t *user_events_value(const struct profile *profile)
{
    json_t *array = json_array();
    for (size_t i = 0; i < profile->user_event_names.count; i++) {
        const struct user_event *event = &profile->user_events[i];
        json_array_append_new(array, json_pack("{soso?so?so?so?}", "name",
                                               json_of_text(profile->user_event_names.texts[i]),
                                               "count", json_real(event->count), "mean",
                                               json_real(event->mean), "min", json_real(event->min),
                                               "max", json_real(event->max)));
    }
    return array;
}

static json_t *callees_value(const struct writer *writer, struct callee_list callees)
{
    json_t *array = json_array();
    for (size_t i = 0; i < callees.count; i++) {
        const struct line_callee *callee = &callees.items[i];
        json_array_append_new(array,
                              json_pack("{sosbsoso}", "name", json_of_text(callee->name), "inlined",
                                        callee->is_inlined, "calls", json_of_count(callee->calls),
                                        "inclusive", costs_value(writer, callee->costs)));
    }
    return array;
}

static json_t *row_value(const struct writer *writer, const struct row *row, size_t index)
{
    const char *const *field_names = writer->view->kind->fields;
    json_t *object = json_object();
    json_object_set_new(object, "name", json_of_text(row->name));
    json_object_set_new(object, "calls", json_of_count(row->calls));
    json_object_set_new(object, "self", costs_value(writer, row->self));
    json_object_set_new(object, "inclusive", costs_value(writer, row->inclusive));
    for (size_t i = 0; field_names[i] != NULL; i++) {
        struct field field = row->fields[i];
        json_t *value = field.text != NULL ? json_of_text(field.text) : json_of_count(field.number);
        json_object_set(object, field_names[i], field.is_absent ? json_null() : value);
        json_decref(value);
    }
    if (writer->cycles.applies)
        json_object_set_new(
            object, "estimated_cycles",
            json_pack("{sIsI}", "self", (json_int_t)cycle_estimate(&writer->cycles, row->self),
                      "inclusive", (json_int_t)cycle_estimate(&writer->cycles, row->inclusive)));
    if (writer->view->kind->dimension == BY_LINE)
        json_object_set_new(object, "callees", callees_value(writer, row->callees));
    if (row->pattern != NULL)
        render_pattern_json(object, row->pattern);
    if (row->spread != NULL)
        json_object_set_new(object, "per_event", spread_value(writer, row));
    if (writer->view->balance != NULL)
        json_object_set_new(object, "per_worker", balance_value(writer, index));
    return object;
}

/* Jansson's integers have 63 bits, and an event's id may have 64. */
static void put_row(FILE *stream, const char *before, json_t *row, uint64_t id)
{
    if (id <= INT64_MAX) {
        json_put(stream, before, row);
        return;
    }
    json_object_del(row, "id");
    char *text = json_dumps(row, JSON_ENSURE_ASCII);
    fprintf(stream, "%s{\"id\": %" PRIu64 ", %s", before, id, text + strlen("{"));
    free(text);
    json_decref(row);
}

static void put_rows(const struct writer *writer, FILE *stream)
{
    for (size_t i = 0; i < writer->view->count && !ferror(stream); i++) {
        struct row row = view_row(writer->view, i);
        put_row(stream, i > 0 ? ",\n  " : "\n  ", row_value(writer, &row, i),
                writer->view->kind->dimension == BY_EVENT ? row.fields[1].number : 0);
    }
}

void render_json(struct view *view, FILE *stream)
{
    const struct profile *profile = view->profile;
    struct writer writer = {view, cycle_model_for(profile), json_of_names(&profile->metrics)};

    json_put(stream, "{\"format\": ", json_integer(JSON_FORMAT_VERSION));
    json_put(stream, ", \"view\": ", json_string(view->kind->name));
    if (view->function != NULL) {
        json_put(stream, ", \"function\": ", json_of_text(view->function));
        json_put(stream, ", \"functions\": ", json_of_names(view->overloads));
    }
    json_put(stream, ", \"incomplete\": ", json_boolean(profile->incomplete));
    json_put(stream, ",\n \"metrics\": ", json_incref(writer.metrics));
    json_put(stream, ",\n \"totals\": ", costs_value(&writer, view->totals));
    if (writer.cycles.applies)
        json_put(stream, ",\n \"estimated_cycles\": ",
                 json_integer(cycle_estimate(&writer.cycles, view->totals)));
    if (view->kind->dimension == BY_FILE)
        json_put(stream, ",\n \"size_bins\": ", json_of_size_bins());
    if (view->balance != NULL)
        json_put(stream, ",\n \"workers\": ", workers_value(&writer, view->balance));
    if (profile->user_event_names.count > 0)
        json_put(stream, ",\n \"user_events\": ", user_events_value(profile));
    fputs(",\n \"rows\": [", stream);
    if (view->kind->dimension == BY_PATH)
        render_path_rows_json(view, stream);
    else
        put_rows(&writer, stream);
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
