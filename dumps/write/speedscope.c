/* SPDX-License-Identifier: MIT */
/* speedscope's own format, as one "sampled" profile in which a call path is a weighted sample. */
#include <jansson.h>
#include <stdlib.h>

#include "base/text.h"
#include "dumps/write/export.h"

#define SCHEMA "https://www.speedscope.app/file-format-schema.json"

struct writer {
    const struct profile *profile;
    const struct path_node *nodes;
    struct table frame_ids; /* subject: function; detail: the name, if it is not code */
    struct names other_names;
    json_t *frames;
    json_t *frame_of; /* for each node, its frame's number, which the samples share */
};

static json_t *json_of(const char *text)
{
    char *escaped = export_escape(text, NULL);
    json_t *value = json_string(escaped);
    free(escaped);
    return value;
}

static uint32_t add_frame(struct writer *writer, const struct path_node *node)
{
    bool is_code = node->function != NOT_FOUND;
    struct key key = {0, node->function, is_code ? 0 : names_add(&writer->other_names, node->name)};
    uint32_t id = table_intern(&writer->frame_ids, key);
    if (id < json_array_size(writer->frames))
        return id;
    json_t *frame = json_pack("{so}", "name", json_of(node->name));
    const char *file = is_code ? profile_function(writer->profile, node->function).file : NULL;
    if (file != NULL && !text_equal(file, NAME_UNKNOWN))
        json_object_set_new(frame, "file", json_of(file));
    json_array_append_new(writer->frames, frame);
    return id;
}

static void add_path(const struct writer *writer, json_t *sample, uint32_t id)
{
    if (writer->nodes[id].depth > 1)
        add_path(writer, sample, writer->nodes[id].parent);
    json_array_append(sample, json_array_get(writer->frame_of, id - 1));
}

static json_t *json_of_profile(const struct writer *writer, const struct export_job *job)
{
    const struct call_paths *paths = job->paths;
    json_t *samples = json_array();
    json_t *weights = json_array();
    for (uint32_t id = 0; (id = path_tree_next(paths, id)) != NOT_FOUND;) {
        if (paths->nodes[id].self == 0)
            continue;
        json_t *sample = json_array();
        add_path(writer, sample, id);
        json_array_append_new(samples, sample);
        json_array_append_new(weights, json_integer(paths->nodes[id].self));
    }
    char *name = text_format("%s%s", job->profile->metrics.texts[job->metrics[0]],
                             paths->is_estimated ? " (call paths are estimated)" : "");
    json_t *profile =
        json_pack("{ss so ss si sI so so}", "type", "sampled", "name", json_of(name), "unit",
                  "none", "startValue", 0, "endValue", (json_int_t)paths->nodes[0].total, "samples",
                  samples, "weights", weights);
    free(name);
    return profile;
}

void speedscope_write(const struct export_job *job, struct output *output)
{
    struct writer writer = {.profile = job->profile,
                            .nodes = job->paths->nodes,
                            .frames = json_array(),
                            .frame_of = json_array()};
    for (size_t id = 1; id < job->paths->count; id++)
        json_array_append_new(writer.frame_of, json_integer(add_frame(&writer, &writer.nodes[id])));

    json_t *file =
        json_pack("{ss ss so s{so} s[o]}", "$schema", SCHEMA, "exporter",
                  "algprof@" PACKAGE_VERSION, "name", json_of(export_command(job->profile)),
                  "shared", "frames", writer.frames, "profiles", json_of_profile(&writer, job));
    if (json_dumpf(file, output->stream, JSON_COMPACT) != 0)
        output_fail(output);
    fputc('\n', output->stream);
    json_decref(file);
    json_decref(writer.frame_of);
    names_release(&writer.other_names);
    table_release(&writer.frame_ids);
}
