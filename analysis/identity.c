/* SPDX-License-Identifier: MIT */
#include "analysis/identity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "dumps/text.h"

/* Takes over the text. */
static const char *keep(struct identities *identities, char *text)
{
    const char *kept = names_keep(&identities->texts, text);
    free(text);
    return kept;
}

static void note_meaning(struct identities *identities, enum side side, const char *text,
                         const char *meaning)
{
    uint64_t number = (uint64_t)names_add(&identities->texts, meaning) + 1;
    struct entry *entry = table_entry(&identities->meanings,
                                      (struct key){side, names_add(&identities->texts, text), 0});
    if (entry->count != 0 && entry->count != number)
        names_add(&identities->ambiguous, text);
    entry->count = number;
}

static bool is_ambiguous(const struct identities *identities, const char *text)
{
    return names_find(&identities->ambiguous, text) != NOT_FOUND;
}

/* The end of a path, with one more directory than `tail` has. */
static const char *longer_tail(const char *path, const char *tail)
{
    const char *slash = memrchr(path, '/', (size_t)(tail - 1 - path));
    return slash != NULL ? slash + 1 : path;
}

static void survey_path(struct identities *identities, enum side side, const char *path)
{
    for (const char *tail = path_base(path); tail > path; tail = longer_tail(path, tail))
        note_meaning(identities, side, tail, path);
}

static const char *telling_tail(const struct identities *identities, const char *path)
{
    const char *tail = path_base(path);
    while (tail > path && is_ambiguous(identities, tail))
        tail = longer_tail(path, tail);
    return tail;
}

static const char *unversioned_function(struct identities *identities, const char *name)
{
    const char *at = strchr(name, '@');
    if (at == NULL || at == name || strpbrk(at, " (/") != NULL)
        return name;
    return keep(identities, text_format("%.*s", (int)(at - name), name));
}

static const char *unversioned_object(struct identities *identities, const char *path)
{
    const char *version = strstr(path_base(path), ".so.");
    if (version == NULL)
        return path;
    return keep(identities, text_format("%.*s.so", (int)(version - path), path));
}

void identities_survey(struct identities *identities, const struct profile *profile, enum side side)
{
    const struct table *functions = &profile->costs[BY_FUNCTION];
    const struct table *lines = &profile->costs[BY_LINE];
    struct table done = {0};
    for (size_t i = 0; i < functions->count; i++) {
        uint32_t id = table_at(functions, i)->key.subject;
        if (table_entry(&done, (struct key){BY_FUNCTION, id, 0})->count++ != 0)
            continue;
        struct function function = profile_function(profile, id);
        note_meaning(identities, side, unversioned_function(identities, function.name),
                     path_base(function.file));
        survey_path(identities, side, unversioned_object(identities, function.object));
    }
    for (size_t i = 0; i < lines->count; i++) {
        uint32_t file = table_at(lines, i)->key.subject;
        if (table_entry(&done, (struct key){BY_LINE, file, 0})->count++ == 0)
            survey_path(identities, side, profile_name(profile, file));
    }
    table_release(&done);
}

static bool is_on_both_sides(const struct identities *identities, const char *text)
{
    uint32_t number = names_find(&identities->texts, text);
    return table_find(&identities->meanings, (struct key){OLD, number, 0}) != NOT_FOUND &&
           table_find(&identities->meanings, (struct key){NEW, number, 0}) != NOT_FOUND;
}

static struct identity of_function(struct identities *identities, struct function function)
{
    const char *key = unversioned_function(identities, function.name);
    const char *object = path_base(unversioned_object(identities, function.object));
    struct identity identity = {key, function.name, function.object};
    /* Code without a symbol is named by its address, which the next build or run may change. */
    if (text_after(key, "0x") != NULL && !is_on_both_sides(identities, key))
        identity.key = identity.name =
            keep(identities, text_format("(unnamed code in %s)", object));
    else if (is_ambiguous(identities, key))
        identity.key = keep(identities, text_format("%s\n%s", key, path_base(function.file)));
    return identity;
}

/* Processes are told apart by their order. Takes over the text. */
static struct identity in_process(struct identities *identities, char *text, uint32_t process)
{
    const char *name = keep(identities, text);
    if (process != 0 && process != NOT_FOUND)
        name = keep(identities, text_format("%s of process %" PRIu32, name, process + 1));
    return (struct identity){name, name, NULL};
}

struct identity identity_of(struct identities *identities, struct view *view, struct key row_key)
{
    const struct profile *profile = view->profile;
    if (view->kind == view_kind_named("function"))
        return of_function(identities, profile_function(profile, row_key.subject));

    const char *name = names_keep(&identities->texts, view_describe(view, row_key).name);
    const char *key = name;
    switch (view->kind->dimension) {
    case BY_FUNCTION:
        key = telling_tail(identities, unversioned_object(identities, name));
        break;
    case BY_LINE:
        key = telling_tail(identities, profile_name(profile, row_key.subject));
        key = keep(identities, text_format("%s:%" PRIu64, key, row_key.detail));
        break;
    case BY_EVENT:
    case BY_THREAD:
        return in_process(identities, text_copy(name), row_key.subject);
    case BY_DUMP:
        return in_process(identities, text_format("%" PRIu64, profile->dumps[row_key.subject].part),
                          profile->dumps[row_key.subject].process);
    case BY_PROCESS:
        key = name = keep(identities, text_format("%" PRIu32, row_key.subject + 1));
        break;
    default:
        break;
    }
    return (struct identity){key, name, NULL};
}

void identities_release(struct identities *identities)
{
    names_release(&identities->texts);
    table_release(&identities->meanings);
    names_release(&identities->ambiguous);
}
