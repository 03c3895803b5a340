/* SPDX-License-Identifier: MIT */
/* One part in the form of algprof's own dumps, with a section for each component. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "dumps/format.h"
#include "dumps/model/heap.h"
#include "dumps/write/callgrind_paths.h"

/* A table's entries in order of their keys, taken as the sections and functions come. */
struct cursor {
    const struct table *table;
    uint32_t *order;
    size_t next;
};

struct writer {
    struct callgrind_lines out;
    const struct profile *profile;
    size_t width;
    struct table functions; /* BY_FUNCTION, and those that only make calls */
    struct table incoming;  /* by callee, the calls to it */
    struct table threads;   /* of all processes together; empty if records cannot hold them */
    struct table unplaced;  /* what BY_CALL has beyond its sites */
    struct table inlined;   /* the part of BY_SOURCE that has sites */
    struct cursor next_function, next_call, next_site, next_line, next_inlined;
    struct cursor next_thread, next_interval;
};

static struct cursor cursor_over(const struct table *table)
{
    return (struct cursor){table, table_order(table), 0};
}

/* The next entry, if it has this group and subject. NOT_FOUND is any subject. */
static struct entry *take(struct cursor *cursor, uint32_t group, uint32_t subject)
{
    if (cursor->next == cursor->table->count)
        return NULL;
    struct entry *entry = table_at(cursor->table, cursor->order[cursor->next]);
    if (entry->key.group != group || (subject != NOT_FOUND && entry->key.subject != subject))
        return NULL;
    cursor->next++;
    return entry;
}

static void index_calls(struct writer *writer)
{
    const struct table *functions = &writer->profile->costs[BY_FUNCTION];
    const struct table *calls = &writer->profile->costs[BY_CALL];
    for (size_t i = 0; i < functions->count; i++) {
        struct entry *entry = table_at(functions, i);
        table_add(&writer->functions, entry->key, entry->count, entry->self,
                  table_inclusive(functions, entry));
    }
    for (size_t i = 0; i < calls->count; i++) {
        const struct entry *call = table_at(calls, i);
        struct key callee = {call->key.group, (uint32_t)call->key.detail, 0};
        table_intern(&writer->functions, (struct key){call->key.group, call->key.subject, 0});
        table_intern(&writer->functions, callee);
        table_add(&writer->incoming, callee, call->count, call->self, NULL);
    }
}

static void index_sites(struct writer *writer)
{
    const struct table *costs = writer->profile->costs;
    for (size_t i = 0; i < costs[BY_CALL_SITE].count; i++) {
        const struct entry *call = table_at(&costs[BY_CALL_SITE], i);
        struct key key = {call->key.group, call->key.subject, pair_second(call->key.detail)};
        table_add(&writer->unplaced, key, call->count, NULL, NULL);
        table_subtract(&writer->unplaced, key, call->self);
    }
    for (size_t i = 0; i < costs[BY_CALL].count; i++) {
        const struct entry *call = table_at(&costs[BY_CALL], i);
        struct entry *rest = table_entry(&writer->unplaced, call->key);
        rest->count = call->count > rest->count ? call->count - rest->count : 0;
        costs_add(rest->self, call->self, writer->width);
    }
    for (size_t i = 0; i < costs[BY_INLINED_SITE].count; i++) {
        const struct entry *line = table_at(&costs[BY_INLINED_SITE], i);
        struct site site = site_at(writer->profile, (uint32_t)line->key.detail);
        struct key key = {line->key.group, line->key.subject, pair_of(site.file, site.line)};
        table_add(&writer->inlined, key, 0, line->self, NULL);
    }
}

static void merge_threads(struct writer *writer)
{
    const struct table *threads = &writer->profile->costs[BY_THREAD];
    bool has_negative = false;
    for (size_t i = 0; i < threads->count; i++) {
        const struct entry *entry = table_at(threads, i);
        table_add(&writer->threads, (struct key){entry->key.group, 0, entry->key.detail}, 0,
                  entry->self, NULL);
        for (size_t metric = 0; metric < writer->width; metric++)
            has_negative |= entry->self[metric] < 0;
    }
    if (has_negative)
        table_release(&writer->threads);
}

/* As callgrind describes them. The set-up has "SIZE,WAYS,LINE". */
static void write_caches(struct writer *writer)
{
    static const char *const caches[] = {"I1", "D1", "LL"};
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        const char *geometry = profile_setup(writer->profile, caches[i]);
        char size[21];
        char ways[21];
        char line[21];
        if (geometry && sscanf(geometry, "%20[0-9],%20[0-9],%20[0-9]", size, ways, line) == 3)
            fprintf(writer->out.stream, "desc: %s cache: %s B, %s B, %s-way associative\n",
                    caches[i], size, line, ways);
    }
}

static uint64_t common_pid(const struct profile *profile)
{
    uint64_t pid = 0;
    for (size_t i = 0; i < profile->dump_count; i++) {
        uint64_t next = profile->processes[profile->dumps[i].process].pid;
        if (i > 0 && next != pid)
            return 0;
        pid = next;
    }
    return pid;
}

