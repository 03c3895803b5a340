/* SPDX-License-Identifier: MIT */
/* The table of settings, and how to find one by the name that a user writes. Keeps no state. */
#ifndef ALGPROF_CLIENT_SETTINGS_SETTING_NAMES_H
#define ALGPROF_CLIENT_SETTINGS_SETTING_NAMES_H

#include <stddef.h>

#include "client/settings/lines.h"

/* The section of a key that comes before any header. */
#define ALGPROF_MAIN_SECTION "algprof"
#define ALGPROF_HOOKS_SECTION "hooks"
#define ALGPROF_IO_SECTION "io"
#define ALGPROF_NATIVE_SECTION "native"

enum algprof_setting_type {
    ALGPROF_SETTING_PATTERNS,
    ALGPROF_SETTING_INTERVALS,
    ALGPROF_SETTING_NAMES,
    ALGPROF_SETTING_EVENTS,
    ALGPROF_SETTING_BOOLEAN,
    ALGPROF_SETTING_NUMBER,
    ALGPROF_SETTING_THREADS,
    ALGPROF_SETTING_DISPATCHERS,
    ALGPROF_SETTING_IO_SCOPE,
    ALGPROF_SETTING_SIZE,
    ALGPROF_SETTING_SHARE,
};

/* One row of the table that drives parsing, overrides, formatting and help. */
struct algprof_setting {
    const char *section;
    const char *name;
    enum algprof_setting_type type;
    const char *default_text; /* as it would be written in a file */
    const char *help;         /* one short line */
    size_t offset;            /* of its value in struct algprof_settings */
};

extern const struct algprof_setting algprof_setting_table[];
extern const size_t algprof_setting_count;

/* The table's name for a section, or NULL. */
const char *algprof_section_find(struct algprof_slice name);

/* NULL if there is none. A prefix of the key overrides `section`, which is NULL for any. */
const struct algprof_setting *algprof_setting_find(const char *section, struct algprof_slice key);
const struct algprof_setting *algprof_setting_nearest(const char *key);

#endif
