/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "cli/render/diff.h"
#include "cli/render/verdict.h"

static json_t *text_or_null(const char *text)
{
    return text != NULL && text[0] != '\0' ? json_of_text(text) : json_null();
}

static json_t *trial_or_null(int64_t trial)
{
    return trial != 0 ? json_integer(trial) : json_null();
}

static void set_amounts(json_t *object, amount_t baseline, amount_t value)
{
    json_object_set_new(object, "baseline", json_of_amount(baseline));
    json_object_set_new(object, "value", json_of_amount(value));
    json_object_set_new(object, "delta", json_of_amount(value - baseline));
    json_object_set_new(object, "percent",
                        baseline != 0
                            ? json_real((double)(100 * (value - baseline) / fabsl(baseline)))
                            : json_null());
}

static json_t *json_of_cause(const struct finding *finding, const struct growth_cause *cause)
{
    json_t *item = json_pack("{so}", "name", json_of_text(cause->name));
    if (!finding->blames_files)
        json_object_set_new(item, "object", json_of_text(cause->object));
    if (cause->place != NULL)
        json_object_set_new(item, "place", json_of_text(cause->place));
    if (cause->file != NULL) {
        json_object_set_new(item, "file", json_of_text(cause->file));
        json_object_set_new(item, "line", json_integer(cause->line));
    }
    set_amounts(item, cause->baseline, cause->value);
    if (cause->callee_count > 0) {
        json_t *callees = json_array();
        for (size_t i = 0; i < cause->callee_count; i++)
            json_array_append_new(callees, json_of_cause(finding, &cause->callees[i]));
        json_object_set_new(item, "callees", callees);
    }
    return item;
}

static void set_growth_causes(json_t *object, const struct finding *finding)
{
    json_t *functions = json_array();
    json_t *files = json_array();
    for (size_t i = 0; i < finding->growth_cause_count; i++)
        json_array_append_new(finding->blames_files ? files : functions,
                              json_of_cause(finding, &finding->growth_causes[i]));
    json_object_set_new(object, "functions", functions);
    json_object_set_new(object, "files", files);
}

static json_t *json_of_finding(const struct finding *finding)
{
    json_t *object = json_pack(
        "{sssbsosososo}", "kind", finding_kind_name(finding->kind), "fails", finding_fails(finding),
        "component", text_or_null(finding->component), "metric", text_or_null(finding->metric),
        "message", json_take_text(finding_sentence(finding)), "trial",
        trial_or_null(finding->trial));
    if (finding_has_amounts(finding)) {
        json_object_set_new(object, "per_event", json_boolean(finding->is_per_event));
        set_amounts(object, finding->baseline, finding->value);
    }
    if (finding->excluded[0] != '\0') {
        json_t *excluded = json_object();
        set_amounts(excluded, finding->excluded_baseline, finding->excluded_value);
        json_object_set_new(object, "excluded", excluded);
    }
    if (finding_is_growth(finding) || finding->kind == FINDING_UNCONFIRMED) {
        json_object_set_new(object, "allowed", json_of_amount(finding->allowed));
        set_growth_causes(object, finding);
    }
    return object;
}

static json_t *json_of_left_out(const struct verdict *verdict)
{
    json_t *list = json_array();
    for (size_t i = 0; i < verdict->left_out_count; i++) {
        const struct left_out *part = &verdict->left_out[i];
        json_t *item = json_pack("{soso}", "patterns", json_of_names(&part->patterns), "metric",
                                 json_of_text(part->metric));
        set_amounts(item, part->baseline, part->value);
        json_array_append_new(list, item);
    }
    return list;
}

void render_verdict_json(const struct verdict *verdict, FILE *stream)
{
    json_put(stream, "{\"format\": ", json_integer(JSON_FORMAT_VERSION));
    json_put(stream, ", \"outcome\": ", json_string(outcome_name(verdict_outcome(verdict))));
    json_put(stream, ", \"summary\": ", json_take_text(verdict_headline(verdict)));
    json_put(stream, ",\n \"run\": ", json_of_text(verdict->run));
    json_put(stream, ", \"project\": ", text_or_null(verdict->project));
    json_put(stream, ", \"experiment\": ", text_or_null(verdict->experiment));
    json_put(stream, ", \"trial\": ", trial_or_null(verdict->trial));
    json_put(stream, ", \"baselines\": ", json_of_count(verdict->baselines));
    json_put(stream, ",\n \"judged\": ", json_of_names(&verdict->judged));
    json_put(stream, ", \"not_judged\": ", json_of_names(&verdict->unjudged));
    json_put(stream, ", \"shared_events\": ",
             verdict->events_differ ? json_of_count(verdict->shared_events) : json_null());
    json_put(stream, ",\n \"excluded\": ", json_of_left_out(verdict));
    json_put(stream, ",\n \"metrics\": ", json_of_names(&verdict->metrics));
    json_put(stream, ", \"components\": ", json_of_names(&verdict->components));
    fputs(",\n \"findings\": [", stream);
    for (size_t i = 0; i < verdict->finding_count; i++)
        json_put(stream, i > 0 ? ",\n  " : "\n  ", json_of_finding(&verdict->findings[i]));
    json_put(stream, "],\n \"warnings\": ", json_of_names(&verdict->notes));
    fputs("}\n", stream);
}
