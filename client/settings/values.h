/* SPDX-License-Identifier: MIT */
/* Splits a value into items, in any of the list syntaxes that docs/settings.md describes. */
#ifndef ALGPROF_CLIENT_SETTINGS_VALUES_H
#define ALGPROF_CLIENT_SETTINGS_VALUES_H

#include "client/settings/lines.h"
#include "client/settings/source.h"

struct algprof_item_sink {
    /* `item` is unquoted, printable, not empty, and lent for the call. `where` is for errors. */
    int (*take)(void *data, const char *item, const char *where);
    void *data;
    /* The items are words and numbers, so no quote or comment sign can be part of one. */
    bool plain;
};

/*
 * Reads the value at source->next with its further lines, and leaves source->next after it.
 * `key_line` is where its key's line starts. Returns 0, or the first error.
 */
int algprof_value_read(struct algprof_source *source, const char *key_line,
                       const struct algprof_item_sink *sink);

/* Whether a further line reads as a key, even one without its sign, and not as more items. */
bool algprof_value_ends_before(const char *line, struct algprof_key *key);

#endif
