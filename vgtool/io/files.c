/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/io/files.h"

#include "dumps/format.h"
#include "vgtool/base/command.h"
#include "vgtool/base/options.h"
#include "vgtool/io/distinct.h"
#include "vgtool/io/shares.h"
#include "vgtool/journal/journal.h"

/* What the allocator and a half-empty map or array take, beside each thing that they hold. */
#define OVERHEAD 96

typedef struct {
    File *file;
    Component *component;
    Bool is_used;
    Record record;
} Entry;

UWord files_generation = 1;

static ULong most_records, most_memory;

static File combined[FILE_OF_TOOL + 1];
static Map files;   /* by the hash of the path */
static Map entries; /* by file and component */
static ARRAY_OF(Entry *) used;
static ULong memory;

/* What found no room. */
static Distinct lost_files, lost_entries;
static SizeT longest_lost_path;
static ULong reported_additions;

void files_configure(const struct algprof_io_rules *rules)
{
    most_records = rules->most_records;
    most_memory = rules->most_memory;
    scope_configure(rules);
}

static UWord hash_path(const HChar *path)
{
    UWord hash = 0xcbf29ce484222325UL;

    for (; *path; path++)
        hash = (hash ^ (UChar)*path) * 0x100000001b3UL;
    return hash | 1UL << 63;
}

static SizeT file_size(SizeT path_length)
{
    return sizeof(File) + path_length + 1 + OVERHEAD;
}

static SizeT entry_size(void)
{
    return sizeof(Entry) + OVERHEAD;
}

static HChar *real_path(File *file)
{
    return (HChar *)(file + 1);
}

static File *add_file(const HChar *path, UWord key, UWord hash)
{
    SizeT length = VG_(strlen)(path);

    if (files.used >= most_records || memory + file_size(length) + entry_size() > most_memory) {
        distinct_add(&lost_files, hash);
        longest_lost_path = VG_MAX(longest_lost_path, length);
        return &combined[FILE_OTHER];
    }

    HChar *shown = command_path_without_secrets(path);
    SizeT more = VG_(strcmp)(shown, path) != 0 ? VG_(strlen)(shown) + 1 : 0;
    File *file = VG_(malloc)("algprof.io.file", sizeof *file + length + 1 + more);
    *file = (File){.path = VG_(strcpy)(real_path(file), path), .id = FILE_OF_TOOL + 1 + files.used};
    if (more != 0)
        file->path = VG_(strcpy)(real_path(file) + length + 1, shown);
    VG_(free)(shown);
    *map_at(&files, key) = (UWord)file;
    memory += file_size(length);
    return file;
}

FileName files_find(const HChar *path)
{
    UWord hash = hash_path(path);
    UWord key = hash;

    for (File *file; (file = (File *)map_get(&files, key)); key++)
        if (VG_(strcmp)(real_path(file), path) == 0)
            return (FileName){file, hash};

    FileKind kind = scope_kind_of(path);
    return (FileName){kind == FILE_NAMED ? add_file(path, key, hash) : &combined[kind], hash};
}

static UWord key_of(const File *file, const Component *component)
{
    return (UWord)file->id << 32 | (component ? component->id + 1 : 0);
}

static Entry *entry_of(File *file, Component *component)
{
    Entry *entry = (Entry *)map_get(&entries, key_of(file, component));

    if (entry || (file->kind == FILE_NAMED && memory + entry_size() > most_memory))
        return entry;
    entry = VG_(calloc)("algprof.io.entry", 1, sizeof *entry);
    entry->file = file;
    entry->component = component;
    *map_at(&entries, key_of(file, component)) = (UWord)entry;
    memory += file->kind == FILE_NAMED ? entry_size() : 0;
    return entry;
}

Record *files_record(FileName name, Component *component, File **file)
{
    Entry *entry = entry_of(name.file, component);

    if (UNLIKELY(!entry || entry->file->kind == FILE_OTHER)) {
        distinct_add(&lost_entries, name.hash + (UWord)component);
        entry = entry_of(&combined[FILE_OTHER], component);
    }
    if (UNLIKELY(!entry->is_used)) {
        entry->is_used = True;
        ARRAY_PUSH(used) = entry;
    }
    *file = entry->file;
    return &entry->record;
}

static void report_limit(const HChar *setting, ULong limit, ULong needed, Bool is_unsure)
{
    if (needed <= limit)
        return;

    Text *record = journal_begin("io-limit");
    text_add_field(record, setting);
    text_add_number_field(record, limit);
    text_add_number_field(record, needed);
    text_add_number_field(record, is_unsure);
    journal_end();
    if (!options.supervised && reported_additions == 0)
        journal_tell("warning: " FORMAT_IO_LIMIT, setting, limit, setting, needed);
}

static void report_limits(Bool is_unsure)
{
    ULong more_files = distinct_at_most(&lost_files);

    if (lost_entries.additions == reported_additions)
        return;
    report_limit("MaxRecords", most_records, files.used + more_files, is_unsure);
    report_limit("MaxMemory", most_memory,
                 memory + more_files * file_size(longest_lost_path) +
                     distinct_at_most(&lost_entries) * entry_size(),
                 is_unsure);
    reported_additions = lost_entries.additions;
}

void files_write(Bool is_unsure)
{
    static const HChar *const kinds[] = {[FILE_NAMED] = "file",
                                         [FILE_OTHER] = "other",
                                         [FILE_EXCLUDED] = "excluded",
                                         [FILE_STREAM] = "stream"};

    for (UWord i = 0; i < used.count; i++) {
        const Entry *entry = used.items[i];
        Text *record = shares_begin_record("io-file", entry->component);
        text_add_field(record, kinds[entry->file->kind]);
        text_add_field(record, entry->file->path);
        record_write(&entry->record, record);
        journal_end();
    }
    report_limits(is_unsure);
    files_zero();
}

void files_zero(void)
{
    for (UWord i = 0; i < used.count; i++) {
        used.items[i]->is_used = False;
        VG_(memset)(&used.items[i]->record, 0, sizeof(Record));
    }
    used.count = 0;
}

void files_forget(void)
{
    map_free_with_values(&files);
    map_free_with_values(&entries);
    used.count = 0;
    memory = 0;
    distinct_clear(&lost_files);
    distinct_clear(&lost_entries);
    reported_additions = 0;
    for (FileKind kind = FILE_OTHER; kind <= FILE_OF_TOOL; kind++)
        combined[kind] = (File){.path = "", .kind = kind, .id = kind};
    files_generation++;
}
