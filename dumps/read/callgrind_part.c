/* SPDX-License-Identifier: MIT */
#include "dumps/read/callgrind_part.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "dumps/format.h"
#include "dumps/model/inlining.h"
#include "dumps/model/paths.h"
#include "dumps/run/dump_filter.h"
#include "dumps/run/parts.h"

void part_init(struct part *part, struct profile *profile, struct source *source)
{
    *part = (struct part){.profile = profile,
                          .source = source,
                          .command = "",
                          .causes = "",
                          .number = 1,
                          .process = NOT_FOUND};
}

void part_release(struct part *part)
{
    table_release(&part->components);
    table_release(&part->threads);
    table_release(&part->intervals);
    table_release(&part->inlinings);
    table_release(&part->batches);
    path_reader_release(&part->paths);
}

void part_begin_costs(struct part *part)
{
    size_t width = part->profile->metrics.count;
    table_widen(&part->components, width);
    table_widen(&part->threads, width);
    table_widen(&part->intervals, width);
}

void part_add_cost(struct part *part, const cost_t *costs)
{
    size_t width = part->components.width;
    if (costs_are_zero(costs, width))
        return;
    if (!costs_add(part->sum, costs, width) || !costs_add(part->profile->totals, costs, width))
        source_fail(part->source, "the sum of the costs does not fit in 63 bits");
    table_add(&part->components, (struct key){.group = part->component}, 0, costs, NULL);
}

static void read_costs(struct part *part, struct record *record, cost_t *costs)
{
    record_costs(record, &part->columns, costs, part->components.width);
}

static void read_section(struct part *part, struct record *record)
{
    cost_t inclusive[PROFILE_MAX_METRICS];
    const char *name = record_text(record);
    const char *hook = record_text(record);
    uint64_t calls = record_number(record);
    read_costs(part, record, inclusive);
    part->component = profile_add_component(part->profile, name, hook);
    table_add(&part->components, (struct key){.group = part->component}, calls, NULL, inclusive);
}

static void read_thread(struct part *part, struct record *record)
{
    cost_t costs[PROFILE_MAX_METRICS];
    struct key key = {.group = part->component, .detail = record_number(record)};
    read_costs(part, record, costs);
    if (record->rest != NULL) {
        cost_t inclusive[PROFILE_MAX_METRICS];
        uint64_t calls = record_number(record);
        read_costs(part, record, inclusive);
        table_add(&part->threads, key, calls, costs, inclusive);
        part->threads_are_whole = true;
    } else if (!costs_are_zero(costs, part->threads.width)) {
        table_add(&part->threads, key, 0, costs, NULL);
    }
}

static void read_interval(struct part *part, struct record *record)
{
    cost_t costs[PROFILE_MAX_METRICS];
    struct key key = {.group = part->component,
                      .subject = names_add(&part->profile->names, record_text(record))};
    uint64_t opened = record_number(record);
    read_costs(part, record, costs);
    table_add(&part->intervals, key, opened, costs, NULL);
}

static void read_batch(struct part *part, struct record *record)
{
    struct key key = {.subject = part->process, .detail = record_number(record)};
    if (part->process == NOT_FOUND)
        source_fail(part->source, "a batch comes before the process record");
    else if (profile_keeps(part->profile, BY_SHARE) || profile_keeps(part->profile, BY_EVENT))
        table_intern(&part->profile->batches, key);
    table_intern(&part->batches, key);
}

static void read_cut_short(struct part *part)
{
    if (part->process == NOT_FOUND)
        source_fail(part->source, "cut-short comes before the process record");
    else
        part->profile->processes[part->process].state = PROCESS_CUT_SHORT;
}

static uint32_t read_inlining_id(struct part *part, struct record *record)
{
    uint64_t id = record_number(record);
    uint32_t index = table_find(&part->inlinings, (struct key){.detail = id});
    if (index != NOT_FOUND)
        return (uint32_t)table_at(&part->inlinings, index)->count;
    if (id != 0)
        source_fail(part->source, "the inlined call %" PRIu64 " was never defined", id);
    return INLINING_NONE;
}

