/* SPDX-License-Identifier: MIT */
/* Finds sections and settings in the table, by the names that users write. Keeps no state. */
#ifndef ALGPROF_CLIENT_SETTINGS_SETTING_NAMES_H
#define ALGPROF_CLIENT_SETTINGS_SETTING_NAMES_H

#include "client/settings/lines.h"
#include "client/settings/settings.h"

/* The section of a key that comes before any header. */
#define ALGPROF_MAIN_SECTION "algprof"
#define ALGPROF_HOOKS_SECTION "hooks"
#define ALGPROF_IO_SECTION "io"
#define ALGPROF_NATIVE_SECTION "native"

/* The table's name for a section, or NULL. */
const char *algprof_section_find(struct algprof_slice name);

/* NULL if there is none. A prefix of the key overrides `section`, which is NULL for any. */
const struct algprof_setting *algprof_setting_find(const char *section, struct algprof_slice key);
const struct algprof_setting *algprof_setting_nearest(struct algprof_slice key);

#endif
