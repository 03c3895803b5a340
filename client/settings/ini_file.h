/* SPDX-License-Identifier: MIT */
/* Walks the sections and keys of a settings file, with inih. */
#ifndef ALGPROF_CLIENT_SETTINGS_INI_FILE_H
#define ALGPROF_CLIENT_SETTINGS_INI_FILE_H

#include "client/settings/settings_struct.h"
#include "client/settings/source.h"

/* Reads all of `source` into `settings`. 0, or it fails the source. */
int algprof_ini_read(struct algprof_settings *settings, struct algprof_source *source);

#endif
