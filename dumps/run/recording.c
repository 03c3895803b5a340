/* SPDX-License-Identifier: MIT */
#include "dumps/run/recording.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "dumps/format.h"
#include "dumps/model/limits.h"
#include "dumps/parse/record.h"
#include "dumps/run/copies.h"

struct timeline_reader {
    struct profile *profile;
    struct recorded_process *process;
    struct table components; /* see record_component() */
    struct table threads;    /* detail: the thread's number */
    uint32_t thread;         /* the current one's index, or NOT_FOUND */
    uint64_t now;
    bool has_ended;
};

static uint32_t read_rank(struct record *record)
{
    uint64_t rank = record_number(record);
    if (rank > LIMIT_WORKER_ID)
        source_fail(record->source, "there can be no rank %" PRIu64, rank);
    return (uint32_t)rank;
}

static void choose_thread(struct timeline_reader *reader, struct record *record)
{
    struct recorded_process *process = reader->process;
    reader->thread = table_intern(&reader->threads, (struct key){.detail = record_number(record)});
    if (reader->thread == process->thread_count)
        APPEND(process->threads, process->thread_count, (struct recorded_thread){0});
    reader->now = 0;
}

static struct recorded_thread *current_thread(struct timeline_reader *reader, struct record *record)
{
    if (reader->thread != NOT_FOUND)
        return &reader->process->threads[reader->thread];
    source_fail(record->source, "a %s record comes before any thread record", record->kind);
    return NULL;
}

static void read_span(struct timeline_reader *reader, struct record *record)
{
    struct recorded_process *process = reader->process;
    struct recorded_thread *thread = current_thread(reader, record);
    if (thread == NULL)
        return;
    struct span span = {.start = reader->now, .is_call = text_equal(record->kind, "wait")};
    if (thread->span_count > 0 && span.start < thread->spans[thread->span_count - 1].end)
        span.start = thread->spans[thread->span_count - 1].end;
    span.component = record_component(record, &reader->components);
    span.end = span.start + record_number(record);
    span.cpu_ns = record_number(record);
    if (span.end > INT64_MAX)
        source_fail(record->source, "this stretch ends beyond the range of the clock");
    APPEND(thread->spans, thread->span_count, span);

    reader->now = span.end;
    process->start = span.start < process->start ? span.start : process->start;
    process->end = span.end > process->end ? span.end : process->end;
    if (span.is_call && span.start < process->first_call)
        process->first_call = span.start;
    if (span.is_call && span.start > process->last_call)
        process->last_call = span.start;
    process->has_hooks |= span.component != COMPONENT_NONE;
    process->has_cpu_time |= span.cpu_ns > 0;
}

/* It is tied to its call once the whole file is read. */
static void read_transfer(struct timeline_reader *reader, struct record *record,
                          enum transfer_kind kind)
{
    struct recorded_thread *thread = current_thread(reader, record);
    if (thread == NULL)
        return;
    struct transfer transfer = {.kind = kind, .span = thread->span_count};
    uint64_t peer = record_number(record);
    transfer.peer = peer <= LIMIT_WORKER_ID ? (uint32_t)peer : NOT_FOUND;
    transfer.tag = record_number(record);
    transfer.communicator = record_number(record);
    transfer.bytes = record_number(record);
    APPEND(thread->transfers, thread->transfer_count, transfer);
}

/* Leaves out those whose call never returned. */
static void tie_transfers(struct recorded_thread *thread)
{
    size_t span = 0;
    for (size_t i = 0; i < thread->transfer_count; i++) {
        struct transfer *transfer = &thread->transfers[i];
        while (span < thread->span_count && (span < transfer->span || !thread->spans[span].is_call))
            span++;
        transfer->span = span;
        if (span == thread->span_count)
            thread->transfer_count = i;
    }
}

