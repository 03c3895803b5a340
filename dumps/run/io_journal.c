/* SPDX-License-Identifier: MIT */
#include "dumps/run/io_journal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "dumps/format.h"
#include "dumps/parse/record.h"
#include "dumps/run/directory.h"

enum hooks {
    HOOKS_UNKNOWN,
    HOOKS_REPORTED,
    HOOKS_ABSENT
};

struct reader {
    struct profile *profile;
    struct read_error *error;
    struct table dumps;  /* subject: process; detail: part; count: the dump's number */
    struct table runs;   /* subject: a directory's name; count: an enum hooks */
    struct table limits; /* subject: a setting's name; detail: its value; count: the need */
};

struct io_journal {
    struct reader *reader;
    struct source source;
    bool is_whole;
    uint32_t process;
    struct table batches;    /* those that count. detail: batch; count: its dump, or NOT_FOUND */
    struct table components; /* see record_component() */
    size_t column_count;
    size_t columns[PROFILE_MAX_METRICS]; /* each one's io_metric, or IO_METRICS */
};

static bool journal_has_hooks(const char *path)
{
    bool found = false;
    struct source source;
    source_open(&source, path, 0, NULL);
    /* A process that was killed has no `seen`. */
    for (const char *line = NULL; !found && (line = source_line(&source)) != NULL;)
        found = text_after(line, "seen\t") != NULL || text_after(line, "component\t") != NULL ||
                text_after(line, "progress\t") != NULL;
    source_close(&source);
    return found;
}

static bool run_has_hooks(const char *directory)
{
    bool found = false;
    struct names journals = {0};
    directory_list(directory, FORMAT_JOURNAL_PREFIX, &journals);
    for (size_t i = 0; !found && i < journals.count; i++) {
        char *path = path_join(directory, journals.texts[i]);
        found = journal_has_hooks(path);
        free(path);
    }
    names_release(&journals);
    return found;
}

/* The whole run decides, also where only a part of it is being read. */
static bool counts_unsure(const struct io_journal *journal)
{
    char *directory = path_directory(journal->source.path);
    struct key key = {.subject = names_add(&journal->reader->profile->names, directory)};
    struct entry *run = table_entry(&journal->reader->runs, key);
    if (run->count == HOOKS_UNKNOWN)
        run->count = run_has_hooks(directory) ? HOOKS_REPORTED : HOOKS_ABSENT;
    free(directory);
    return run->count == HOOKS_ABSENT;
}

static void read_batch(struct io_journal *journal, struct record *record)
{
    const struct table *dumps = &journal->reader->dumps;
    struct key batch = {.detail = record_number(record)};
    uint32_t index = table_find(dumps, (struct key){0, journal->process, record_number(record)});
    if (index != NOT_FOUND || journal->is_whole)
        table_entry(&journal->batches, batch)->count =
            index != NOT_FOUND ? table_at(dumps, index)->count : NOT_FOUND;
}

static void read_limit(struct io_journal *journal, struct record *record)
{
    struct key key = {.subject = names_add(&journal->reader->profile->names, record_text(record))};
    key.detail = record_number(record);
    uint64_t needed = record_number(record);
    if (record->rest != NULL && record_number(record) != 0 && !counts_unsure(journal))
        return;
    struct entry *limit = table_entry(&journal->reader->limits, key);
    if (needed > limit->count)
        limit->count = needed;
}

static void read_outline(struct io_journal *journal, struct record *record)
{
    if (text_equal(record->kind, "process"))
        journal->process = record_process(record, journal->reader->profile);
    else if (text_equal(record->kind, "io-batch") && journal->process != NOT_FOUND)
        read_batch(journal, record);
    else if (text_equal(record->kind, "io-limit"))
        read_limit(journal, record);
}

static void read_metrics(struct io_journal *journal, struct record *record)
{
    for (journal->column_count = 0; record->rest != NULL; journal->column_count++) {
        size_t metric = io_metric_named(record_text(record));
        if (journal->column_count == COUNT_OF(journal->columns)) {
            source_fail(&journal->source, "more than %d metrics", PROFILE_MAX_METRICS);
            return;
        }
        journal->columns[journal->column_count] = metric;
    }
}

