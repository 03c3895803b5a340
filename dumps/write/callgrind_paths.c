/* SPDX-License-Identifier: MIT */
#include "dumps/write/callgrind_paths.h"

#include <inttypes.h>
#include <stdlib.h>

#include "dumps/format.h"
#include "dumps/model/paths.h"

void path_writer_init(struct path_writer *writer, struct callgrind_lines *out)
{
    const struct profile *profile = out->profile;
    *writer = (struct path_writer){.out = out};
    if (!paths_are_recorded(profile))
        return;
    writer->order = table_order(&profile->costs[BY_PATH]);
    writer->names.numbers = memory_zeroed(profile->names.count, sizeof(uint32_t));
    writer->frames.numbers = memory_zeroed(profile->frames.count, sizeof(uint32_t));
    writer->paths.numbers = memory_zeroed(profile->paths.count + 1, sizeof(uint32_t));
}

static uint32_t name_in_file(struct path_writer *writer, uint32_t name)
{
    uint32_t *number = &writer->names.numbers[name];
    if (*number == 0) {
        fputs(FORMAT_DUMP_RECORD "\tname", writer->out->stream);
        lines_field(writer->out, profile_name(writer->out->profile, name));
        fputc('\n', writer->out->stream);
        *number = ++writer->names.count;
    }
    return *number;
}

static uint32_t frame_in_file(struct path_writer *writer, uint32_t id)
{
    uint32_t *number = &writer->frames.numbers[id];
    if (*number != 0)
        return *number;
    const struct profile *profile = writer->out->profile;
    struct frame frame = frame_at(profile, id);
    struct key function = table_at(&profile->function_ids, frame.function)->key;
    uint32_t object = name_in_file(writer, function.group);
    uint32_t file = name_in_file(writer, function.subject);
    uint32_t name = name_in_file(writer, profile_function_name(profile, frame.function));
    uint32_t call_file = name_in_file(writer, frame.call_file);
    uint32_t source = name_in_file(writer, frame.source);
    fprintf(writer->out->stream,
            FORMAT_DUMP_RECORD "\tframe\t%" PRIu32 "\t%" PRIu32 "\t%" PRIu32 "\t%d\t%" PRIu32
                               "\t%" PRIu32 "\t%" PRIu32 "\n",
            object, file, name, frame.is_inlined, call_file, frame.call_line, source);
    return *number = ++writer->frames.count;
}

/* Its parent must be in the file. */
static void write_path(struct path_writer *writer, uint32_t id, uint64_t calls, const cost_t *costs)
{
    struct path path = path_at(writer->out->profile, id);
    uint32_t frame = frame_in_file(writer, path.frame);
    fprintf(writer->out->stream, FORMAT_DUMP_RECORD "\tpath\t%" PRIu32 "\t%" PRIu32,
            writer->paths.numbers[path.parent], frame);
    lines_end_record(writer->out, calls, costs);
    writer->paths.numbers[id] = ++writer->paths.count;
}

static void write_missing_parents(struct path_writer *writer, uint32_t id)
{
    static const cost_t nothing[PROFILE_MAX_METRICS];
    const struct profile *profile = writer->out->profile;
    uint32_t *missing = NULL;
    size_t count = 0;
    while ((id = path_at(profile, id).parent) != PATH_NONE && writer->paths.numbers[id] == 0)
        APPEND(missing, count, id);
    while (count > 0)
        write_path(writer, missing[--count], 0, nothing);
    free(missing);
}

void path_writer_section(struct path_writer *writer, uint32_t group)
{
    const struct table *costs = &writer->out->profile->costs[BY_PATH];
    for (; writer->order != NULL && writer->next < costs->count; writer->next++) {
        const struct entry *entry = table_at(costs, writer->order[writer->next]);
        if (entry->key.group != group)
            break;
        write_missing_parents(writer, entry->key.subject);
        write_path(writer, entry->key.subject, entry->count, entry->self);
    }
}

void path_writer_release(struct path_writer *writer)
{
    free(writer->order);
    free(writer->names.numbers);
    free(writer->frames.numbers);
    free(writer->paths.numbers);
}
