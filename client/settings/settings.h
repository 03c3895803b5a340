/* SPDX-License-Identifier: MIT */
/*
 * The settings loader, shared by libalgprof and the command line (client/libsettings.la).
 *
 * Start with algprof_settings_init(), read a file, apply the overrides, and end with
 * algprof_settings_release(). The structure owns all that it points to, and whatever it holds has
 * been checked. A function that can fail returns 0, or a negative errno with the cause in `error`;
 * the settings are then fit only to be released. Nothing is shared, so there is no thread rule.
 */
#ifndef ALGPROF_CLIENT_SETTINGS_SETTINGS_H
#define ALGPROF_CLIENT_SETTINGS_SETTINGS_H

#include "client/settings/settings_struct.h"
#include "client/settings/source.h"

/* Sets the defaults. */
void algprof_settings_init(struct algprof_settings *settings);
void algprof_settings_release(struct algprof_settings *settings);

int algprof_settings_read_file(struct algprof_settings *settings, const char *path,
                               struct algprof_settings_error *error);
/* `name` stands for the file in messages. */
int algprof_settings_read(struct algprof_settings *settings, const char *name, const void *bytes,
                          size_t size, struct algprof_settings_error *error);

/*
 * Applies "Key=Value" or "Section.Key=Value". The first override of a key replaces the file's
 * value. A further one adds to a list, as a repeated key does, and so does "Key+=Value".
 */
int algprof_settings_override(struct algprof_settings *settings, const char *assignment,
                              struct algprof_settings_error *error);

/* Makes the functions that match components, and selects them. This is --function. */
int algprof_settings_add_function(struct algprof_settings *settings, const char *pattern,
                                  struct algprof_settings_error *error);

/* Whether [hooks] names any function. */
bool algprof_settings_have_hooks(const struct algprof_settings *settings);

/* Whether anything in [io] differs from its default. */
bool algprof_settings_have_io(const struct algprof_settings *settings);

/* The same for [native]. */
bool algprof_settings_have_native(const struct algprof_settings *settings);

/* The settings, as INI text that reads back the same. The caller frees it. NULL without memory. */
char *algprof_settings_format(const struct algprof_settings *settings);

#endif
