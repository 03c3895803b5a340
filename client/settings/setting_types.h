/* SPDX-License-Identifier: MIT */
/* How each type of setting is read, emptied and written. Keeps no state. */
#ifndef ALGPROF_CLIENT_SETTINGS_SETTING_TYPES_H
#define ALGPROF_CLIENT_SETTINGS_SETTING_TYPES_H

#include <stdio.h>

#include "client/settings/setting_names.h"
#include "client/settings/settings_struct.h"
#include "client/settings/source.h"

/* One item of a value. */
struct algprof_item {
    const struct algprof_setting *setting;
    const char *text;
    const struct algprof_source *source; /* for errors */
};

/* `value` is the setting's member of struct algprof_settings. */
struct algprof_type {
    const char *name; /* what a value looks like, for help text: "true|false", "N" */
    bool plain;       /* see struct ini_item_sink */
    /* Adds to a list, or replaces a single value. 0, or it fails the item's source. */
    int (*take)(void *value, const struct algprof_item *item);
    void (*clear)(void *value); /* NULL unless it is a list */
    void (*write)(const void *value, FILE *out);
};

const struct algprof_type *algprof_type_of(const struct algprof_setting *setting);

/* The `take` of a list of patterns, whose value is a struct algprof_text_list. */
int algprof_take_pattern(void *value, const struct algprof_item *item);

/* Empties the list if one of its entries is "all", since an empty list means all events. */
void algprof_event_list_simplify(struct algprof_event_list *list);

#endif
