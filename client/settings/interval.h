/* SPDX-License-Identifier: MIT */
/* Splits an entry of ProfiledIntervals into its points. */
#ifndef ALGPROF_CLIENT_SETTINGS_INTERVAL_H
#define ALGPROF_CLIENT_SETTINGS_INTERVAL_H

#include "client/settings/settings_struct.h"
#include "client/settings/source.h"

/* 0, or it fails `source` at its current line. Either way the caller releases the interval. */
int algprof_interval_parse(struct algprof_interval *interval, const char *text,
                           const struct algprof_source *source);
void algprof_interval_release(struct algprof_interval *interval);

#endif
