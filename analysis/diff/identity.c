/* SPDX-License-Identifier: MIT */
#include "analysis/diff/identity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "dumps/model/inlining.h"
#include "dumps/model/sites.h"
#include "nolibc/generated_name.h"

/* TAU has the source's path in a name: "f [{/build/a.c} {3,1}]". */
static const char *without_directory(struct names *texts, const char *name)
{
    const char *start = strstr(name, "[{");
    const char *slash = start != NULL ? memrchr(start, '/', strcspn(start, "}")) : NULL;
    if (slash == NULL)
        return name;
    return names_add_format(texts, "%.*s[{%s", (int)(start - name), name, slash + 1);
}

/* Python has the path there too. Node adds the compiler, which varies from run to run, and a line
 * and column, which only an anonymous function needs. */
static const char *without_place(struct names *texts, const char *name, struct generated_name parts)
{
    const char *file = path_base(parts.place);
    bool drops_line = parts.function_length > 0 && file != parts.place;
    size_t file_length = drops_line ? strcspn(file, ":") : strlen(file);
    return names_add_format(texts, "%.*s%.*s %.*s", (int)parts.language_length, name,
                            (int)parts.function_length, parts.function, (int)file_length, file);
}

const char *identity_function_name(struct names *texts, const char *name)
{
    struct generated_name parts = generated_name_split(name);
    if (parts.place != NULL)
        return without_place(texts, name, parts);
    name = without_directory(texts, name);
    const char *at = strchr(name, '@');
    if (at == NULL || at == name || strpbrk(at, " (/") != NULL)
        return name;
    return names_add_format(texts, "%.*s", (int)(at - name), name);
}

/* Code without a symbol is named by its address. */
static bool is_unnamed(struct function function)
{
    return text_after(function.name, "0x") != NULL;
}

static void collect_paths(struct identities *identities, const struct profile *profile,
                          enum side side)
{
    const struct table *lines = &profile->costs[BY_SOURCE];
    const struct table *files = &profile->costs[BY_FILE];
    for (uint32_t i = 0; i < profile->function_ids.count; i++)
        path_pairs_add(&identities->objects, side, profile_function(profile, i).object);
    for (size_t i = 0; i < lines->count; i++)
        path_pairs_add(&identities->files, side,
                       profile_name(profile, pair_first(table_at(lines, i)->key.detail)));
    /* These files may have calls and no self cost. */
    for (uint32_t i = 0; i < profile->sites.count; i++)
        path_pairs_add(&identities->files, side, profile_name(profile, site_at(profile, i).file));
    for (uint32_t i = 1; i <= profile->inlinings.count; i++) {
        const char *path = profile_name(profile, inlining_at(profile, i).file);
        if (strchr(path, '/') != NULL)
            path_pairs_add(&identities->files, side, path);
    }
    for (size_t i = 0; i < files->count; i++)
        path_pairs_add(&identities->data_files, side,
                       profile_name(profile, table_at(files, i)->key.subject));
}

static void collect_function(struct identities *identities, enum side side,
                             struct function function)
{
    const char *name = identity_function_name(&identities->texts, function.name);
    uint32_t number = names_add(&identities->texts, name);
    if (is_unnamed(function)) {
        uint32_t object = path_pairs_number(&identities->objects, side, function.object);
        table_intern(&identities->addresses, (struct key){side, object, number});
        return;
    }
    uint64_t file = (uint64_t)names_add(&identities->texts, path_base(function.file)) + 1;
    struct entry *known = table_entry(&identities->source_files, (struct key){side, number, 0});
    if (known->count != 0 && known->count != file)
        names_add(&identities->ambiguous, name);
    known->count = file;
}

void identities_prepare(struct identities *identities,
                        const struct profile *const profiles[SIDE_COUNT])
{
    collect_paths(identities, profiles[OLD], OLD);
    collect_paths(identities, profiles[NEW], NEW);
    path_pairs_match(&identities->objects, true);
    path_pairs_match(&identities->files, false);
    path_pairs_match(&identities->data_files, false);
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        const struct table *functions = &profiles[side]->costs[BY_FUNCTION];
        for (size_t i = 0; i < functions->count; i++)
            collect_function(identities, side,
                             profile_function(profiles[side], table_at(functions, i)->key.subject));
    }
    for (size_t i = 0; i < identities->addresses.count; i++) {
        struct key key = table_at(&identities->addresses, i)->key;
        struct key across = {key.group == OLD ? NEW : OLD, key.subject, key.detail};
        if (table_find(&identities->addresses, across) == NOT_FOUND)
            table_intern(&identities->one_sided, (struct key){key.group, key.subject, 0});
    }
}

