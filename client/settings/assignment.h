/* SPDX-License-Identifier: MIT */
/* Gives one setting the value that follows its key, in a file or an override. */
#ifndef ALGPROF_CLIENT_SETTINGS_ASSIGNMENT_H
#define ALGPROF_CLIENT_SETTINGS_ASSIGNMENT_H

#include "client/settings/ini_file.h"
#include "client/settings/setting_names.h"
#include "client/settings/settings_struct.h"

/* `setting` is what the entry's key names, or NULL if nothing. 0, or it fails the source. */
int algprof_assign(struct algprof_settings *settings, const struct algprof_setting *setting,
                   const struct ini_entry *entry);

#endif
