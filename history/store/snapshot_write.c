/* SPDX-License-Identifier: MIT */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/buffer.h"
#include "dumps/model/paths.h"
#include "dumps/model/sites.h"
#include "history/store/snapshot.h"

/* clang-format off */
const struct snapshot_layout snapshot_layouts[] = {
    [BY_COMPONENT] = {"component", .is_never_pooled = true},
    [BY_SHARE]     = {"share", REFERS_TO_PROCESS, .is_never_pooled = true},
    [BY_FUNCTION]  = {"function", .subject = REFERS_TO_FUNCTION},
    [BY_LINE]      = {"line", .subject = REFERS_TO_NAME},
    [BY_EVENT]     = {"event", .subject = REFERS_TO_PROCESS},
    [BY_INTERVAL]  = {"interval", .subject = REFERS_TO_NAME},
    [BY_DUMP]      = {"dump", .subject = REFERS_TO_DUMP},
    [BY_FILE]      = {"file", REFERS_TO_NAME, .is_never_pooled = true},
    [BY_THREAD]    = {"thread", REFERS_TO_PROCESS, .is_never_pooled = true},
    [BY_PROCESS]   = {"process", REFERS_TO_PROCESS, .is_never_pooled = true},
    [BY_CALL]      = {"call", REFERS_TO_FUNCTION, .detail[1] = REFERS_TO_FUNCTION},
    [BY_SOURCE]    = {"source", REFERS_TO_FUNCTION, .detail[0] = REFERS_TO_NAME},
    [BY_WORKER]    = {"worker", REFERS_TO_FUNCTION, .detail[0] = REFERS_TO_PROCESS},
    [BY_INLINE]    = {"inline", REFERS_TO_FUNCTION, .detail[1] = REFERS_TO_INLINING},
    [BY_CALL_SITE] = {"call-site", REFERS_TO_FUNCTION,
                      .detail = {REFERS_TO_SITE, REFERS_TO_FUNCTION}},
    [BY_INLINED_SITE] = {"inlined-site", REFERS_TO_FUNCTION, .detail[1] = REFERS_TO_SITE},
    [BY_PATH]      = {"path", .subject = REFERS_TO_PATH},
};
/* clang-format on */

struct writer {
    const struct profile *profile;
    struct snapshot *snapshot;
    bool *is_name_used;
    struct table functions; /* subject: one of the profile's. The index is its number here */
    struct buffer part;
};

static void put_number(struct writer *writer, uint64_t number)
{
    buffer_add_varint(&writer->part, number);
}

static void put_signed(struct writer *writer, int64_t number)
{
    put_number(writer, (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0));
}

static void put_costs(struct writer *writer, const cost_t *costs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_signed(writer, costs[i]);
}

static void put_real(struct writer *writer, double real)
{
    uint64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    put_number(writer, bits);
}

static void put_text(struct writer *writer, const char *text)
{
    buffer_add(&writer->part, text, strlen(text) + 1);
}

static void put_texts(struct writer *writer, const struct names *texts, size_t count)
{
    put_number(writer, count);
    for (size_t i = 0; i < count; i++)
        put_text(writer, texts->texts[i]);
}

static void put_reference(struct writer *writer, enum reference kind, uint64_t number)
{
    if (kind == REFERS_TO_NAME)
        writer->is_name_used[number] = true;
    if (kind == REFERS_TO_FUNCTION)
        number = table_find(&writer->functions, (struct key){.subject = (uint32_t)number});
    put_number(writer, number);
}

static void put_name(struct writer *writer, uint64_t name)
{
    put_reference(writer, REFERS_TO_NAME, name);
}

static void put_function(struct writer *writer, uint32_t function)
{
    struct key key = table_at(&writer->profile->function_ids, function)->key;
    put_name(writer, key.group);
    put_name(writer, key.subject);
    put_name(writer, key.detail);
}

static void end_part(struct writer *writer, const char *name)
{
    uLongf size = compressBound(writer->part.size);
    unsigned char *data = memory_resize(NULL, size, 1);
    if (compress2(data, &size, writer->part.bytes, writer->part.size, Z_BEST_SPEED) != Z_OK)
        memory_exhausted();
    writer->snapshot->parts[writer->snapshot->count++] =
        (struct snapshot_part){name, data, size, writer->part.size};
    writer->part.size = 0;
}

bool *snapshot_functions_in_tables(const struct profile *profile)
{
    bool *is_used = memory_zeroed(profile->function_ids.count, sizeof *is_used);
    for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
        const struct snapshot_layout *layout = &snapshot_layouts[dimension];
        const struct table *costs = &profile->costs[dimension];
        for (size_t i = 0; layout->subject == REFERS_TO_FUNCTION && i < costs->count; i++) {
            struct key key = table_at(costs, i)->key;
            is_used[key.subject] = true;
            if (layout->detail[1] == REFERS_TO_FUNCTION)
                is_used[pair_second(key.detail)] = true;
        }
    }
    return is_used;
}

