/* SPDX-License-Identifier: MIT */
/*
 * pprof's profile.proto, gzipped. A sample is the cost of one call path on one source line. The
 * fields of a message may come in any order, so each location is written when it is first needed.
 */
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "base/buffer.h"
#include "base/text.h"
#include "dumps/model/paths.h"
#include "dumps/write/export.h"

/* The numbers of the fields, by message. */
enum field {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,

    TYPE_NAME = 1,
    TYPE_UNIT = 2,

    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3,

    LABEL_KEY = 1,
    LABEL_TEXT = 2,

    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7, /* and the next two: file names and line numbers */
    MAPPING_HAS_INLINE_FRAMES = 10,

    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,

    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,

    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_FILE = 4,
};

enum wire_type {
    WIRE_NUMBER = 0,
    WIRE_BYTES = 2,
};

enum {
    WRITE_SIZE = 64 * 1024
};

struct writer {
    const struct export_job *job;
    const struct profile *profile;
    gzFile file;
    struct buffer out;     /* the profile's fields that are not yet written */
    struct buffer message; /* one of them, while it is made */
    struct buffer inner;   /* likewise, a field of that */
    struct buffer stack;   /* the locations of the current sample */
    struct names strings;
    struct table mappings;  /* subject: the object's string */
    struct table functions; /* group: the function's name; subject: the file's */
    /* The lines of locations. group: the one inlined into this, or NOT_FOUND; subject: function;
     * detail: pair_of(the file's name, line); count: the location that it ends, once written. */
    struct table lines;
    uint64_t location_count;
};

static void add_number(struct buffer *out, enum field field, uint64_t number)
{
    buffer_add_varint(out, field << 3 | WIRE_NUMBER);
    buffer_add_varint(out, number);
}

static void add_bytes(struct buffer *out, enum field field, const void *bytes, size_t size)
{
    buffer_add_varint(out, field << 3 | WIRE_BYTES);
    buffer_add_varint(out, size);
    buffer_add(out, bytes, size);
}

/* Leaves `message` empty. */
static void add_message(struct buffer *out, enum field field, struct buffer *message)
{
    add_bytes(out, field, message->bytes, message->size);
    message->size = 0;
}

static void add_string(struct writer *writer, struct buffer *out, enum field field,
                       const char *text)
{
    add_number(out, field, names_add(&writer->strings, text));
}

static const char *known_or_empty(const char *name)
{
    return text_equal(name, NAME_UNKNOWN) ? "" : name;
}

/* It has all that pprof would otherwise look up in the object's file. */
static uint32_t mapping_of(struct writer *writer, const char *object)
{
    size_t count = writer->mappings.count;
    uint32_t file = names_add(&writer->strings, known_or_empty(object));
    uint32_t id = table_intern(&writer->mappings, (struct key){.subject = file}) + 1;
    if (id > count) {
        add_number(&writer->inner, MAPPING_ID, id);
        add_number(&writer->inner, MAPPING_FILE, file);
        for (enum field flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINE_FRAMES; flag++)
            add_number(&writer->inner, flag, true);
        add_message(&writer->out, PROFILE_MAPPING, &writer->inner);
    }
    return id;
}

/* A line's file is its function's, so a function with code from several files is several. */
static uint32_t function_of(struct writer *writer, uint32_t function, uint32_t file)
{
    const struct profile *profile = writer->profile;
    size_t count = writer->functions.count;
    struct key key = {profile_function_name(profile, function), file, 0};
    if (text_equal(profile_name(profile, file), NAME_UNKNOWN))
        key.subject = names_find(&profile->names, profile_function(profile, function).file);
    uint32_t id = table_intern(&writer->functions, key) + 1;
    if (id > count) {
        add_number(&writer->inner, FUNCTION_ID, id);
        add_string(writer, &writer->inner, FUNCTION_NAME, profile_name(profile, key.group));
        add_string(writer, &writer->inner, FUNCTION_FILE,
                   known_or_empty(profile_name(profile, key.subject)));
        add_message(&writer->out, PROFILE_FUNCTION, &writer->inner);
    }
    return id;
}

/* A location is a real frame with the frames inlined into it, the innermost first. */
static uint64_t location_of(struct writer *writer, uint32_t last)
{
    struct entry *entry = table_at(&writer->lines, last);
    if (entry->count != 0)
        return entry->count;
    entry->count = ++writer->location_count;
    const char *object = profile_function(writer->profile, entry->key.subject).object;
    add_number(&writer->message, LOCATION_ID, entry->count);
    add_number(&writer->message, LOCATION_MAPPING, mapping_of(writer, object));

    struct key *lines = NULL;
    size_t count = 0;
    for (uint32_t at = last; at != NOT_FOUND; at = lines[count - 1].group)
        APPEND(lines, count, table_at(&writer->lines, at)->key);
    while (count-- > 0) {
        struct key line = lines[count];
        uint32_t function = function_of(writer, line.subject, pair_first(line.detail));
        add_number(&writer->inner, LINE_FUNCTION, function);
        add_number(&writer->inner, LINE_NUMBER, pair_second(line.detail));
        add_message(&writer->message, LOCATION_LINE, &writer->inner);
    }
    free(lines);
    add_message(&writer->out, PROFILE_LOCATION, &writer->message);
    return entry->count;
}

