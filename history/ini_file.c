/* SPDX-License-Identifier: MIT */
/*
 * inih cuts long lines and knows neither UTF-16 nor Python's lists. As for the settings, it is
 * handed one key at a time, and its handler takes the value straight from the source.
 */
#include "history/ini_file.h"

#include <errno.h>
#include <ini.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/inputs.h"
#include "base/memory.h"
#include "client/settings/values.h"
#include "nolibc/text.h"
#include "nolibc/unicode.h"

struct walk {
    struct ini_handler handler;
    struct ini_entry entry;
    int status;
};

static int handle_key(void *data, const char *section, const char *name, const char *value)
{
    struct walk *walk = data;
    (void)section, (void)name, (void)value;
    walk->entry.source->next = walk->entry.key.value;
    walk->status = walk->handler.entry(walk->handler.data, &walk->entry);
    return walk->status == 0;
}

static int find_entry(struct ini_entry *entry)
{
    const char *start = algprof_skip_blanks(entry->source->next);
    entry->line = entry->source->next;
    algprof_line_key(start, &entry->key);
    if (entry->key.value != NULL)
        return 0;
    return algprof_source_fail(entry->source, start,
                               "expected 'Key = Value' or '[section]', but found '%.*s'",
                               algprof_quoted_length(start, algprof_line_end(start)), start);
}

static char *read_line(char *line, int size, void *data)
{
    struct walk *walk = data;
    struct algprof_source *source = walk->entry.source;
    while (walk->status == 0 && *(source->next = algprof_skip_empty_lines(source->next)) != '\0') {
        struct algprof_slice name;
        if (algprof_line_section(source->next, &name)) {
            walk->status = walk->handler.section(walk->handler.data, source, name);
            source->next = algprof_line_end(source->next);
        } else if ((walk->status = find_entry(&walk->entry)) == 0) {
            snprintf(line, (size_t)size, "key=\n");
            return line;
        }
    }
    return NULL;
}

bool ini_read(const char *name, const void *bytes, size_t size, struct ini_handler handler,
              struct algprof_settings_error *error)
{
    struct algprof_source source = {.name = name, .error = error};
    struct walk walk = {.handler = handler, .entry.source = &source};
    char *text = NULL;
    walk.status = size > ALGPROF_SETTINGS_MAX_SIZE
                      ? algprof_source_fail(&source, NULL, "too large: it may not exceed 1 MiB")
                      : algprof_source_decode(&source, bytes, size, &text);
    if (ini_parse_stream(read_line, &walk, handle_key, &walk) < 0)
        memory_exhausted();
    if (walk.status == 0 && handler.end != NULL)
        walk.status = handler.end(handler.data, &source);
    free(text);
    return walk.status == 0;
}

bool ini_read_file(const char *path, struct ini_handler handler,
                   struct algprof_settings_error *error)
{
    /* One byte more shows that a file is too large, even if it is a pipe. */
    const size_t capacity = ALGPROF_SETTINGS_MAX_SIZE + 1;
    char *bytes = memory_resize(NULL, capacity, 1);
    inputs_add(path);
    FILE *file = fopen(path, "re");
    size_t size = file != NULL ? fread(bytes, 1, capacity, file) : 0;
    bool ok = file != NULL && !ferror(file);
    if (ok)
        ok = ini_read(path, bytes, size, handler, error);
    else
        algprof_source_fail_errno(&(struct algprof_source){.name = path, .error = error}, errno);
    if (file != NULL)
        (void)fclose(file);
    free(bytes);
    return ok;
}

int ini_find_key(const struct ini_entry *entry, const char *const *keys, size_t *index)
{
    struct algprof_slice key = entry->key.name;
    char name[64];
    snprintf(name, sizeof name, "%.*s", algprof_quoted_length(key.start, key.end), key.start);
    unsigned least = UINT_MAX;
    *index = 0;
    for (size_t i = 0; keys[i] != NULL; i++) {
        unsigned distance =
            algprof_slice_is(key, keys[i]) ? 0 : 1 + algprof_text_distance(name, keys[i]);
        if (distance < least) {
            least = distance;
            *index = i;
        }
    }
    if (least == 0)
        return 0;
    return algprof_source_fail(entry->source, entry->line,
                               "unknown key '%s'; the nearest valid key here is %s", name,
                               keys[*index]);
}

static int add_item(void *items, const char *item, const char *where)
{
    (void)where;
    names_add(items, item);
    return 0;
}

int ini_items(const struct ini_entry *entry, struct names *items)
{
    return algprof_value_read(entry->source, entry->line,
                              &(struct algprof_item_sink){add_item, items, false});
}

struct single {
    const struct ini_entry *entry;
    char **value;
};

static int refuse(const struct ini_entry *entry, const char *where, const char *cause)
{
    struct algprof_slice key = entry->key.name;
    return algprof_source_fail(entry->source, where, "%.*s %s",
                               algprof_quoted_length(key.start, key.end), key.start, cause);
}

static int take_single(void *data, const char *item, const char *where)
{
    struct single *single = data;
    if (*single->value != NULL)
        return refuse(single->entry, where,
                      "takes one value, not a list; write numbers as 2.5 and 1000, without commas");
    *single->value = text_copy(item);
    return 0;
}

int ini_value(const struct ini_entry *entry, char **value)
{
    struct single single = {entry, value};
    *value = NULL;
    if (entry->key.adds)
        return refuse(entry, entry->line, "is not a list, so += cannot add to it");
    int status = algprof_value_read(entry->source, entry->line,
                                    &(struct algprof_item_sink){take_single, &single, true});
    return status == 0 && *value == NULL ? refuse(entry, entry->line, "needs a value") : status;
}
