/* SPDX-License-Identifier: MIT */
/* Values of an INI file that are not lists: paths, command lines and scripts. */
#ifndef ALGPROF_CLI_COMMANDS_EXPERIMENT_TEXT_VALUE_H
#define ALGPROF_CLI_COMMANDS_EXPERIMENT_TEXT_VALUE_H

#include "client/settings/ini_file.h"

enum text_kind {
    TEXT_PLAIN,  /* one line */
    TEXT_WORDS,  /* for wordexp(); a Python list of strings is turned into them */
    TEXT_SCRIPT, /* for the shell; its lines stay lines */
};

/*
 * Reads the entry's value, without comments or quotes around the whole. A line that is indented
 * further than the key is more of it, unless it sets one of `keys`, a list that ends with NULL.
 * Returns 0, or fails the source. The caller frees the value either way.
 */
int text_value_read(const struct ini_entry *entry, enum text_kind kind, const char *const *keys,
                    char **value);

/* Takes over the text, which may be NULL, and returns it with more at its end. */
char *text_value_join(char *text, enum text_kind kind, const char *more);

#endif