static bool has_one_sided(const struct identities *identities, enum side side, uint32_t object)
{
    return table_find(&identities->one_sided, (struct key){side, object, 0}) != NOT_FOUND;
}

static struct identity of_function(struct identities *identities, enum side side,
                                   struct function function)
{
    const char *name = identity_function_name(&identities->texts, function.name);
    struct identity identity = {name, function.name, function.object, NULL};
    if (is_unnamed(function)) {
        /* Once code has moved, an address that both sides have may be two different functions. */
        uint32_t object = path_pairs_number(&identities->objects, side, function.object);
        bool has_moved =
            has_one_sided(identities, OLD, object) && has_one_sided(identities, NEW, object);
        identity.key =
            names_add_format(&identities->texts, "%s\n%" PRIu32, has_moved ? "" : name, object);
        if (has_moved)
            identity.name = names_add_format(&identities->texts, "(unnamed code in %s)",
                                             path_base(function.object));
        else if (!text_equal(function.object, NAME_UNKNOWN))
            identity.place = path_base(function.object);
    } else if (names_find(&identities->ambiguous, name) != NOT_FOUND) {
        identity.key =
            names_add_format(&identities->texts, "%s\n%s", name, path_base(function.file));
        bool has_file = !text_equal(function.file, NAME_UNKNOWN);
        identity.place = path_base(has_file ? function.file : function.object);
    }
    return identity;
}

/* Without the call's line, which any edit above it moves. */
static struct identity of_inlined(struct identities *identities, enum side side,
                                  const struct profile *profile, struct key row_key)
{
    struct identity identity =
        of_function(identities, side, profile_function(profile, row_key.subject));
    struct text_stream callers;
    FILE *stream = text_stream_open(&callers);
    for (uint32_t number = (uint32_t)row_key.detail; number != INLINING_NONE;) {
        struct inlining call = inlining_at(profile, number);
        fprintf(stream, "%s in ", profile_name(profile, call.function));
        number = call.parent;
    }
    char *chain = text_stream_close(&callers);
    identity.key = names_add_format(&identities->texts, "%s%s", chain, identity.key);
    identity.name = names_add_format(&identities->texts, "%s%s", chain, identity.name);
    free(chain);
    return identity;
}

/* Processes are told apart by their order. */
static struct identity in_process(struct identities *identities, const char *name, uint32_t process)
{
    if (process != 0 && process != NOT_FOUND)
        name = names_add_format(&identities->texts, "%s of process %" PRIu32, name, process + 1);
    return (struct identity){.key = name, .name = name};
}

struct identity identity_of(struct identities *identities, enum side side, struct view *view,
                            struct key row_key)
{
    const struct profile *profile = view->profile;
    if (view->kind == view_kind_named("function"))
        return of_function(identities, side, profile_function(profile, row_key.subject));

    const char *name = names_keep(&identities->texts, view_describe(view, row_key).name);
    const char *key = name;
    switch (view->kind->dimension) {
    case BY_FUNCTION:
        key = names_add_format(&identities->texts, "%" PRIu32,
                               path_pairs_number(&identities->objects, side, name));
        break;
    case BY_LINE:
        key = profile_name(profile, row_key.subject);
        key = names_add_format(&identities->texts, "%" PRIu32 ":%" PRIu64,
                               path_pairs_number(&identities->files, side, key), row_key.detail);
        break;
    case BY_INLINE:
        return of_inlined(identities, side, profile, row_key);
    case BY_EVENT:
    case BY_THREAD:
        return in_process(identities, name, row_key.subject);
    case BY_FILE:
        key = names_add_format(&identities->texts, "%" PRIu32,
                               path_pairs_number(&identities->data_files, side, name));
        break;
    case BY_DUMP:
        if (row_key.subject == NOT_FOUND)
            break;
        name =
            names_add_format(&identities->texts, "%" PRIu64, profile->dumps[row_key.subject].part);
        return in_process(identities, name, profile->dumps[row_key.subject].process);
    case BY_PROCESS:
        key = name = names_add_format(&identities->texts, "%" PRIu32, row_key.subject + 1);
        break;
    default:
        break;
    }
    return (struct identity){.key = key, .name = name};
}

void identities_release(struct identities *identities)
{
    names_release(&identities->texts);
    path_pairs_release(&identities->objects);
    path_pairs_release(&identities->files);
    path_pairs_release(&identities->data_files);
    table_release(&identities->source_files);
    table_release(&identities->addresses);
    table_release(&identities->one_sided);
    names_release(&identities->ambiguous);
}
