/* SPDX-License-Identifier: MIT */
#include "analysis/names/path_pairs.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    MOST_PARTS = 32 /* of a path's end that are compared, unless it is the whole */
};

#define SEVERAL UINT64_MAX

/* What a path must have in common with its partner, or NULL. The caller frees it. */
typedef char *trait_of(const char *path, size_t parts);

static char *end_of(const char *path, size_t parts)
{
    const char *start = path + strlen(path);
    while (start > path && (start[-1] != '/' || --parts > 0))
        start--;
    return text_copy(start);
}

static const char *library_suffix(const char *path)
{
    const char *suffix = strstr(path_base(path), ".so");
    while (suffix != NULL && suffix[3] != '\0' && suffix[3] != '.')
        suffix = strstr(suffix + 1, ".so");
    return suffix;
}

/* The version follows the suffix, as in libz.so.1.2, or precedes it, as in libc-2.28.so. */
static char *library_of(const char *path, size_t parts)
{
    const char *end = library_suffix(path);
    if (end == NULL)
        return NULL;
    const char *version = end;
    while (version > path && strchr("0123456789.", version[-1]) != NULL)
        version--;
    if (version > path && version[-1] == '-')
        end = version - 1;
    char *unversioned = text_format("%.*s", (int)(end - path), path);
    char *trait = end_of(unversioned, parts);
    free(unversioned);
    return trait;
}

static char *executable_of(const char *path, size_t parts)
{
    (void)parts;
    return library_suffix(path) == NULL && strchr(path, '/') != NULL ? text_copy("") : NULL;
}

/* Pairs two unpaired paths if they alone have some trait. */
static void match_by(struct path_pairs *pairs, trait_of *trait_of_path, size_t parts)
{
    struct names traits = {0};
    struct table with_trait = {0}; /* group: side; subject: trait; count: a path's index + 1 */
    for (size_t i = 0; i < pairs->partners.count; i++) {
        const struct entry *path = table_at(&pairs->partners, i);
        char *trait =
            path->count == 0 ? trait_of_path(pairs->paths.texts[path->key.subject], parts) : NULL;
        if (trait == NULL)
            continue;
        struct entry *found =
            table_entry(&with_trait, (struct key){path->key.group, names_take(&traits, trait), 0});
        found->count = found->count == 0 ? i + 1 : SEVERAL;
    }
    for (uint32_t trait = 0; trait < traits.count; trait++) {
        uint64_t old = table_entry(&with_trait, (struct key){OLD, trait, 0})->count;
        uint64_t new = table_entry(&with_trait, (struct key){NEW, trait, 0})->count;
        if (old != 0 && old != SEVERAL && new != 0 && new != SEVERAL) {
            table_at(&pairs->partners, old - 1)->count = new;
            table_at(&pairs->partners, new - 1)->count = old;
        }
    }
    table_release(&with_trait);
    names_release(&traits);
}

void path_pairs_add(struct path_pairs *pairs, enum side side, const char *path)
{
    table_intern(&pairs->partners, (struct key){side, names_add(&pairs->paths, path), 0});
}

void path_pairs_match(struct path_pairs *pairs, bool are_objects)
{
    match_by(pairs, end_of, SIZE_MAX);
    for (size_t parts = MOST_PARTS; parts > 0; parts--)
        match_by(pairs, end_of, parts);
    for (size_t parts = MOST_PARTS; parts > 0 && are_objects; parts--)
        match_by(pairs, library_of, parts);
    if (are_objects)
        match_by(pairs, executable_of, 0);
}

uint32_t path_pairs_number(const struct path_pairs *pairs, enum side side, const char *path)
{
    uint32_t index =
        table_find(&pairs->partners, (struct key){side, names_find(&pairs->paths, path), 0});
    uint64_t partner = index != NOT_FOUND ? table_at(&pairs->partners, index)->count : 0;
    return side == NEW && partner != 0 ? (uint32_t)partner - 1 : index;
}

void path_pairs_release(struct path_pairs *pairs)
{
    names_release(&pairs->paths);
    table_release(&pairs->partners);
}
