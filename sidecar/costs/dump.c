/* SPDX-License-Identifier: MIT */
#include "sidecar/costs/dump.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "base/escape.h"
#include "dumps/format.h"
#include "dumps/write/export.h"

struct writer {
    const struct dump_source *source;
    const struct table *entries;
    FILE *stream;
    struct table nodes; /* group: a component whose node has been named, or ROOT_NODE */
};

#define ROOT_NODE UINT32_MAX

void dump_put_costs(FILE *stream, char separator, unsigned metrics, const cost_t *costs)
{
    char text[CHAR_BIT * sizeof metrics * sizeof "18446744073709551615"];
    char *start = text + sizeof text;
    while (metrics != 0) {
        size_t last = CHAR_BIT * sizeof metrics - 1 - (size_t)__builtin_clz(metrics);
        start = dump_format_number(start, separator, (uint64_t)costs[last]);
        metrics ^= 1U << last;
    }
    fwrite_unlocked(start, 1, (size_t)(text + sizeof text - start), stream);
}

void dump_put_metrics(FILE *stream, char separator, unsigned metrics)
{
    const char *const names[NATIVE_METRICS] = {
        FORMAT_WALL,
        FORMAT_CPU,
        FORMAT_INSTRUCTIONS,
        FORMAT_SYNC_WAIT,
        FORMAT_IO_WAIT,
        FORMAT_SLEEP,
        FORMAT_MPI_POINT_TO_POINT,
        FORMAT_MPI_COLLECTIVE,
        FORMAT_MPI_SETUP,
        io_metric_names[IO_READS],
        io_metric_names[IO_WRITES],
        io_metric_names[IO_BYTES_READ],
        io_metric_names[IO_BYTES_WRITTEN],
    };
    for (size_t i = 0; i < NATIVE_METRICS; i++) {
        if (metrics >> i & 1)
            fprintf(stream, "%c%s", separator, names[i]);
    }
}

void dump_put_field(FILE *stream, const char *text)
{
    char *field = escape_record_field(text);
    fprintf(stream, "\t%s", field);
    free(field);
}

void dump_read(struct spool_reader *reader, struct spooled_dump *dump)
{
    *dump = (struct spooled_dump){.causes = text_copy(spool_text(reader)),
                                  .entries = {.width = NATIVE_METRICS}};
    dump->batch = spool_number(reader);
    dump->is_cut_short = spool_number(reader) != 0;
    for (uint64_t left = spool_number(reader); left > 0; left--) {
        struct key key = {.group = (uint32_t)spool_number(reader)};
        key.subject = (uint32_t)spool_number(reader);
        key.detail = spool_number(reader);
        struct entry *entry = table_entry(&dump->entries, key);
        entry->count = spool_number(reader);
        spool_sparse(reader, entry->self, ENTRY_COSTS);
    }
}

void dump_release(struct spooled_dump *dump)
{
    free(dump->causes);
    table_release(&dump->entries);
}

static void put_line(FILE *stream, const char *prefix, const char *text)
{
    char *escaped = export_escape(text, NULL);
    fprintf(stream, "%s%s\n", prefix, escaped);
    free(escaped);
}

static void end_with_costs(const struct writer *writer, char separator, const cost_t *costs)
{
    dump_put_costs(writer->stream, separator, writer->source->metrics, costs);
    fputc('\n', writer->stream);
}

/* `role` is "c" for a callee, or else empty. */
static void put_node(struct writer *writer, const char *role, uint32_t node)
{
    size_t known = writer->nodes.count;
    uint32_t number = table_intern(&writer->nodes, (struct key){.group = node});
    fprintf(writer->stream, "%sob=%s\n%sfn=(%" PRIu32 ")", role,
            node == ROOT_NODE ? FORMAT_NODE_OBJECT : FORMAT_NATIVE_OBJECT, role, number + 1);
    if (number < known) {
        fputc('\n', writer->stream);
    } else if (node == ROOT_NODE || node == 0) {
        put_line(writer->stream, " ", node == ROOT_NODE ? "(thread)" : NAME_NONE);
    } else {
        const struct component_name *component = &writer->source->process_costs->components[node];
        char *label = text_format("%s.%s", component->name, component->hook);
        put_line(writer->stream, " ", label);
        free(label);
    }
}

static void put_call(struct writer *writer, uint32_t callee, struct entry *call)
{
    put_node(writer, "", call->key.subject != 0 ? call->key.subject : ROOT_NODE);
    put_node(writer, "c", callee);
    if (call->count == 0)
        fputs(FORMAT_DUMP_RECORD "\topen\n", writer->stream);
    fprintf(writer->stream, "calls=%" PRIu64 " 0\n0", call->count > 0 ? call->count : 1);
    end_with_costs(writer, ' ', call->self + NATIVE_METRICS);
}

