/* SPDX-License-Identifier: MIT */
/* speedscope's own format, as one "sampled" profile in which a call path is a weighted sample. */
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/text.h"
#include "dumps/write/export.h"

#define SCHEMA "https://www.speedscope.app/file-format-schema.json"

struct writer {
    const struct profile *profile;
    struct output *output;
    struct table frame_ids; /* subject: function; detail: the name, if it is not code */
    struct names other_names;
    json_t *frames;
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

/* Takes over the value. The file is written in pieces, since the samples can be millions. */
static void put(const struct writer *writer, const char *before, json_t *value)
{
    fputs(before, writer->output->stream);
    if (json_dumpf(value, writer->output->stream, JSON_COMPACT | JSON_ENCODE_ANY) != 0)
        output_fail(writer->output);
    json_decref(value);
}

static void write_samples(struct writer *writer, const struct call_paths *paths)
{
    FILE *stream = writer->output->stream;
    struct buffer sample = {0};
    size_t *lengths = memory_zeroed(paths->count, sizeof *lengths); /* of the sample, by depth */
    const char *separator = "";
    for (uint32_t id = 0; (id = path_tree_next(paths, id)) != NOT_FOUND;) {
        const struct path_node *node = &paths->nodes[id];
        char frame[sizeof ",4294967295"];
        snprintf(frame, sizeof frame, "%c%" PRIu32, node->depth > 1 ? ',' : '[',
                 add_frame(writer, node));
        sample.size = lengths[node->depth - 1];
        buffer_add(&sample, frame, strlen(frame));
        lengths[node->depth] = sample.size;
        if (node->self == 0)
            continue;
        fputs(separator, stream);
        fwrite(sample.bytes, 1, sample.size, stream);
        fputc(']', stream);
        separator = ",";
    }
    free(lengths);
    free(sample.bytes);
}

static void write_weights(FILE *stream, const struct call_paths *paths)
{
    const char *separator = "";
    for (uint32_t id = 0; (id = path_tree_next(paths, id)) != NOT_FOUND;) {
        if (paths->nodes[id].self == 0)
            continue;
        fprintf(stream, "%s%" PRId64, separator, paths->nodes[id].self);
        separator = ",";
    }
}

void speedscope_write(const struct export_job *job, struct output *output)
{
    const struct call_paths *paths = job->paths;
    struct writer writer = {.profile = job->profile, .output = output, .frames = json_array()};
    char *name = text_format("%s%s", job->profile->metrics.texts[job->metrics[0]],
                             paths->is_estimated ? " (call paths are estimated)" : "");
    put(&writer, "{\"$schema\":", json_string(SCHEMA));
    put(&writer, ",\"exporter\":", json_string("algprof@" PACKAGE_VERSION));
    put(&writer, ",\"name\":", json_of(export_command(job->profile)));
    put(&writer, ",\"profiles\":[{\"type\":\"sampled\",\"name\":", json_of(name));
    put(&writer,
        ",\"unit\":\"none\",\"startValue\":0,\"endValue\":", json_integer(paths->nodes[0].total));
    fputs(",\"samples\":[", output->stream);
    write_samples(&writer, paths);
    fputs("],\"weights\":[", output->stream);
    write_weights(output->stream, paths);
    put(&writer, "]}],\"shared\":", json_pack("{so}", "frames", writer.frames));
    fputs("}\n", output->stream);
    free(name);
    names_release(&writer.other_names);
    table_release(&writer.frame_ids);
}
