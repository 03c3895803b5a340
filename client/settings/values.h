/* SPDX-License-Identifier: MIT */
/* Splits a value into items, in any of the list syntaxes that docs/settings.md describes. */
#ifndef ALGPROF_CLIENT_SETTINGS_VALUES_H
#define ALGPROF_CLIENT_SETTINGS_VALUES_H

#include "client/settings/ini_file.h"
#include "client/settings/lines.h"

/* Lent for the call, during which the entry's source is at the item's line. */
struct ini_item {
    const struct ini_entry *entry;
    const char *text;    /* unquoted, printable and not empty */
    const char *written; /* the rest of the line, from where the item or its quote starts */
};

struct ini_item_sink {
    int (*take)(void *data, const struct ini_item *item);
    void *data;
    /* The items are words and numbers, so no quote or comment sign can be part of one. */
    bool plain;
};

/* Reads the value with its further lines, and moves the source past them. 0, or the first error. */
int algprof_value_read(const struct ini_entry *entry, struct ini_item_sink sink);

/* Where the quoted item ends that starts here, or its line if that is sooner; `text` if none does.
 */
const char *algprof_skip_quoted(const char *text);

/* Whether a further line reads as a key, even one without its sign, and not as more items. */
bool algprof_value_ends_before(const char *line, struct algprof_key *key);

#endif
