/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "cli/commands/predict/prediction.h"
#include "cli/common/json.h"

#define LONGEST_NS 9e18

static json_t *json_of_time(double nanoseconds)
{
    return json_integer(llround(fmax(-LONGEST_NS, fmin(LONGEST_NS, nanoseconds))));
}

static json_t *json_of_outcome(const struct prediction *prediction, double time)
{
    return json_pack("{s:o, s:o}", "time_ns", json_of_time(time), "saved_ns",
                     json_of_time(prediction->baseline - time));
}

static json_t *json_of_network(struct network network)
{
    return json_pack("{s:o, s:o}", "latency_ns",
                     network.latency > 0 ? json_of_time(network.latency) : json_null(),
                     "bytes_per_second",
                     network.per_byte > 0 ? json_of_time(1e9 / network.per_byte) : json_null());
}

static json_t *json_of_change(const struct prediction *prediction)
{
    if (prediction->request->changes.count == 0)
        return json_null();
    json_t *outcome = json_of_outcome(prediction, prediction->changed);
    json_object_set_new(outcome, "changes", json_of_names(&prediction->request->changes));
    return outcome;
}

static json_t *json_of_rows(const struct prediction *prediction)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < prediction->savings.count; i++) {
        const struct saving *row = &prediction->savings.rows[i];
        const char *name = prediction->profile.components[row->component].label;
        json_array_append_new(rows, json_pack("{s:o, s:o, s:o, s:o}", "name", json_of_text(name),
                                              "work_ns", json_of_time(row->work), "moved",
                                              json_of_outcome(prediction, row->moved), "spread",
                                              json_of_outcome(prediction, row->spread)));
    }
    return rows;
}

void prediction_print_json(const struct prediction *prediction, FILE *stream)
{
    const struct schedule *schedule = &prediction->schedule;
    json_put(stream, "{\"format\": ", json_integer(JSON_FORMAT_VERSION));
    json_put(stream, ",\n \"measured_ns\": ", json_of_time(schedule->measured));
    json_put(stream, ", \"replayed_ns\": ", json_of_time(prediction->replayed));
    json_put(stream, ", \"model_error\": ", json_real(prediction_error(prediction)));
    json_put(stream, ", \"baseline_ns\": ", json_of_time(prediction->baseline));
    json_put(stream, ",\n \"processes\": ", json_of_count(schedule->replayed_count));
    json_put(stream, ", \"workers\": ", json_of_count(schedule->workers));
    json_put(stream, ", \"phases\": ", json_of_count(schedule->phases));
    json_put(stream, ", \"messages\": ", json_of_count(schedule->messages));
    json_put(stream, ", \"collectives\": ", json_of_count(schedule->collectives));
    json_put(stream, ",\n \"network\": ", json_of_network(schedule->network));
    json_put(stream, ",\n \"prediction\": ", json_of_change(prediction));
    json_put(stream, ",\n \"rows\": ", json_of_rows(prediction));
    json_put(stream, ",\n \"incomplete\": ", json_boolean(prediction->profile.incomplete));
    json_put(stream, ", \"warnings\": ", json_of_names(&prediction->profile.warnings));
    fputs("}\n", stream);
}
