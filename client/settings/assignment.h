/* SPDX-License-Identifier: MIT */
/* Gives one setting the value that follows its key, in a file or an override. */
#ifndef ALGPROF_CLIENT_SETTINGS_ASSIGNMENT_H
#define ALGPROF_CLIENT_SETTINGS_ASSIGNMENT_H

#include "client/settings/setting_names.h"
#include "client/settings/settings_struct.h"
#include "client/settings/source.h"

/* Finds the key of the line at source->next. 0, or it fails the source. */
int algprof_assignment_key(const struct algprof_source *source, struct algprof_key *key);

/*
 * Carries out the assignment at source->next, and moves past it. `setting` is what its key names,
 * or NULL if nothing. 0, or it fails the source.
 */
int algprof_assign(struct algprof_settings *settings, const struct algprof_setting *setting,
                   struct algprof_source *source, const struct algprof_key *key);

#endif