static void write_header(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    struct callgrind_lines *out = &writer->out;
    const char *command = export_command(profile);
    fprintf(out->stream,
            "# callgrind format\nversion: 1\ncreator: algprof-" PACKAGE_VERSION "\npid: %" PRIu64
            "\n",
            common_pid(profile));
    lines_text(out, "cmd: ", command[0] != '\0' ? command : NAME_UNKNOWN);
    fputs("part: 1\n\n", out->stream);
    write_caches(writer);
    fprintf(out->stream, "desc: Trigger: " FORMAT_EXPORT_CAUSE "%zu dump%s\n", profile->dump_count,
            text_plural(profile->dump_count));
    if (profile->incomplete)
        fputs("desc: Warning: the run is incomplete\n", out->stream);
    fputs("\npositions: line\n", out->stream);
    lines_events(out);
    fputs("summary:", out->stream);
    lines_costs(out, ' ', profile->totals);
    fprintf(out->stream, "\n" FORMAT_DUMP_RECORD "\tformat\t%d\n", FORMAT_DUMP_VERSION);
}

/* So that a reader which is also given these dumps does not count them twice. */
static void write_dumps(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    for (size_t i = 0; i < profile->dump_count; i++) {
        const struct dump *dump = &profile->dumps[i];
        const struct process *process = &profile->processes[dump->process];
        if (!process_is_own(process))
            continue;
        fputs(FORMAT_DUMP_RECORD "\tsource", writer->out.stream);
        lines_field(&writer->out, process->run);
        lines_field(&writer->out, process->host);
        fprintf(writer->out.stream, "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n", process->pid,
                process->image, dump->part);
    }
}

static void write_source(struct writer *writer, struct entry *function)
{
    cost_t placed[PROFILE_MAX_METRICS] = {0};
    struct key key = function->key;
    for (struct entry *line = NULL; (line = take(&writer->next_line, key.group, key.subject));) {
        cost_t *not_inlined = table_entry(&writer->inlined, line->key)->self;
        struct site site = {pair_first(line->key.detail), pair_second(line->key.detail),
                            INLINING_NONE};
        costs_subtract_from(not_inlined, line->self, writer->width);
        lines_self(&writer->out, site, not_inlined);
        costs_add(placed, line->self, writer->width);
    }
    for (struct entry *line = NULL; (line = take(&writer->next_inlined, key.group, key.subject));)
        lines_self(&writer->out, site_at(writer->profile, (uint32_t)line->key.detail), line->self);
    costs_subtract_from(placed, function->self, writer->width);
    lines_self(&writer->out, LINES_NOWHERE, placed);
}

/* The sites of the calls that start OpenMP regions add up to more than BY_CALL, which holds. */
static void write_call_site(struct writer *writer, const struct entry *call)
{
    struct key key = call->key;
    key.detail = pair_second(key.detail);
    cost_t *unplaced = table_entry(&writer->unplaced, key)->self;
    cost_t costs[PROFILE_MAX_METRICS];
    for (size_t i = 0; i < writer->width; i++) {
        cost_t excess = 0;
        if (unplaced[i] < 0 && call->self[i] > 0)
            excess = unplaced[i] > -call->self[i] ? -unplaced[i] : call->self[i];
        costs[i] = call->self[i] - excess;
        unplaced[i] += excess;
    }
    lines_call(&writer->out, site_at(writer->profile, pair_first(call->key.detail)),
               (uint32_t)key.detail, call->count, costs);
}

/* Adds their cost to `does`. */
static void write_calls(struct writer *writer, struct key caller, cost_t *does)
{
    struct entry *call = NULL;
    while ((call = take(&writer->next_site, caller.group, caller.subject)))
        write_call_site(writer, call);
    while ((call = take(&writer->next_call, caller.group, caller.subject))) {
        const struct entry *rest = table_entry(&writer->unplaced, call->key);
        lines_call(&writer->out, LINES_NOWHERE, (uint32_t)call->key.detail, rest->count,
                   rest->self);
        costs_add(does, call->self, writer->width);
    }
}

/*
 * Viewers take inclusive cost from the calls to a function, so the root makes a call for what the
 * function does beyond those. Where its inclusive cost is another still, as in a profile without
 * calls, a record gives the difference. Leaves the root's call in the function's entry.
 */
static void balance(struct writer *writer, struct entry *function, const cost_t *does)
{
    const struct entry *calls = table_entry(&writer->incoming, function->key);
    cost_t *inclusive = table_inclusive(&writer->functions, function);
    cost_t given[PROFILE_MAX_METRICS] = {0};
    for (size_t i = 0; i < writer->width; i++) {
        cost_t needed = does[i] < inclusive[i] ? does[i] : inclusive[i];
        given[i] = needed > calls->self[i] ? needed : calls->self[i];
    }
    memcpy(function->self, calls->self, writer->width * sizeof(cost_t));
    costs_subtract_from(function->self, given, writer->width);
    function->count -= calls->count < function->count ? calls->count : function->count;

    costs_subtract_from(given, inclusive, writer->width);
    if (!costs_are_zero(given, writer->width)) {
        fputs(FORMAT_DUMP_RECORD "\tinclusive", writer->out.stream);
        lines_costs(&writer->out, '\t', given);
    }
}

