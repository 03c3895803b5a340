/* SPDX-License-Identifier: MIT */
/*
 * The one reader of INI text: settings, regression rules and experiment files. Each function here,
 * and each of a handler's, returns 0, or fails the source and so stops the reading.
 */
#ifndef ALGPROF_CLIENT_SETTINGS_INI_FILE_H
#define ALGPROF_CLIENT_SETTINGS_INI_FILE_H

#include <stdbool.h>

#include "client/settings/source.h"

/* A line with a key. The texts are lent for the call. */
struct ini_entry {
    struct algprof_source *source;
    size_t line;
    size_t indent;
    const char *key;
    bool adds;         /* the sign is += */
    const char *value; /* with any comment, since in a list a ';' may also separate items */
};

struct ini_handler {
    int (*section)(void *data, const struct algprof_source *source, const char *name);
    /* Moves the source past the value's last line, which depends on the key's kind of value. */
    int (*entry)(void *data, const struct ini_entry *entry);
    int (*end)(void *data, const struct algprof_source *source);
    void *data;
    bool is_settings; /* for the wording of errors */
    /* May be NULL. Sees each line of a file first, and takes it by moving the source on. */
    int (*statement)(void *data, struct algprof_source *source);
};

/* `name` stands for the file in messages. */
int algprof_ini_read(const char *name, const void *bytes, size_t size, struct ini_handler handler,
                     struct algprof_settings_error *error);
int algprof_ini_read_file(const char *path, struct ini_handler handler,
                          struct algprof_settings_error *error);
/* The text of an -s is one entry, with no header. */
int algprof_ini_read_override(const char *text, struct ini_handler handler,
                              struct algprof_settings_error *error);

/* Finds the entry's key in a list that ends with NULL. Otherwise it fails, naming the nearest. */
int algprof_ini_find_key(const struct ini_entry *entry, const char *const *keys, size_t *index);

#endif