static void write_functions(struct writer *writer)
{
    bool *is_used = snapshot_functions_in_tables(writer->profile);
    for (uint32_t i = 0; i < writer->profile->function_ids.count; i++) {
        if (is_used[i])
            table_intern(&writer->functions, (struct key){.subject = i});
    }
    free(is_used);
    put_number(writer, writer->functions.count);
    for (size_t i = 0; i < writer->functions.count; i++)
        put_function(writer, table_at(&writer->functions, i)->key.subject);
}

static void write_code(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    put_number(writer, profile->component_ids.count);
    for (size_t i = 0; i < profile->component_ids.count; i++) {
        put_text(writer, profile->components[i].name);
        put_text(writer, profile->components[i].hook);
    }
    write_functions(writer);
    put_number(writer, profile->inlinings.count);
    for (uint32_t i = 1; i <= profile->inlinings.count; i++) {
        struct inlining inlining = inlining_at(profile, i);
        put_number(writer, inlining.parent);
        put_name(writer, inlining.function);
        put_name(writer, inlining.file);
        put_number(writer, inlining.line);
    }
}

static void write_processes(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    put_number(writer, profile->process_ids.count);
    for (size_t i = 0; i < profile->process_ids.count; i++) {
        const struct process *process = &profile->processes[i];
        put_text(writer, process->run);
        put_text(writer, process->host);
        put_number(writer, process->pid);
        put_number(writer, process->image);
        put_text(writer, process->command);
        put_text(writer, process->rank != NULL ? process->rank : "");
        put_number(writer, process->parent);
        put_number(writer, process->events);
        put_number(writer, process->state);
    }
    put_number(writer, profile->timed_threads.count);
    for (size_t i = 0; i < profile->timed_threads.count; i++) {
        const struct entry *entry = table_at(&profile->timed_threads, i);
        put_number(writer, entry->key.subject);
        put_number(writer, entry->key.detail);
    }
    put_number(writer, profile->dump_count);
    for (size_t i = 0; i < profile->dump_count; i++) {
        put_text(writer, profile->dumps[i].path);
        put_text(writer, profile->dumps[i].causes);
        put_number(writer, profile->dumps[i].process);
        put_number(writer, profile->dumps[i].part);
    }
}

static void write_remarks(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    put_number(writer, profile->user_event_names.count);
    for (size_t i = 0; i < profile->user_event_names.count; i++) {
        put_text(writer, profile->user_event_names.texts[i]);
        put_real(writer, profile->user_events[i].count);
        put_real(writer, profile->user_events[i].mean);
        put_real(writer, profile->user_events[i].min);
        put_real(writer, profile->user_events[i].max);
    }
    put_number(writer, profile->seen.count);
    for (size_t i = 0; i < profile->seen.count; i++) {
        const struct entry *entry = table_at(&profile->seen, i);
        put_name(writer, entry->key.group);
        put_name(writer, entry->key.subject);
        put_number(writer, entry->count);
    }
    put_number(writer, profile->setup.count);
    for (size_t i = 0; i < profile->setup.count; i++) {
        const struct entry *entry = table_at(&profile->setup, i);
        put_text(writer, profile_name(profile, entry->key.subject));
        put_text(writer, profile_name(profile, entry->count));
    }
    put_texts(writer, &profile->warnings, profile->warnings.count);
    put_number(writer, profile->is_excerpt);
    put_number(writer, profile->incomplete);
    put_number(writer, profile->costs_lost);
}

/* Each list starts with its length. */
static void write_model(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    put_texts(writer, &profile->metrics, profile_first_io_metric(profile));
    put_number(writer, profile->io.metric_count);
    put_costs(writer, profile->totals, profile->metrics.count);
    write_code(writer);
    write_processes(writer);
    write_remarks(writer);
    end_part(writer, SNAPSHOT_MODEL);
}

static void write_ranks(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    for (size_t i = 0; i < profile->process_ids.count; i++) {
        if (!profile->processes[i].has_mpi_rank)
            continue;
        put_number(writer, i);
        put_number(writer, profile->processes[i].mpi_rank);
    }
    end_part(writer, SNAPSHOT_RANKS);
}

static void write_elapsed(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    bool has_any = false;
    for (size_t i = 0; i < profile->process_ids.count; i++) {
        if (profile->processes[i].elapsed_ns == 0)
            continue;
        has_any = true;
        put_number(writer, i);
        put_number(writer, profile->processes[i].began_ns);
        put_number(writer, profile->processes[i].elapsed_ns);
    }
    if (has_any)
        end_part(writer, SNAPSHOT_ELAPSED);
}

static void write_event_ids(struct writer *writer)
{
    for (size_t i = 0; i < writer->profile->event_ids.count; i++) {
        const struct entry *event = table_at(&writer->profile->event_ids, i);
        put_number(writer, event->key.subject);
        put_number(writer, event->key.detail);
        put_number(writer, event->count);
    }
    end_part(writer, SNAPSHOT_EVENT_IDS);
}

