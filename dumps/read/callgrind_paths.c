/* SPDX-License-Identifier: MIT */
#include "dumps/read/callgrind_paths.h"

#include <inttypes.h>
#include <stdlib.h>

#include "dumps/model/paths.h"

static uint32_t look_up(const struct numbering *known, uint64_t number, struct record *record)
{
    if (number >= 1 && number <= known->count)
        return known->numbers[number - 1];
    source_fail(record->source, "the %s record refers to %" PRIu64 ", which was never defined",
                record->kind, number);
    return NOT_FOUND;
}

static uint32_t read_name(const struct path_reader *reader, struct record *record)
{
    return look_up(&reader->names, record_number(record), record);
}

void path_reader_name(struct path_reader *reader, struct record *record, struct profile *profile)
{
    APPEND(reader->names.numbers, reader->names.count,
           names_add(&profile->names, record_text(record)));
}

void path_reader_frame(struct path_reader *reader, struct record *record, struct profile *profile)
{
    uint32_t object = read_name(reader, record);
    uint32_t file = read_name(reader, record);
    uint32_t name = read_name(reader, record);
    struct frame frame = {.is_inlined = record_number(record) != 0};
    frame.call_file = read_name(reader, record);
    frame.call_line = (uint32_t)record_number(record);
    frame.source = read_name(reader, record);
    if (record->source->failed)
        return;
    frame.function = profile_add_function(profile, object, file, name);
    APPEND(reader->frames.numbers, reader->frames.count, frame_add(profile, frame));
}

uint32_t path_reader_path(struct path_reader *reader, struct record *record,
                          struct profile *profile)
{
    uint64_t parent = record_number(record);
    struct path path = {parent != 0 ? look_up(&reader->paths, parent, record) : PATH_NONE, 0};
    path.frame = look_up(&reader->frames, record_number(record), record);
    if (record->source->failed)
        return PATH_NONE;
    uint32_t number = path_add(profile, path);
    APPEND(reader->paths.numbers, reader->paths.count, number);
    return number;
}

void path_reader_release(struct path_reader *reader)
{
    free(reader->names.numbers);
    free(reader->frames.numbers);
    free(reader->paths.numbers);
}