static void read_inline(struct part *part, struct record *record)
{
    struct key key = {.detail = record_number(record)};
    struct inlining inlining = {.parent = read_inlining_id(part, record)};
    inlining.function = names_add(&part->profile->names, record_text(record));
    inlining.file = names_add(&part->profile->names, record_text(record));
    inlining.line = (uint32_t)record_number(record);
    uint32_t number = inlining_add(part->profile, inlining);
    if (number == NOT_FOUND)
        source_fail(part->source, "inlined calls nest more than %d deep", FORMAT_MAX_INLINE_DEPTH);
    else
        table_entry(&part->inlinings, key)->count = number;
}

static struct key path_key(struct part *part, uint32_t path)
{
    struct key key = {profile_group(part->profile, part->component), path, PATH_OF_ANY_WORKER};
    if (part->profile->scope.splits_paths && profile_keeps(part->profile, BY_WORKER))
        key.detail = 1 + pair_of(part_owner(part).process, part_owner(part).thread);
    return key;
}

static void read_path(struct part *part, struct record *record)
{
    cost_t costs[PROFILE_MAX_METRICS];
    uint32_t path = path_reader_path(&part->paths, record, part->profile);
    uint64_t calls = record_number(record);
    read_costs(part, record, costs);
    if (path != PATH_NONE && (calls != 0 || !costs_are_zero(costs, part->components.width)))
        table_add(&part->profile->costs[BY_PATH], path_key(part, path), calls, costs, NULL);
}

static bool wants_paths(struct part *part)
{
    return profile_keeps(part->profile, BY_PATH) && part_is_admitted(part);
}

void part_read_record(struct part *part, char *line)
{
    struct record record = record_start(part->source, line);
    if (text_equal(record.kind, "format"))
        part->is_own = record_version(&record, "dump", FORMAT_DUMP_VERSION);
    else if (!part->is_own)
        source_fail(part->source, "algprof's first record is not its format version");
    else if (text_equal(record.kind, "path") && wants_paths(part))
        read_path(part, &record);
    else if (text_equal(record.kind, "frame") && wants_paths(part))
        path_reader_frame(&part->paths, &record, part->profile);
    else if (text_equal(record.kind, "name") && wants_paths(part))
        path_reader_name(&part->paths, &record, part->profile);
    else if (text_equal(record.kind, "open"))
        part->next_call_is_open = true;
    else if (text_equal(record.kind, "in") && profile_keeps(part->profile, BY_INLINE))
        part->inlining = read_inlining_id(part, &record);
    else if (text_equal(record.kind, "from") && profile_keeps(part->profile, BY_INLINE))
        part->call_inlining = read_inlining_id(part, &record);
    else if (text_equal(record.kind, "inline") && profile_keeps(part->profile, BY_INLINE))
        read_inline(part, &record);
    else if (text_equal(record.kind, "component"))
        read_section(part, &record);
    else if (text_equal(record.kind, "heap") && part_is_admitted(part))
        heap_add_figures(part->profile, (struct key){.group = part->component},
                         record_heap_figures(&record));
    else if (text_equal(record.kind, "thread"))
        read_thread(part, &record);
    else if (text_equal(record.kind, "interval"))
        read_interval(part, &record);
    else if (text_equal(record.kind, "batch"))
        read_batch(part, &record);
    else if (text_equal(record.kind, "process"))
        part->process = record_process(&record, part->profile);
    else if (text_equal(record.kind, "cut-short"))
        read_cut_short(part);
}

static const cost_t *inclusive_of(const struct part *part, struct entry *component)
{
    return component->key.group == COMPONENT_NONE ? component->self
                                                  : table_inclusive(&part->components, component);
}

static void add_components(const struct part *part, uint32_t dump)
{
    struct profile *profile = part->profile;
    /* An empty dump has a row too. */
    profile_charge(profile, BY_DUMP, (struct key){COMPONENT_POOLED, dump, 0}, 0, NULL, NULL);
    for (size_t i = 0; i < part->components.count; i++) {
        struct entry *entry = table_at(&part->components, i);
        uint32_t component = entry->key.group;
        const cost_t *inclusive = inclusive_of(part, entry);
        profile_charge(profile, BY_COMPONENT, entry->key, entry->count, entry->self, inclusive);
        profile_charge(profile, BY_DUMP, (struct key){profile_group(profile, component), dump, 0},
                       entry->count, entry->self, NULL);
        profile_charge(profile, BY_PROCESS, (struct key){component, part->process, 0}, entry->count,
                       entry->self, inclusive);
    }
}