static void write_function(struct writer *writer, struct entry *function)
{
    struct key key = function->key;
    cost_t does[PROFILE_MAX_METRICS] = {0};
    memcpy(does, function->self, writer->width * sizeof(cost_t));
    lines_function(&writer->out, key.subject);
    write_calls(writer, key, does);
    write_source(writer, function);
    balance(writer, function, does);
}

static void write_root(struct writer *writer, size_t first, size_t end)
{
    bool has_root = false;
    for (size_t i = first; i < end; i++) {
        const struct entry *call = table_at(&writer->functions, writer->next_function.order[i]);
        if (call->count == 0 && costs_are_zero(call->self, writer->width))
            continue;
        if (!has_root)
            lines_function(&writer->out, LINES_ROOT);
        has_root = true;
        lines_call(&writer->out, LINES_NOWHERE, call->key.subject, call->count, call->self);
    }
}

static void write_records(struct writer *writer, struct entry *costs)
{
    struct callgrind_lines *out = &writer->out;
    uint32_t group = costs->key.group;
    const struct component *component = &writer->profile->components[group];
    fputs("\n" FORMAT_DUMP_RECORD "\tcomponent", out->stream);
    lines_field(out, component->name);
    lines_field(out, component->hook);
    lines_end_record(out, costs->count,
                     table_inclusive(&writer->profile->costs[BY_COMPONENT], costs));
    struct heap_figures heap = heap_figures_of(writer->profile, costs->key);
    if (writer->profile->heap_growth.count > 0)
        fprintf(out->stream,
                FORMAT_DUMP_RECORD "\theap\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\n",
                heap.self[HEAP_PEAK], heap.self[HEAP_KEPT], heap.inclusive[HEAP_PEAK],
                heap.inclusive[HEAP_KEPT]);
    for (struct entry *entry = NULL; (entry = take(&writer->next_thread, group, NOT_FOUND));) {
        fputs(FORMAT_DUMP_RECORD "\tthread", out->stream);
        lines_end_record(out, entry->key.detail, entry->self);
    }
    for (struct entry *entry = NULL; (entry = take(&writer->next_interval, group, NOT_FOUND));) {
        fputs(FORMAT_DUMP_RECORD "\tinterval", out->stream);
        lines_field(out, profile_name(writer->profile, entry->key.subject));
        lines_end_record(out, entry->count, entry->self);
    }
}

static void write_section(struct writer *writer, uint32_t group)
{
    const struct table *components = &writer->profile->costs[BY_COMPONENT];
    uint32_t index = table_find(components, (struct key){.group = group});
    /* Calls without any cost outside the hooks need no record, since their section is first. */
    if (index != NOT_FOUND)
        write_records(writer, table_at(components, index));
    size_t first = writer->next_function.next;
    for (struct entry *entry = NULL; (entry = take(&writer->next_function, group, NOT_FOUND));)
        write_function(writer, entry);
    write_root(writer, first, writer->next_function.next);
}

void callgrind_write(const struct export_job *job, struct output *output)
{
    const struct profile *profile = job->profile;
    struct writer writer = {.profile = profile, .width = profile->metrics.count};
    writer.functions.width = writer.incoming.width = writer.threads.width = writer.width;
    writer.unplaced.width = writer.inlined.width = writer.width;
    lines_init(&writer.out, job, output->stream);
    index_calls(&writer);
    index_sites(&writer);
    merge_threads(&writer);
    writer.next_function = cursor_over(&writer.functions);
    writer.next_call = cursor_over(&profile->costs[BY_CALL]);
    writer.next_line = cursor_over(&profile->costs[BY_SOURCE]);
    writer.next_site = cursor_over(&profile->costs[BY_CALL_SITE]);
    writer.next_inlined = cursor_over(&profile->costs[BY_INLINED_SITE]);
    writer.next_thread = cursor_over(&writer.threads);
    writer.next_interval = cursor_over(&profile->costs[BY_INTERVAL]);

    write_header(&writer);
    write_dumps(&writer);
    struct path_writer paths;
    path_writer_init(&paths, &writer.out);
    for (uint32_t group = 0; group < profile->component_ids.count; group++) {
        write_section(&writer, group);
        path_writer_section(&paths, group);
    }
    path_writer_release(&paths);
    fputs("\ntotals:", output->stream);
    lines_costs(&writer.out, ' ', profile->totals);

    free(writer.next_function.order);
    free(writer.next_call.order);
    free(writer.next_line.order);
    free(writer.next_site.order);
    free(writer.next_inlined.order);
    free(writer.next_thread.order);
    free(writer.next_interval.order);
    table_release(&writer.functions);
    table_release(&writer.incoming);
    table_release(&writer.threads);
    table_release(&writer.unplaced);
    table_release(&writer.inlined);
    lines_release(&writer.out);
}
