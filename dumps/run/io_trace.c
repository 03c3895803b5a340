/* SPDX-License-Identifier: MIT */
#include "dumps/run/io_trace.h"

#include <inttypes.h>

#include "base/text.h"
#include "dumps/format.h"
#include "dumps/parse/record.h"

struct trace_reader {
    struct profile *profile;
    const struct io_trace *trace;
    struct table files;      /* detail: the trace's number; count: the path's name */
    struct table components; /* see record_component() */
};

static void define_file(struct trace_reader *reader, struct record *record)
{
    struct key key = {.detail = record_number(record)};
    table_entry(&reader->files, key)->count =
        io_add_path(&reader->profile->names, record_text(record));
}

/* False if it does not count. */
static bool read_operation(const struct trace_reader *reader, struct record *record,
                           struct io_operation *operation)
{
    struct key key = {.detail = record_number(record)};
    uint32_t file = table_find(&reader->files, key);
    if (file == NOT_FOUND)
        return source_fail(record->source, "file %" PRIu64 " was never defined", key.detail);
    operation->direction = text_equal(record->kind, "read") ? IO_READ : IO_WRITE;
    operation->file = (uint32_t)table_at(&reader->files, file)->count;
    operation->offset = record_number(record);
    operation->length = record_number(record);
    operation->start = record_number(record);
    operation->duration = record_number(record);
    operation->thread = record_number(record);
    bool is_unsure = record_number(record) != 0;
    operation->component = record_component(record, &reader->components);
    operation->event = record_number(record);
    return !record->source->failed && (!is_unsure || reader->trace->counts_unsure);
}

bool io_trace_read(struct profile *profile, const struct io_trace *trace, io_visitor *visit,
                   void *context, struct read_error *error)
{
    static const struct record_format format = {FORMAT_TRACE_MAGIC, FORMAT_TRACE_VERSION,
                                                "I/O trace", "one of algprof's I/O traces"};
    struct trace_reader reader = {.profile = profile, .trace = trace};
    struct source source;
    records_open(&source, trace->path, format, error);
    for (char *line = NULL; (line = source_line(&source)) != NULL;) {
        struct record record = record_start(&source, line);
        struct io_operation operation;
        if (text_equal(record.kind, "file"))
            define_file(&reader, &record);
        else if (text_equal(record.kind, "component"))
            record_define_component(&record, &reader.components, profile);
        else if ((text_equal(record.kind, "read") || text_equal(record.kind, "write")) &&
                 read_operation(&reader, &record, &operation))
            visit(&operation, context);
    }
    table_release(&reader.files);
    table_release(&reader.components);
    return source_close(&source);
}
