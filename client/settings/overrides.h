/* SPDX-License-Identifier: MIT */
/*
 * If `algprof run` has -s options and no settings file, they change the job's own settings. They
 * travel to the job as comments at the start of the run's settings.
 */
#ifndef ALGPROF_CLIENT_SETTINGS_OVERRIDES_H
#define ALGPROF_CLIENT_SETTINGS_OVERRIDES_H

#include <stdio.h>

#include "client/settings/settings.h"

void algprof_overrides_write(FILE *out, const char *assignment);
bool algprof_overrides_are_in(const char *text);
/* It changes `text`. Fails as algprof_settings_override() does. */
int algprof_overrides_apply(struct algprof_settings *settings, char *text,
                            struct algprof_settings_error *error);

#endif
