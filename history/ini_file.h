/* SPDX-License-Identifier: MIT */
/*
 * INI files other than settings, which are read as forgivingly as those are. A handler returns 0,
 * or fails the source, and so stops the reading.
 */
#ifndef ALGPROF_HISTORY_INI_FILE_H
#define ALGPROF_HISTORY_INI_FILE_H

#include "base/names.h"
#include "client/settings/lines.h"
#include "client/settings/source.h"

/* A key, whose value is at source->next. */
struct ini_entry {
    struct algprof_source *source;
    const char *line;
    struct algprof_key key;
};

struct ini_handler {
    /* source->next is the header's line. */
    int (*section)(void *data, struct algprof_source *source, struct algprof_slice name);
    /* Must move source->next past the value, as ini_items() and ini_value() do. */
    int (*entry)(void *data, const struct ini_entry *entry);
    int (*end)(void *data, struct algprof_source *source); /* may be NULL */
    void *data;
};

/* `name` stands for the file in messages. The error is "FILE:LINE: cause". */
bool ini_read(const char *name, const void *bytes, size_t size, struct ini_handler handler,
              struct algprof_settings_error *error);
bool ini_read_file(const char *path, struct ini_handler handler,
                   struct algprof_settings_error *error);

/* Which of the keys, that NULL follows, this is. Otherwise it fails, and offers the nearest. */
int ini_find_key(const struct ini_entry *entry, const char *const *keys, size_t *index);
/* Adds the items of a list, in any of the settings' syntaxes. */
int ini_items(const struct ini_entry *entry, struct names *items);
/* Exactly one word or number, which the caller frees even on failure. */
int ini_value(const struct ini_entry *entry, char **value);

#endif
