/* SPDX-License-Identifier: MIT */
#include "dumps/run/copies.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "dumps/format.h"
#include "dumps/parse/source.h"
#include "dumps/run/directory.h"

#define ANY_DIGITS "*"

enum {
    HEAD_SIZE = 4096
};

/* The numbers in a file's name, as "12.0." */
static uint32_t digits_of(struct copies *copies, const char *path)
{
    char *digits = text_format("%s.", path_base(path));
    char *out = digits;
    for (const char *in = path_base(path); *in != '\0'; in++) {
        if (isdigit((unsigned char)*in))
            *out++ = *in;
        if (isdigit((unsigned char)*in) && !isdigit((unsigned char)in[1]))
            *out++ = '.';
    }
    *out = '\0';
    return names_take(&copies->digits, digits);
}

/*
 * Two processes can have the very same costs. Where a file does not say whose it is, as TAU's and
 * cachegrind's do not, other numbers in its name therefore make it another's.
 */
static const char *add_contents(struct copies *copies, uint32_t number)
{
    const char *path = copies->paths.texts[number];
    struct source source;
    source_open(&source, path, 0, NULL);
    bool has_pid = strstr(source_peek(&source), "\npid:") != NULL;
    uint64_t hash = 0;
    for (const char *text = NULL; (text = source_text(&source)) != NULL;)
        hash = hash_bytes(hash, text, strlen(text));
    if (!source_close(&source))
        return NULL;

    struct key any = {0, names_add(&copies->digits, ANY_DIGITS), hash};
    struct key none = {0, names_add(&copies->digits, ""), hash};
    struct key own = {0, has_pid ? none.subject : digits_of(copies, path), hash};
    uint64_t original = table_count_of(&copies->contents, own.subject == none.subject ? any : own);
    if (original == 0)
        original = table_count_of(&copies->contents, none);
    if (original != 0)
        return copies->paths.texts[original - 1];
    table_entry(&copies->contents, own)->count = number + 1;
    table_entry(&copies->contents, any)->count = number + 1;
    return NULL;
}

/* Of the lines that say which of algprof's dumps this is, or 0 for any other file. */
static uint64_t hash_identity(const char *head)
{
    static const char *const starts[] = {"\npart:", "\nthread:", "\nsummary:"};
    const char *process = strstr(head, "\n" FORMAT_DUMP_RECORD "\tprocess\t");
    if (process == NULL || strchr(process + 1, '\n') == NULL || strstr(head, starts[0]) == NULL)
        return 0;
    uint64_t hash = hash_bytes(0, process, strcspn(process + 1, "\r\n") + 1);
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        const char *line = strstr(head, starts[i]);
        if (line != NULL && line < process)
            hash = hash_bytes(hash, line, strcspn(line + 1, "\r\n") + 1);
    }
    return hash;
}

static const char *add_identity(struct copies *copies, uint64_t identity, uint32_t number)
{
    struct entry *entry = table_entry(&copies->identities, (struct key){.detail = identity});
    if (entry->count != 0)
        return copies->paths.texts[entry->count - 1];
    entry->count = number + 1;
    return NULL;
}

/* A file is read to its end only once another has begun in the same way. */
const char *copies_find_original(struct copies *copies, const char *path)
{
    struct source source;
    source_open(&source, path, 0, NULL);
    const char *head = source_peek(&source);
    struct key key = {.detail = hash_bytes(0, head, strnlen(head, HEAD_SIZE))};
    uint64_t identity = hash_identity(head);
    source_close(&source);

    uint32_t number = names_add(&copies->paths, path);
    if (identity != 0)
        return add_identity(copies, identity, number);
    bool is_first = table_find(&copies->heads, key) == NOT_FOUND;
    struct entry *entry = table_entry(&copies->heads, key);
    if (entry->count != 0)
        add_contents(copies, (uint32_t)entry->count - 1);
    entry->count = is_first ? number + 1 : 0;
    return is_first ? NULL : add_contents(copies, number);
}

void copies_release(struct copies *copies)
{
    names_release(&copies->paths);
    names_release(&copies->digits);
    table_release(&copies->identities);
    table_release(&copies->heads);
    table_release(&copies->contents);
}

/* A run's files have names that end in a number, which a part's or a thread's may follow. */
bool copies_is_named_after_another(const struct names *files, const char *name)
{
    char *stem = text_copy(name);
    bool is_copy = false;
    for (size_t i = strlen(name); !is_copy && i-- > 1;) {
        stem[i] = '\0';
        is_copy = isdigit((unsigned char)name[i - 1]) && !isdigit((unsigned char)name[i]) &&
                  !isdigit((unsigned char)name[i + 1]) && names_find(files, stem) != NOT_FOUND;
    }
    free(stem);
    return is_copy;
}

bool copies_list_originals(const char *directory, const char *prefix, struct names *names)
{
    struct names all = {0};
    if (!directory_list(directory, prefix, &all))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        if (!copies_is_named_after_another(&all, all.texts[i]))
            names_add(names, all.texts[i]);
    }
    names_release(&all);
    return true;
}