static void put_thread(const struct writer *writer, struct entry *thread)
{
    fprintf(writer->stream, FORMAT_DUMP_RECORD "\tthread\t%" PRIu64, thread->key.detail);
    dump_put_costs(writer->stream, '\t', writer->source->metrics, thread->self);
    fprintf(writer->stream, "\t%" PRIu64, thread->count);
    end_with_costs(writer, '\t', thread->self + NATIVE_METRICS);
}

static void put_interval(const struct writer *writer, const struct entry *interval)
{
    fputs(FORMAT_DUMP_RECORD "\tinterval", writer->stream);
    dump_put_field(writer->stream,
                   writer->source->process_costs->intervals.texts[interval->key.detail]);
    fprintf(writer->stream, "\t%" PRIu64, interval->count);
    end_with_costs(writer, '\t', interval->self);
}

static void add_entry(struct table *table, struct key key, struct entry *entry)
{
    table_add(table, key, entry->count, entry->self, entry->self + NATIVE_METRICS);
}

/* Of the entries from `first` to before `end`, which are one component's. */
static void put_section(struct writer *writer, size_t first, size_t end)
{
    uint32_t id = table_at(writer->entries, first)->key.group;
    struct table sums = {.width = NATIVE_METRICS};
    struct table threads = sums;
    struct table calls = sums;
    struct entry *sum = table_entry(&sums, (struct key){0});
    for (; first < end && table_at(writer->entries, first)->key.subject != SUBJECT_INTERVAL;
         first++) {
        struct entry *entry = table_at(writer->entries, first);
        add_entry(&sums, sum->key, entry);
        add_entry(&threads, (struct key){.detail = entry->key.detail}, entry);
        add_entry(&calls, (struct key){.subject = entry->key.subject}, entry);
    }

    fputs("\n" FORMAT_DUMP_RECORD "\tcomponent", writer->stream);
    dump_put_field(writer->stream, writer->source->process_costs->components[id].name);
    dump_put_field(writer->stream, writer->source->process_costs->components[id].hook);
    fprintf(writer->stream, "\t%" PRIu64, sum->count);
    end_with_costs(writer, '\t', sum->self + NATIVE_METRICS);
    for (size_t i = 0; i < threads.count; i++)
        put_thread(writer, table_at(&threads, i));
    for (; first < end; first++)
        put_interval(writer, table_at(writer->entries, first));
    put_node(writer, "", id);
    fputc('0', writer->stream);
    end_with_costs(writer, ' ', sum->self);
    for (size_t i = 0; i < calls.count; i++)
        put_call(writer, id, table_at(&calls, i));
    table_release(&calls);
    table_release(&threads);
    table_release(&sums);
}

static void put_header(const struct writer *writer, const struct spooled_dump *dump, uint64_t part,
                       const cost_t *totals)
{
    const struct dump_source *source = writer->source;
    FILE *stream = writer->stream;
    fprintf(stream,
            "# callgrind format\nversion: 1\ncreator: algprof-" PACKAGE_VERSION "\npid: %d\n",
            source->pid);
    put_line(stream, "cmd: ", source->command);
    fprintf(stream, "part: %" PRIu64 "\n\n", part);
    put_line(stream, "desc: Trigger: ", dump->causes);
    fputs("\npositions: line\nevents:", stream);
    dump_put_metrics(stream, ' ', source->metrics);
    fputs("\nsummary:", stream);
    end_with_costs(writer, ' ', totals);

    fprintf(stream, "\n" FORMAT_DUMP_RECORD "\tformat\t%d\n", FORMAT_DUMP_VERSION);
    fprintf(stream, FORMAT_DUMP_RECORD "\tprocess%s\n", source->identity);
    fprintf(stream, FORMAT_DUMP_RECORD "\tbatch\t%" PRIu64 "\n", dump->batch);
    if (dump->is_cut_short)
        fputs(FORMAT_DUMP_RECORD "\tcut-short\n", stream);
    if (dump->entries.count > 0)
        fputs("fl=(1) " NAME_UNKNOWN "\n", stream);
}

void dump_write(const struct dump_source *source, const struct spooled_dump *dump, uint64_t part,
                FILE *stream)
{
    const struct table *entries = &dump->entries;
    struct writer writer = {.source = source, .entries = entries, .stream = stream};
    cost_t totals[NATIVE_METRICS] = {0};
    for (size_t i = 0; i < entries->count; i++) {
        if (table_at(entries, i)->key.subject != SUBJECT_INTERVAL)
            costs_add(totals, table_at(entries, i)->self, NATIVE_METRICS);
    }
    put_header(&writer, dump, part, totals);
    for (size_t first = 0, end = 0; first < entries->count; first = end) {
        while (end < entries->count &&
               table_at(entries, end)->key.group == table_at(entries, first)->key.group)
            end++;
        put_section(&writer, first, end);
    }
    fputs("\ntotals:", stream);
    end_with_costs(&writer, ' ', totals);
    table_release(&writer.nodes);
}