/* Known if the thread had all of the component's self cost, or the component ran no other. */
static const cost_t *inclusive_of_thread(const struct part *part, const struct entry *thread)
{
    size_t size = part->components.width * sizeof(cost_t);
    uint32_t index = table_find(&part->components, (struct key){.group = thread->key.group});
    if (index == NOT_FOUND)
        return thread->self;
    struct entry *component = table_at(&part->components, index);
    const cost_t *inclusive = inclusive_of(part, component);
    if (memcmp(thread->self, component->self, size) == 0)
        return inclusive;
    return memcmp(inclusive, component->self, size) == 0 ? thread->self : NULL;
}

static void add_threads(const struct part *part)
{
    for (size_t i = 0; i < part->threads.count; i++) {
        struct entry *entry = table_at(&part->threads, i);
        struct key key = {entry->key.group, part->process, entry->key.detail};
        profile_charge(part->profile, BY_THREAD, key, entry->count, entry->self,
                       part->threads_are_whole ? table_inclusive(&part->threads, entry)
                                               : inclusive_of_thread(part, entry));
    }
}

static void add_intervals(const struct part *part)
{
    for (size_t i = 0; i < part->intervals.count; i++) {
        const struct entry *entry = table_at(&part->intervals, i);
        struct key key = entry->key;
        key.group = profile_group(part->profile, key.group);
        profile_charge(part->profile, BY_INTERVAL, key, entry->count, entry->self, NULL);
    }
}

/* The cost lines are the authority, so the threads are made to add up to them. */
static void balance_threads(struct part *part)
{
    cost_t rest[PROFILE_MAX_METRICS] = {0};
    for (size_t i = 0; i < part->threads.count; i++)
        costs_add(rest, table_at(&part->threads, i)->self, part->threads.width);
    if (memcmp(rest, part->sum, part->threads.width * sizeof *rest) == 0)
        return;
    costs_subtract_from(rest, part->sum, part->threads.width);
    table_add(&part->threads, (struct key){.detail = part->thread}, 0, rest, NULL);
    if (part->threads.count > 1)
        profile_warn(part->profile, "%s: the threads' costs do not add up to the dump's",
                     part->source->path);
}

static void identify_process(struct part *part)
{
    struct profile *profile = part->profile;
    if (part->process == NOT_FOUND) {
        /* Without a PID, nothing says that two files come from one process. */
        const char *run = part->pid != 0 ? "" : part->source->path;
        part->process = profile_add_process(profile, run, "", part->pid, 1);
    }
    struct process *process = &profile->processes[part->process];
    if (process->command[0] == '\0')
        process->command = part->command;
}

struct entry_owner part_owner(struct part *part)
{
    if (part->process == NOT_FOUND)
        identify_process(part);
    return (struct entry_owner){part->component, part->process, (uint32_t)part->thread};
}

static struct dump dump_of(struct part *part)
{
    return (struct dump){part->source->path, part->causes, part_owner(part).process, part->number,
                         part->thread};
}

bool part_is_admitted(struct part *part)
{
    if (!part->has_asked_filter)
        part->is_admitted = dump_filter_admits(part->profile, dump_of(part), &part->batches);
    part->has_asked_filter = true;
    return part->is_admitted;
}

void part_finish(struct part *part)
{
    struct profile *profile = part->profile;
    identify_process(part);
    parts_add(profile, part->process, part->number);
    if (part_is_admitted(part)) {
        balance_threads(part);
        add_components(part, profile_add_dump(profile, dump_of(part)));
        add_threads(part);
        add_intervals(part);
    }

    struct part finished = *part;
    part_release(part);
    part_init(part, profile, finished.source);
    part->columns = finished.columns;
    part->pid = finished.pid;
    part->command = finished.command;
    part->number = finished.number + 1;
}