static void write_sites(struct writer *writer)
{
    for (uint32_t i = 0; i < writer->profile->sites.count; i++) {
        struct site site = site_at(writer->profile, i);
        put_name(writer, site.file);
        put_number(writer, site.line);
        put_number(writer, site.inlining);
    }
    end_part(writer, SNAPSHOT_SITES);
}

static void write_costs(struct writer *writer, const struct table *costs,
                        const struct snapshot_layout *layout)
{
    put_number(writer, costs->count);
    for (size_t i = 0; i < costs->count; i++) {
        const struct entry *entry = table_at(costs, i);
        put_number(writer, entry->key.group);
        put_reference(writer, layout->subject, entry->key.subject);
        put_reference(writer, layout->detail[0], pair_first(entry->key.detail));
        put_reference(writer, layout->detail[1], pair_second(entry->key.detail));
        put_number(writer, entry->count);
        put_costs(writer, entry->self, 2 * costs->width);
    }
    end_part(writer, layout->part);
}

/* There may be millions of paths. Their numbers are written as differences, which are small. */
static void write_paths(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    put_number(writer, profile->frames.count);
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        struct frame frame = frame_at(profile, i);
        put_function(writer, frame.function);
        put_number(writer, frame.is_inlined);
        put_name(writer, frame.call_file);
        put_number(writer, frame.call_line);
        put_name(writer, frame.source);
    }
    put_number(writer, profile->paths.count);
    for (uint32_t i = 1; i <= profile->paths.count; i++) {
        struct path path = path_at(profile, i);
        put_number(writer, i - path.parent);
        put_number(writer, path.frame);
    }
    const struct table *costs = &profile->costs[BY_PATH];
    int64_t previous = PATH_NONE;
    put_number(writer, costs->count);
    for (size_t i = 0; i < costs->count; i++) {
        const struct entry *entry = table_at(costs, i);
        put_number(writer, entry->key.group);
        put_signed(writer, entry->key.subject - previous);
        put_number(writer, entry->count);
        put_costs(writer, entry->self, costs->width);
        previous = entry->key.subject;
    }
    end_part(writer, snapshot_layouts[BY_PATH].part);
}

static void put_tally(struct writer *writer, const struct io_tally *tally)
{
    put_number(writer, tally->count);
    for (size_t i = 0; i < tally->count; i++) {
        put_number(writer, tally->items[i].value);
        put_number(writer, (uint64_t)tally->items[i].count);
    }
}

static void write_patterns(struct writer *writer, const struct io_patterns *patterns)
{
    put_number(writer, patterns->keys.count);
    for (size_t i = 0; i < patterns->keys.count; i++) {
        struct key key = table_at(&patterns->keys, i)->key;
        const struct io_pattern *pattern = io_patterns_find(patterns, key);
        put_number(writer, key.group);
        put_name(writer, key.subject);
        for (size_t direction = 0; direction < IO_DIRECTIONS; direction++) {
            const struct io_side *side = &pattern->sides[direction];
            put_number(writer, side->end);
            put_number(writer, side->slowest_ns);
            put_number(writer, side->slowest_size);
            for (size_t bin = 0; bin < IO_SIZE_BINS; bin++)
                put_number(writer, (uint64_t)side->sizes[bin]);
        }
        put_tally(writer, &pattern->sizes);
        put_tally(writer, &pattern->strides);
    }
    end_part(writer, SNAPSHOT_PATTERNS);
}

/* The unused names include the commands as they were before their passwords were hidden. */
static void write_used_names(struct writer *writer)
{
    const struct names *names = &writer->profile->names;
    put_number(writer, names->count);
    for (size_t i = 0; i < names->count; i++)
        put_text(writer, writer->is_name_used[i] ? names->texts[i] : "");
    end_part(writer, SNAPSHOT_NAMES);
}

void snapshot_write(struct snapshot *snapshot, const struct profile *profile)
{
    *snapshot = (struct snapshot){0};
    struct writer writer = {.profile = profile, .snapshot = snapshot};
    writer.is_name_used = memory_zeroed(profile->names.count, sizeof *writer.is_name_used);
    write_model(&writer);
    if (profile_rank_count(profile) > 0)
        write_ranks(&writer);
    write_elapsed(&writer);
    if (profile->event_ids.count > 0)
        write_event_ids(&writer);
    if (profile->sites.count > 0)
        write_sites(&writer);
    for (size_t i = 0; i < DIMENSION_COUNT; i++) {
        if (profile->costs[i].count == 0)
            continue;
        if (i == BY_PATH)
            write_paths(&writer);
        else
            write_costs(&writer, &profile->costs[i], &snapshot_layouts[i]);
    }
    if (profile->io.patterns.keys.count > 0)
        write_patterns(&writer, &profile->io.patterns);
    write_used_names(&writer);
    free(writer.is_name_used);
    table_release(&writer.functions);
    free(writer.part.bytes);
}

void snapshot_release(struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->count; i++)
        free(snapshot->parts[i].data);
}