static void read_io_costs(struct io_journal *journal, struct record *record, cost_t *costs)
{
    const struct profile *profile = journal->reader->profile;
    memset(costs, 0, profile->metrics.count * sizeof *costs);
    if (journal->column_count == 0)
        source_fail(&journal->source, "costs come before the names of the metrics");
    for (size_t i = 0; i < journal->column_count; i++) {
        cost_t cost = (cost_t)record_number(record);
        if (journal->columns[i] < profile->io.metric_count)
            costs[profile_first_io_metric(profile) + journal->columns[i]] = cost;
    }
}

/* Reads BATCH UNSURE ID. False if the record does not count. */
static bool read_owner(struct io_journal *journal, struct record *record, uint32_t *dump,
                       uint32_t *component)
{
    uint32_t batch = table_find(&journal->batches, (struct key){.detail = record_number(record)});
    bool is_unsure = record_number(record) != 0;
    *component = record_component(record, &journal->components);
    if (batch == NOT_FOUND || (is_unsure && !counts_unsure(journal)))
        return false;
    *dump = (uint32_t)table_at(&journal->batches, batch)->count;
    return true;
}

static void read_share(struct io_journal *journal, struct record *record)
{
    struct profile *profile = journal->reader->profile;
    cost_t self[PROFILE_MAX_METRICS];
    cost_t inclusive[PROFILE_MAX_METRICS];
    uint32_t dump = 0;
    uint32_t component = 0;
    if (!read_owner(journal, record, &dump, &component))
        return;
    uint64_t event = record_number(record);
    uint64_t thread = record_number(record);
    read_io_costs(journal, record, self);
    read_io_costs(journal, record, inclusive);
    if (!costs_add(profile->totals, self, profile->metrics.count))
        source_fail(&journal->source, "the costs add up to more than 64 bits hold");

    uint32_t process = journal->process;
    uint32_t group = profile_group(profile, component);
    profile_charge(profile, BY_COMPONENT, (struct key){component, 0, 0}, 0, self, inclusive);
    profile_charge(profile, BY_PROCESS, (struct key){component, process, 0}, 0, self, inclusive);
    profile_charge(profile, BY_THREAD, (struct key){component, process, thread}, 0, self,
                   inclusive);
    profile_charge(profile, BY_DUMP, (struct key){group, dump, 0}, 0, self, NULL);
    if (event == 0)
        return;
    profile_charge(profile, BY_SHARE, (struct key){component, process, event}, 0, self, inclusive);
    profile_charge(profile, BY_EVENT, (struct key){group, process, event}, 0, self, NULL);
}

static const char *read_file_name(struct record *record)
{
    const char *kind = record_text(record);
    const char *path = record_text(record);
    if (text_equal(kind, "file"))
        return path;
    if (text_equal(kind, "excluded"))
        return FORMAT_EXCLUDED_FILES;
    return text_equal(kind, "stream") ? FORMAT_STREAMS : FORMAT_OTHER_FILES;
}

static void read_side(struct record *record, struct io_side *sum, bool has_offsets)
{
    struct io_side side;
    uint64_t end = record_number(record);
    side.end = has_offsets ? end : 0;
    side.slowest_ns = record_number(record);
    side.slowest_size = record_number(record);
    for (size_t i = 0; i < IO_SIZE_BINS; i++)
        side.sizes[i] = (cost_t)record_number(record);
    io_side_merge(sum, &side);
}

static void read_tally(struct record *record, struct io_tally *tally)
{
    for (uint64_t left = record_number(record); left > 0 && !record->source->failed; left--) {
        struct io_count count = {.value = record_number(record)};
        count.count = (cost_t)record_number(record);
        io_tally_add(tally, count);
    }
}

static void read_file(struct io_journal *journal, struct record *record)
{
    struct profile *profile = journal->reader->profile;
    cost_t self[PROFILE_MAX_METRICS];
    uint32_t dump = 0;
    struct key key = {0};
    if (!read_owner(journal, record, &dump, &key.group))
        return;
    const char *name = read_file_name(record);
    key.subject = io_add_path(&profile->names, name);
    read_io_costs(journal, record, self);
    const cost_t *io = self + profile_first_io_metric(profile);
    profile_charge(profile, BY_FILE, key, (uint64_t)io[IO_READS] + (uint64_t)io[IO_WRITES], self,
                   NULL);

    struct io_pattern *pattern = io_patterns_entry(&profile->io.patterns, key);
    for (size_t i = 0; i < IO_DIRECTIONS; i++)
        read_side(record, &pattern->sides[i], name[0] == '/');
    read_tally(record, &pattern->sizes);
    read_tally(record, &pattern->strides);
}