static void read_about_process(struct timeline_reader *reader, struct record *record)
{
    struct recorded_process *process = reader->process;
    if (text_equal(record->kind, "process")) {
        record_text(record);
        record_text(record);
        process->pid = record_number(record);
    } else if (text_equal(record->kind, "rank")) {
        process->has_rank = true;
        process->rank = read_rank(record);
    } else if (text_equal(record->kind, "cut")) {
        bool is_limit = text_equal(record_text(record), FORMAT_CUT_BY_LIMIT);
        process->cut = is_limit ? CUT_BY_LIMIT : CUT_BY_DROPS;
        process->complete_until = record_number(record);
    } else if (text_equal(record->kind, "component")) {
        record_define_component(record, &reader->components, reader->profile);
    } else if (text_equal(record->kind, "end")) {
        reader->has_ended = true;
    }
}

static enum transfer_kind transfer_kind_named(const char *name)
{
    static const char *const names[TRANSFER_KINDS] = {"send", "receive", "all-to-all", "one-to-all",
                                                      "all-to-one"};
    enum transfer_kind kind = 0;
    while (kind < TRANSFER_KINDS && !text_equal(name, names[kind]))
        kind++;
    return kind;
}

static void read_record(struct timeline_reader *reader, struct record *record)
{
    if (text_equal(record->kind, "work") || text_equal(record->kind, "wait"))
        read_span(reader, record);
    else if (text_equal(record->kind, "thread"))
        choose_thread(reader, record);
    else if (text_equal(record->kind, "at"))
        reader->now = record_number(record);
    else if (transfer_kind_named(record->kind) < TRANSFER_KINDS)
        read_transfer(reader, record, transfer_kind_named(record->kind));
    else
        read_about_process(reader, record);
}

static bool read_timeline(struct recorded_process *process, struct profile *profile,
                          const char *path, struct read_error *error)
{
    static const struct record_format format = {FORMAT_TIMELINE_MAGIC, FORMAT_TIMELINE_VERSION,
                                                "timeline", "one of algprof's timelines"};
    struct timeline_reader reader = {.profile = profile, .process = process, .thread = NOT_FOUND};
    struct source source;
    records_open(&source, path, format, error);
    for (char *line = NULL; (line = source_line(&source)) != NULL;) {
        struct record record = record_start(&source, line);
        read_record(&reader, &record);
    }
    if (!reader.has_ended)
        source_fail(&source, "the file is truncated: it has no end record");
    for (size_t i = 0; i < process->thread_count; i++) {
        tie_transfers(&process->threads[i]);
        process->transfer_count += process->threads[i].transfer_count;
    }
    table_release(&reader.components);
    table_release(&reader.threads);
    return source_close(&source);
}

bool recording_load(struct recording *recording, struct profile *profile, const char *directory,
                    struct read_error *error)
{
    struct names files = {0};
    struct copies copies = {0};
    bool ok =
        copies_list_originals(directory, FORMAT_TIMELINE_PREFIX, &files) ||
        read_error_set(error, "cannot read the run directory %s: %s", directory, strerror(errno));
    recording->processes = memory_zeroed(files.count, sizeof *recording->processes);
    for (size_t i = 0; ok && i < files.count; i++) {
        if (fnmatch(FORMAT_TIMELINE_PATTERN, files.texts[i], 0) != 0)
            continue;
        char *path = path_join(directory, files.texts[i]);
        if (copies_find_original(&copies, path) == NULL) {
            struct recorded_process *process = &recording->processes[recording->count++];
            process->start = process->first_call = UINT64_MAX;
            ok = read_timeline(process, profile, path, error);
        }
        free(path);
    }
    copies_release(&copies);
    names_release(&files);
    return ok;
}

void recording_release(struct recording *recording)
{
    for (size_t i = 0; i < recording->count; i++) {
        struct recorded_process *process = &recording->processes[i];
        for (size_t thread = 0; thread < process->thread_count; thread++) {
            free(process->threads[thread].spans);
            free(process->threads[thread].transfers);
        }
        free(process->threads);
    }
    free(recording->processes);
    *recording = (struct recording){0};
}
