/* SPDX-License-Identifier: MIT */
#include "dumps/run/parts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "dumps/format.h"
#include "dumps/parse/record.h"

enum {
    EXPECTED,
    READ
};

struct sequence {
    uint64_t lowest;
    uint64_t highest;
    uint64_t count;
};

void parts_expect(struct profile *profile, uint32_t process, uint64_t part)
{
    table_entry(&profile->parts, (struct key){EXPECTED, process, part})->count++;
}

void parts_add(struct profile *profile, uint32_t process, uint64_t part)
{
    if (process_is_own(&profile->processes[process]))
        table_entry(&profile->parts, (struct key){READ, process, part})->count++;
}

static uint64_t times_read(const struct profile *profile, uint32_t process, uint64_t part)
{
    return table_count_of(&profile->parts, (struct key){READ, process, part});
}

void parts_require_expected(struct profile *profile)
{
    for (size_t i = 0; !profile->costs_lost && i < profile->parts.count; i++) {
        const struct entry *entry = table_at(&profile->parts, i);
        struct key key = entry->key;
        if (key.group != EXPECTED || times_read(profile, key.subject, key.detail) >= entry->count)
            continue;
        profile_warn_incomplete(profile,
                                "dump %" PRIu64 " of process %" PRIu64
                                " is missing, since its file now holds another",
                                key.detail, profile->processes[key.subject].pid);
        profile->costs_lost = true;
    }
}

/* Under --callgrind-out-file, the dumps go on being numbered after an exec. */
static bool continues_numbering(const struct profile *profile, const struct process *process,
                                uint64_t lowest)
{
    for (uint32_t i = 0; process->image > 1 && i < profile->process_ids.count; i++) {
        const struct process *other = &profile->processes[i];
        if (other->pid == process->pid && other->image < process->image &&
            times_read(profile, i, lowest - 1) > 0)
            return true;
    }
    return false;
}

void parts_require_sequence(struct profile *profile, size_t process_count)
{
    struct sequence *sequences = memory_zeroed(process_count + 1, sizeof *sequences);
    for (size_t i = 0; i < profile->parts.count; i++) {
        struct key key = table_at(&profile->parts, i)->key;
        if (key.group != READ || key.subject >= process_count)
            continue;
        struct sequence *sequence = &sequences[key.subject];
        if (sequence->count++ == 0 || key.detail < sequence->lowest)
            sequence->lowest = key.detail;
        if (key.detail > sequence->highest)
            sequence->highest = key.detail;
    }
    for (size_t i = 0; i < process_count; i++) {
        const struct process *process = &profile->processes[i];
        struct sequence sequence = sequences[i];
        if (process->has_journal || sequence.count >= sequence.highest)
            continue;
        uint64_t missing = sequence.highest - sequence.count;
        if (continues_numbering(profile, process, sequence.lowest))
            missing -= sequence.lowest - 1;
        if (missing > 0)
            profile_warn_incomplete(
                profile, "process %" PRIu64 " lacks %" PRIu64 " of its first %" PRIu64 " dumps",
                process->pid, missing, sequence.highest);
    }
    free(sequences);
}

bool parts_is_export(const char *path)
{
    struct source source;
    source_open(&source, path, 0, NULL);
    bool is_export = strstr(source_peek(&source), "\ndesc: Trigger: " FORMAT_EXPORT_CAUSE) != NULL;
    source_close(&source);
    return is_export;
}

static bool has_read(const struct profile *profile, struct record record)
{
    const char *run = record_text(&record);
    const char *host = record_text(&record);
    uint64_t pid = record_number(&record);
    uint32_t process = profile_find_process(profile, run, host, pid, record_number(&record));
    return times_read(profile, process, record_number(&record)) > 0;
}

struct export_sources parts_of_export(const struct profile *profile, const char *path,
                                      struct names *exported)
{
    struct export_sources sources = {0};
    size_t earlier = exported->count;
    struct source source;
    source_open(&source, path, 0, NULL);
    for (char *line = NULL; (line = source_line(&source)) != NULL && !text_after(line, "fn=");) {
        if (text_after(line, FORMAT_DUMP_RECORD "\tsource\t") == NULL)
            continue;
        sources.count++;
        sources.exported += names_add(exported, line) < earlier;
        sources.read += has_read(profile, record_start(&source, strchr(line, '\t') + 1));
    }
    source_close(&source);
    return sources;
}