/* From the last frame, which is at `place`, to the root. */
static void find_stack(struct writer *writer, uint32_t number, uint64_t place)
{
    const struct profile *profile = writer->profile;
    uint32_t inlined = NOT_FOUND;
    while (number != PATH_NONE) {
        struct path path = path_at(profile, number);
        struct frame frame = frame_at(profile, path.frame);
        struct key line = {inlined, frame.function, pair_of(frame.source, 0)};
        if (function_is_code(profile_function(profile, frame.function))) {
            line.detail = place;
            place = pair_of(frame.call_file, frame.call_line);
        }
        inlined = table_intern(&writer->lines, line);
        number = path.parent;
        if (!frame.is_inlined || number == PATH_NONE) {
            buffer_add_varint(&writer->stack, location_of(writer, inlined));
            inlined = NOT_FOUND;
        }
    }
}

static void add_sample(struct writer *writer, const struct entry *entry)
{
    const struct export_job *job = writer->job;
    bool has_cost = false;
    for (size_t i = 0; i < job->metric_count; i++)
        has_cost |= entry->self[job->metrics[i]] != 0;
    if (!has_cost)
        return;
    find_stack(writer, entry->key.subject, entry->key.detail);
    add_message(&writer->message, SAMPLE_LOCATIONS, &writer->stack);
    for (size_t i = 0; i < job->metric_count; i++)
        buffer_add_varint(&writer->inner, (uint64_t)entry->self[job->metrics[i]]);
    add_message(&writer->message, SAMPLE_VALUES, &writer->inner);
    add_string(writer, &writer->inner, LABEL_KEY, "component");
    add_string(writer, &writer->inner, LABEL_TEXT,
               writer->profile->components[entry->key.group].label);
    add_message(&writer->message, SAMPLE_LABEL, &writer->inner);
    add_message(&writer->out, PROFILE_SAMPLE, &writer->message);
}

static const char *unit_of(const char *metric)
{
    const char *last_word = strrchr(metric, '_');
    if (last_word != NULL && text_equal(last_word, "_ns"))
        return "nanoseconds";
    if (strstr(metric, "bytes") != NULL)
        return "bytes";
    /* TAU's and PerfDBF's. */
    return text_equal(metric, "TIME") || text_equal(metric, "time") ? "microseconds" : "count";
}

static void add_header(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    char *const *metrics = profile->metrics.texts;
    names_add(&writer->strings, ""); /* the format wants it first */
    for (size_t i = 0; i < writer->job->metric_count; i++) {
        const char *metric = metrics[writer->job->metrics[i]];
        add_string(writer, &writer->message, TYPE_NAME, metric);
        add_string(writer, &writer->message, TYPE_UNIT, unit_of(metric));
        add_message(&writer->out, PROFILE_SAMPLE_TYPE, &writer->message);
    }
    /* pprof would show the last. */
    add_string(writer, &writer->out, PROFILE_DEFAULT_SAMPLE_TYPE, metrics[writer->job->metrics[0]]);
    if (profile->paths_are_estimated)
        add_string(writer, &writer->out, PROFILE_COMMENT, PATHS_ESTIMATED);
    if (profile->incomplete)
        add_string(writer, &writer->out, PROFILE_COMMENT, "the run is incomplete");
    /* It names the profile after the first mapping. */
    for (uint32_t i = 0; i < profile->function_ids.count && writer->mappings.count == 0; i++) {
        if (text_equal(profile_function(profile, i).name, "main"))
            mapping_of(writer, profile_function(profile, i).object);
    }
}

static bool flush(struct writer *writer)
{
    size_t size = writer->out.size;
    writer->out.size = 0;
    return gzfwrite(writer->out.bytes, 1, size, writer->file) == size;
}

static bool write_profile(struct writer *writer)
{
    const struct table *samples = writer->job->path_lines;
    add_header(writer);
    for (size_t i = 0; i < samples->count; i++) {
        add_sample(writer, table_at(samples, i));
        if (writer->out.size >= WRITE_SIZE && !flush(writer))
            return false;
    }
    for (size_t i = 0; i < writer->strings.count; i++) {
        char *text = export_escape(writer->strings.texts[i], NULL);
        add_bytes(&writer->out, PROFILE_STRING, text, strlen(text));
        free(text);
    }
    return flush(writer);
}

void pprof_write(const struct export_job *job, struct output *output)
{
    struct writer writer = {.job = job, .profile = job->profile};
    writer.file = gzdopen(dup(fileno(output->stream)), "wb");
    if (writer.file == NULL || !write_profile(&writer))
        output_fail(output);
    if (gzclose(writer.file) != Z_OK)
        output_fail(output);
    free(writer.out.bytes);
    free(writer.message.bytes);
    free(writer.inner.bytes);
    free(writer.stack.bytes);
    names_release(&writer.strings);
    table_release(&writer.mappings);
    table_release(&writer.functions);
    table_release(&writer.lines);
}
