/* SPDX-License-Identifier: MIT */
#include "analysis/lines/inlined_files.h"

#include <string.h>

#include "base/text.h"

#define AMBIGUOUS UINT64_MAX
#define ANY_FUNCTION NOT_FOUND

static struct entry *path_entry(struct inlined_files *files, uint32_t function, uint32_t file)
{
    const char *base = path_base(profile_name(files->profile, file));
    return table_entry(&files->paths, (struct key){function, names_add(&files->bases, base), 0});
}

static void note_path(struct inlined_files *files, uint32_t function, uint32_t file)
{
    struct entry *entry = path_entry(files, function, file);
    entry->count = entry->count == 0 || entry->count == file + 1 ? file + 1 : AMBIGUOUS;
}

static void note_paths(struct inlined_files *files)
{
    const struct table *lines = &files->profile->costs[BY_SOURCE];
    for (size_t i = 0; i < lines->count; i++) {
        struct key key = table_at(lines, i)->key;
        note_path(files, key.subject, pair_first(key.detail));
        note_path(files, ANY_FUNCTION, pair_first(key.detail));
    }
}

/* A file without a directory is the one of that name that has costs. */
uint32_t inlined_files_find(struct inlined_files *files, uint32_t function, struct inlining call)
{
    if (strchr(profile_name(files->profile, call.file), '/') != NULL)
        return call.file;
    if (files->paths.count == 0)
        note_paths(files);
    uint64_t found = path_entry(files, function, call.file)->count;
    if (found == 0)
        found = path_entry(files, ANY_FUNCTION, call.file)->count;
    return found != 0 && found != AMBIGUOUS ? (uint32_t)found - 1 : NOT_FOUND;
}

void inlined_files_release(struct inlined_files *files)
{
    names_release(&files->bases);
    table_release(&files->paths);
}
