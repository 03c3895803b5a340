/* SPDX-License-Identifier: MIT */
/* Reads the Python with which Athena's job options set up ValgrindSvc. Keeps no state. */
#ifndef ALGPROF_CLIENT_SETTINGS_JOB_OPTIONS_H
#define ALGPROF_CLIENT_SETTINGS_JOB_OPTIONS_H

#include "client/settings/ini_file.h"

/* Whether the key, with any prefix, is one of Gaudi's own properties, which select nothing. */
bool algprof_job_options_ignore(const char *key);
/* Moves the source past the value of such a key. 0, or it fails the source. */
int algprof_job_options_skip(const struct ini_entry *entry);

/*
 * If the source is at an import or at a call of ValgrindSvc, moves it past that, and gives the
 * handler each keyword argument as an entry. Otherwise does nothing. 0, or it fails the source.
 */
int algprof_job_options_read(struct algprof_source *source, struct ini_handler handler);

#endif