static void read_costs(struct io_journal *journal, struct record *record)
{
    struct profile *profile = journal->reader->profile;
    if (text_equal(record->kind, "io-share"))
        read_share(journal, record);
    else if (text_equal(record->kind, "io-file") && profile_keeps(profile, BY_FILE))
        read_file(journal, record);
    else if (text_equal(record->kind, "component"))
        record_define_component(record, &journal->components, profile);
    else if (text_equal(record->kind, "io-metrics"))
        read_metrics(journal, record);
}

static bool read_records(struct io_journal *journal, const char *path,
                         void (*read)(struct io_journal *, struct record *))
{
    source_open(&journal->source, path, 0, journal->reader->error);
    for (char *line = NULL; (line = source_line(&journal->source)) != NULL;) {
        struct record record = record_start(&journal->source, line);
        read(journal, &record);
    }
    return source_close(&journal->source);
}

static void find_trace(struct io_journal *journal)
{
    struct profile *profile = journal->reader->profile;
    struct profile_io *io = &profile->io;
    char *path = directory_trace_of(journal->source.path);
    if (path != NULL && access(path, F_OK) == 0)
        APPEND(io->traces, io->trace_count,
               (struct io_trace){names_keep(&profile->names, path), journal->process,
                                 counts_unsure(journal)});
    free(path);
}

static bool read_journal(struct reader *reader, const char *path, bool is_whole)
{
    struct io_journal journal = {.reader = reader, .is_whole = is_whole, .process = NOT_FOUND};
    bool ok = read_records(&journal, path, read_outline);
    if (ok && journal.batches.count > 0 && reader->profile->io.metric_count > 0)
        ok = read_records(&journal, path, read_costs);
    if (ok && is_whole && journal.process != NOT_FOUND && profile_keeps(reader->profile, BY_FILE))
        find_trace(&journal);
    table_release(&journal.batches);
    table_release(&journal.components);
    return ok;
}

void io_add_metrics(struct profile *profile)
{
    size_t count = profile->scope.io == IO_BESIDE ? IO_MAIN_METRICS : 0;
    if (profile->scope.io == IO_ALONE)
        profile_forget_metrics(profile);
    else if (!profile->io.is_recorded)
        return;
    if (profile->scope.io == IO_ALONE || profile_keeps(profile, BY_FILE))
        count = IO_METRICS;
    if (profile_append_metrics(profile, io_metric_names, count))
        profile->io.metric_count = count;
    else
        profile_warn(profile, "I/O is left out: the other metrics are too many, or have its names");
}

static void warn_of_limits(const struct reader *reader)
{
    for (size_t i = 0; i < reader->limits.count; i++) {
        const struct entry *limit = table_at(&reader->limits, i);
        const char *setting = profile_name(reader->profile, limit->key.subject);
        profile_warn(reader->profile, FORMAT_IO_LIMIT, setting,
                     (unsigned long long)limit->key.detail, setting,
                     (unsigned long long)limit->count);
    }
}

bool io_read_journals(struct profile *profile, const struct names *paths, size_t whole_count,
                      struct read_error *error)
{
    io_add_metrics(profile);
    if (!profile->io.is_recorded)
        return true;

    struct reader reader = {.profile = profile, .error = error};
    size_t collected_shares = profile->costs[BY_SHARE].count;
    /* Backwards, so that where each thread has a file, the first stands for the dump. */
    for (size_t i = profile->dump_count; i-- > 0;) {
        const struct dump *dump = &profile->dumps[i];
        if (dump->part != 0)
            table_entry(&reader.dumps, (struct key){0, dump->process, dump->part})->count = i;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = read_journal(&reader, paths->texts[i], i < whole_count);
    profile->io.added_shares = profile->costs[BY_SHARE].count - collected_shares;
    warn_of_limits(&reader);
    table_release(&reader.dumps);
    table_release(&reader.runs);
    table_release(&reader.limits);
    return ok;
}
